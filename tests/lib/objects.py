"""Builds and reads code objects, for the tests of `fix` and `disasm`."""

import functools
import os
import random
import shutil
import struct
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

from support import LLVM_MC, ProgramTest, kernel

LLVM_BIN = Path(os.path.realpath(shutil.which(LLVM_MC) or LLVM_MC)).parent

MFMA = "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]"
READ = "v_add_f32 v8, v4, v9"

# Calls, tables, a pointer in data and an entry of the GOT.
PROGRAM = """
constant int table[64] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
global int counter = 5, zeros[100];
global int *global pointer = &counter;
__attribute__((visibility("default"))) global int exported = 3;
__attribute__((noinline)) int twice(int x) { return table[x & 63] * 2 + counter + exported; }
static __attribute__((noinline)) int thrice(int x) { return twice(x) * 3 + zeros[x & 63]; }
kernel void a(global int *p, int n)
{
    for (int i = 0; i < n; i++)
        p[i] = thrice(p[i + 1]) + *pointer;
}
kernel void b(global int *p) { p[0] = twice(p[1]) + table[p[2]]; }
"""


class Section(NamedTuple):
    address: int
    offset: int
    contents: bytes


def sections(image: bytes) -> dict[str, Section]:
    table, = struct.unpack_from("<Q", image, 40)
    count, names = struct.unpack_from("<HH", image, 60)
    headers = [struct.unpack_from("<IIQQQQ", image, table + 64 * n) for n in range(count)]
    return {image[headers[names][4] + name:].split(b"\0", 1)[0].decode():
            Section(address, offset, b"" if kind == 8 else image[offset:offset + size])
            for name, kind, _, address, offset, size in headers}


def sides(example: str) -> list[str]:
    """A line with '-' is only in the first, and one with '+' only in the second."""
    lines = (textwrap.dedent(example[1:]) if example[0] == "\n" else example).splitlines()
    return ["".join(line[2:] + "\n" for line in lines if line[0] != other) for other in "+-"]


COMMON = ["v_add_f32 v{a}, v{b}, v{c}", "v_exp_f32 v{a}, v{b}",
          "v_readfirstlane_b32 s{a}, v{b}", "s_load_dword s{a}, s[0:1], 0",
          "v_mul_f32 v{a}, s{b}, v{c}", "v_mov_b32_dpp v{a}, v{b} row_shr:1", "s_nop {n}",
          "s_add_u32 s{a}, s{b}, s{c}", "ds_read_b32 v{a}, v{b}",
          "global_load_dword v{a}, v{b}, s[4:5]", "global_store_dword v{a}, v{b}, s[4:5]",
          "s_cbranch_scc1 .L{label}"]
WAITS = ["s_waitcnt vmcnt({n})", "s_waitcnt lgkmcnt({n})"]
SPECIAL = {
    "gfx90a": [*WAITS, "v_dot4_i32_i8 v{a}, v{b}, v{c}, v{a}",
               "v_mfma_f32_4x4x1f32 v[4:7], v{b}, v{c}, v[4:7]"],
    "gfx942": [*WAITS, MFMA, "v_cmpx_eq_u32 vcc, v{a}, v{b}"],
    "gfx1010": [*WAITS, "v_cmpx_eq_u32 v{a}, v{b}", "v_permlane16_b32 v{a}, v{b}, s0, s1"],
    "gfx1100": [*WAITS, "s_waitcnt_depctr 0xfffe",
                "s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_2)"],
    "gfx1201": ["s_wait_loadcnt {n}", "s_wait_dscnt {n}", "s_wait_alu 0xfffe"],
    "gfx1250": ["s_wait_loadcnt {n}", "s_wait_xcnt {n}", "v_nop"],
}


def random_kernel(rng: random.Random, target: str, name: str) -> str:
    """Full of hazards. Each of its labels is the target of a branch."""
    lines = [rng.choice(COMMON + SPECIAL[target]).format(
        **{register: rng.randrange(4, 9) for register in "abc"}, n=rng.randrange(3),
        label=f"{name}_{rng.randrange(2)}") for _ in range(rng.randint(5, 30))]
    for label in range(2):
        if any(line.endswith(f"{name}_{label}") for line in lines):
            at = rng.randrange(len(lines))
            lines[at] = f".L{name}_{label}:" + rng.choice(" \n") + lines[at]
    return kernel("\n".join(lines), name, target)


class ObjectTest(ProgramTest):
    @functools.cached_property
    def only_hazards(self) -> list[str]:
        """Options for made-up kernels, which have faults that no guard is for."""
        groups = {rule["group"] for rule in self.report("rules")}
        return [f"--disable={group}" for group in groups & {"barriers", "ordering", "setup"}]

    def tool(self, name: str, *arguments: str) -> str:
        done = subprocess.run([LLVM_BIN / name, *arguments], cwd=self.home, capture_output=True,
                              encoding="utf-8", check=False)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def load(self, name: str) -> bytes:
        return (self.home / name).read_bytes()

    def link(self, name: str, *inputs: str) -> str:
        self.tool("ld.lld", "-shared", *inputs, "-o", name)
        return name

    def make(self, name: str, text: str, target: str = "gfx942") -> str:
        """A relocatable object if `name` ends in .o, else a linked one."""
        if name.endswith(".o"):
            return self.assemble(name, text, target)
        return self.link(name, self.assemble("unlinked.o", text, target))

    def compile(self, target: str, *options: str) -> str:
        """The assembly of PROGRAM."""
        return self.tool("clang", "-cl-std=CL2.0", "-O2", "--target=amdgcn-amd-amdhsa",
                         f"-mcpu={target}", "-nogpulib", *options, "-S", "-o", "-",
                         self.write("program.cl", PROGRAM))

    def assert_same_code(self, actual: str, expected: str) -> None:
        """Compares the instructions first, for a message that can be read."""
        self.assertEqual(*(self.wavelint("disasm", name).stdout.splitlines()[1:]
                           for name in (actual, expected)))
        self.assertEqual(*(sections(self.load(name))[".text"].contents
                           for name in (actual, expected)))
