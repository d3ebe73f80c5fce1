"""wavelint rank."""

import json
from typing import Any

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import kernel, source

EXPOSED = LOAD + "s_waitcnt vmcnt(0)\n"


class Rank(SchedTest):
    def triton(self, folder: str, body: str, name: str = "matmul", shared: int = 65536) -> None:
        """A build as Triton caches it: a binary, its assembly and its launch."""
        self.assemble(f"cache/{folder}/{name}.hsaco", kernel(body, name))
        self.write(f"cache/{folder}/{name}.amdgcn", source(kernel(body, name)))
        self.write(f"cache/{folder}/{name}.json", json.dumps(
            {"name": name, "num_warps": 4, "num_stages": 2, "warp_size": 64, "shared": shared}))

    def builds(self, *arguments: str) -> Any:
        return self.report("rank", *arguments)["builds"]

    def test_work_counts_and_not_iterations(self) -> None:
        self.triton("small", loop(EXPOSED + MFMA * 16))
        self.triton("large", loop(EXPOSED + MFMA * 256))
        self.triton("shared", loop(EXPOSED + MFMA * 16), shared=32768)
        self.triton("other", loop(MFMA * 64), "attention")
        builds = self.builds("cache")
        self.assertEqual([(one["group"], one["rank"], one["path"]) for one in builds], [
            (0, 1, "cache/other/attention.hsaco"), (1, 1, "cache/large/matmul.hsaco"),
            (1, 2, "cache/shared/matmul.hsaco"), (1, 3, "cache/small/matmul.hsaco")])
        self.assertEqual([builds[2][key] for key in ("warps", "stages", "lds_bytes", "occupancy")],
                         [4, 2, 32768, 2])

    def test_it_says_where_the_model_cannot_tell(self) -> None:
        for folder, adds in [("a", 0), ("b", 8), ("c", 200)]:
            self.triton(folder, loop(MFMA * 64 + ADD * adds))
        self.assertEqual([one["within_error_of"] for one in self.builds("cache")], [None, 1, None])
        self.assertRegex(self.wavelint("rank", "cache").stdout, r"2 ~1 .*cache/b/(.|\n)*~N: within")

    def test_a_build_that_cannot_be_launched_comes_last(self) -> None:
        self.triton("a", loop(MFMA * 64), shared=70000)
        self.triton("b", loop(EXPOSED + MFMA))
        self.assertEqual([(one["path"], one["relative_speed"]) for one in self.builds("cache")],
                         [("cache/b/matmul.hsaco", 1), ("cache/a/matmul.hsaco", 0)])

    def test_a_library_names_each_build(self) -> None:
        file = self.write("k.s", source(kernel(loop(MFMA + ADD * 9, "a"), "slow") +
                                        kernel(loop(MFMA * 9, "b"), "fast") + kernel(LOAD, "copy")))
        self.assertEqual([(one["function"], one["rank"]) for one in self.builds(file)],
                         [("fast", 1), ("slow", 2), ("copy", 1)])

    def test_nothing_to_rank_is_not_success(self) -> None:
        file = self.write("f.s", source("s_endpgm\n"))
        self.assertIn("no kernel", self.report("rank", file, status=2)["problems"][0]["message"])
        report = self.report("rank", "no.co", self.program(ADD), status=2)
        self.assertEqual((len(report["builds"]), len(report["problems"])), (1, 1))
