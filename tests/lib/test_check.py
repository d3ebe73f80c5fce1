"""wavelint check: its text and JSON reports, its options and its exit status."""

import re

import jsonschema

from inputs import CLEAN, SCHEMA, SPACING, KernelTest, missing_wait
from support import ROOT, kernel, source

GEMM = "_Z4gemmIDF16_Li4EEvPT_"  # void gemm<_Float16, 4>(_Float16*)


class Json(KernelTest):
    def test_a_finding_has_the_agreed_fields(self) -> None:
        report = self.check(self.build("k.o", k=SPACING), status=1)
        self.assertEqual(report["objects"],
                         [{"path": "k.o", "member": "", "target": "gfx942", "functions": 1}])
        expected = {
            "severity": "error", "path": "k.o", "target": "gfx942", "function": "k", "address": 4,
            "instruction": "global_load_dword v1, v2, s[4:5]", "fix": "s_nop 4",
            "cause": {"address": 0, "instruction": "v_readfirstlane_b32 s4, v0"},
        }
        [finding] = report["findings"]
        self.assertEqual({key: finding[key] for key in expected}, expected)
        self.assertEqual(report["summary"], {
            "objects": 1, "functions": 1, "instructions": 4, "errors": 1, "warnings": 0,
            "notes": 0, "waived": 0, "baselined": 0, "stale": 0,
            "other_targets": 0, "undecided": 0, "unreached_bytes": 0})

    def test_the_cause_has_its_source_line(self) -> None:
        report = self.check(self.write("k.s", source(kernel(SPACING))), status=1)
        self.assertEqual(report["findings"][0]["cause"]["source"], {"file": "k.s", "line": 7})

    def test_the_schema_is_one_and_can_fail(self) -> None:
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        report = self.check(self.build("k.o", k=SPACING), status=1)
        report["findings"][0]["address"] = "0x4"
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, report, SCHEMA)

    def test_a_problem_outranks_findings_and_loses_none(self) -> None:
        good = self.build("good.o", k=SPACING)
        self.write("cut.o", (self.home / good).read_bytes()[:100])
        report = self.check("absent.o", good, "cut.o", status=2)
        self.assertEqual([problem["path"] for problem in report["problems"]], ["absent.o", "cut.o"])
        self.assertEqual(report["summary"]["errors"], 1)

    def test_any_bytes_in_a_name_give_valid_json(self) -> None:
        path = self.build_named("k.o", b'a"\\\n\x1b\xff\xed\xa0\x80\xc3\xa9\xf0\x9f\x8c\x8a\xc3')
        self.assertEqual(self.check(path, status=1)["findings"][0]["function"],
                         'a"\\\n\x1b' + "\ufffd" * 4 + "\u00e9\U0001f30a\ufffd")


