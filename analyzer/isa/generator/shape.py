"""A shape: the operands, fields and syntax of one form of an instruction, whatever its opcode."""

from dataclasses import dataclass
from typing import Callable, Iterable, NamedTuple, Union

from layouts import Bits, Encoding, Layout
from registers import FIXED, File
from rows import Profile

# The fields of encodings.txt that wl_field() and the image sizing read, under the same names.
EXPORTED_FIELDS = (
    "simm16", "idxen", "op_sel", "op_sel_hi", "neg", "abs", "clamp", "omod", "dst_sel", "src0_sel",
    "src1_sel", "dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl", "wait_vdst", "wait_vsrc",
    "wait_exp", "export_target", "dmask", "dim", "a16", "d16", "tfe",
)
# The attributes of a profile that are classes of the same name.
CLASS_ATTRIBUTES = (
    "trans", "dot", "mfma", "wmma", "xdl", "dgemm", "sparse", "accvgpr", "f64", "packed",
    "compare", "cmpx", "permlane", "load", "store", "atomic", "float_atomic", "lds_dma", "async",
    "gds", "sampler", "bvh", "cache_control", "branch", "conditional", "jump", "call", "end",
    "wait", "barrier", "movrel", "sets_context", "sends_message",
)
# Those that are members of enum wl_trait.
TRAIT_ATTRIBUTES = ("fp8_inputs",)


class Context(NamedTuple):
    layout: Layout
    wave32: bool

    @property
    def mask_registers(self) -> int:
        return 1 if self.wave32 else 2


class Slot(NamedTuple):
    """A place where an instruction may name a register."""

    file: File
    bits: Bits
    role: str
    flags: tuple[str, ...] = ()


class Item(NamedTuple):
    """One step of printing. See struct wl_item."""

    kind: str
    text: str = ""
    bits: Bits = Bits()
    names: tuple[str, ...] = ()
    file: File | None = None
    type: str = ""
    role: str = "state"
    neg: Bits | None = None
    abs: Bits | None = None
    sext: Bits | None = None
    flags: tuple[str, ...] = ()


class Shape:
    def __init__(self, context: Context, encoding: Encoding, profile: Profile, unit: str):
        self.context, self.layout, self.profile = context, context.layout, profile
        self.encoding = encoding
        self.at = dict(encoding.fields)
        self.size = encoding.size
        self.classes = {unit, *filter(profile.has, CLASS_ATTRIBUTES)}
        self.traits = list(filter(profile.has, TRAIT_ATTRIBUTES))
        self.results: list[Slot] = []
        self.sources: list[Slot] = []
        self.items: list[Item] = []
        self.fields: dict[str, Bits] = {}
        self.signed_offset = False
        self.needs = profile.listed("needs")
        self.passes = 0
        self.access_bytes = 0
        self.image: list[str] = []
        self.image_words = 0
        self.lead = " "  # what comes before the next operand's text
        if unit not in ("salu", "smem", "unknown") and not profile.has("ignores_exec"):
            self.classes.add("reads_exec")

    def export(self, names: Iterable[str] = EXPORTED_FIELDS) -> None:
        self.fields |= {name: self.at[name] for name in names if name in self.at}

    def operand(self, item: Item) -> None:
        self.items.append(item._replace(text=self.lead + item.text))
        self.lead = ", "

    def word(self, text: str) -> None:
        self.operand(Item("text", text))

    def modifier(self, item: Item) -> None:
        self.items = [*self.finished_items(), item]
        self.lead = ", " if self.lead.endswith(", ") else " "

    def finished_items(self) -> list[Item]:
        """With the mnemonic's suffix, if no operand has followed it."""
        rest = self.lead.rstrip(", ")
        return self.items + [Item("text", rest)] * bool(rest)

    def show(self, slot: Slot, constant: str = "") -> None:
        self.operand(Item("register", bits=slot.bits, file=slot.file, type=constant,
                          role=slot.role))

    def result(self, slot: Slot) -> None:
        self.results.append(slot)
        self.show(slot)

    def source(self, slot: Slot, constant: str = "") -> None:
        self.sources.append(slot)
        self.show(slot, constant)

    def tie(self, result: Slot, role: str) -> None:
        """The instruction also reads the register that it writes."""
        flags = tuple(flag for flag in result.flags if "bank" in flag or flag == "second_half")
        self.sources.append(result._replace(role=role, flags=flags))

    def keep_part(self, *flags: str) -> None:
        """The main result leaves some lanes or bits as they were."""
        main = self.results[0]
        self.results[0] = main._replace(flags=(*main.flags, "partial", *flags))

    def read_half(self, role: str, half: str) -> None:
        """Of the source in that role, the instruction reads only 16 bits."""
        self.sources = [slot._replace(flags=(*slot.flags, half)) if slot.role == role else slot
                        for slot in self.sources]

    def fixed(self, name: str, role: str = "state", count: int | None = None) -> Slot:
        count = count or (self.context.mask_registers if name in ("vcc", "exec") else 1)
        return Slot(File("fixed", count, base=FIXED[name]), Bits(), role, ("implicit",))

    def add_implicit(self, exec_registers: int | None = None) -> None:
        """Those of the profile's `reads` and `writes`. They come after the named operands."""
        for name in self.profile.listed("writes"):
            self.results.append(self.fixed(name, count=exec_registers if name == "exec" else None))
        for name in self.profile.listed("reads"):
            if name == "mode":
                self.classes.add("reads_mode")
            else:
                role = "lane_mask" if name == "vcc" and "valu" in self.classes else "state"
                self.sources.append(self.fixed(name, role, exec_registers if name == "exec"
                                               else None))

    def literal(self, constant: str, role: str) -> None:
        """A constant that always follows the instruction."""
        self.operand(Item("literal", type=constant, role=role))
        if "literal" not in self.fields:
            self.fields["literal"] = Bits(8 * self.size, 32)
            self.size += 8 if constant == "f64" else 4

    def name(self, bits: Bits | None, names: Iterable[str]) -> None:
        """A modifier with a spelling for each value of its field, which may be empty."""
        if bits:
            table = tuple(name and f" {name}" for name in names)
            self.modifier(Item("name", bits=bits, names=table,
                               flags=() if table[0] else ("optional",)))

    def flag(self, field: str, text: str = "") -> None:
        if field in self.at:
            self.modifier(Item("text", f" {text or field}", self.at[field], flags=("optional",)))

    def number(self, bits: Bits | None, label: str, kind: str = "decimal",
               flags: tuple[str, ...] = ("optional",)) -> None:
        if bits:
            self.modifier(Item(kind, f" {label}:", bits, flags=flags))


@dataclass(eq=False)
class Choice:
    """Which shape an instruction has depends on whether a field holds a value."""

    bits: Bits
    value: int
    equal: "Tree"
    other: "Tree"


Tree = Union[Shape, Choice, None]


def either(bits: Bits | None, build: Callable[[bool], Tree], value: int = 1) -> Tree:
    """Builds both cases, or only the second where the layout has no such field."""
    return Choice(bits, value, build(True), build(False)) if bits else build(False)
