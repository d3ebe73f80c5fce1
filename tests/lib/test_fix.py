"""wavelint fix. In examples, a line with '-' is only in the input, and with '+' in the output."""

import os
import random
import re
import subprocess

from objects import MFMA, READ, SPECIAL, ObjectTest, random_kernel, sides
from support import ROOT, kernel, source


class FixTest(ObjectTest):
    def fixed(self, content, *options, status=0):
        done = self.wavelint("fix", self.write("in.s", content), "-o", "out.s", *options,
                             status=status)
        self.messages = done.stderr
        return (self.home / "out.s").read_bytes()

    def expect(self, example, target="gfx942", *options, status=0):
        before, after = (source(kernel(body, target=target), target) for body in sides(example))
        self.assertEqual(self.fixed(before, *options, status=status).decode(), after)
        self.wavelint("check", "--fail-on", "warning", "out.s", *options, status=status)

    def expect_left(self, reason, example, target="gfx942"):
        self.expect(example, target, status=1)
        self.assertRegex(self.messages, "not fixed: .*" + reason)


class Guards(FixTest):
    def test_inserts_nops(self):
        self.expect(f"""
              {MFMA}
              v_mov_b32 v9, 0
            + s_nop 5
              {READ}""")

    def test_lengthens_a_nop_and_keeps_its_comment(self):
        self.expect(f"""
              {MFMA}
            - \ts_nop 0x2  ; for the MFMA
            + \ts_nop 6  ; for the MFMA
              // a comment between
              {READ}""")

    def test_a_full_nop_gets_a_neighbour(self):
        self.expect("""
              v_mfma_f32_32x32x4_2b_f16 v[0:31], v[32:33], v[34:35], v[0:31]
              s_nop 15
            + s_nop 2
              v_mov_b32 v40, v0""")

    def test_waits_for_the_largest_safe_count(self):
        self.expect("""
              global_load_dword v1, v0, s[0:1]
              global_load_dword v2, v0, s[0:1]
              global_load_dword v3, v0, s[0:1]
            + s_waitcnt vmcnt(2)
              v_mov_b32 v4, v1
            + s_waitcnt vmcnt(0)
              v_mov_b32 v4, v3""")

    def test_tightens_a_wait_in_any_spelling(self):
        for old, new in [("vmcnt(1)", "vmcnt(0)"), ("lgkmcnt(3)", "vmcnt(0) lgkmcnt(3)"),
                         ("vmcnt(1) & lgkmcnt(0)", "vmcnt(0) lgkmcnt(0)"),
                         ("0xc07f", "vmcnt(0) lgkmcnt(0)")]:
            with self.subTest(old):
                self.expect(f"""
                      global_load_dword v1, v0, s[0:1]
                    - s_waitcnt {old}
                    + s_waitcnt {new}
                      s_nop 0
                      v_mov_b32 v4, v1""")

    def test_tightens_the_wait_of_the_same_counter(self):
        self.expect("""
              global_load_b32 v1, v0, s[0:1]
              s_load_b32 s4, s[0:1], 0
            - s_wait_loadcnt 0x1
            + s_wait_loadcnt 0x0
              s_wait_dscnt 0x0
            + s_wait_kmcnt 0x0
              v_add_f32 v4, s4, v1""", "gfx1201")

    def test_tightens_a_wait_for_two_counters(self):
        self.expect("""
              global_load_b32 v1, v0, s[0:1]
            - s_wait_loadcnt_dscnt 0x102
            + s_wait_loadcnt_dscnt 0x2
              v_mov_b32 v4, v1""", "gfx1201")

    def test_adds_a_field_to_a_dependency_wait(self):
        self.expect("""
              v_exp_f32 v1, v0
            - s_waitcnt_depctr 0xfffe
            + s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vdst(0)
              v_mov_b32 v4, v1""", "gfx1100")

    def test_a_wait_is_a_wait_state_too(self):
        self.expect(f"""
              ds_read_b32 v9, v10
              {MFMA}
            + s_waitcnt lgkmcnt(0)
            + s_nop 5
              {READ}""")

    def test_uses_v_nop_where_s_nop_does_nothing(self):
        self.expect("""
              v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]
              s_nop 7
            + v_nop
              v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31]""", "gfx1100")

    def test_keeps_a_guard_that_uses_a_symbol(self):
        self.expect(f"""
              .set DELAY, 2
              {MFMA}
              s_nop DELAY
            + s_nop 3
              {READ}""")

    def test_does_not_merge_across_a_label_or_a_condition(self):
        for between in "label:", ".if 1\n  .endif":
            with self.subTest(between):
                self.expect(f"  {MFMA}\n  s_nop 2\n  {between}\n+ s_nop 3\n  {READ}")

    def test_goes_after_labels_on_the_same_line(self):
        self.expect(f"""
              {MFMA}
            - a: 1:\t{READ} // é
            + a: 1:\ts_nop 6
            +      \t{READ} // é""")

    def test_stays_out_of_block_comments(self):
        self.expect(f"""
              {MFMA}
              /* s_nop 0
              s_nop 1
            - */ {READ}
            + */ s_nop 6
            +    {READ}""")

    def test_covers_a_back_edge(self):
        self.expect(f"""
              loop:
            + s_nop 5
              {READ}
              {MFMA}
              s_cbranch_scc1 loop""")


