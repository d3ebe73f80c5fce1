"""What depends on a distance is adjusted or left alone, in text and in binaries alike."""

from objects import MFMA, READ, ObjectTest, sections, sides
from support import kernel, source

HAZARD = f"  {MFMA}\n+ s_nop 6\n  {READ}\n"  # 12 bytes, and then 16
UNFIXED = f"  {MFMA}\n  {READ}\n"
LATE_LOAD = "  ds_load_b32 v1, v0\n+ s_waitcnt lgkmcnt(0)\n  v_mov_b32 v2, v1\n"
LATE_LOAD_12 = LATE_LOAD.replace("s_waitcnt lgkmcnt(0)", "s_wait_dscnt 0x0")


def changed(old: str, new: str) -> str:
    return f"- {old}\n+ {new}\n"


def plain(*lines: str) -> str:
    return "".join(f"  {line}\n" for line in lines)


class DistanceTest(ObjectTest):
    def fix(self, name: str, status: int | None) -> str:
        result = "out" + name[name.index("."):]
        self.messages = self.wavelint("fix", name, "-o", result, *self.only_hazards,
                                      status=status).stderr
        return result

    def texts(self, example: str, target: str) -> list[str]:
        return [source(kernel(body, target=target), target) for body in sides(example)]

    def expect_text(self, example: str, target: str = "gfx942", status: int | None = 0) -> None:
        before, after = self.texts(example, target)
        self.assertEqual(self.read(self.fix(self.write("in.s", before), status)), after)

    def expect_binary(self, example: str, target: str = "gfx942", status: int | None = 0) -> None:
        before, after = self.texts(example, target)
        for suffix in ".o", ".co":
            self.assert_same_code(self.fix(self.make("in" + suffix, before, target), status),
                                  self.make("expected" + suffix, after, target))

    def expect(self, example: str, target: str = "gfx942") -> None:
        self.expect_text(example, target)
        self.expect_binary(example, target)

    def expect_left(self, reason: str, example: str, target: str = "gfx942") -> None:
        for expect in self.expect_text, self.expect_binary:
            expect(example, target, status=None)
            self.assertRegex(self.messages, "not fixed: .*" + reason)


class Branches(DistanceTest):
    def test_forward_backward_and_a_call(self) -> None:
        self.expect(changed("s_cbranch_scc0 3", "s_cbranch_scc0 4") + HAZARD
                    + changed("s_cbranch_vccz -5", "s_cbranch_vccz -6"))
        self.expect(changed("s_call_b64 s[10:11], 4", "s_call_b64 s[10:11], 5") + HAZARD
                    + plain("s_endpgm", "s_setpc_b64 s[10:11]"))

    def test_in_code_that_nothing_reaches(self) -> None:
        self.expect(HAZARD + plain("s_endpgm") + changed("s_branch -5", "s_branch -6"))

    def test_one_that_would_not_reach_keeps_guards_out_of_its_span_only(self) -> None:
        far = plain("s_cbranch_scc0 .Lfar") + UNFIXED + plain(".fill 32764, 4, 0xbf800000")
        self.expect_left("reach", far + plain(".Lfar:") + HAZARD)

    def test_the_bad_offset_of_gfx10_1(self) -> None:
        load = LATE_LOAD.replace("ds_load", "ds_read")
        self.expect("- s_cbranch_scc0 62\n+ s_cbranch_scc0 64\n+ s_nop 0\n" + load
                    + plain(".fill 59, 4, 0xbf800000"), "gfx1010")
        self.expect("- s_branch 63\n+ s_branch 64\n+ s_nop 0\n" + plain(".fill 63, 4, 0xbf800000"),
                    "gfx1010")

    def test_add_pc(self) -> None:
        self.expect(plain("s_cbranch_scc0 1") + changed("s_add_pc_i64 12", "s_add_pc_i64 16")
                    + LATE_LOAD_12, "gfx1250")

    def test_prefetches(self) -> None:
        self.expect(plain("s_get_pc_i64 s[2:3]")
                    + changed("s_prefetch_inst s[2:3], 0x1c, null, 28",
                              "s_prefetch_inst s[2:3], 0x20, null, 28")
                    + changed("s_prefetch_inst_pc_rel 12, null, 12",
                              "s_prefetch_inst_pc_rel 16, null, 12") + LATE_LOAD_12, "gfx1250")


