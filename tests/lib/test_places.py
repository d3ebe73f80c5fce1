"""Where a finding is said to be, and what a report says was left open."""

import json
import re

from inputs import CLEAN, SPACING, KernelTest
from support import kernel, source

CALLEE = """.text
.type helper,@function
helper:
v_nop
v_add_f32 v4, v3, v3
s_setpc_b64 s[30:31]
.size helper, .-helper
"""
CALLER = "global_load_dword v3, v2, s[6:7] ALLOW\ns_call_b64 s[30:31], helper\n"


class Places(KernelTest):
    def test_gcc_format(self) -> None:
        text = self.write("k.s", source(kernel(SPACING + "v_nop ; wavelint: allow(wait-raw) old")))
        lines = self.wavelint("--format", "gcc", "--color", "always", text,
                              self.build_named("k.o", b"a\nb"), "absent.o", status=2).stdout
        rule = self.spacing_rule()
        self.assertEqual(
            re.findall(r"^(\S+):(\d+):1: (\w+): [^\x1b\n]+ \[([a-z-]+)\]$", lines, re.M),
            [("k.s", "8", "error", rule), ("k.s", "10", "warning", "unused-waiver"),
             ("k.o", "1", "error", rule), ("absent.o", "1", "error", "not-checked")])
        self.assertEqual(lines.count("\n"), 4)
        self.assertIn("put `s_nop 4` before 0x4", lines)

    def test_a_finding_in_a_callee(self) -> None:
        path = self.write("k.s", source(CALLEE + kernel(CALLER.replace("ALLOW", ""))))
        [finding] = self.check("-k", "k", path, status=1)["findings"]
        self.assertEqual((finding["function"], finding["callee"], finding["source"]["line"]),
                         ("k", "helper", 6))
        for name in "text", "sarif", "github", "gcc":
            self.assertIn("(gfx942) k -> helper+0x4",
                          self.wavelint("--format", name, path, status=1).stdout)
        self.write(path, source(CALLEE + kernel(
            CALLER.replace("ALLOW", "; wavelint: allow(wait-raw) tested"))))
        report = self.check(path, status=0)
        self.assertEqual((report["summary"]["waived"], report["unused_waivers"]), (1, []))

    def test_code_that_stands_by_itself_has_its_own_name(self) -> None:
        path = self.write("k.s", source(kernel(f"{SPACING}s_endpgm\nsecond:\n{SPACING}")))
        report = self.check(path, status=1)
        self.assertEqual([(found["function"], found["offset"]) for found in report["findings"]],
                         [("k", 4), ("second", 4)])
        self.assertEqual(report["summary"]["instructions"], 8)
        self.wavelint("--write-baseline", "b.json", path)
        self.assertEqual(self.check("--baseline", "b.json", path, status=0)["summary"]["stale"], 0)

    def test_tritons_assembly_gives_the_python_line(self) -> None:
        cause, use, wait = SPACING.splitlines()
        text = source(kernel(f'.file 1 "/src" "model.py"\n.loc 1 41 7\n{cause}\n'
                             f".loc 1 42 9\n{use} ALLOW\n{wait}\n.Lend:")) + DEBUG_INFO
        plain = text.replace("ALLOW", "")
        [finding] = self.check(self.write("k.amdgcn", plain), status=1)["findings"]
        self.assertEqual((finding["source"], finding["cause"]["source"]["line"]),
                         ({"file": "/src/model.py", "line": 42}, 41))
        [finding] = self.check(self.write("k.s", plain), status=1)["findings"]
        self.assertEqual(finding["source"]["file"], "k.s")
        self.assertIn(f"s_nop 4\n{use}", self.wavelint("fix", "k.amdgcn").stdout)
        self.check(self.write("k.amdgcn", text.replace("ALLOW", "; wavelint: allow(spacing) ok")),
                   status=0)


# A compile unit as Triton writes one: its lines, and the range of its code.
DEBUG_INFO = """.section .debug_abbrev,"",@progbits
.byte 1, 17, 0, 16, 23, 17, 1, 18, 6, 0, 0, 0
.section .debug_info,"",@progbits
.long 24
.short 4
.long .debug_abbrev
.byte 8, 1
.long .Llines
.quad k
.long .Lend - k
.section .debug_line,"",@progbits
.Llines:
"""


class LeftOpen(KernelTest):
    def assert_counted(self, key: str, count: int, words: str, *arguments: str) -> None:
        self.assertEqual(self.check(*arguments, status=0)["summary"][key], count)
        for name in "text", "github":
            self.assertIn(words, self.wavelint("--format", name, *arguments).stdout)
        [run] = json.loads(self.wavelint("--format", "sarif", *arguments).stdout)["runs"]
        self.assertEqual(run["invocations"][0]["properties"][key], count)

    def test_bytes_that_are_not_reached(self) -> None:
        path = self.build("k.o", k="s_endpgm\n.long 0xffffffff, 0xffffffff")
        self.assert_counted("unreached_bytes", 12, "; 12 bytes not reached", path)

    def test_lds_accesses_that_stay_undecided(self) -> None:
        path = self.build("k.o", k="ds_write_b32 v5, v0\nds_write_b32 v7, v0\n"
                          "s_waitcnt lgkmcnt(1)\ns_barrier\nds_read_b32 v3, v7\ns_endpgm")
        self.assert_counted("undecided", 1, "; 1 LDS access or search undecided",
                            "--disable", "barriers", path)
        # Between waves, each write may also meet itself or the other, and counts once.
        self.assert_counted("undecided", 3, "; 3 LDS accesses or searches undecided", path)

    def test_what_is_passed_over(self) -> None:
        self.build("d/k.o", k=CLEAN)
        self.write("d/host.s", "movq %rax, %rbx\nret\n")
        [note] = self.check("d", status=0)["passed_over"]
        self.assertEqual(note["path"], "d/host.s")
        self.assertIn("note: d/host.s", self.wavelint("d").stderr)

    def test_other_targets(self) -> None:
        self.build("d/clean.o", k=CLEAN)
        self.assemble("d/faulty.o", kernel(SPACING, target="gfx90a"), "gfx90a")
        self.write("d/faulty.s", source(kernel(SPACING, "other", "gfx950"), "gfx950"))
        self.assert_counted("other_targets", 2, "; 2 code objects for other targets passed over",
                            "--only-target", "gfx942", "d")
