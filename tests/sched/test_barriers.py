"""Scheduling comments: regions, masks, costs and pipelines."""

from typing import Any

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import ROOT, kernel

READ = "ds_read_b32 v12, v5\n"
DS_READS, MFMAS, VALUS = 0x100, 0x8, 0x2
WAIT = "s_waitcnt vmcnt(0)\n"


def barrier(mask: int = 0) -> str:
    return f"\t; sched_barrier mask(0x{mask:08X})\n"


def groups(*requests: tuple[int, int], sync: int = 0) -> str:
    return "".join(f"\t; sched_group_barrier mask(0x{mask:08X}) size({size}) SyncID({sync})\n"
                   for mask, size in requests)


class Regions(SchedTest):
    def test_barriers_split_regions_and_take_no_cycles(self) -> None:
        function = self.study(ADD + barrier(0x406) + ADD * 2 + "\t; wave barrier\n" + ADD * 3 +
                              "\t; iglp_opt mask(0x00000001)\n" + ADD)
        self.assertEqual([(found["begin"], found["end"], found["cycles"])
                          for found in function["regions"]], [(0, 4, 4), (4, 12, 8), (12, 32, 16)])
        self.assertEqual(function["cycles"], 28)
        first, second, third = function["barriers"]
        self.assertEqual((first["kind"], first["address"], first["mask"], first["classes"]),
                         ("sched_barrier", 4, 0x406, ["valu", "salu", "trans"]))
        self.assertIn("sched_barrier", self.read("k.s").splitlines()[first["line"] - 1])
        self.assertEqual(second["kind"], "wave_barrier")
        self.assertEqual(third["strategy"], "single-wave small GEMM")

    def test_a_binary_has_blocks_and_s_barrier_only(self) -> None:
        file = self.assemble("k.o", kernel(ADD + barrier() + "s_barrier\n" + loop(ADD)))
        function = self.report("sched", file)["functions"][0]
        self.assertEqual((function["barriers_recorded"], function["barriers"]), (False, []))
        self.assertEqual([found["begin"] for found in function["regions"]], [0, 8, 16])
        self.assertIn("not recorded in a binary", self.wavelint("sched", file).stdout)

    def test_comments_at_the_ends_and_in_dead_code(self) -> None:
        stray = barrier() + groups((MFMAS, 1))
        file = self.program(stray + barrier() + "s_branch .Lend\n" + stray + ADD + stray +
                            ".Lend:\ns_endpgm\n" + stray)
        self.assertEqual(len(self.report("sched", file)["functions"][0]["barriers"]), 9)
        listing = self.wavelint("sched", "--annotate", file).stdout
        self.assertEqual(listing.count("; sched_"), 9)

    def test_a_barrier_cures_no_hazard(self) -> None:
        file = self.program(MFMA + barrier() + "v_add_f32 v4, v8, v8\n")
        self.assertIn("sched_barrier", self.wavelint("check", file, status=1).stdout)


class Cost(SchedTest):
    def cost(self, body: str) -> int:
        return int(self.study(body)["barriers"][0]["cost"])

    def test_work_that_could_rise_into_a_stall(self) -> None:
        self.assertEqual(self.cost(MFMA * 2 + barrier() + ADD * 2), 8)
        self.assertEqual(self.cost(MFMA * 2 + barrier() + ADD * 9), 12)

    def test_work_that_could_sink_into_a_stall(self) -> None:
        self.assertEqual(self.cost(ADD * 2 + barrier() + MFMA * 2), 8)

    def test_what_may_cross_costs_nothing(self) -> None:
        self.assertEqual(self.cost(MFMA * 2 + barrier(VALUS) + ADD * 2), 0)

    def test_dependent_work_fills_nothing(self) -> None:
        self.assertEqual(self.cost(MFMA * 2 + barrier() + "v_mov_b32 v0, 0\n"), 0)
        self.assertEqual(self.cost(LOAD + WAIT + barrier() + "v_mov_b32 v4, v1\n"), 0)
        self.assertEqual(self.cost(LOAD + WAIT + barrier() + ADD), 4)

    def test_a_busy_unit_cannot_take_more(self) -> None:
        other = MFMA.replace("v[8:11]", "v[12:15]")
        self.assertEqual(self.cost(MFMA * 2 + barrier() + other), 0)


class Pipelines(SchedTest):
    def pipelines(self, body: str) -> Any:
        return self.study(body)["pipelines"]

    def test_the_place_of_the_comments_does_not_matter(self) -> None:
        request = groups((DS_READS, 2), (MFMAS, 1)) * 2
        (found,) = self.pipelines((READ * 2 + ADD + "s_nop 0\n" + MFMA) * 2 + request)
        self.assertEqual((found["verdict"], found["groups"]), ("consistent", 4))

    def test_instructions_beyond_the_request_may_stand_anywhere(self) -> None:
        (found,) = self.pipelines(MFMA + READ + MFMA + groups((DS_READS, 1), (MFMAS, 1)))
        self.assertEqual(found["verdict"], "consistent")

    def test_the_first_departure_is_named(self) -> None:
        (found,) = self.pipelines(READ + MFMA + MFMA + READ + groups((DS_READS, 1), (MFMAS, 1)) * 2)
        self.assertEqual((found["verdict"], found["unmet"]["group"]), ("departs", 3))
        self.assertEqual(found["unmet"]["instead"]["address"], 16)
        self.assertIn("group 3 (line 13) asks for 1 of ds-read and gets 0",
                      self.wavelint("sched", "k.s").stdout)

    def test_a_group_with_too_few_candidates(self) -> None:
        (found,) = self.pipelines(READ + MFMA + groups((DS_READS, 4000000), (MFMAS, 1)))
        self.assertEqual((found["verdict"], found["unmet"]["found"]), ("too-few", 1))

    def test_each_sync_id_and_each_fence_has_its_own(self) -> None:
        found = self.pipelines(READ + MFMA + groups((DS_READS, 1)) +
                               groups((MFMAS, 1), (DS_READS, 1), sync=1) + groups((MFMAS, 1)) +
                               barrier() + ADD + groups((MFMAS, 1)))
        self.assertEqual([(one["sync_id"], one["verdict"]) for one in found],
                         [(0, "consistent"), (1, "departs"), (0, "too-few")])

    def test_comments_after_a_block_belong_to_it(self) -> None:
        (found,) = self.pipelines(MFMA + groups((MFMAS, 1)) + loop(ADD))
        self.assertEqual((found["verdict"], found["end"]), ("consistent", 8))

    def test_the_compilers_own_output(self) -> None:
        function = self.report("sched", ROOT / "samples" / "pipelined.s")["functions"][0]
        self.assertEqual([found["verdict"] for found in function["pipelines"]], ["consistent"])