class Neighbours(FixTest):
    def test_goes_before_a_delay_hint(self):
        self.expect("""
              global_load_b32 v1, v0, s[0:1]
              v_mov_b32 v2, 0
            + s_waitcnt vmcnt(0)
              s_delay_alu instid0(VALU_DEP_1)
              v_add_f32 v3, v1, v2""", "gfx1100")

    def test_ends_a_clause(self):
        loads = [f"  global_load_b32 v{10 + n}, v0, s[0:1]\n" for n in range(3)]
        use = "  global_load_b32 v20, v1, s[0:1]\n"
        wait = "+ s_waitcnt lgkmcnt(0)\n"
        for clause in [f"{wait}  s_clause 0x3\n{use}{''.join(loads)}",
                       f"- s_clause 0x3\n{loads[0]}{wait}{use}{loads[1]}{loads[2]}",
                       f"- s_clause 0x3\n+ s_clause 0x1\n{loads[0]}{loads[1]}{wait}{use}{loads[2]}",
                       f"  s_clause 0x2\n{''.join(loads)}{wait}{use}"]:
            with self.subTest(clause):
                self.expect(f"  ds_load_b32 v1, v0\n{clause}", "gfx1100")

    def test_adjusts_addresses_from_getpc(self):
        self.expect("""
              s_load_dword s5, s[0:1], 0
              s_getpc_b64 s[2:3]
              s_add_u32 s2, s2, table@rel32@lo+4
            + s_waitcnt lgkmcnt(0)
              v_mov_b32 v0, s5
            - s_addc_u32 s3, s3, table@rel32@hi+16
            + s_addc_u32 s3, s3, table@rel32@hi+20""")

    def test_adjusts_branches_by_a_number(self):
        self.expect(f"""
            - s_cbranch_scc0 3
            + s_cbranch_scc0 4
              {MFMA}
            + s_nop 6
              {READ}
            - s_cbranch_vccz -5
            - s_cbranch_execz 0xfffa
            + s_cbranch_vccz -6
            + s_cbranch_execz 0xfff9""")

    def test_a_branch_by_a_number_lands_on_the_guard(self):
        self.expect(f"""
              {MFMA}
              s_cbranch_scc0 1
              s_nop 15
            + s_nop 5
              {READ}
            - s_cbranch_vccz 65534
            + s_cbranch_vccz 65533""")

    def test_leaves_a_function_whose_distances_it_cannot_adjust(self):
        for start in [".set HOP, 3\n  s_cbranch_scc0 HOP",
                      "s_getpc_b64 s[2:3]\n  s_load_dword s4, s[2:3], 12 + 16"]:
            with self.subTest(start):
                self.expect_left("would move", f"  {start}\n  {MFMA}\n  {READ}\n  v_nop")

    def test_a_long_branch_keeps_its_label_after_getpc(self):
        self.expect("""
              s_load_dword s5, s[0:1], 0
              s_getpc_b64 s[2:3]
              here:
            + s_waitcnt lgkmcnt(0)
              v_mov_b32 v0, s5
              s_add_u32 s2, s2, (there-here)&4294967295
              s_addc_u32 s3, s3, (there-here)>>32
              s_setpc_b64 s[2:3]
              there:""")

    def test_keeps_a_number_that_an_alignment_makes_up_for(self):
        self.expect(f"  s_cbranch_scc0 7\n  {MFMA}\n+ s_nop 6\n  {READ}\n  .p2align 5")

    def test_a_number_in_a_macro_is_no_guard_to_tighten(self):
        self.expect(f"""
              #define PAUSE(n) s_nop n
              {MFMA}
              PAUSE(1)
            + s_nop 4
              {READ}""")

    def test_minds_a_branch_in_code_that_it_cannot_follow(self):
        self.expect(f"  {MFMA}\n  {READ}\n  s_setpc_b64 s[2:3]\n  s_branch -5", status=2)
        self.assertIn("would move", self.messages)

    def test_still_tightens_there_and_inserts_elsewhere(self):
        def text(first, second):
            rigid = f"s_cbranch_scc0 1 + 2\n{MFMA}\n{READ}\n{MFMA}\n{first}\n{READ}"
            return source(kernel(rigid) + kernel(f"{MFMA}\n{second}{READ}", "other"))
        self.assertEqual(self.fixed(text("s_nop 0", ""), status=1).decode(),
                         text("s_nop 6", "s_nop 6\n"))


