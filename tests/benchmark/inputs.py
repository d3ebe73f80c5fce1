"""What the benchmark runs on. Each file is made once, and kept under a hash of its source."""

import hashlib
import random
import re
import subprocess

TRIPLE = "amdgcn-amd-amdhsa"
SHAPE_TARGET = "gfx942"


def make(output, *command):
    if not output.exists():
        partial = output.with_name("partial-" + output.name)
        subprocess.run([*command, "-o", partial], check=True)
        partial.rename(output)
    return output


def save(folder, name, suffix, text):
    file = folder / f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:8]}{suffix}"
    file.write_text(text)
    return file


def link(assembly, target):
    relocatable = make(assembly.with_suffix(".o"), "llvm-mc-22", f"-triple={TRIPLE}",
                       f"-mcpu={target}", "-filetype=obj", assembly)
    return make(assembly.with_suffix(".hsaco"), "ld.lld-22", "-shared", relocatable)


def statement(rng, has_mfma):
    a, b, c = (f"x{rng.randrange(12)}" for _ in range(3))
    offset = rng.randrange(1, 4096)
    return rng.choice([
        f"{a} += in[i + {offset} * n];",
        f"{a} = {a} * {b} + {c};",
        f"{a} = {a} * {b} + {c}.yzwx;",
        f"{a} -= {b} * in[n + {offset}].x;",
        f"{a}.y = __builtin_amdgcn_rsqf({b}.x) + {c}.z;",
        f"{a} = {b}.x > {c}.y ? {a} : {b};",
        f"if ({a}.x > {b}.w) out[i + {offset}] = {c};",
        f"tile[i % 256] = {a}; SYNC(); {b} += tile[(i + {offset}) % 256]; SYNC();",
        f"{a} = __builtin_amdgcn_mfma_f32_16x16x4f32({b}.x, {c}.y, {a}, 0, 0, 0);" if has_mfma
        else f"{a} *= {b};",
    ])


def opencl(target, kernels):
    rng = random.Random(1)
    text = ["#define SYNC() (__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, \"workgroup\"),"
            " __builtin_amdgcn_s_barrier())"]
    for number in range(kernels):
        text += [f"kernel void k{number}(global const float4 *in, global float4 *out, uint n) {{",
                 "local float4 tile[256]; uint i = __builtin_amdgcn_workitem_id_x();",
                 *(f"float4 x{n} = in[i + {64 * n}];" for n in range(12))]
        for _ in range(rng.randint(1, 4)):
            text += ["for (uint j = 0; j < n; j++, i += 64) {",
                     *(statement(rng, target == "gfx942") for _ in range(rng.randint(10, 70))), "}"]
        text += [f"out[i] = {' + '.join(f'x{n}' for n in range(12))};", "}"]
    return "\n".join(text) + "\n"


def compiled(folder, target, kernels=150):
    """Compiler output, as (MIR before LLVM adds its waits and nops, assembly, code object)."""
    source = save(folder, target, ".cl", opencl(target, kernels))
    bitcode = make(source.with_suffix(".bc"), "clang-22", f"--target={TRIPLE}", f"-mcpu={target}",
                   "-nogpulib", "-O2", "-mllvm", "-amdgpu-internalize-symbols", "-emit-llvm", "-c",
                   source)
    llc = ["llc-22", f"-mcpu={target}", "-relocation-model=pic", bitcode]
    mir = make(source.with_suffix(".mir"), *llc, "-stop-before=si-insert-waitcnts")
    # In wave32 LLVM writes implicit operands as $vcc_lo, but reads them back only as $vcc.
    mir.write_text(re.sub(r"(implicit[\w -]* \$vcc)_lo", r"\1", mir.read_text()))
    assembly = make(source.with_suffix(".s"), *llc)
    return mir, assembly, link(assembly, target)


def kernel(body, name="k"):
    return f""".text
.globl {name}
.type {name},@function
.p2align 8
{name}:
{body}
s_endpgm
.size {name}, .-{name}
.rodata
.p2align 6
.amdhsa_kernel {name}
.amdhsa_next_free_vgpr 64
.amdhsa_next_free_sgpr 32
.amdhsa_accum_offset 64
.amdhsa_group_segment_fixed_size 4096
.end_amdhsa_kernel
"""


TEN_INSTRUCTIONS = """global_load_dwordx2 v[2:3], v0, s[0:1]
ds_read_b64 v[4:5], v1
s_add_u32 s2, s2, 16
v_add_u32 v6, s2, v6
s_waitcnt vmcnt(0) lgkmcnt(0)
v_mfma_f32_16x16x16_f16 v[8:11], v[2:3], v[4:5], v[8:11]
v_mul_f32 v7, v2, v7
s_nop 5
v_add_f32 v12, v8, v12
ds_write_b32 v1, v12
"""


def block(number):
    """Leaves a load in flight, so that the state differs from block to block."""
    return f"global_load_dword v{8 + number % 48}, v0, s[0:1]\ns_add_u32 s2, s2, 1\n"


def straight_code(count):
    return kernel(f".rept {count // 10}\n{TEN_INSTRUCTIONS}.endr")


