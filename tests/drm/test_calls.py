"""Arguments, buffers, and the kernels that are refused."""

import random
import struct

from kernels import UNLINKED, compiled
from machine import AXPY, BRIEFLY, MachineTest
from support import ROOT, kernel

GEOMETRY = ("--grid", "1", "--block", "64")
ONE_BUFFER = (*GEOMETRY, "-a", "buf:4K", *BRIEFLY)


def values(*given):
    return [word for value in given for word in ("--arg", value)]


def with_directives(text, *directives):
    return text.replace(".end_amdhsa_kernel", "\n".join([*directives, ".end_amdhsa_kernel"]))


BARE = with_directives(kernel("s_nop 0"), ".amdhsa_user_sgpr_kernarg_segment_ptr 1")


class Arguments(MachineTest):
    def setUp(self):
        super().setUp()
        self.prepare("gfx942")

    def test_a_wrong_call_prints_the_signature(self):
        for message, given in [
            ("takes 4 arguments, but was given 1", ["buf:1K"]),
            ("takes 4 arguments, but was given 5", ["zero"] * 5),
            ("argument 1 must be a buffer", ["buf:1K", "u64:4096", "f32:1", "u32:1"]),
            ("argument 2 must be a floating-point", ["buf:1K", "buf:1K", "u32:1", "u32:1"]),
            ("argument 3 must be an integer", ["buf:1K", "buf:1K", "f32:1", "f32:1"]),
            ("argument 3 has 4 bytes, but was given 8", ["buf:1K", "buf:1K", "f32:1", "u64:1"]),
            ("argument 3 must be a value", ["buf:1K", "buf:1K", "f32:1", "lds:4"]),
        ]:
            with self.subTest(message=message):
                said = self.assert_not_run(message, "-k", "axpy", *GEOMETRY, *values(*given))
                self.assertRegex(said.replace("wavelint: ", ""),
                                 r"axpy takes:\n +0 +--arg buf:SIZE +8 bytes +float\* y\n"
                                 r".*x\n +2 +--arg f32:X +4 bytes +float a\n.*uint n\n$")

    def test_malformed_values(self):
        self.write("empty", "")
        for value in ["", "5", "u32:", "u32:-1", "u32:4294967296", "u8:256", "i8:128", "i8:-129",
                      "u64:18446744073709551616", "u32:1x", "u32: 1", "f32:", "f32:1e39", "f64:x",
                      "buf:0", "buf:1T", "buf:1024G", "buf:1K:ones", "buf:1K:", "buf:", "hex:1",
                      "hex:zz", "lds:x", "file:absent", "file:empty", "file:.", "struct:",
                      "struct:u8:1,zero"]:
            with self.subTest(value=value):
                self.assert_not_run(f"--arg {value}: ", *GEOMETRY, "--arg", value)

    def test_numbers_at_their_limits(self):
        self.assemble("k.hsaco", BARE)
        self.time(*GEOMETRY, *BRIEFLY, *values(
            "i8:-128", "u16:0xffff", "i32:-1", "u64:18446744073709551615",
            "i64:-9223372036854775808", "f64:0.1", "f32:-inf", "hex:01Ff"))
        self.assertEqual(self.kernarg("bxHiQqdf2s"),
                         (-128, 65535, -1, 2**64 - 1, -2**63, 0.1, float("-inf"), b"\x01\xff"))

    def test_without_metadata_the_total_size_is_checked(self):
        self.assemble("k.hsaco", with_directives(BARE, ".amdhsa_kernarg_size 16"))
        self.assert_not_run("takes 16 bytes of arguments, but was given 8", *ONE_BUFFER)
        self.assert_not_run("argument 1 needs a size", *ONE_BUFFER, "-a", "zero")
        self.time(*ONE_BUFFER, "-a", "u32:1")

    def test_a_struct_is_laid_out_as_in_c(self):
        self.time("-k", "unpack", *GEOMETRY, *BRIEFLY, "--save", "parameters.1=out",
                  *values("struct:i8:-3,buf:300:random,i16:9", "i64:5"))
        offset, out, scale, last = self.kernarg("b7xQh6xq")
        self.assertEqual((offset, scale, last), (-3, 9, 5))
        self.assertEqual(self.memory(out, 300), (self.home / "out").read_bytes())

    def test_wrong_geometry(self):
        arguments = ("-k", "identify", "-a", "buf:4K")
        self.assert_not_run("needs --grid", *arguments)
        self.assert_not_run("requires a block of 8,4,2", *arguments, *GEOMETRY)
        self.assert_not_run("1 to 536870911 workgroups in x", *arguments, "--grid", "536870912")
        self.assert_not_run("needs --block", "-k", "reserve", "--grid", "1")
        self.assert_not_run("block of 1 to 256 work-items", *AXPY, "--block", "16,17")
        for grid in ["0", "1,", "1,1,1,1", "2x2", "-1", "4294967296"]:
            self.assert_not_run("--grid takes", *arguments, "--grid", grid)
        self.prepare("gfx1201")
        self.assert_not_run("1 to 65536 workgroups in y", *arguments, "--grid", "1,65537")

    def test_the_required_block_is_the_default(self):
        self.time("-k", "identify", "-a", "buf:4K", "--grid", "2", *BRIEFLY)
        self.assertEqual(self.dispatches()[0]["block"], [8, 4, 2])

    def test_a_block_whose_registers_do_not_fit(self):
        self.assemble("k.hsaco", BARE.replace("free_vgpr 64", "free_vgpr 256"))
        self.assert_not_run("at most 512 work-items", "--grid", "1", "--block", "513")
        self.time("--grid", "1", "--block", "512", *BRIEFLY)

    def test_choosing_the_kernel(self):
        self.assertIn("look_up", self.assert_not_run("several kernels match", *GEOMETRY))
        self.assertNotIn("axpy", self.assert_not_run("reserve", "-k", "re*", *GEOMETRY))
        self.assert_not_run("did you mean 'axpy'", "-k", "axpi", *GEOMETRY)
        self.assertEqual(self.timed("-k", "look*", *ONE_BUFFER)["function"], "look_up")
        self.assemble("k.hsaco", "f: s_endpgm")
        self.assert_not_run("has no kernel", *GEOMETRY)
        self.write("k.hsaco", b"\0\1\2\3")
        self.assert_not_run("k.hsaco", *GEOMETRY)


