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
from layouts import EXTENSIONS, SEGMENTS, Bits, Encoding, Layout
from pools import Pools, braces, varying_classes
from processors import Processor
from registers import File
from rows import Half, Instruction, Profile
from shape import Choice, Context, Item, Shape, Slot, Tree
from text import TableError

PREFIX_BITS, MAX_REQUIREMENTS = 9, 256
# An encoding that no prefix claims.
NO_ENCODING = Encoding("none")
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


class Key(NamedTuple):
    """The field that, besides the opcode, picks a node, and the variant for each of its values."""

    bits: Bits
    variants: list[int]


def extensions_of(layout: Layout, encoding: Encoding) -> list[str]:
    """By variant."""
    is_short = encoding.name in vector.SHORT_ENCODINGS
    if is_short or encoding.name in ("VOP3", "VOP3P") and layout.since("gfx11"):
        return ["", *(name for name in ("SDWA", "DPP", "DPP8") if name in layout.encodings)]
    return [""]


def key_of(layout: Layout, encoding: Encoding) -> Key:
    extensions, opcode = extensions_of(layout, encoding), encoding.fields.get("op", Bits())
    if extensions[1:]:
        markers = {code: extensions.index(name) for code, name in EXTENSIONS.items()
                   if name in extensions}
        return Key(encoding.fields["src0"], [markers.get(code, 0) for code in range(512)])
    bits = encoding.fields.get("segment", Bits(opcode.upper_at, opcode.upper_width))
    return Key(bits, list(range(1 << bits.width)))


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
                       or encoding.name in vector.SHORT_ENCODINGS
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

    def node(self, tree: Tree, operation: str, mnemonic: str) -> int:
        if isinstance(tree, Choice):
            return self.pools.choice(tree.bits, tree.value,
                                     self.node(tree.equal, operation, mnemonic),
                                     self.node(tree.other, operation, mnemonic))
        assert tree
        return self.pools.form(tree, operation, mnemonic)

    def homes(self, instruction: Instruction) -> Iterator[tuple[Encoding, int, bool]]:
        """Each encoding of the instruction, its opcode there, and whether it is the longer."""
        name = instruction.encoding
        if name not in self.layout.encodings:
            raise TableError(f"{instruction.place}: {self.layout.name} has no encoding {name}")
        yield self.layout.encodings[name], instruction.opcode, False
        if name in vector.SHORT_ENCODINGS and not instruction.profile.has("no_e64"):
            opcode = self.layout.vop3_opcode(name, instruction.opcode)
            yield self.layout.encodings["VOP3"], opcode, True

    def add(self, instruction: Instruction) -> None:
        profile = instruction.profile
        for encoding, opcode, promoted in self.homes(instruction):
            bits = encoding.fields.get("op", Bits())
            if opcode >> bits.total_width:
                raise TableError(f"{instruction.place}: the opcode does not fit in {encoding.name}")
            upper = SEGMENTS[profile.attributes.get("segment", "flat")] + (opcode >> bits.width)
            for variant, extension in enumerate(extensions_of(self.layout, encoding)):
                if tree := shapes(self.context, encoding, profile, extension, promoted):
                    place = Place(encoding.name, variant + upper, opcode % (1 << bits.width))
                    node = self.node(tree, instruction.operation, instruction.mnemonic)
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
        return self.node(unknown_shapes(self.context, encoding, extension), "unknown", ".long")

    def encoding_row(self, encoding: Encoding, nodes: dict[tuple[int, int], int]) -> int:
        key, opcode = key_of(self.layout, encoding), encoding.fields.get("op", Bits())
        block = [self.unknown(encoding, variant) for variant in range(max(key.variants) + 1)]
        block = [node for node in block for _ in range(1 << opcode.width)]
        for (variant, number), node in nodes.items():
            block[variant << opcode.width | number] = node
        variants = self.pools.variants.add(*(str(each << opcode.width) for each in key.variants))
        return self.pools.encodings.add(braces(
            self.pools.nodes.add(*map(str, block)), variants, (1 << opcode.width) - 1,
            (1 << key.bits.width) - 1, encoding.size, opcode.at, key.bits.at // 32 * 4,
            key.bits.at % 32))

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
        rows = [self.encoding_row(each, nodes[each.name]) for each in encodings]
        if len(self.pools.requirements) > MAX_REQUIREMENTS:
            raise TableError("there are too many distinct lists of needs")
        lacks = [0 if processor.features.issuperset(needs) else varying_classes("WL_UNAVAILABLE")
                 for needs in self.pools.requirements]
        return braces(braces(*(rows[index] for index in encoding_of)), braces(*lacks))
