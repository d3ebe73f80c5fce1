"""No output option takes the place of the user's work."""

import os

from inputs import CLEAN, SPACING, KernelTest
from support import kernel, source

ASSEMBLY = source(kernel(CLEAN))
OUTPUT_OPTIONS = [["check", "-o"], ["check", "--write-baseline"], ["sched", "-o"], ["list", "-o"],
                  ["disasm", "-o"]]


class Overwriting(KernelTest):
    def setUp(self) -> None:
        super().setUp()
        self.input = self.build("k.o", k=CLEAN)

    def assert_kept(self, name: str, *arguments: str) -> None:
        before = (self.home / name).read_bytes()
        self.assert_refused("would replace", *arguments)
        self.assertEqual((self.home / name).read_bytes(), before)

    def test_a_forgotten_name_costs_no_file(self) -> None:
        files = [self.write("a.s", "s_endpgm\n"), self.write("a.S", "s_endpgm\n"),
                 self.write("a.hip", "int x;\n"), self.write("macros", ".macro m\n.endm\n"),
                 self.write("wide", ASSEMBLY.encode("utf-16")), self.build("a.co", k=CLEAN),
                 self.write(".wavelint.yaml", "version: 1\n")]
        for name in files:
            for option in OUTPUT_OPTIONS:
                with self.subTest(name=name, option=option):
                    self.assert_kept(name, *option, name, self.input)
        self.assert_kept("a.s", "diff", "-o", "a.s", self.input, self.input)
        self.assert_kept("a.s", "rules", "-o", "a.s")
        self.assert_kept("a.hip", "fix", "-o", "a.hip", self.write("b.s", ASSEMBLY))

    def test_fix_keeps_the_first_match_of_a_pattern(self) -> None:
        other = source(kernel("s_nop 1"))
        pairs = [(self.write("a.s", other), self.write("b.s", ASSEMBLY)),
                 (self.build("a.co", other=CLEAN), self.build("b.co", k=CLEAN)),
                 (self.write("a/k.s", other), self.write("b/k.s", ASSEMBLY))]
        for first, second in pairs[:2]:
            self.assert_kept(first, "fix", "-o", first, second)
        self.assert_kept("a/k.s", "fix", "-o", "a/", "b/")
        for first, second in pairs:
            self.wavelint("fix", second, "-o", first)
            self.assertEqual((self.home / first).read_bytes(), (self.home / second).read_bytes())
            self.wavelint("fix", "-o", first, second)

    def test_a_link_does_not_hide_a_source(self) -> None:
        os.symlink(self.write("a.s", "s_endpgm\n"), self.home / "report")
        self.assert_kept("a.s", "-o", "report", self.input)

    def test_a_swept_input_is_kept(self) -> None:
        for name in self.write("tree/deep/a.s", ASSEMBLY), self.build("tree/a", k=CLEAN):
            for option in OUTPUT_OPTIONS:
                self.assert_kept(name, *option, name, "./tree/")

    def test_standard_input_is_kept(self) -> None:
        with open(self.home / self.write("k", "s_endpgm\n")) as file:
            done = self.wavelint("--target", "gfx942", "-o", "k", "-", stdin=file, status=2)
        self.assertIn("would replace the input", done.stderr)

    def test_a_report_does_not_replace_a_baseline_that_is_not_named(self) -> None:
        self.wavelint(self.input, "--write-baseline", "known.json")
        self.assert_kept("known.json", "-o", "known.json", self.input)

    def test_two_options_cannot_name_one_new_file(self) -> None:
        for name in "new", "./new", str(self.home / "new"):
            self.assert_refused("name the same file", self.input, "-o", name,
                                "--write-baseline", "new")
        self.assertFalse((self.home / "new").exists())

    def test_fix_refuses_a_directory_before_it_writes_to_it(self) -> None:
        self.write("in/k.s", ASSEMBLY)
        self.assert_refused("a directory needs", "fix", "in", "-o", "")
        self.write("in/a.s", ASSEMBLY)
        self.assert_kept(self.write("in/out/k.s", ASSEMBLY), "fix", "in", "-o", "in/out")
        self.assertEqual(os.listdir(self.home / "in/out"), ["k.s"])

    def test_an_extracted_object_does_not_replace_an_input(self) -> None:
        name = self.build("out/0001-k.o-gfx942.o", other=CLEAN)
        self.assert_kept(name, "list", "--extract", "out", self.input, name)

    def test_every_output_can_be_written_again(self) -> None:
        self.build("tree/k.o", k=CLEAN)
        commands = [["check", "--format", name, "-o"] for name in ("text", "json", "sarif")]
        commands += [["sched", "--format", name, "-o"] for name in ("text", "json", "html")]
        commands += [["check", "--write-baseline"], ["list", "-o"], ["disasm", "-o"]]
        for number, command in enumerate(commands):
            for _ in range(2):
                self.wavelint(*command, f"tree/out{number}", "tree")
        self.write("k.s", ASSEMBLY)
        for command in [["fix", "k.s", "-o", "fixed.s"], ["fix", "k.s", "-o", "k.s"],
                        ["disasm", "k.o", "-o", "listing.s"],
                        ["rules", "--format", "markdown", "-o", "rules.md"]] * 2:
            self.wavelint(*command)
        for _ in range(2):
            self.wavelint("fix", "--diff", self.write("k.s", source(kernel(SPACING))),
                          "-o", "k.patch", status=1)
