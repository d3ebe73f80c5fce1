"""What templates.c needs: which bits to find a template by, and how far one holds."""

from itertools import takewhile
from typing import NamedTuple

from layouts import Encoding, Layout
from registers import Meaning

HEAD_BYTES, LONGEST_RUN_BITS = 8, 8
# Fields whose value seldom changes more than a register's number.
PLAIN_FIELDS = ("vdst", "vaddr", "vdata", "addr", "data", "src", "sbase", "srsrc", "offset",
                "simm16", "neg", "omod", "format")
# Fields that hold the code of an SGPR or a constant. So do the sources of scalar instructions.
SCALAR_FIELDS = ("sdst", "sdata", "saddr", "soffset")
SOURCE_WIDTH = 9


class Sketch(NamedTuple):
    """See struct wl_sketch."""

    kept: int
    vgpr_bits: int
    code_bits: int


class Run(NamedTuple):
    """See struct wl_run."""

    free: int
    added: int
    scale: int
    headroom: int


def sketch_of(layout: Layout, encoding: Encoding, word: int) -> Sketch:
    """`word` has the top bits of the instruction, which tell a compare from other VOP3s."""
    compares = (encoding.name == "VOP3"
                and encoding.fields["op"].value_in(word) < layout.vop3_opcode("VOP2", 0))
    dropped = kept = vgpr_bits = code_bits = 0
    for name, bits in encoding.fields.items():
        if bits.at >= 8 * HEAD_BYTES:
            continue
        is_source = name.startswith("src") and bits.width == SOURCE_WIDTH
        if (is_source or name in SCALAR_FIELDS or compares and name == "vdst"
                or name.startswith("src") and encoding.name.startswith("SOP")):
            dropped |= 0x3f << bits.at
            code_bits |= 1 << bits.at + 5
            vgpr_bits |= is_source << bits.at + 8
        elif name.startswith(PLAIN_FIELDS):
            dropped |= bits.mask
        kept |= bits.mask if name == "op_sel" else bits.upper.mask
    head = (1 << 8 * min(encoding.size, HEAD_BYTES)) - 1
    return Sketch(head & ~dropped | kept, vgpr_bits, code_bits)


def in_step(block: list[Meaning]) -> tuple[int, int, int]:
    """How many of the first meanings follow one rule, and its `added` and `scale`."""
    first = block[0]
    if not first.registers:
        alike = all(not each.registers and each.literal_bytes == first.literal_bytes
                    for each in block)
        return len(block) * alike, 0, 0
    period = next((at for at, each in enumerate(block) if each != first), len(block))
    step = block[period].register - first.register if period < len(block) else period
    if (period & period - 1 or step not in (period, 2 * period, 4 * period)
            or len(block) // period * step > 1 << LONGEST_RUN_BITS):
        return 0, 0, 0
    count = next((at for at, each in enumerate(block)
                  if each != first._replace(register=first.register + at // period * step)),
                 len(block))
    return count - count % period, len(block) - period, (step // period).bit_length() - 1


def runs_of(meanings: list[Meaning], tallies: list[list[str]]) -> list[Run]:
    """For each value of a field, the widest run that it is in."""
    runs: dict[int, Run] = {}
    for width in range(LONGEST_RUN_BITS, -1, -1):
        size = 1 << width
        for start in range(0, len(meanings) - size + 1, size):
            if start + size - 1 in runs:
                continue
            count, added, scale = in_step(meanings[start:start + size])
            values = list(takewhile(lambda value: tallies[value] == tallies[start],
                                    range(start, start + count)))
            # Only a register that is added to can be seen to have gone too far.
            if len(values) < size and not added:
                continue
            for value in values:
                headroom = meanings[values[-1]].register - meanings[value].register
                runs.setdefault(value, Run(size - 1, added, scale, headroom if added else 0))
    return [runs[value] for value in range(len(meanings))]
