"""What the tests of `sched` and `diff` share."""

from typing import Any

from support import ProgramTest, kernel, source

MFMA = "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]\n"
ADD = "v_add_f32 v4, v5, v6\n"
LOAD = "global_load_dword v1, v0, s[4:5]\n"
TAKEN_BRANCH = 20  # before gfx10
EARLY_READ = MFMA + "v_mov_b32 v4, v8\n"  # a hazard
MARKUP = "</script><!--<img src=x onerror=document.title='taken'>"
# The least that DWARF asks of a unit with lines: its line table and its range of addresses.
UNIT = """.Lend:
.section .debug_abbrev
.byte 1, 0x11, 0, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, 0, 0, 0
.section .debug_info
.long 24
.short 4
.long 0
.byte 8, 1
.long 0
.quad k
.long .Lend - k
"""


def with_lines(body: str) -> str:
    """A kernel whose .loc directives become DWARF."""
    return kernel(body).replace("s_endpgm\n", f"s_endpgm\n{UNIT}.text\n")


def ping_pong(body: str, name: str = "k", staggered: bool = True) -> str:
    """Eight waves run the loop, the last four one barrier behind. Needs --block 512."""
    stagger = ("v_readfirstlane_b32 s20, v0\ns_cmp_lt_u32 s20, 256\n"
               "s_cbranch_scc1 1f\ns_barrier\n1:\n")
    return kernel((stagger if staggered else "") + loop(body, name), name, lds=65536)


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

    def compare(self, old: str, new: str, *options: str, status: int = 0) -> Any:
        """`old` and `new` are kernels for gfx942."""
        return self.report("diff", *options, self.write("old.s", source(old)),
                           self.write("new.s", source(new)), status=status)
