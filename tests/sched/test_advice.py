"""Each performance rule: its own example, and code that only looks like it."""

import re

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import kernel, source

LOW = "v_fma_mix_f32 v3, v1, v2, v3 op_sel_hi:[1,1,0]\n"
HIGH = "v_fma_mix_f32 v3, v1, v2, v3 op_sel:[1,1,0] op_sel_hi:[1,1,0]\n"
CONVERTED = ("v_cvt_f32_f16 v4, v1\nv_cvt_f32_f16 v5, v2\nv_fmac_f32 v3, v4, v5\n"
             "v_lshrrev_b32 v6, 16, v1\nv_cvt_f32_f16 v4, v6\n"
             "v_cvt_f32_f16_sdwa v5, v2 src0_sel:WORD_1\nv_fmac_f32 v3, v5, v4\n")


def byte_products(extract: str, multiply: str, count: int = 4) -> str:
    return "".join(f"{extract} v4, v1, {8 * n}, 8\n{extract} v5, v2, {8 * n}, 8\n"
                   f"{multiply} v3, v4, v5, v3\n" for n in range(count))


class Examples(SchedTest):
    def notes(self, target: str, lines: str) -> list[str]:
        text = kernel("" if ".amdhsa_" in lines else lines, target=target)
        if ".amdhsa_" in lines:
            text = re.sub(r"\.amdhsa_next_free_vgpr \d+", lines.strip(), text)
            text = text.replace("s_endpgm", "global_load_dword v1, v[2:3], off\n"
                                "s_waitcnt vmcnt(0)\nv_mov_b32 v2, v1\ns_endpgm")
        file = self.write("k.s", source(text, target))
        found = self.report("check", "--severity=note", file)["findings"]
        return [finding["rule"] for finding in found]

    def test_every_example_draws_its_rule_until_it_is_cured(self) -> None:
        rules = [rule for rule in self.report("rules") if rule["group"] == "performance"]
        self.assertEqual(len(rules), 19)
        for rule in rules:
            with self.subTest(rule["name"]):
                self.assertEqual(rule["severity"], "note")
                shown = re.search(r"Failing, on (\S+):\n(.*?)\nCured:\n(.*?)\nGroup:",
                                  self.wavelint("explain", rule["name"]).stdout, re.DOTALL)
                assert shown
                self.assertEqual(self.notes(shown[1], shown[2]), [rule["name"]])
                self.assertEqual(self.notes(shown[1], shown[3]), [])


