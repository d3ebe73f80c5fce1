"""disasm --format asm: LLVM makes the same object from the text. And listings can be checked."""

import random
import re

from inputs import saved_forms
from objects import MFMA, READ, SPECIAL, ObjectTest, random_kernel, sections
from support import kernel, source


class RoundTrip(ObjectTest):
    def rebuild(self, text: str) -> str:
        """By the command in its first line."""
        program, *arguments = text.splitlines()[0].split()[1:]
        self.write("k.s", text)
        self.tool(program, *arguments)
        return arguments[-1]

    def round_trip(self, name: str) -> str:
        text = self.wavelint("disasm", "--format", "asm", name).stdout
        result = self.rebuild(text)
        if name.endswith(".o"):
            name, result = self.link("old.co", name), self.link("new.co", result)
        old, new = (sections(self.load(file)) for file in (name, result))
        self.assert_same_code(result, name)
        for section in ".rodata", ".data", ".note":
            self.assertEqual(new.get(section), old.get(section), section)
        symbols = [self.tool("llvm-readelf", "--dyn-syms", file) for file in (result, name)]
        self.assertEqual(*(sorted(re.findall(r"\d+: (.*)", listed)) for listed in symbols))
        self.assertEqual(self.load(result)[48:52], self.load(name)[48:52])
        return text

    def test_a_compiled_program(self) -> None:
        for target in "gfx803", "gfx90a:xnack+", "gfx1010", "gfx1100", "gfx1201", "gfx1250":
            for name in "in.co", "in.o":
                with self.subTest(target=target, name=name):
                    text = self.round_trip(self.make(name, self.compile(target), target))
                    self.assertNotRegex(text, "No .amd|a distance")

    def test_wave64(self) -> None:
        text = self.compile("gfx1030", "-mwavefrontsize64")
        self.assemble("in.o", text, "gfx1030", "-mattr=+wavefrontsize64")
        self.assertIn("s[", self.round_trip(self.link("in.co", "in.o")))

    def test_random_kernels_with_random_words(self) -> None:
        for target in SPECIAL:
            with self.subTest(target):
                rng = random.Random(target)
                text = "".join(random_kernel(rng, target, f"k{n}") for n in range(20))
                words = [rng.getrandbits(32) & rng.choice([~0, rng.getrandbits(32) | 0xffff0000])
                         for _ in range(3000)]
                text += ".text\n" + "".join(f".long {word}\n" for word in words)
                self.round_trip(self.make("in.co", source(text, target), target))

    def test_what_no_directive_gives(self) -> None:
        note = ('.section .note,"a",@note\n.long 7, 4, 32\n.asciz "AMDGPU"\n.p2align 2\n'
                ".byte 0x81, 0xa1, 0x61, 1\n")
        image = bytearray(self.load(self.make("in.co", source(kernel("v_nop", "a b+c") + note))))
        image[sections(image)[".rodata"].offset + 30] = 1  # A reserved byte.
        text = self.round_trip(self.write("in.co", bytes(image)))
        self.assertEqual(text.count("// No .amd"), 2)

    def test_gfx11_7_has_no_clamp_or_ieee_mode(self) -> None:
        # LLVM 22 does not know gfx1170, so the header of another processor's object is changed.
        text = source(kernel("v_nop", target="gfx1150"), "gfx1150")
        image = bytearray(self.load(self.make("in.co", text, "gfx1150")))
        for mach, expected in (image[48], ["dx10_clamp", "ieee_mode"]), (0x5d, []):
            image[48] = mach
            listed = self.wavelint("disasm", "--format", "asm", "--assembler", "absent",
                                   self.write("in.co", bytes(image)), status=2).stdout
            self.assertIn(".amdhsa_kernel", listed)
            self.assertEqual(re.findall("dx10_clamp|ieee_mode", listed), expected)

    def test_an_edit_moves_everything_along(self) -> None:
        def edited(text: str) -> str:
            return re.sub(r"(\n\s*s_(?:swappc|setpc|cbranch))", "\nv_nop" * 320 + r"\1", text)
        text = self.compile("gfx942")
        listed = self.wavelint("disasm", "--format", "asm", self.make("in.co", text)).stdout
        self.assert_same_code(self.rebuild(edited(listed)), self.make("expected.co", edited(text)))

    def test_a_distance_that_stays_a_number_is_marked(self) -> None:
        name = self.make("in.co", source(kernel("s_getpc_b64 s[2:3]\ns_load_dword s4, s[2:3], 12\n"
                                                "s_endpgm\n.long 7")))
        self.assertRegex(self.round_trip(name), "0xc // a distance")
        self.assertIn("1 line marked", self.wavelint("disasm", "--format", "asm", name).stderr)

    def test_problems(self) -> None:
        name = self.make("in.co", source(kernel("v_nop")))
        self.assert_refused("one code object", "disasm", "--format", "asm", name, "unlinked.o")
        done = self.wavelint("disasm", "--format", "asm", "--assembler", "absent", name, status=2)
        self.assertIn("was not tried", done.stderr)
        self.assertIn("v_nop", done.stdout)


