"""Builds each processor's opcode map: from the first words of an instruction to its forms."""

from collections import defaultdict
from functools import cache
from itertools import product
from typing import Callable, Iterator, NamedTuple

import dual
import image
import matrix
import memory
import scalar
import vector
from layouts import EXTENSIONS, SEGMENTS, SHORT_VALU, Bits, Encoding, Layout
from pools import Pools, braces
from processors import Processor
from registers import File
from rows import Half, Instruction, Profile
from shape import Choice, Context, Item, Shape, Slot, Tree
from templates import sketch_of
from text import TableError

PREFIX_BITS, MAX_REQUIREMENTS = 9, 256
# An encoding that no prefix claims.
NO_ENCODING = Encoding("none")
# Fields on which the form of common instructions depends.
KEYS = {"DS": ("gds", "acc"), "FLAT": ("saddr", "acc"), "VOP3P": ("acc_a", "acc_b")}
# These have the same shapes at either wave size, unless the profile says otherwise.
BUILDERS: dict[str, Callable[[Context, Encoding, Profile], Tree]] = {
    "SMEM": scalar.smem, "DS": memory.ds, "MUBUF": memory.buffer, "MTBUF": memory.buffer,
    "FLAT": memory.flat, "EXP": memory.export, "MIMG": image.image, "VSAMPLE": image.image,
    "LDSDIR": vector.lds_direct,
}


class Place(NamedTuple):
    encoding: str
    variant: int
    opcode: int


class Candidate(NamedTuple):
    instruction: Instruction
    node: int


class Selector(NamedTuple):
    """The two runs of bits that pick a node. Choices that lie within them cost no branch."""

    opcode: Bits  # in the first word
    key: Bits
    known: int  # their bits, and those of the prefix


def extensions_of(layout: Layout, encoding: Encoding) -> list[str]:
    """By variant."""
    is_short = encoding.name in SHORT_VALU
    if is_short or encoding.name in ("VOP3", "VOP3P") and layout.since("gfx11"):
        return ["", *(name for name in ("SDWA", "DPP", "DPP8") if name in layout.encodings)]
    return [""]


def span(encoding: Encoding, *names: str) -> Bits:
    """The shortest run that holds those of the fields which exist."""
    fields = [encoding.fields[name] for name in names if name in encoding.fields]
    first = min((bits.at for bits in fields), default=0)
    return Bits(first, max((bits.at + bits.width for bits in fields), default=0) - first)


@cache
def selector_of(layout: Layout, encoding: Encoding) -> Selector:
    opcode = encoding.fields.get("op", Bits())
    if extensions_of(layout, encoding)[1:]:
        key = encoding.fields["src0"]
    elif opcode.upper_width:
        key = opcode.upper
    else:
        key = span(encoding, *KEYS.get(encoding.name, ()))
    opcode = span(encoding, "op", "segment", "acc_cd")
    prefix = Bits(32 - len(encoding.prefix), len(encoding.prefix))
    return Selector(opcode, key, opcode.mask | key.mask | prefix.mask)


def variant_of(layout: Layout, encoding: Encoding, bits: int) -> int:
    """As in a Place, for an instruction of which the selector's bits are given."""
    extensions, opcode = extensions_of(layout, encoding), encoding.fields.get("op", Bits())
    if extensions[1:]:
        extension = EXTENSIONS.get(encoding.fields["src0"].value_in(bits))
        return extensions.index(extension) if extension in extensions else 0
    return encoding.fields.get("segment", opcode.upper).value_in(bits)


@cache
def shapes(context: Context, encoding: Encoding, profile: Profile, extension: str,
           promoted: bool) -> Tree:
    if encoding.name in BUILDERS:
        if context.wave32 and not profile.has("wave64"):
            return shapes(context._replace(wave32=False), encoding, profile, extension, promoted)
        return BUILDERS[encoding.name](context, encoding, profile)
    if encoding.name.startswith("SOP"):
        return scalar.salu(context, encoding, profile)
    if profile.has("mfma") or profile.has("wmma"):
        return None if extension else matrix.matrix(context, encoding, profile)
    if profile.has("reuse"):
        return None if extension else matrix.wmma_scale(context, encoding, profile)
    return vector.valu(context, encoding, profile, extension, promoted)


