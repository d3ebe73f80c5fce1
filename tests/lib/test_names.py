"""No name from the input is taken for a command by a CI runner."""

from inputs import CLEAN, KernelTest

NAMES = ["::warning::x", "  ::error::x", "\u00a0::error::x", "x\n::error::x", "##[error]x",
         "a ###[error]x", "##vso[task.logissue]x"]


class Commands(KernelTest):
    def assert_harmless(self, *arguments: str) -> None:
        done = self.wavelint(*arguments, status=None)
        self.assertIn("x", done.stdout + done.stderr)
        for line in (done.stdout + done.stderr).splitlines():
            self.assertNotRegex(line, r"^\s*::|##(vso)?\[", arguments)

    def test_names_of_files_and_functions(self) -> None:
        other = self.build("other.o", k=CLEAN)
        for name in NAMES:
            path = self.build_named(name, name.encode())
            for command in (["check"], ["list"], ["disasm"], ["sched"], ["fix", "--diff"],
                            ["diff", other]):
                self.assert_harmless(*command, path)
            self.assert_harmless("check", path + ".missing")

    def test_a_scope_is_left_as_it_is(self) -> None:
        path = self.build_named("k.o", b"_ZN2ck4gemmEv")
        self.assertIn(" ck::gemm+0x4", self.wavelint(path, status=1).stdout)

    def test_a_baseline_holds_the_name_as_it_is(self) -> None:
        self.wavelint(self.build_named("k.o", b"::a##[b"), "--write-baseline", "known.json")
        self.assertIn('"::a##[b"', self.read("known.json"))
