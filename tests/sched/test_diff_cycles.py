"""How `diff` pairs loops, and compares their cycles for the same work."""

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import kernel

USE = "s_waitcnt vmcnt(0)\nv_add_f32 v2, v2, v1\n"
LATENCY_BOUND = loop(LOAD + USE)
COUNT = "s_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\n"


class Cycles(SchedTest):
    def test_the_threshold_fails_a_slower_loop(self) -> None:
        old, new = kernel(loop(ADD * 20)), kernel(loop(ADD * 22))
        (function,) = self.compare(old, new, "--waves=1", status=1)["functions"]
        change = function["cycle_changes"][1]
        self.assertEqual((change["old"], change["new"], change["percent"]), (100, 108, 8))
        self.compare(old, new, "--waves=1", "--threshold=8%")
        self.compare(old, new, "--waves=1", "--threshold=7.9", status=1)
        self.compare(old, new, "--threshold=never")
        self.assertIn("100 -> 108 cycles (+8.0%), over the threshold",
                      self.wavelint("diff", "--waves=1", "old.s", "new.s", status=1).stdout)
        self.compare(new, old, "--threshold=0")

    def test_a_delay_that_other_waves_hide_fails_too(self) -> None:
        self.compare(kernel(loop(ADD * 20)), kernel(loop(ADD * 20 + "s_nop 7\n")), status=1)

    def test_occupancy_counts_as_far_as_it_costs_time(self) -> None:
        full, halved = kernel(LATENCY_BOUND), kernel(LATENCY_BOUND, lds=16384)
        (function,) = self.compare(full, halved, status=1)["functions"]
        self.assertEqual([(function[side]["occupancy"], function[side]["lds_bytes"])
                          for side in ("old", "new")], [(8, 0), (4, 16384)])
        self.compare(halved, full)
        self.compare(kernel(loop(MFMA * 20)), kernel(loop(MFMA * 20), lds=16384))

    def test_a_larger_tile_is_not_slower(self) -> None:
        small, large = (kernel(ADD * 9 * n + loop(MFMA * 40 * n) + ADD * 9 * n) for n in (1, 4))
        (function,) = self.compare(small, large)["functions"]
        self.assertEqual(function["cycle_changes"][1]["work_ratio"], 4)
        self.compare(large, small)
        self.compare(small, kernel(loop((MFMA + "s_nop 4\n") * 160)), status=1)
        self.compare(small, kernel(ADD * 900 + loop(MFMA * 160)), status=1)

    def test_an_unrolled_loop_is_not_slower_but_one_with_more_loads_is(self) -> None:
        old = kernel(LATENCY_BOUND)
        self.compare(old, kernel(loop((LOAD + USE) * 4)))
        self.compare(old, kernel(loop((LOAD + "s_waitcnt vmcnt(0)\n") * 3 + LOAD + USE)), status=1)
        copy = LOAD + "s_waitcnt vmcnt(0)\nglobal_store_dword v0, v1, s[6:7]\n"
        self.compare(kernel(loop(copy)), kernel(loop(copy * 2)))

    def test_a_remainder_loop_belongs_to_the_unrolled_one(self) -> None:
        old = kernel(LATENCY_BOUND)
        new = kernel(loop((LOAD + USE) * 4, "a") + LATENCY_BOUND)
        (function,) = self.compare(old, new)["functions"]
        self.assertEqual([(found["side"], found["remainder"])
                          for found in function["unpaired_loops"]], [("new", True)])
        self.compare(old, kernel(loop(LOAD + USE, "a") + LATENCY_BOUND), status=1)

    def test_a_slower_loop_fails_beside_one_that_was_added(self) -> None:
        for order in (1, -1):
            new = "".join([loop(ADD * 16 + COUNT, "a"), loop(COUNT, "b")][::order])
            (function,) = self.compare(kernel(loop(ADD * 4 + COUNT)), kernel(new), "--waves=1",
                                       status=1)["functions"]
            self.assertEqual([(found["old"], found["new"], found["fails"])
                              for found in function["cycle_changes"][1:]], [(44, 92, True)])

    def test_loops_pair_by_likeness_where_one_came_and_one_went(self) -> None:
        old = kernel(loop(ADD * 8, "a") + loop(LOAD + "s_waitcnt vmcnt(0)\n", "b"))
        new = kernel(loop(COUNT, "c") + loop(ADD * 10, "a"))
        (function,) = self.compare(old, new, "--waves=1", status=1)["functions"]
        self.assertEqual([(found["old"], found["new"]) for found in function["cycle_changes"][1:]],
                         [(52, 60)])

    def test_a_loop_without_a_partner_is_named_and_does_not_pass(self) -> None:
        one, two = kernel(loop(ADD * 9)), kernel(loop(ADD * 9, "a") + loop(COUNT, "b"))
        for sides, side in [((one, two), "new"), ((two, one), "old")]:
            (function,) = self.compare(*sides, "--threshold=1000", status=1)["functions"]
            self.assertEqual([found["side"] for found in function["unpaired_loops"]], [side])
            self.assertIn(f"{side} loop at 0x28, depth 1",
                          self.wavelint("diff", "old.s", "new.s", status=1).stdout)
            self.compare(*sides, "--threshold=never")