class Addresses(DistanceTest):
    GETPC = plain("s_getpc_b64 s[10:11]")
    JUMP = plain("s_addc_u32 s11, s11, 0", "s_cbranch_scc0 1", "s_setpc_b64 s[10:11]")

    def test_each_way_to_add(self) -> None:
        for form, size in [("s_add_u32 s10, s10, {}", 4), ("s_add_u32 s10, {}, s10", 4),
                           ("s_addk_i32 s10, {}", 4), ("s_add_i32 s10, s10, {}", 4)]:
            with self.subTest(form):
                self.expect(self.GETPC + changed(form.format(size + 24), form.format(size + 28))
                            + self.JUMP + HAZARD)

    def test_a_subtraction(self) -> None:
        self.expect(HAZARD + self.GETPC
                    + changed("s_sub_u32 s10, s10, 16", "s_sub_u32 s10, s10, 20") + self.JUMP)

    def test_through_copies(self) -> None:
        for copy in ("s_mov_b64 s[10:11], s[20:21]", "s_cmov_b64 s[10:11], s[20:21]",
                     "s_cselect_b64 s[10:11], s[20:21], s[20:21]"):
            with self.subTest(copy):
                self.expect(plain("s_getpc_b64 s[20:21]", "s_cmp_eq_u32 s0, s0", copy)
                            + changed("s_add_u32 s10, s10, 32", "s_add_u32 s10, s10, 36")
                            + plain("s_addc_u32 s11, s11, 0", "s_mov_b64 s[30:31], s[10:11]")
                            + HAZARD)

    def test_through_a_lane_of_a_vgpr(self) -> None:
        self.expect(plain("s_getpc_b64 s[20:21]", "v_writelane_b32 v30, s20, 3",
                          "v_writelane_b32 v30, s21, 4", "s_nop 0", "v_readlane_b32 s10, v30, 3",
                          "v_readlane_b32 s11, v30, 4", "s_add_u32 s11, s11, 0")
                    + changed("s_add_u32 s10, s10, 60", "s_add_u32 s10, s10, 64")
                    + plain("s_mov_b64 s[30:31], s[10:11]") + HAZARD)

    def test_an_inline_constant_becomes_a_literal(self) -> None:
        self.expect(self.GETPC + changed("s_add_u32 s10, s10, 64", "s_add_u32 s10, s10, 72")
                    + self.JUMP + HAZARD + plain(".fill 9, 4, 0xbf800000"))

    def test_tensile_forward_and_backward(self) -> None:
        jump = self.GETPC + plain(
            "s_add_i32 s12, target, 4", "s_cmp_ge_i32 s12, 0", "s_cbranch_scc1 .Lforward",
            "s_abs_i32 s12, s12", "s_sub_u32 s10, s10, s12", "s_subb_u32 s11, s11, 0",
            "s_setpc_b64 s[10:11]", ".Lforward:", "s_add_u32 s10, s10, s12",
            "s_addc_u32 s11, s11, 0", "s_setpc_b64 s[10:11]")
        skip = plain("s_cbranch_vccz .Lon") + jump + plain(".Lon:")
        self.expect(skip + HAZARD + plain("target:"))
        self.expect(plain("target:") + HAZARD + skip)

    def test_a_return_to_getpc_plus_an_offset(self) -> None:
        self.expect(self.GETPC + plain("s_branch .Lsubroutine", "s_endpgm") + HAZARD
                    + plain("s_endpgm", ".Lsubroutine:", "s_add_u32 s10, s10, 8",
                            "s_addc_u32 s11, s11, 0", "s_setpc_b64 s[10:11]"))
        self.expect(plain("s_call_b64 s[10:11], .Lsubroutine") + HAZARD
                    + plain("s_endpgm", ".Lsubroutine:", "s_cbranch_scc0 .Lreturn")
                    + changed("s_add_u32 s10, s10, 12", "s_add_u32 s10, s10, 16")
                    + plain("s_addc_u32 s11, s11, 0", ".Lreturn:", "s_setpc_b64 s[10:11]"))

    def test_loads_of_data_behind_the_code(self) -> None:
        # The data looks like a branch over the guard. In a binary it keeps its alignment.
        data = plain("s_endpgm", "{}", ".long 0xbf82fff9")
        for form, size in [("s_load_dword s20, s[10:11], {} glc", 8),
                           ("global_load_dword v20, v21, s[10:11] offset:{}", 8),
                           ("s_addk_i32 s10, {}\n@ s_load_dword s20, s[10:11], 0", 12),
                           ("s_movk_i32 s12, {}\n@ s_load_dword s20, s[10:11], s12", 12)]:
            def example(growth: int, padding: str) -> str:
                old, new = (form.format(size + 16 + n) for n in (0, growth))
                return (self.GETPC + changed(old.replace("@", "-"), new.replace("@", "+")) + HAZARD
                        + data.replace("  {}\n", padding))
            with self.subTest(form):
                self.expect_text(example(4, ""))
                self.expect_binary(example(64, "+ .fill 15, 4, 0xbf800000\n"))

    def test_a_constant_with_another_use_stays(self) -> None:
        uses = plain("s_movk_i32 s12, 36", "v_mov_b32 v20, s12", "s_add_u32 s10, s10, s12")
        self.expect_left("would move", self.GETPC + uses + self.JUMP + UNFIXED)

    def test_an_address_that_is_computed_with(self) -> None:
        address = self.GETPC + plain(".Lpc: s_add_u32 s10, s10, .Lthere-.Lpc")
        for use in (["s_lshl2_add_u32 s10, s2, s10", "s_mov_b64 s[20:21], s[10:11]",
                     "v_mov_b32 v20, s20"], ["v_add_u32 v20, s10, v0"]):
            with self.subTest(use):
                self.expect_left("not known", address + plain(*use, "s_cbranch_scc0 .Lthere")
                                 + plain(".Lthere:") + UNFIXED)

    def test_a_jump_table_keeps_its_function_as_it_is(self) -> None:
        table = self.GETPC + plain("s_add_u32 s10, s10, s2") + self.JUMP
        self.expect_left("jump table", table + UNFIXED)
        before = source(kernel(sides(HAZARD)[0], "other") + kernel(table + UNFIXED))
        after = source(kernel(sides(HAZARD)[1], "other") + kernel(table + UNFIXED))
        self.assert_same_code(self.fix(self.make("in.co", before), None),
                              self.make("expected.co", after))

    def test_the_pc_in_a_vector_register_keeps_everything_as_it_is(self) -> None:
        self.expect_left("cannot be followed", self.GETPC + plain("v_mov_b32 v20, s10") + UNFIXED)

    def test_a_guard_is_still_tightened_there(self) -> None:
        self.expect(self.GETPC + plain("v_mov_b32 v20, s10", MFMA) + changed("s_nop 0", "s_nop 6")
                    + plain(READ))

    def test_addends_of_relocations(self) -> None:
        self.expect(plain("s_load_dword s5, s[0:1], 0", "s_getpc_b64 s[2:3]")
                    + "+ s_waitcnt lgkmcnt(0)\n" + plain("v_mov_b32 v0, s5")
                    + changed("s_add_u32 s2, s2, table@rel32@lo+8",
                              "s_add_u32 s2, s2, table@rel32@lo+12")
                    + changed("s_addc_u32 s3, s3, table@rel32@hi+16",
                              "s_addc_u32 s3, s3, table@rel32@hi+20")
                    + plain(".pushsection .data", "table: .long 7", ".popsection"))