def branches(count):
    return kernel("".join(f"s_cbranch_scc1 .L{n}\n{block(n)}.L{n}:\ns_cmp_eq_u32 s2, s3\n"
                          for n in range(count // 2)))


def nested_loops(depth):
    return kernel("".join(f".L{n}:\n{block(n)}" for n in range(depth)) + "".join(
        f"s_cmp_lg_u32 s2, s3\ns_cbranch_scc1 .L{n}\n" for n in reversed(range(depth))))


def irreducible_loops(count):
    rng = random.Random(1)
    targets = (rng.randint(max(n - 50, 0), min(n + 50, count - 1)) for n in range(count))
    return kernel("".join(f".L{n}:\n{block(n)}s_cbranch_scc1 .L{target}\n"
                          for n, target in enumerate(targets)))


def many_kernels(count):
    return "".join(kernel(TEN_INSTRUCTIONS, f"k{n}") for n in range(count))


def findings(count):
    return kernel("v_mov_b32_dpp v0, v0 row_shr:1\n" * count)


def function(name, body):
    return (f".text\n.type {name},@function\n.p2align 2\n{name}:\n{body}\n"
            f"s_setpc_b64 s[30:31]\n.size {name}, .-{name}\n")


def call(name):
    return (f"s_getpc_b64 s[16:17]\ns_add_u32 s16, s16, {name}@rel32@lo+4\n"
            f"s_addc_u32 s17, s17, {name}@rel32@hi+12\ns_swappc_b64 s[30:31], s[16:17]\n")


def caller(name, callees):
    """Keeps its return address in a VGPR, as compiled code does."""
    return function(name, "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n"
                          "v_writelane_b32 v20, s30, 0\nv_writelane_b32 v20, s31, 1\n"
                          + "".join(map(call, callees)) + TEN_INSTRUCTIONS +
                          "v_readlane_b32 s30, v20, 0\nv_readlane_b32 s31, v20, 1\n"
                          "s_waitcnt lgkmcnt(0)")


def call_chain(depth):
    return kernel(call("f0")) + "".join(
        caller(f"f{n}", [f"f{n + 1}"] if n + 1 < depth else []) for n in range(depth))


def shared_callees(count):
    """Each kernel enters one graph of functions, in which the paths double at every level."""
    return "".join(
        kernel(call(f"f{n}"), f"k{n}")
        + caller(f"f{n}", [f"f{callee}" for callee in (n + 1, n + 2) if callee < count])
        for n in range(count))


def exchanges(count):
    """Each wave writes LDS, and reads what another wave wrote."""
    exchange = ("ds_write_b32 v1, v3 offset:{0}\ns_waitcnt lgkmcnt(0)\ns_barrier\n"
                "ds_read_b32 v3, v2 offset:{0}\ns_waitcnt lgkmcnt(0)\ns_barrier\n")
    return "".join(exchange.format(1024 * (n % 4)) for n in range(count // 2))


LDS_ADDRESSES = "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\nv_mov_b32 v3, v0\n"


def barriers(count):
    return kernel(LDS_ADDRESSES + exchanges(count))


def barriers_in_loops(count):
    return kernel(LDS_ADDRESSES + "".join(
        f"s_mov_b32 s2, 0\n.L{n}:\n{exchanges(4)}s_add_u32 s2, s2, 1\ns_cmp_lt_u32 s2, 100\n"
        f"s_cbranch_scc1 .L{n}\n" for n in range(count // 4)))


UNGUARDED = ("global_load_dword v2, v0, s[0:1]\nv_add_u32 v3, v2, v0\n"
             "v_mov_b32_dpp v4, v3 row_shr:1\nglobal_store_dword v0, v4, s[0:1]\n")


def unguarded_blocks(count):
    return kernel("".join(f"s_cbranch_scc1 .L{n}\n{UNGUARDED}.L{n}:\n" for n in range(count)))


def unguarded_kernels(count):
    return "".join(kernel(f".L{n}:\n{UNGUARDED}s_cbranch_scc1 .L{n}", f"k{n}")
                   for n in range(count))


# A branch reaches 128 KiB, which is what limits the depth of loops.
SHAPES = {
    "instructions": (straight_code, 1_000_000),
    "blocks": (branches, 100_000),
    "nested loops": (nested_loops, 5_000),
    "irreducible blocks": (irreducible_loops, 100_000),
    "kernels": (many_kernels, 100_000),
    "findings": (findings, 400_000),
    "unguarded blocks": (unguarded_blocks, 20_000),
    "unguarded kernels": (unguarded_kernels, 20_000),
    "nested calls": (call_chain, 10_000),
    "kernels with shared callees": (shared_callees, 5_000),
    "barriers": (barriers, 50_000),
    "barriers in loops": (barriers_in_loops, 20_000),
}
UNGUARDED_SHAPES = ["findings", "unguarded blocks", "unguarded kernels"]


def shape(folder, name, size):
    """As (assembly, code object)."""
    text = f'.amdgcn_target "{TRIPLE}--{SHAPE_TARGET}"\n{SHAPES[name][0](size)}'
    assembly = save(folder, f"{name.replace(' ', '-')}-{size}", ".s", text)
    return assembly, link(assembly, SHAPE_TARGET)
