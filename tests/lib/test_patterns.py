"""Patterns, and reports that are too large to show every finding."""

import json
import re
import tarfile
from collections import Counter
from typing import Any

from inputs import SPACING, KernelTest, missing_wait
from support import kernel, source

LDS_WAIT = "ds_read_b32 v5, v2\nv_nop\nv_mov_b32 v6, v5\ns_waitcnt lgkmcnt(0)\n"
WARNING = "v_readlane_b32 s4, v0, 0\nv_mov_b32 v1, s4\n"
SGPR_READ = """v_add_f32 v0, s6, v0
s_mul_i32 s6, s7, s7
v_mul_f32 v0, s6, v0
s_mov_b32 s6, 0
s_add_co_u32 s8, s6, s6
"""


def copies(body: str, count: int, prefix: str = "k") -> dict[str, str]:
    return {f"{prefix}{n}": body for n in range(count)}


class LargeTest(KernelTest):
    def library(self) -> str:
        """Four mistakes. The mildest comes first, and the tightest copy of one comes last."""
        self.build("lib/a.o", **copies(WARNING + missing_wait(9), 30))
        self.build("lib/b.o", **copies(missing_wait(5).replace("v3", "v7"), 30), once=LDS_WAIT)
        self.build("lib/sub/c.o", tight=missing_wait(0).replace("v_add", "v_mul"), early=SPACING)
        return "lib"