class Buffers(MachineTest):
    def test_what_is_saved_is_the_result_of_one_dispatch(self):
        self.prepare("gfx1100", increments=1)
        self.write("in, put", b"\x05abc\r\n")
        self.time("-k", "axpy", *GEOMETRY, "--save", "y=y=1.bin", "--save", "1=x.bin",
                  "--warmup", "3", *values("file:in, put", "buf:5", "f32:1", "u32:1"))
        self.assertEqual((self.home / "y=1.bin").read_bytes(), b"\x06abc\r\n")
        self.assertEqual((self.home / "x.bin").read_bytes(), bytes(5))
        self.assertEqual(self.memory(self.kernarg("Q")[0], 1)[0], 5 + len(self.dispatches()))

    def test_a_buffer_from_a_pipe(self):
        self.prepare("gfx1100")
        self.time("-k", "look_up", *GEOMETRY, *BRIEFLY, "-a", "file:/dev/stdin", input="x" * 99999)
        self.assertEqual(self.memory(self.kernarg("Q")[0], 100000), b"x" * 99999 + b"\0")

    def test_only_buffers_can_be_saved(self):
        self.prepare("gfx1100")
        for save in ["2=f", "4=f", "z=f", "0.1=f", "0", "0=", "=f"]:
            self.assert_not_run(f"--save {save}: ", *AXPY, "--save", save)

    def test_two_results_cannot_share_a_file(self):
        self.prepare("gfx1100")
        for other in [["--save", "0=./out"], ["-o", "out"]]:
            self.assert_not_run("--save 1=out: another option", *AXPY, *other, "--save", "1=out")

    def test_a_file_that_cannot_be_written_loses_nothing_else(self):
        self.prepare("gfx1100")
        done = self.time(*AXPY, *BRIEFLY, "--save", "0=no/y", "--save", "1=x", status=2)
        self.assertIn("no/y", done.stderr)
        self.assertIn("median", done.stdout)
        self.assertEqual((self.home / "x").stat().st_size, 2048)

    def test_random_floats_are_uniform_and_repeatable(self):
        self.prepare("gfx1100")
        for name, code in [("f16", "e"), ("bf16", "H"), ("f32", "f"), ("f64", "d")]:
            with self.subTest(name=name):
                fill = f"buf:64K:random-{name}"
                self.time("-k", "axpy", *GEOMETRY, *BRIEFLY, *values(fill, fill, "zero", "zero"))
                y, x = [self.memory(address, 65536) for address in self.kernarg("QQ")]
                self.assertNotEqual(x, y)
                numbers = [number for number, in struct.iter_unpack("<" + code, y)]
                if name == "bf16":
                    numbers = [struct.unpack("<f", struct.pack("<I", n << 16))[0] for n in numbers]
                self.assertTrue(all(-1 <= number < 1 for number in numbers))
                for edge in (-0.5, 0, 0.5):
                    below = sum(number < edge for number in numbers) / len(numbers)
                    self.assertAlmostEqual(below, (edge + 1) / 2, delta=0.02)
                self.time("-k", "look_up", *GEOMETRY, *BRIEFLY, "-a", fill)
                self.assertEqual(self.memory(self.kernarg("Q")[0], 65536), y)

    def test_buffers_must_fit_in_video_memory(self):
        self.prepare("gfx1100", vram_mib=1024, visible_mib=256)
        call = ("-k", "look_up", *GEOMETRY, *BRIEFLY, "-a")
        self.assert_not_run("need 2048 MiB, and the GPU has 1024", *call, "buf:2G")
        self.assert_not_run("Resizable BAR", *call, "buf:300M:random")
        self.time(*call, "buf:300M")