class Counts(DistanceTest):
    DELAY = "s_delay_alu instid0(VALU_DEP_1) | instskip({}) | instid1(VALU_DEP_2)"

    def test_a_second_delay_keeps_its_instruction(self) -> None:
        self.expect(changed(self.DELAY.format("SKIP_1"), self.DELAY.format("SKIP_2"))
                    + plain("v_mov_b32 v3, v4") + LATE_LOAD, "gfx1100")
        self.expect(plain(self.DELAY.format("NEXT"), "v_mov_b32 v3, v4") + LATE_LOAD, "gfx1100")

    def test_one_that_cannot_reach_is_dropped(self) -> None:
        self.expect(changed(self.DELAY.format("SKIP_4"), "s_delay_alu instid0(VALU_DEP_1)")
                    + plain(*["v_mov_b32 v3, v4"] * 4) + LATE_LOAD, "gfx1100")

    def test_a_clause_ends_at_the_guard(self) -> None:
        load = plain("global_load_b32 v10, v0, s[0:1]")
        other = load.replace("v10", "v11")
        use = "+ s_waitcnt lgkmcnt(0)\n" + plain("global_load_b32 v20, v1, s[0:1]")
        start = plain("ds_load_b32 v1, v0")
        self.expect(start + changed("s_clause 0x2", "s_clause 0x1") + load + other + use, "gfx1100")
        self.expect(start + changed("s_cbranch_scc0 5", "s_cbranch_scc0 5") + "- s_clause 0x1\n"
                    + load + use, "gfx1100")


