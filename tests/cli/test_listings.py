"""wavelint disasm, list, rules and explain."""

import os
import re

from inputs import CLEAN, SPACING, KernelTest, validate
from support import ROOT, kernel, source


class Disasm(KernelTest):
    def lines(self, body: str, target: str = "gfx942", *options: str) -> list[tuple[int, str, str]]:
        """Each instruction's address, text and comment."""
        path = self.assemble("k.o", source(kernel(body, "add", target), target), target, *options)
        found = re.findall(r"^ *([0-9a-f]+):\s+(.*?)(?: +// (.*))?$",
                           self.wavelint("disasm", path).stdout, re.M)
        return [(int(address, 16), text, comment) for address, text, comment in found]

    def test_lines_have_addresses_and_branch_targets(self) -> None:
        lines = self.lines("1: v_mov_b32 v1, 0x1234\ns_cbranch_scc1 2f\ns_branch 1b\n2:")
        self.assertEqual(lines, [
            (0, "v_mov_b32_e32 v1, 0x1234", ""),
            (8, "s_cbranch_scc1 1", "to 10"),
            (12, "s_branch 65532", "to 0, backward"),
            (16, "s_endpgm", ""),
        ])

    def test_unreachable_code_is_listed(self) -> None:
        self.assertEqual([text for _, text, _ in self.lines("s_endpgm\ns_nop 3")],
                         ["s_endpgm", "s_nop 3", "s_endpgm"])

    def test_an_instruction_that_the_section_cuts_off(self) -> None:
        path = self.assemble("k.o", ".type f,@function\nf: s_nop 1\n.long 0x7e0202ff\n")
        self.assertIn("4:  .byte 0xff, 0x02, 0x02, 0x7e\n", self.wavelint("disasm", path).stdout)

    def test_lane_masks_follow_the_wave_size(self) -> None:
        self.assertEqual(self.lines("v_cmp_eq_u32 vcc_lo, v0, v1", "gfx1030")[0][1],
                         "v_cmp_eq_u32_e32 vcc_lo, v0, v1")
        self.assertEqual(
            self.lines("v_cmp_eq_u32 vcc, v0, v1", "gfx1030", "-mattr=+wavefrontsize64")[0][1],
            "v_cmp_eq_u32_e32 vcc, v0, v1")

    def test_vgpr_banks_follow_control_flow(self) -> None:
        lines = self.lines("""s_set_vgpr_msb 0x41
            s_branch 2f
            1: v_add_f32 v1, v2, v3
            s_endpgm
            2: v_add_f32 v1, v2, v3
            s_set_vgpr_msb 0x4100
            s_branch 1b""", "gfx1250")
        self.assertEqual([comment for _, text, comment in lines if text.startswith("v_add")],
                         ["", "v257 <- v258, v3"])


class List(KernelTest):
    def test_resources_and_occupancy(self) -> None:
        text = kernel(CLEAN, "_Z4gemmPf", lds=32768) + ".text\n.type f,@function\nf: s_endpgm\n"
        path = self.assemble("k.o", source(text))
        report = self.report("list", path)
        validate(report, "list")
        gemm, helper = report["objects"][0]["functions"]
        expected = {"function": "_Z4gemmPf", "demangled": "gemm(float*)", "kind": "kernel",
                    "size": 8, "wave_size": 64, "vgprs": 64, "agprs": 32, "lds_bytes": 32768,
                    "scratch_bytes": 0, "waves_per_simd": 2, "limited_by": "lds"}
        self.assertEqual({key: gemm[key] for key in expected}, expected)
        self.assertEqual(helper["kind"], "function")
        self.assertRegex(self.wavelint("list", path).stdout,
                         r"\n +64 +32 +\d+ +32768 +0 +64 +2 lds +8  gemm\n")

    def test_problems_are_in_the_report(self) -> None:
        report = self.report("list", "absent.o", status=2)
        validate(report, "list")
        self.assertEqual(report["problems"][0]["path"], "absent.o")

    def test_extract_gives_each_object_a_safe_name(self) -> None:
        paths = [self.build("a/-x $(y)\n.o", k=CLEAN), self.build("b/-x $(y)\n.o", k=SPACING),
                 self.assemble("n" * 250, kernel(CLEAN, target="gfx90a"), "gfx90a:xnack+")]
        report = self.report("list", "--extract", "out/deep", *paths)
        validate(report, "list")
        self.assertEqual(sorted(os.listdir(self.home / "out" / "deep")), [
            "0001--x___y__.o-gfx942.o", "0002--x___y__.o-gfx942.o",
            f"0003-{'n' * 100}-gfx90a_xnack+.o"])
        for path, listed in zip(paths, report["objects"], strict=True):
            self.assertEqual((self.home / listed["extracted"]).read_bytes(),
                             (self.home / path).read_bytes())

    def test_extract_needs_a_directory(self) -> None:
        path = self.build("k.o", k=CLEAN)
        self.assert_refused("k.o: Not a directory", "list", "--extract", path, path)
        self.assert_refused("cannot make the directory", "list", "--extract", "", path)


class Rules(KernelTest):
    def test_every_rule_is_listed_and_explained(self) -> None:
        rules, table = self.report("rules"), self.wavelint("rules").stdout
        validate(rules, "rules")
        names = [rule["name"] for rule in rules]
        self.assertEqual(re.findall(r"^  (\S+) ", table, re.M), names)
        self.assertEqual(len(set(names)), len(names))
        explained = " ".join(self.wavelint("explain", *names).stdout.split())
        for rule in rules:
            example = rule.get("example", {})
            for part in rule["summary"], rule["why"], *rule["sources"], *example.values():
                self.assertTrue(" ".join(part.split()) in explained, part)

    def test_an_example_fails_and_its_cure_passes(self) -> None:
        name = self.spacing_rule()
        [example] = [rule["example"] for rule in self.report("rules") if rule["name"] == name]
        for form, status in ("failing", 1), ("cured", 0):
            path = self.write("k.s", example[form] + "s_endpgm\n")
            self.check("--target", example["target"], path, status=status)

    def test_target_selects_rules(self) -> None:
        self.assertEqual(
            {rule["name"] for rule in self.report("rules", "--target", "gfx906")},
            {rule["name"] for rule in self.report("rules") if "gfx906" in rule["targets"]})

    def test_the_page_of_rules_is_current(self) -> None:
        page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
        self.assertTrue(page == self.wavelint("rules", "--format", "markdown").stdout,
                        "run: build/wavelint rules --format markdown -o docs/rules.md")