class Patterns(LargeTest):
    def test_copies_share_a_pattern_and_the_worst_comes_first(self) -> None:
        report = self.check(self.library(), status=1)
        patterns, findings = report["patterns"], report["findings"]
        self.assertEqual(
            [(p["rule"], p["severity"], p["risk"], p["findings"], p["functions"], p["files"],
              findings[p["example"]]["function"]) for p in patterns],
            [(self.spacing_rule(), "error", "exposed", 1, 1, 1, "early"),
             ("wait-raw", "error", "exposed", 61, 61, 3, "tight"),
             ("wait-raw", "error", "exposed", 1, 1, 1, "once"),
             ("valu-sgpr-valu", "warning", "unproved", 30, 30, 1, "k0")])
        self.assertEqual(Counter((f["pattern"], f["risk"]) for f in findings),
                         {(p["id"], p["risk"]): p["findings"] for p in patterns})

    def test_a_large_text_report_shows_each_pattern_once(self) -> None:
        text = self.wavelint(self.library(), status=1).stdout
        self.assertTrue(text.startswith("93 findings in 4 patterns, worst first"), text)
        self.assertEqual(re.findall(r"--> \S+ \(gfx942\) (\w+)", text),
                         ["early", "tight", "once", "k0"])
        self.assertIn("  pattern: exposed, 61 findings in 61 functions, in 3 files under lib/: "
                      "a.o, b.o, sub/c.o\n", text)
        self.assertRegex(text, r"\nwait-raw +error +62 +62 +3 +0 +lib/sub/c\.o \(gfx942\) tight")
        self.assertEqual(self.wavelint("--all", "lib", status=1).stdout.count("  --> "), 93)

    def test_findings_that_repeat_one_another_are_all_counted(self) -> None:
        body = missing_wait(5) * 3 + missing_wait(2) * 2 + WARNING * 2 + missing_wait(5)
        self.build("many.o", **copies(body, 30), last=missing_wait(5) * 2 + missing_wait(0))
        counts = Counter(f["rule"] for f in self.check("many.o", status=1)["findings"])
        self.assertEqual(counts, {"wait-raw": 183, "valu-sgpr-valu": 60})
        text = self.wavelint("-j1", "many.o", status=1).stdout
        self.assertRegex(text, r"\nwait-raw +error +183 +31 +1 +0 +many\.o \(gfx942\) last")
        self.assertRegex(text, r"\nvalu-sgpr-valu +warning +60 +30 +1 ")
        self.assertIn("60 findings in 30 functions", text)
        self.assertIn("183 errors, 60 warnings", text)

    def test_any_number_of_patterns_fits_and_the_rest_is_counted(self) -> None:
        causes = [f"v_{op}_{kind} v1, v2, v3" for op in ("add", "sub", "subrev", "min", "max")
                  for kind in ("f32", "f16", "u32", "u16")]
        causes += [f"v_{op} v1, v2" for op in (
            "mov_b32 not_b32 bfrev_b32 ffbh_u32 ffbl_b32 ffbh_i32 cvt_f32_i32 cvt_f32_u32 "
            "cvt_u32_f32 cvt_i32_f32 cvt_f16_f32 cvt_f32_f16 fract_f32 trunc_f32 ceil_f32 "
            "floor_f32 rndne_f32 fract_f16 trunc_f16 ceil_f16 floor_f16 rndne_f16 cvt_f16_u16 "
            "cvt_f16_i16 cvt_u16_f16").split()]
        uses = ["v_mov_b32_dpp v4, v1 row_shr:1", "v_readfirstlane_b32 s4, v1",
                "v_mfma_f32_4x4x1_16b_f32 v[8:11], v1, v1, 0", "v_permlane16_swap_b32 v1, v5"]
        self.assemble("k.o", "".join(
            kernel(f"{cause}\n{use}", f"k{n}_{m}", "gfx950")
            for n, cause in enumerate(causes) for m, use in enumerate(uses)), "gfx950")
        count = len(self.check("k.o", status=1)["patterns"])
        text = self.wavelint("k.o", status=1).stdout
        self.assertLess(text.count("\n"), 500)
        shown = len(re.findall(r"^(error|warning)\[", text, re.M))
        self.assertIn(f"\nleft out: {count - shown} milder patterns with ", text)

    def test_the_code_objects_of_one_file_are_counted(self) -> None:
        with tarfile.open(self.home / "lib.tar", "w") as archive:
            archive.add(self.home / self.library(), "lib")
        self.assertIn("in 61 functions, in 3 code objects of 1 file\n",
                      self.wavelint("lib.tar", status=1).stdout)

    def test_a_baseline_leaves_only_the_new_in_its_patterns(self) -> None:
        self.wavelint("--write-baseline", "b.json", self.library())
        self.build("lib/z.o", **copies(missing_wait(7), 40, "new"))
        text = self.wavelint("--baseline", "b.json", "lib", status=1).stdout
        self.assertTrue(text.startswith("40 findings in 1 pattern,"), text)
        self.assertIn(" new0+", text)

    def test_threads_change_nothing(self) -> None:
        for n in range(12):
            self.build(f"lib/{n:02}.o",
                       **{f"k{m}": "v_nop\n" * 300 + missing_wait(40 - 3 * n + m % 5) * 20
                          for m in range(25)})
        for name in "text", "sarif", "github":
            one, many = (self.wavelint("--format", name, f"-j{jobs}", "lib", status=1).stdout
                         for jobs in (1, 8))
            self.assertTrue(one == many, name)


class Workarounds(KernelTest):
    def made_by(self, name: str, *identities: str) -> str:
        text = "".join(f'.ident "{identity}"\n' for identity in identities)
        text += "".join(kernel(SGPR_READ, f"k{n}", "gfx1200") for n in range(30))
        return self.assemble(name, text.replace(".amdhsa_accum_offset 32", ""), "gfx1200")

    def test_one_pattern_names_the_producer_and_the_cure(self) -> None:
        path = self.made_by("k.o", "Linker: LLD 19", "clang version 19.1.7")
        [pattern] = self.check(path, status=1)["patterns"]
        self.assertEqual((pattern["findings"], pattern["producer"]), (60, "clang version 19.1.7"))
        self.assertIn("\n  producer: clang version 19.1.7. Compile with LLVM 20 or later",
                      self.wavelint(path, status=1).stdout)

    def test_a_compiler_that_has_the_guard_is_not_blamed(self) -> None:
        [pattern] = self.check(self.made_by("k.o", "AMD clang version 20.0.0git"),
                               status=1)["patterns"]
        self.assertIn("not within inline assembly", pattern["cure"])

    def test_each_producer_has_its_own(self) -> None:
        paths = self.made_by("a.o", "\033[2Jcc"), self.made_by("b.o", "Linker: LLD 19")
        self.assertCountEqual(
            [pattern.get("producer") for pattern in self.check(*paths, status=1)["patterns"]],
            ["\033[2Jcc", None])
        text = self.wavelint(*paths, status=1).stdout
        self.assertIn("producer: not recorded.", text)
        self.assertIn(r"producer: \x1b[2Jcc.", text)

    def test_debug_data_names_it_too(self) -> None:
        path = self.assemble("k.o", kernel(SGPR_READ, target="gfx1200"), "gfx1200", "-g")
        self.assertIn("llvm-mc", self.check(path, status=1)["patterns"][0]["producer"])


