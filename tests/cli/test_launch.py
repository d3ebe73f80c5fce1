"""--block and --lds state the launch where the file does not."""

from inputs import CLEAN, KernelTest
from support import kernel, source


class Launch(KernelTest):
    def setUp(self) -> None:
        super().setUp()
        self.input = self.assemble("k.o", source(kernel(CLEAN, lds=256)))

    def test_list_counts_the_added_lds(self) -> None:
        for options, size in ([], 256), (["--lds", "1024", "--block", "16,4"], 1280):
            function, = self.report("list", self.input, *options)["objects"][0]["functions"]
            self.assertEqual(function["lds_bytes"], size)

    def test_an_impossible_launch_is_refused(self) -> None:
        for block in "", "0", "64,", "1,1,1,1", "64,64", "x":
            self.assert_refused("--block takes", "check", "--block", block, self.input)
        self.assert_refused("--lds takes", "sched", "--lds", "-1", self.input)