class Listings(ObjectTest):
    LOOP = f"v_nop\nloop:\n{READ}\ns_nop 0\n{MFMA}\ns_cbranch_scc1 loop\ns_endpgm\n.zero 64\nlabel:"

    def listings(self, name: str) -> dict[str, str]:
        return {"disasm": self.wavelint("disasm", name).stdout,
                "objdump": self.tool("llvm-objdump", "-d", name),
                "objdump -Dr": self.tool("llvm-objdump", "-Dr", name)}

    def found(self, name: str, target: str = "gfx942") -> list[tuple[str, int, str]]:
        report = self.report("check", "--target", target, *self.only_hazards, name, status=None)
        self.assertEqual(report["problems"], [])
        return [(f["function"], f["address"], f["fix"]) for f in report["findings"]]

    def test_they_give_the_findings_of_their_object(self) -> None:
        name = self.make("k.co", source(kernel(self.LOOP, "_Z1kv")
                                        + kernel(f"{MFMA}\n{READ}", "add")))
        self.assertEqual(len(self.found(name)), 2)
        for tool, listing in self.listings(name).items():
            for form, saved in saved_forms("$ a prompt\n" + listing).items():
                with self.subTest(tool=tool, form=form):
                    self.assertEqual(self.found(self.write("k.txt", saved)), self.found(name))

    def test_calls(self) -> None:
        text = re.sub(r"\n\s*s_waitcnt vmcnt\(0\)\n", "\n", self.compile("gfx1100"))
        for name in self.make("k.co", text, "gfx1100"), self.make("k.o", text, "gfx1100"):
            for tool, listing in self.listings(name).items():
                with self.subTest(tool=tool, name=name):
                    self.assertEqual(self.found(self.write("k.txt", listing), "gfx1100"),
                                     self.found(name, "gfx1100"))

    def test_a_finding_has_the_line_and_an_edit_counts(self) -> None:
        for tool, listing in self.listings(self.make("k.co", source(kernel(self.LOOP)))).items():
            with self.subTest(tool):
                line = next(n for n, text in enumerate(listing.splitlines(), 1) if "v_add" in text)
                done = self.wavelint("check", "--target", "gfx942", self.write("k.txt", listing),
                                     status=1)
                self.assertIn(f"k.txt:{line}", done.stdout)
                added = re.sub(r"(.*s_cbranch)", r"s_nop 7\n\1", listing)
                self.assertEqual(self.found(self.write("k.txt", added)), [])
                changed = re.sub(r"(v_add_f32_e32 v8,) v4", r"\1 v3", listing)
                self.assertEqual(self.found(self.write("k.txt", changed)), [])

    def test_a_part_of_one_and_several_objects(self) -> None:
        name = self.make("k.co", source(kernel(f"{MFMA}\n{READ}")))
        listing = self.wavelint("disasm", name, "unlinked.o").stdout
        self.assertEqual(len(self.found(self.write("k.txt", listing))), 2)
        part = "".join(listing.splitlines(keepends=True)[3:5])
        self.assertEqual([fix for *_, fix in self.found(self.write("k.txt", part))], ["s_nop 6"])

    def test_what_is_not_done_with_one(self) -> None:
        listing = self.listings(self.make("k.co", source(kernel(f"{MFMA}\n{READ}"))))["objdump"]
        self.assert_refused("--target", "check", self.write("d/k.txt", listing))
        self.assert_refused("fix takes", "fix", "--target", "gfx942", "d/k.txt")
        self.write("d/k.s", source(kernel("v_nop")))
        self.wavelint("check", "d")