class Left(FixTest):
    def test_a_macro(self):
        self.expect_left("macro", f"""
              .macro step
              {MFMA}
              {READ}
              .endm
              ds_read_b32 v20, v21
            + s_waitcnt lgkmcnt(0)
              v_mov_b32 v21, v20
              step""")
        line = self.read("in.s").splitlines().index("step") + 1
        self.assertIn(f"in.s:{line}", self.messages)

    def test_a_repetition(self):
        self.expect_left("repetition", f"  .rept 2\n  {MFMA}\n  {READ}\n  .endr")

    def test_an_included_file(self):
        self.write("part.inc", READ + "\n")
        self.expect_left("included", f'  {MFMA}\n  .include "part.inc"')
        self.assertEqual(self.read("part.inc"), READ + "\n")

    def test_an_encoded_instruction(self):
        self.expect_left("not written as", f"  {MFMA}\n  .long 0xbf800000, 0x02101304")

    def test_what_has_no_guard(self):
        self.expect_left("no inserted", "  s_inst_prefetch 1", "gfx1010")

    def test_a_disabled_rule(self):
        self.expect(f"  {MFMA}\n  {READ}", "gfx942", "--disable", "mfma-valu-read")

    def test_a_note_unless_asked(self):
        example = "  s_mov_b32 m0, 0\n{}  buffer_load_dword v0, s[0:3], 0 offen lds"
        self.expect(example.format(""))
        self.expect(example.format("+ s_nop 0\n"), "gfx942", "--severity", "note")

    def test_a_waived_finding_keeps_its_waiver(self):
        self.expect(f"""
              ds_read_b32 v9, v10
              {MFMA}
            + s_waitcnt lgkmcnt(0)
              // wavelint: allow(mfma-valu-read) the first register is ready early
              {READ}""")