class NearMisses(SchedTest):
    def expect(self, cases: list[tuple[str, str, list[str]]]) -> None:
        for target, body, rules in cases:
            with self.subTest(target=target, body=body):
                found = [advice["rule"] for advice in self.study(body, target)["advice"]]
                self.assertEqual(found, rules)

    def test_dot2(self) -> None:
        self.expect([
            ("gfx1030", HIGH + ADD + LOW, ["could-be-dot2"]),
            ("gfx90a", CONVERTED, ["could-be-dot2"]),
            ("gfx90a", LOW + HIGH + LOW + HIGH, ["could-be-dot2"] * 2),
            ("gfx900", (LOW + HIGH).replace("fma", "mad"), []),
            ("gfx90a", LOW + LOW, []),
            ("gfx90a", LOW + HIGH.replace("v2", "v7"), []),
            ("gfx90a", LOW + "v_mov_b32 v1, v7\n" + HIGH, []),
            ("gfx90a", LOW + "v_mov_b32 v7, v3\n" + HIGH, []),
            ("gfx90a", LOW + HIGH.replace("v1,", "-v1,"), []),
        ])
        self.assertIn("rounding changes", self.study(LOW + HIGH)["advice"][0]["help"])

    def test_dot4(self) -> None:
        signed = byte_products("v_bfe_i32", "v_mad_i32_i24")
        self.expect([
            ("gfx90a", byte_products("v_bfe_u32", "v_mad_u32_u24"), ["could-be-dot4"]),
            ("gfx90a", signed, ["could-be-dot4"]),
            ("gfx900", signed, []),
            ("gfx90a", signed.replace("v4, v1, 8,", "v4, v6, 0,").replace(
                "v_bfe_i32 v4, v1, 0", "v_lshrrev_b16 v6, 8, v1\nv_bfe_i32 v4, v1, 0"),
             ["could-be-dot4"]),
            ("gfx90a", byte_products("v_bfe_u32", "v_mad_u32_u24", 3), []),
            ("gfx90a", byte_products("v_bfe_i32", "v_mad_u32_u24"), []),
        ])
        self.assertIn("v_dot4_i32_iu8", self.study(signed, "gfx1100")["advice"][0]["help"])

    def test_mix(self) -> None:
        convert = "v_cvt_f32_f16 v4, v1\n"
        fused, unfused = "v_fma_f32 v3, v4, v2, v3\n", "v_mad_f32 v3, v4, v2, v3\n"
        self.expect([
            ("gfx900", convert + unfused, ["could-be-mix"]),
            ("gfx900", convert + fused, []),
            ("gfx906", convert + unfused, []),
            ("gfx803", convert + unfused, []),
            ("gfx906", convert + fused + "s_cbranch_scc1 .L1\nv_mov_b32 v7, v4\n.L1:\n", []),
            ("gfx906", loop(convert + fused), ["could-be-mix"]),
        ])

    def test_fmac_constant(self) -> None:
        self.expect([
            ("gfx1030", "v_mov_b32 v3, 0x3c00\nv_fmac_f16 v3, v1, v2\n", ["fmac-constant"]),
            ("gfx90a", "v_mov_b32 v2, 2.0\nv_fmac_f32 v3, s1, v2\n", ["fmac-constant"]),
            ("gfx90a", "v_mov_b32 v3, 3.0\nv_fmac_f32 v3, v1, v2\n", []),
            ("gfx90a", "v_mov_b32 v3, 1.0\nv_fmac_f32 v3, 0x40400000, v2\n", []),
            ("gfx90a", "v_mov_b32 v3, 0\n" + loop("v_fmac_f32 v3, v1, v2\n"), []),
        ])

    def test_mode_writes(self) -> None:
        def rounding(mode: int) -> str:
            return f"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), {mode}\n"

        self.expect([
            ("gfx942", rounding(0) + ADD, ["redundant-mode-write"]),
            ("gfx942", rounding(1) + ADD + rounding(0) + ADD, []),
            ("gfx942", rounding(1) + rounding(2) + ADD, ["redundant-mode-write"]),
            ("gfx942", rounding(1) + rounding(1) + ADD, ["redundant-mode-write"]),
            ("gfx942", "s_cbranch_scc1 .L1\n" + rounding(1) + ".L1:\n" + ADD + rounding(1), []),
            ("gfx942", loop(rounding(1) + ADD + rounding(0) + ADD), ["mode-write-in-loop"] * 2),
        ])

    def test_only_loops_are_faulted_for_copies_and_spills(self) -> None:
        self.expect([
            ("gfx942", "v_accvgpr_read_b32 v2, a0\nscratch_store_dword off, v1, off\n", []),
            ("gfx942", loop("v_accvgpr_write_b32 a0, 0\n"), []),
            ("gfx942", loop("v_accvgpr_read_b32 v2, a0\n" * 3), ["agpr-copy-in-loop"]),
            ("gfx942", MFMA + ADD * 6 + "v_pk_add_f32 v[4:5], v[6:7], v[6:7]\n", []),
        ])

    def test_narrow_loads(self) -> None:
        def loads(offsets: list[int], between: str = "", load: str = "global_load_dword") -> str:
            address = "v0" if load.startswith("ds") else "v0, s[4:5]"
            return between.join(f"{load} v{n + 1}, {address} offset:{offset}\n"
                                for n, offset in enumerate(offsets))

        self.expect([
            ("gfx942", loads([12, 4, 0, 8], ADD.replace("v4", "v9")), ["narrow-loads"]),
            ("gfx942", loads([0, 4, 8, 12, 16, 20]), ["narrow-loads"] * 2),
            ("gfx1100", loads([0, 2], load="global_load_u16"), ["narrow-loads"]),
            ("gfx942", loads([0, 4], load="ds_read_b32"), ["narrow-loads"]),
            ("gfx942", loads([0, 8]), []),
            ("gfx942", loads([0, 4]).rstrip() + " sc1\n", []),
            ("gfx942", loads([0, 4]).replace("s[4:5]", "s[6:7]", 1), []),
            *(("gfx942", loads([0, 4], between + "\n"), []) for between in [
                "s_waitcnt vmcnt(0)", "v_mov_b32 v0, v9", "s_mov_b32 s5, 0", "s_barrier",
                "s_mov_b64 exec, 1", "global_store_dword v9, v9, s[6:7]"]),
        ])

    def test_work_in_f64_that_is_meant_is_no_detour(self) -> None:
        widen, narrow = "v_cvt_f64_f32 v[2:3], v1\n", "v_cvt_f32_f64 v1, v[2:3]\n"
        self.expect([
            ("gfx90a", loop(widen + "v_add_f64 v[2:3], 0.5, v[2:3]\n" + narrow), ["double-detour"]),
            ("gfx90a", loop(widen + "v_add_f64 v[2:3], v[2:3], v[6:7]\n" + narrow), []),
        ])

    def test_padding_before_a_loop_is_no_guard(self) -> None:
        self.expect([("gfx1030", ADD + ".p2align 6\n" + loop(ADD), []),
                     ("gfx1030", ADD + "s_nop 0\n" + loop(ADD), ["needless-nop"])])

    def test_bank_conflicts(self) -> None:
        def ways(target: str, stride: int, access: str) -> int:
            advice = self.study(f"v_mul_u32_u24 v1, {stride}, v0\n{access}\n", target)["advice"]
            return int(re.findall(r"\d+", advice[0]["message"])[0]) if advice else 1

        for target, stride, access, expected in [
            ("gfx942", 4, "ds_read_b32 v2, v1", 1), ("gfx942", 8, "ds_read_b32 v2, v1", 2),
            ("gfx942", 0, "ds_read_b32 v2, v1", 1), ("gfx942", 2, "ds_read_u16 v2, v1", 1),
            ("gfx942", 128, "ds_write_b32 v1, v2", 32), ("gfx942", 128, "ds_read_b32 v2, v9", 1),
            ("gfx942", 16, "ds_read_b128 v[4:7], v1", 1),
            ("gfx942", 256, "ds_read_b128 v[4:7], v1", 8),
            ("gfx950", 256, "ds_read_b128 v[4:7], v1", 16),
            ("gfx942", 128, "s_mov_b64 exec, 3\nds_read_b32 v2, v1", 2),
        ]:
            with self.subTest(target=target, stride=stride, access=access):
                self.assertEqual(ways(target, stride, access), expected)

    def test_a_conflict_slows_the_loop(self) -> None:
        function = self.study("v_lshlrev_b32 v1, 7, v0\n" + loop("ds_write_b32 v1, v2\n"))
        found = function["loops"][0]
        self.assertEqual((found["cycles"], found["bound"]), (32 * 8, "lds"))