class Preload(DistanceTest):
    def texts(self, example: str, target: str) -> list[str]:
        preload = (".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                   ".amdhsa_user_sgpr_kernarg_preload_length 2\n.end_amdhsa_kernel")
        return [text.replace(".end_amdhsa_kernel", preload)
                for text in super().texts(example, target)]

    def test_padding_gives_way(self) -> None:
        self.expect(plain("s_load_dwordx2 s[2:3], s[0:1], 0") + HAZARD
                    + plain("s_waitcnt lgkmcnt(0)", "s_branch .Lentry", ".p2align 8", ".Lentry:")
                    + HAZARD)

    def test_a_full_prologue_stays(self) -> None:
        prologue = UNFIXED + plain(*["v_mov_b32 v20, 0"] * 60, "s_nop 0")
        self.expect_left("preloaded", prologue + HAZARD)


class OnlyInText(DistanceTest):
    def expect_unchanged(self, body: str, reason: str = "under a condition") -> None:
        self.expect_text(body + UNFIXED, status=1)
        self.assertRegex(self.messages, "not fixed: .*" + reason)

    def test_a_number_that_is_not_assembled(self) -> None:
        self.write("hop.inc", "s_cbranch_scc1 3\n")
        self.write("maybe.inc", ".ifdef FAST\ns_cbranch_scc1 3\n.endif\n")
        macro = [".macro hop", "s_cbranch_scc1 3", ".endm"]
        for lines in [
            [".ifdef FAST", "s_cbranch_scc1 3", ".endif"],
            [".set HOP, 3", ".if 0", "s_cbranch_scc1 HOP", ".endif"],
            [".if 0", "s_branch .+16", ".endif"],
            ["#ifdef FAST", "s_cbranch_scc1 3", "#endif"],
            ["#define HOP() s_cbranch_scc1 3", "#if 0", "HOP()", "#endif"],
            [".rept 0", "s_cbranch_scc1 3", ".endr"],
            [*macro, ".macro outer", "hop", ".endm", ".if 0", "outer", ".endif"],
            [".macro hop fast", ".if \\fast", "s_cbranch_scc1 3", ".endif", ".endm", "hop 0"],
            [".if 0", '.include "hop.inc"', ".endif"],
            ['.include "maybe.inc"'],
            [".if 0", "s_getpc_b64 s[2:3]", "s_load_dword s4, s[2:3], 24", ".endif"],
            ["s_getpc_b64 s[2:3]", ".if 0", "s_load_dword s4, s[2:3], 24", ".endif"],
        ]:
            with self.subTest(lines):
                self.expect_unchanged(plain(*lines))

    def test_labels_that_are_not_assembled_do_no_harm(self) -> None:
        self.expect_text(plain(".ifdef FAST", "s_cbranch_scc1 .Lend", "s_getpc_b64 s[2:3]",
                               "s_add_u32 s2, s2, k@rel32@lo+4", ".endif")
                         + HAZARD + plain(".Lend:"))

    def test_another_function_is_still_fixed(self) -> None:
        rigid = kernel(".if 0\ns_branch 3\n.endif\ns_nop 0")
        before, after = (source(kernel(body, "other") + rigid) for body in sides(HAZARD))
        self.assertEqual(self.read(self.fix(self.write("in.s", before), 0)), after)

    def test_a_number_in_a_macro_an_include_or_a_repetition(self) -> None:
        self.write("hop.inc", "s_cbranch_scc1 3\n")
        for lines in ([".macro hop", "s_cbranch_scc1 3", ".endm", "hop"], ['.include "hop.inc"'],
                      [".rept 1", "s_cbranch_scc1 3", ".endr"], [".long 0xbf850003"]):
            with self.subTest(lines):
                self.expect_unchanged(plain(*lines), "use a label")

    def test_a_number_across_code_that_is_not_assembled(self) -> None:
        self.expect_unchanged(plain("s_cbranch_scc1 3", ".if 0", "v_nop", ".endif"), "use a label")

    def test_labels_in_a_macro_with_an_alignment(self) -> None:
        self.expect_text(plain(".macro loop", "s_cbranch_scc0 2f", ".p2align 6", "1: v_nop",
                               "s_cbranch_scc1 1b", "2: v_nop", ".endm") + HAZARD + plain("loop"))

    def test_a_number_across_an_alignment(self) -> None:
        self.expect_text(HAZARD + changed("s_cbranch_scc0 4", "s_cbranch_scc0 3")
                         + plain(".p2align 5", "v_nop"))

    def test_the_data_is_what_is_read(self) -> None:
        text = self.texts(plain("s_getpc_b64 s[10:11]", "s_load_dword s20, s[10:11], 24")
                          + UNFIXED + plain("s_endpgm", ".long 0x3f800000"), "gfx942")[0]
        code = sections(self.load(self.fix(self.make("in.co", text), 0)))[".text"].contents
        self.assertEqual(code[4 + code[8]:][:4], bytes.fromhex("0000803f"))