class Files(FixTest):
    BROKEN = source(kernel(f"\t{MFMA} ; größe\n\t{READ}"))
    GUARDED = BROKEN.replace(f"\t{READ}", f"\ts_nop 6\n\t{READ}")

    def test_keeps_every_other_byte(self):
        for name, save in {
            "crlf": lambda text: text.replace("\n", "\r\n").encode(),
            "bom": lambda text: text.encode("utf-8-sig"),
            "utf-16": lambda text: ("\ufeff" + text).encode("utf-16-le"),
            "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
            "latin-1": lambda text: text.encode("latin-1"),
            "no final newline": lambda text: text.rstrip().encode(),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.fixed(save(self.BROKEN)), save(self.GUARDED))

    def test_a_bare_snippet_that_ends_in_the_finding(self):
        for ending in "\r\n", "\r":
            start = f"s_waitcnt 0{ending}s_load_dwordx2 s[30:31], s[0:1], 0{ending}"
            result = self.fixed(f"{start}s_setpc_b64 s[30:31]", "--target", "gfx942").decode()
            self.assertEqual(result, f"{start}s_waitcnt lgkmcnt(0){ending}s_setpc_b64 s[30:31]")

    def test_standard_input_to_standard_output(self):
        self.assertEqual(self.wavelint("fix", "-", input=self.BROKEN).stdout, self.GUARDED)

    def test_in_place_keeps_the_mode_and_a_clean_file(self):
        os.chmod(self.home / self.write("a.s", self.BROKEN), 0o640)
        clean = os.stat(self.home / self.write("b.s", self.GUARDED))
        self.wavelint("fix", "--in-place", "a.s", "b.s")
        self.assertEqual(self.read("a.s"), self.GUARDED)
        self.assertEqual(os.stat(self.home / "a.s").st_mode & 0o777, 0o640)
        self.assertEqual(os.stat(self.home / "b.s").st_ino, clean.st_ino)
        self.assertEqual(sorted(os.listdir(self.home)), ["a.s", "b.s"])

    def test_a_bad_file_does_not_stop_the_others(self):
        self.write("a.s", source("v_nonsense\n"))
        self.write("b.s", self.BROKEN)
        self.assert_refused("a.s", "fix", "--in-place", "a.s", "missing.s", "b.s")
        self.assertEqual(self.read("a.s"), source("v_nonsense\n"))
        self.assertEqual(self.read("b.s"), self.GUARDED)

    def test_no_result_leaves_the_output_alone(self):
        self.write("out.s", "precious")
        self.assert_refused("v_nonsense", "fix", self.write("a.s", source("v_nonsense\n")),
                            "-o", "out.s")
        self.assert_refused("out.s", "fix", self.assemble("k.o", self.BROKEN), "-o", "out.s")
        self.assert_refused("empty.s", "fix", self.write("empty.s", ""), "-o", "out.s")
        self.assertEqual(self.read("out.s"), "precious")

    def test_wrong_usage(self):
        self.assert_refused("--in-place", "fix", "a.s", "b.s")
        self.assert_refused("--in-place", "fix", "--in-place", "a.s", "-o", "b.s")
        self.assert_refused("--in-place", "fix", "--in-place", "--diff", "a.s")
        self.assert_refused("standard input", "fix", "--in-place", "-")

    def test_diff_of_a_clean_file_is_empty(self):
        self.assertEqual(self.wavelint("fix", "--diff", self.write("a.s", self.GUARDED)).stdout, "")

    def test_diff_marks_a_missing_newline(self):
        done = self.wavelint("fix", "--diff", "--target", "gfx942",
                             self.write("a.s", f"{MFMA}\n{READ}\ns_endpgm"), status=1)
        self.assertEqual(done.stdout, f"--- a.s\n+++ a.s\n@@ -1,3 +1,4 @@\n {MFMA}\n+s_nop 6\n"
                                      f" {READ}\n s_endpgm\n\\ No newline at end of file\n")

    def test_the_documented_diff(self):
        done = self.wavelint("fix", "--diff", "samples/gemm-early-read.s", cwd=ROOT, status=1)
        self.assertIn(f"```diff\n{done.stdout}```", (ROOT / "docs" / "fix.md").read_text())


class Properties(FixTest):
    def test_fix_then_check_is_clean(self):
        def words(text):
            guard = r"\b(s_nop|v_nop|s_delay_alu|s_wait\w+|s_mov_b32 null|v_mov_b32(_e32)? ).*"
            return re.sub(guard, "", text).split()

        options = ("--severity", "note", *self.only_hazards)
        for target in SPECIAL:
            with self.subTest(target):
                rng = random.Random(target)
                kernels = {f"k{n}": random_kernel(rng, target, f"k{n}") for n in range(150)}
                self.write("all.s", source("".join(kernels.values()), target))
                # There is no guard for a load that overwrites the next one's address.
                for finding in self.report("check", "all.s", status=None)["findings"]:
                    if "early clobber" in (finding.get("help") or ""):
                        kernels.pop(finding["function"], None)
                text = source("".join(kernels.values()), target)
                result = self.fixed(text, *options).decode()
                self.assertNotEqual(result, text)
                self.assertEqual(words(result), words(text))
                findings = self.report("check", *options, "out.s")["findings"]
                self.assertEqual([f for f in findings if f["group"] != "performance"], [])

                diff = self.wavelint("fix", "--diff", *options, "in.s", status=1)
                subprocess.run(["git", "apply", "-p0"], input=diff.stdout.encode(), cwd=self.home,
                               check=True)
                self.assertEqual(self.read("in.s"), result)