class Refusals(MachineTest):
    def assert_needs_force(self, message, *arguments, status=2):
        self.assertIn("--force", self.assert_not_run(message, *arguments, status=status))
        self.assertIn(message, " ".join(self.timed(*arguments, "--force")["notes"]))
        self.assertTrue(self.dispatches())

    def test_a_hazard_error(self):
        self.install("gfx942")
        call = (*GEOMETRY, *BRIEFLY, *values(*["buf:4K"] * 3, "u32:16", "u32:16", "f32:1"))
        self.write("k.hsaco", (ROOT / "samples/gemm-early-read.hsaco").read_bytes())
        self.assert_needs_force("hazard error", *call, status=1)
        self.write("k.hsaco", (ROOT / "samples/gemm.hsaco").read_bytes())
        self.time(*call)

    def test_a_hazard_in_a_function_that_is_called(self):
        self.install("gfx942")
        callee = (".text\n.type f,@function\nf:\ns_waitcnt 0\nglobal_load_dword v2, v[0:1], off\n"
                  "v_mov_b32 v3, v2\ns_setpc_b64 s[30:31]\n.size f, .-f\n")
        call = ("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\n"
                "s_addc_u32 s5, s5, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]")
        self.assemble("k.hsaco", kernel(call) + kernel("s_nop 0", "alone") + callee)
        self.assert_needs_force("at f+0x", "-k", "k", *GEOMETRY, *BRIEFLY, status=1)
        self.time("-k", "alone", *GEOMETRY, *BRIEFLY)

    def test_code_that_cannot_be_checked(self):
        self.install("gfx942")
        self.assemble("k.hsaco", kernel(".long 0xffffffff"))
        self.assert_needs_force("could not be checked", *GEOMETRY, *BRIEFLY)

    def test_runtime_services(self):
        self.prepare("gfx1100")
        self.assert_needs_force("host calls", "-k", "call_host", *ONE_BUFFER)
        self.install("gfx942")
        self.assemble("k.hsaco", BARE + kernel("", "amdgcn.device.init"))
        self.assert_needs_force("global constructors", "-k", "k", *ONE_BUFFER)

    def test_a_grid_that_would_outlast_the_drivers_limit(self):
        self.prepare("gfx942")
        self.assert_needs_force("may reset the GPU", *AXPY, *BRIEFLY, "--grid", "1000000,1000000")

    def test_objects_that_cannot_be_loaded(self):
        self.install("gfx942")
        for message, text in [
            ("nothing defines the symbol 'elsewhere'", BARE + ".data\n.quad elsewhere"),
            ("`.p2align 8`", BARE.replace(".p2align 8", ".p2align 8\ns_nop 0")),
            ("more than 1 GiB", BARE + ".bss\n.zero 0x40000001"),
            ("preloads arguments",
             with_directives(BARE, ".amdhsa_user_sgpr_kernarg_preload_length 2")),
        ]:
            self.assemble("k.hsaco", text)
            self.assert_not_run(message, *ONE_BUFFER)

    def test_damaged_objects_never_crash_or_leak(self):
        generator = random.Random(7)
        for options in [(), UNLINKED]:
            whole = compiled("gfx942", *options)
            for _ in range(25):
                damaged = bytearray(whole)
                for _ in range(6):
                    damaged[generator.randrange(len(whole))] = generator.choice([0, 1, 0x80, 0xff])
                self.install("gfx942")
                self.write("k.hsaco", bytes(damaged))
                self.time("-k", "look_up", *ONE_BUFFER, "--force", status=None, may_violate=True)
                self.assertNotIn("leak", str(self.events("violation")))
