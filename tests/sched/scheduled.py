"""What the tests of `sched` and `diff` share."""

from typing import Any

from support import ProgramTest, kernel, source

MFMA = "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]\n"
ADD = "v_add_f32 v4, v5, v6\n"
LOAD = "global_load_dword v1, v0, s[4:5]\n"
TAKEN_BRANCH = 20  # before gfx10


def loop(body: str, label: str = "loop") -> str:
    return f".L{label}:\n{body}s_cbranch_scc1 .L{label}\n"


class SchedTest(ProgramTest):
    def program(self, body: str, target: str = "gfx942", name: str = "k.s") -> str:
        """Writes a kernel as assembly, and returns the file's name."""
        return self.write(name, source(kernel(body, target=target), target))

    def study(self, body: str, target: str = "gfx942", *options: str) -> Any:
        """What `sched` says of the kernel: for a lone wave, unless the options say otherwise."""
        file = self.program(body, target)
        return self.report("sched", "--waves=1", *options, file)["functions"][0]

    def iteration(self, body: str, target: str = "gfx942", *options: str) -> Any:
        return self.study(loop(body), target, *options)["loops"][0]