class Limits(LargeTest):
    def sarif(self, *arguments: str) -> Any:
        done = self.wavelint("--format", "sarif", *arguments, status=1)
        return json.loads(done.stdout)["runs"][0]

    def test_annotations_show_every_pattern_before_any_copy(self) -> None:
        lines = self.wavelint("--format", "github", self.library(), status=1).stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines[:-1]],
                         ["::error"] * 10 + ["::warning"] * 10 + ["::notice"])
        self.assertEqual(re.findall(r"\(gfx942\) (\w+)", "".join(lines[:4])),
                         ["early", "tight", "once", "k0"])
        self.assertIn("pattern: exposed, 61 findings", lines[1])
        self.assertIn("Left out: 53 errors, 20 warnings", lines[-2])
        self.assertEqual(
            self.wavelint("--format", "github", "--all", "lib", status=1).stdout.count("\n"), 94)

    def test_problems_and_findings_share_the_room(self) -> None:
        absent = [f"absent{n}.o" for n in range(12)]
        text = self.wavelint("--format", "github", self.library(), *absent, status=2).stdout
        self.assertEqual((text.count("::error "), text.count("title=not checked")), (10, 5))
        self.assertIn("Left out: 65 errors,", text)

    def test_sarif_keeps_the_worst_and_one_of_each_pattern(self) -> None:
        path = self.build("k.o", mild=WARNING, many=missing_wait(2) * 12000, worst=SPACING)
        run = self.sarif(path)
        names = [result["locations"][0]["logicalLocations"][0]["decoratedName"]
                 for result in run["results"]]
        self.assertEqual(names, ["worst"] + ["many"] * 4998 + ["mild"])
        [invocation] = run["invocations"]
        self.assertEqual(invocation["properties"]["left_out"], 7002)
        self.assertIn("7002 findings",
                      invocation["toolExecutionNotifications"][0]["message"]["text"])
        self.assertEqual(len(self.sarif("--all", path)["results"]), 12002)

    def test_sarif_stays_small_with_long_names(self) -> None:
        path = self.build("k.o", **{"n" * 3000: missing_wait() * 2000, "mild": WARNING})
        text = self.wavelint("--format", "sarif", path, status=1).stdout
        self.assertLess(len(text), 10_000_000)
        [run] = json.loads(text)["runs"]
        self.assertEqual(run["results"][-1]["level"], "warning")
        self.assertEqual(len(run["results"]) + run["invocations"][0]["properties"]["left_out"],
                         2001)

    def test_each_alert_has_its_own_fingerprint_which_outlives_renumbering(self) -> None:
        def fingerprints(body: str) -> list[str]:
            run = self.sarif(self.assemble("k.o", source(kernel(body))))
            return [result["partialFingerprints"]["primaryLocationLineHash"]
                    for result in run["results"]]

        before = fingerprints(missing_wait() * 3 + SPACING)
        self.assertEqual(len(set(before)), 4)
        self.assertEqual(fingerprints("v_nop\n" + missing_wait().replace("v3", "v7") * 3 + SPACING),
                         before)