class Reporting(SchedTest):
    def test_advice_in_a_loop_outweighs_more_cycles_outside(self) -> None:
        found = self.study("s_nop 3\n" + loop("s_nop 0\n" + ADD))["advice"]
        self.assertEqual([(one["cycles"], one["depth"], one["weight"]) for one in found],
                         [(4, 1, 32), (16, 0, 16)])

    def test_a_stall_that_stays_is_not_at_stake(self) -> None:
        (found,) = self.study(LOAD + "s_waitcnt vmcnt(0) lgkmcnt(0)\nv_mov_b32 v2, v1\n")["advice"]
        self.assertEqual((found["replacement"], found["cycles"]), ("s_waitcnt vmcnt(0)", 0))

    def test_check_shows_it_only_as_notes_that_can_be_turned_off(self) -> None:
        file = self.program("s_nop 3\n" + ADD)
        self.assertEqual(self.report("check", file)["findings"], [])
        (finding,) = self.report("check", "--severity=note", file)["findings"]
        self.assertEqual((finding["group"], finding["severity"]), ("performance", "note"))
        for name in ["performance", "needless-nop"]:
            disable = f"--disable={name}"
            self.assertEqual(self.report("check", "--severity=note", disable, file)["findings"], [])
            self.assertEqual(self.report("sched", disable, file)["functions"][0]["advice"], [])
