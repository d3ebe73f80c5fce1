"""Work that the waves of a Triton workgroup repeat counts once, in `rank` and `diff`."""

import json
import tarfile
from typing import Any

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import kernel

ROWS = "amd_mfma<{version = 3, warpsPerCTA = [4, 1], instrShape = [32, 32, 8]}>"
SQUARE = "amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [32, 32, 8]}>"
THREADS = "blocked<{sizePerThread = [2], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>"


def dot(tile: str, layout: str = "#l0") -> str:
    *batch, m, n, k = (size + "x" for size in tile.split("x"))
    b = "".join(batch)
    operand = f"f16, #ttg.dot_op<{{opIdx = 0, parent = {layout}}}>>"
    return (f"%d = tt.dot %a, %b, %c : tensor<{b}{m}{k}{operand} * tensor<{b}{k}{n}{operand}"
            f" -> tensor<{b}{m}{n}f32, {layout}> loc(#loc)\n")


def load(size: int) -> str:
    return f"%x = tt.load %p : tensor<{size}x!tt.ptr<f32>, #l0> loc(#loc)\n"


def region(head: str, body: str) -> str:
    return head + " {\n" + "".join(f"  {line}\n" for line in body.splitlines()) + "}\n"


def ir_loop(body: str) -> str:
    return region("%r = scf.for %i = %c0 to %n step %c1 : i32", body)


def module(body: str, *layouts: str) -> str:
    return ("".join(f"#l{index} = #ttg.{layout}\n" for index, layout in enumerate(layouts))
            + region("module", region("tt.func public @k()", body)))


class Repeats(SchedTest):
    def triton(self, folder: str, ir: str | None, body: str = loop(MFMA * 8)) -> str:
        self.assemble(f"{folder}/k.hsaco", kernel(body))
        self.write(f"{folder}/k.json", json.dumps({"num_warps": 4, "num_stages": 2}))
        if ir is not None:
            self.write(f"{folder}/k.ttgir", ir)
        return folder

    def build(self, ir: str) -> Any:
        """Of the code that is in the folder "a"."""
        self.write("a/k.ttgir", ir)
        return self.report("rank", "a")["builds"][0]

    def test_each_layout(self) -> None:
        plain = self.report("rank", self.triton("a", None))["builds"][0]
        mfma = "amd_mfma<{{warpsPerCTA = {}, instrShape = {}}}>".format
        for layout, tile, times in [
                (ROWS, "32x32x32", 4), (ROWS, "64x256x32", 2), (ROWS, "128x32x32", 1),
                (SQUARE, "32x64x16", 2), (SQUARE, "64x32x16", 2), (SQUARE, "256x256x16", 1),
                (SQUARE, "16x64x16", 4),  # half of each instruction is wasted too
                (mfma([1, 4], [16, 16]), "64x32x16", 2),
                (mfma([4, 1], [4, 64, 64]), "4x64x64", 4),
                (mfma([4, 1, 1], [16, 16, 16]), "2x16x16x32", 2),
                (mfma("[2, 2], tilesPerWarp = [2, 1]", [16, 16, 16]), "32x32x32", 2),
                ("amd_wmma<{version = 1, warpsPerCTA = [4, 1]}>", "32x64x16", 2),
                ("amd_wmma<{ctaLayout = {warp = [[0, 1], [1, 0]]}}>", "32x16x16", 2),
                ("amd_wmma<{ctaLayout = {warp = [[1, 0], [2, 0]]}}>", "16x64x16", 4),
                ("amd_wmma<{ctaLayout = {register = [[1, 0]], warp = [[2, 0], [0, 1]]}}>",
                 "32x32x16", 2)]:
            with self.subTest(layout=layout, tile=tile):
                build = self.build(module(ir_loop(dot(tile)), layout))
                self.assertEqual(("x".join(map(str, build["tile"])), build["repeats"]),
                                 (tile, times))
                self.assertAlmostEqual(build["flops_per_cycle"], plain["flops_per_cycle"] / times,
                                       delta=1)
                self.assertAlmostEqual(build["peak_percent"], plain["peak_percent"] / times,
                                       delta=0.5)

    def test_order_and_table(self) -> None:
        self.triton("a", module(ir_loop(dot("32x32x32")), ROWS))
        self.triton("b", module(ir_loop(dot("64x64x32")), SQUARE), loop(MFMA * 8 + ADD * 16))
        self.assertRegex(self.wavelint("rank", "a", "b").stdout,
                         r" 1 .* 64x64x32 .*b/k.hsaco\n.* 2 .* 32x32x32\* .*a/k.hsaco\n\n\*: ")

    def test_the_dots_of_the_main_loop_count_by_their_size(self) -> None:
        self.triton("a", None, loop(MFMA * 16))
        other = ir_loop(dot("256x256x64"))
        build = self.build(module(other + ir_loop(dot("32x32x32") + dot("64x64x32", "#l1")) + other
                                  + dot("32x32x512"), ROWS, SQUARE))
        self.assertEqual((build["tile"], build["repeats"]), ([64, 64, 32], (4 + 4) / (1 + 4)))

    def test_loads(self) -> None:
        for size in (128, 512):
            self.triton(str(size), module(load(size), THREADS), LOAD)
        self.assertEqual([(one["tile"], one["repeats"], one["relative_speed"])
                          for one in self.report("rank", "128", "512")["builds"]],
                         [([512], 1, 1), ([128], 4, 0.25)])

    def test_it_says_where_it_cannot_tell(self) -> None:
        swizzled = "amd_wmma<{ctaLayout = {warp = [[2, 1], [1, 0]]}}>"
        for ir in (None, module(dot("32x32x32"), "unheard_of<{}>"),
                   module(dot("32x32x32"), swizzled)):
            self.assertIsNone(self.report("rank", self.triton("a", ir))["builds"][0]["repeats"])
            self.assertIn("\n?: no .ttgir", self.wavelint("rank", "a").stdout)

    def test_a_damaged_file_is_named_and_does_not_trouble_check(self) -> None:
        whole = module(ir_loop(dot("32x32x32")), ROWS)
        for ir in ("", whole[:whole.index("tt.dot")]):
            report = self.report("rank", self.triton("a", ir), status=2)
            self.assertIn("a/k.ttgir", report["problems"][0]["message"])
            self.assertEqual(len(report["builds"]), 1)
        self.assertEqual(self.report("check", "--fail-on=never", "a")["problems"], [])

    def test_in_an_archive_and_saved_on_windows(self) -> None:
        self.triton("a", "\ufeff" + module(ir_loop(dot("32x32x32")), ROWS).replace("\n", "\r\n"))
        with tarfile.open(self.home / "cache.tar", "w") as archive:
            archive.add(self.home / "a", "a")
        self.assertEqual(self.report("rank", "cache.tar")["builds"][0]["repeats"], 4)

    def test_diff(self) -> None:
        self.triton("shared", module(ir_loop(dot("64x64x32")), SQUARE))
        self.triton("repeated", module(ir_loop(dot("32x32x32")), ROWS))
        function, = self.report("diff", "shared", "repeated", status=1)["functions"]
        change = function["cycle_changes"][-1]
        self.assertEqual((change["work_ratio"], change["percent"]), (0.25, 300))
        self.report("diff", "repeated", "shared")
        self.triton("copy", None)
        self.assertEqual(self.report("diff", "copy", "repeated")["functions"], [])