class Text(KernelTest):
    def test_a_finding_shows_cause_use_and_cure(self) -> None:
        text = self.wavelint(self.write("k.s", source(kernel(SPACING))), status=1).stdout
        self.assertRegex(text, r"""^error\[[a-z0-9-]+\]: .+
  --> k\.s \(gfx942\) k\+0x4, k\.s:8
   0x0  v_readfirstlane_b32 s4, v0         \S.*, line 7
(        \.\.\. .+
)?   0x4  global_load_dword v1, v2, s\[4:5\]   \S.*
  help: put `s_nop 4` before 0x4
""")
        self.assertTrue(text.endswith("\n1 error in 1 function (1 code object, 4 instructions)\n"))

    def test_clean_code_gets_one_line(self) -> None:
        done = self.wavelint(self.build("k.o", k=CLEAN))
        self.assertEqual(done.stdout, "no findings in 1 function (1 code object, 2 instructions)\n")
        self.assertEqual(done.stderr, "")

    def test_unchecked_code_does_not_look_clean(self) -> None:
        done = self.wavelint(self.build("k.o", k=CLEAN), "absent.o", status=2)
        self.assertTrue(done.stdout.startswith("incomplete: 1 problem"))
        self.assertIn("absent.o", done.stderr)
        self.assertNotIn("no findings", self.wavelint("absent.o", status=2).stdout)

    def test_repeats_are_grouped_and_all_are_counted(self) -> None:
        path = self.build("k.o", a=(SPACING + missing_wait()) * 30, b=SPACING)
        text = self.wavelint(path, status=1).stdout
        self.assertEqual(text.count("error["), 3)
        self.assertEqual(text.count("29 more times in this function"), 2)
        self.assertIn("61 errors in 2 functions", text)
        self.assertEqual(self.wavelint("--all", path, status=1).stdout.count("error["), 61)

    def test_a_group_points_at_its_tightest_repeat(self) -> None:
        path = self.build("k.o", k=missing_wait(9) + missing_wait(2) + missing_wait(5))
        self.assertIn("2 more times in this function, tightest (2) at 0x44\n",
                      self.wavelint(path, status=1).stdout)

    def test_the_table_puts_the_tightest_rule_first(self) -> None:
        from_lds = "ds_read_b32 v5, v2\nv_mov_b32 v9, 0\nv_mov_b32 v6, v5\n"
        paths = [self.build("a.o", far=missing_wait(9), near=missing_wait(4) + SPACING),
                 self.build("b.o", lds=from_lds, middle=missing_wait(6))]
        findings = self.check(*paths, status=1)["findings"]
        text = self.wavelint(*paths, status=1).stdout
        rows = re.findall(r"^(\S+) +error +(\d+) +\d+ +(\d+) +(\d+|-)  (.+)$", text, re.M)
        self.assertEqual({row[0] for row in rows}, {finding["rule"] for finding in findings})
        distances = [int(row[3]) for row in rows if row[3] != "-"]
        self.assertEqual(distances, sorted(distances))
        self.assertIn("1", [row[3] for row in rows if "lds+" in row[4]])
        for rule, count, files, tightest, _ in rows:
            own = [finding for finding in findings if finding["rule"] == rule]
            self.assertEqual((int(count), int(files)), (len(own), len({f["path"] for f in own})))
            self.assertEqual(tightest, str(min(f.get("distance", "-") for f in own)))

    def test_names_are_demangled(self) -> None:
        text = self.wavelint(self.build("k.o", **{GEMM: SPACING}), status=1).stdout
        self.assertIn(" gemm<_Float16, 4>+0x4", text)

    def test_a_name_that_would_expand_without_end_stays_mangled(self) -> None:
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        symbol = "_Z1fI1AIiiE" + "".join(f"S0_IS{d}_S{d}_E" for d in digits[1:]) + "Evv"
        path = self.build("k.o", **{symbol: SPACING})
        self.assertIn(symbol, self.wavelint(path, status=1).stdout)

    def test_names_cannot_control_the_terminal(self) -> None:
        path = self.build_named("a\x1b[2J\n.o", b"k\x1b]0;x\x07\xc2\x9b\xff\xe2\x80\xae\xc3\xa9")
        for command in "check", "list", "disasm":
            done = self.wavelint(command, path, "absent\x1b[2J", status=2)
            self.assertNotRegex(done.stdout + done.stderr, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
            self.assertIn(r"a\x1b[2J\x0a.o", done.stdout)
            self.assertIn(r"k\x1b]0;x\x07\xc2\x9b\xff\xe2\x80\xae" + "\u00e9", done.stdout)


class Options(KernelTest):
    def test_kernel_matches_stored_and_demangled_names(self) -> None:
        path = self.build("k.o", **{GEMM: SPACING, "other": SPACING})
        for glob in GEMM, "gemm", "gemm<_Float16, 4>", "gemm<*, 4>", "*(_Float16[*])", "_Z4*":
            report = self.check("--kernel", glob, path, status=1)
            self.assertEqual([finding["function"] for finding in report["findings"]], [GEMM])
            self.assertEqual(report["summary"]["functions"], 1)
        both = self.check("-k", "gemm", "-k", "o*", path, status=1)
        self.assertEqual(both["summary"]["errors"], 2)

    def test_every_kernel_glob_must_match(self) -> None:
        report = self.check("-k", "a", "-k", "b", self.build("k.o", a=CLEAN), status=2)
        self.assertIn("'b' matches no function", report["problems"][0]["message"])

    def test_disable_takes_rules_and_groups(self) -> None:
        path = self.build("k.o", k=SPACING + missing_wait())
        first, second = self.check(path, status=1)["findings"]
        self.assertEqual(self.check("--disable", first["rule"], path, status=1)["findings"],
                         [second])
        self.check("--disable", f"{first['rule']},{second['group']}", path, status=0)
        self.check("--disable", first["group"], "--disable", second["rule"], path, status=0)

    def test_warnings_are_shown_and_fail_only_on_request(self) -> None:
        path = self.build_example("k.o", "warning")
        self.assertGreater(self.check(path, status=0)["summary"]["warnings"], 0)
        self.assertEqual(self.check("--severity", "error", path, status=0)["findings"], [])
        self.check("--fail-on", "warning", path, status=1)

    def test_notes_are_shown_when_asked_for_or_failed_on(self) -> None:
        path = self.build_example("k.o", "note")
        self.assertEqual(self.check(path, status=0)["findings"], [])
        shown = self.check("--severity", "note", path, status=0)["findings"]
        self.assertEqual(self.check("--fail-on", "note", path, status=1)["findings"], shown)

    def test_fail_on_never_still_fails_for_a_problem(self) -> None:
        path = self.build("k.o", k=SPACING)
        self.check("--fail-on", "never", path, status=0)
        self.check("--fail-on", "never", path, "absent.o", status=2)

    def test_target_reads_the_code_as_another_processor(self) -> None:
        report = self.check("--target", "gfx950", self.build("k.o", k=SPACING), status=1)
        self.assertRegex(report["findings"][0]["target"], "^gfx950")


class Snippets(KernelTest):
    LOAD = "global_load_dword v0, v[2:3], off\n"
    USE = "v_mov_b32 v1, v0\n"

    def test_a_snippet_needs_no_label_entry_wait_or_end(self) -> None:
        for label in "", "start:\n":
            path = self.write("a.s", f"{label}{self.LOAD}s_waitcnt vmcnt(0)\n{self.USE}")
            self.assertEqual(self.check("--target", "gfx942", path, status=0)["findings"], [])

    def test_the_last_instruction_of_a_snippet_is_checked(self) -> None:
        report = self.check("--target", "gfx942", self.write("a.s", self.LOAD + self.USE), status=1)
        self.assertEqual([finding["rule"] for finding in report["findings"]], ["wait-raw"])


class DebugData(KernelTest):
    def test_a_name_without_its_zero_byte_costs_only_the_source_line(self) -> None:
        image = (ROOT / "samples" / "gemm-early-read.hsaco").read_bytes()
        [whole] = self.check(self.write("a.co", image), status=1)["findings"]
        damaged = image.replace(b"gemm-early-read.s\0", b"gemm-early-read.sx")
        [cut] = self.check(self.write("b.co", damaged), status=1)["findings"]
        self.assertIn("gemm-early-read.s", str(whole))
        self.assertNotIn("gemm-early-read.s", str(cut))
        self.assertEqual(cut["address"], whole["address"])