def unknown_shapes(context: Context, encoding: Encoding, extension: str) -> Tree:
    """Only the length is known: that of the encoding, with any extension word or literal."""
    def build(extra_words: int) -> Shape:
        shape = Shape(context, encoding, dual.NO_PROFILE, "unknown")
        shape.size += 4 * extra_words
        shape.operand(Item("words"))
        has_literal = (encoding.name.startswith("SOP") or encoding.name == "VOPD"
                       or encoding.name in SHORT_VALU
                       or encoding.name.startswith("VOP3") and context.layout.since("gfx10"))
        for name, bits in encoding.fields.items():
            is_vgpr = bits.width == 8 and encoding.name.startswith("VOP")
            if has_literal and not extension and name.startswith("src") and not is_vgpr:
                shape.sources.append(Slot(File("length", literal=True), bits, "state"))
        return shape

    return image.by_extra_words(encoding, lambda words: build(words + bool(extension)))


class LayoutNodes:
    """Every instruction of a family, as one layout encodes it at one wave size."""

    def __init__(self, pools: Pools, context: Context, instructions: list[Instruction],
                 halves: dict[tuple[Layout, str], dict[int, Half]]):
        self.pools, self.context, self.layout = pools, context, context.layout
        self.candidates: dict[Place, list[Candidate]] = defaultdict(list)
        self.scaled: list[Candidate] = []
        self.pairs: dict[Place, int] = {}
        for instruction in instructions:
            self.add(instruction)
        for name in ("VOPD", "VOPD3"):
            if name in self.layout.encodings:
                self.add_pairs(self.layout.encodings[name], halves[self.layout, name])

    def node(self, tree: Tree, known: int, operation: str, mnemonic: str) -> int:
        """`known` has the bits on which a choice costs nothing, once the ones above it are made."""
        if isinstance(tree, Choice):
            known = 0 if tree.bits.mask & ~known else known
            return self.pools.choice(tree.bits, tree.value,
                                     self.node(tree.equal, known, operation, mnemonic),
                                     self.node(tree.other, known, operation, mnemonic))
        assert tree
        shape = tree
        uppers = sorted({slot.bits.upper_at for slot in shape.results + shape.sources
                         if slot.bits.upper_width})
        if any(not known >> at & 1 for at in uppers):
            return self.pools.form(shape, operation, mnemonic)

        # A form for each value of the bits that pick AGPRs leaves every field in one piece.
        def split(left: list[int], ones: int) -> int:
            if not left:
                return self.pools.form(shape, operation, mnemonic, upper_bits=ones)
            return self.pools.choice(Bits(left[0], 1), 1, split(left[1:], ones | 1 << left[0]),
                                     split(left[1:], ones))

        return split(uppers, 0)

    def homes(self, instruction: Instruction) -> Iterator[tuple[Encoding, int, bool]]:
        """Each encoding of the instruction, its opcode there, and whether it is the longer."""
        name = instruction.encoding
        if name not in self.layout.encodings:
            raise TableError(f"{instruction.place}: {self.layout.name} has no encoding {name}")
        yield self.layout.encodings[name], instruction.opcode, False
        if name in SHORT_VALU and not instruction.profile.has("no_e64"):
            opcode = self.layout.vop3_opcode(name, instruction.opcode)
            yield self.layout.encodings["VOP3"], opcode, True

    def add(self, instruction: Instruction) -> None:
        profile = instruction.profile
        for encoding, opcode, promoted in self.homes(instruction):
            bits = encoding.fields.get("op", Bits())
            if opcode >> bits.total_width:
                raise TableError(f"{instruction.place}: the opcode does not fit in {encoding.name}")
            upper = SEGMENTS[profile.attributes.get("segment", "flat")] + (opcode >> bits.width)
            known = 0 if profile.has("scale_prefix") else selector_of(self.layout, encoding).known
            for variant, extension in enumerate(extensions_of(self.layout, encoding)):
                if tree := shapes(self.context, encoding, profile, extension, promoted):
                    place = Place(encoding.name, variant + upper, opcode % (1 << bits.width))
                    node = self.node(tree, known, instruction.operation, instruction.mnemonic)
                    (self.scaled if profile.has("scale_prefix") else self.candidates[place]).append(
                        Candidate(instruction, node))

    def add_pairs(self, encoding: Encoding, halves: dict[int, Half]) -> None:
        y_width = encoding.fields["op_y"].width
        for (x_opcode, x), (y_opcode, y) in product(halves.items(), repeat=2):
            opcode = x_opcode << y_width | y_opcode
            if not opcode >> encoding.fields["op"].width:
                shape = dual.pair(Context(self.layout, True), encoding, x.profile, y.profile)
                self.pairs[Place(encoding.name, 0, opcode)] = self.pools.form(
                    shape, x.operation, x.mnemonic, y.operation, y.mnemonic)

    def nodes_for(self, processor: Processor) -> dict[Place, int]:
        """Where instructions share their bits, the one of whose needs the fewest are unmet."""
        def lacking(candidate: Candidate) -> int:
            return len(set(candidate.instruction.profile.listed("needs")) - processor.features)

        nodes = dict(self.pairs)
        for place, candidates in self.candidates.items():
            best, *others = sorted(candidates, key=lacking) if candidates[1:] else candidates
            if others and not lacking(others[0]):
                raise TableError(f"{best.instruction.place} and {others[0].instruction.place} have "
                                 f"the same encoding on {processor.name}")
            nodes[place] = best.node
        for instruction, node in self.scaled:
            place = Place("VOP3P", 0, int(instruction.profile.attributes["scale_prefix"], 16))
            second = self.layout.encodings["VOP3P"].instruction(op=instruction.opcode)
            nodes[place] = self.pools.choice(Bits(80, 16), second >> 16, node, nodes[place])
        return nodes

    @cache
    def unknown(self, encoding: Encoding, variant: int) -> int:
        extensions = extensions_of(self.layout, encoding)
        extension = extensions[variant] if extensions[1:] else ""
        return self.node(unknown_shapes(self.context, encoding, extension), 0, "unknown", ".long")

    def block(self, encoding: Encoding, nodes: dict[tuple[int, int], int], key: int) -> list[int]:
        """The node for each value of the selector's opcode."""
        selector = selector_of(self.layout, encoding)
        opcode = span(encoding, "op")
        common = encoding.instruction() | selector.key.holding(key) & ~selector.opcode.mask
        block = []
        for value in range(1 << selector.opcode.width):
            bits = common | selector.opcode.holding(value)
            variant = variant_of(self.layout, encoding, bits)
            node = nodes.get((variant, opcode.value_in(bits)), self.unknown(encoding, variant))
            block.append(self.pools.settle(node, selector.known, bits))
        return block

    def encoding_row(self, encoding: Encoding, nodes: dict[tuple[int, int], int],
                     tops: set[int]) -> int:
        """`tops` are the values of the first PREFIX_BITS that lead to the encoding."""
        opcode, key, _ = selector_of(self.layout, encoding)
        tests = {(choice.bits, choice.value) for node in nodes.values()
                 for choice in self.pools.choices_under(node) if not choice.bits.mask & ~key.mask}
        # Values of the key that lead the same way share a block.
        starts: dict[tuple[int, ...], int] = {}
        blocks: list[int] = []
        variants = []
        for value in range(1 << key.width):
            bits = key.holding(value)
            way = (variant_of(self.layout, encoding, bits),
                   *(field.value_in(bits) == wanted for field, wanted in tests))
            if way not in starts:
                starts[way] = len(blocks)
                blocks += self.block(encoding, nodes, value)
            variants.append(starts[way])
        telling = sum(1 << bit for bit in range(PREFIX_BITS)
                      if any(top ^ 1 << bit not in tops for top in tops))
        return self.pools.encodings.add(braces(
            self.pools.nodes.add(*map(str, blocks)), self.pools.variants.add(*map(str, variants)),
            (1 << opcode.width) - 1, (1 << key.width) - 1, telling, encoding.size, opcode.at,
            key.at // 32 * 4, key.at % 32))

    @cache
    def sketch(self, encoding: Encoding, top: int) -> int:
        sketch = sketch_of(self.layout, encoding, top << 32 - PREFIX_BITS)
        return self.pools.sketches.add(braces(*map(hex, sketch)))

    def opcode_map(self, processor: Processor) -> str:
        """A struct wl_opcode_map. Every requirement must be known by now."""
        encodings = [NO_ENCODING, *sorted((each for each in self.layout.encodings.values()
                                           if each.prefix), key=lambda each: len(each.prefix))]
        encoding_of = [max(index for index, each in enumerate(encodings)
                           if f"{top:0{PREFIX_BITS}b}".startswith(each.prefix))
                       for top in range(1 << PREFIX_BITS)]
        nodes: dict[str, dict[tuple[int, int], int]] = defaultdict(dict)
        for place, node in self.nodes_for(processor).items():
            nodes[place.encoding][place.variant, place.opcode] = node
        rows = [self.encoding_row(each, nodes[each.name],
                                  {top for top, found in enumerate(encoding_of) if found == index})
                for index, each in enumerate(encodings)]
        sketches = [self.sketch(encodings[index], top) for top, index in enumerate(encoding_of)]
        if len(self.pools.requirements) > MAX_REQUIREMENTS:
            raise TableError("there are too many distinct lists of needs")
        lacks = [int(not processor.features.issuperset(needs)) for needs in self.pools.requirements]
        return braces(braces(*(rows[index] for index in encoding_of)),
                      braces(*(encodings[index].size for index in encoding_of)),
                      braces(*sketches), braces(*lacks))
