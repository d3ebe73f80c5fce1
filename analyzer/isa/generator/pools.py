"""The arrays of tables.h, filled with each distinct run of rows once."""

from functools import cache
from typing import Iterable, NamedTuple

from layouts import Bits
from registers import SGPR_END, VGPR0, ZERO_FLAGS, File, dialect_of, meaning_of
from shape import Item, Shape, Slot
from templates import runs_of
from text import TableError, c_array, c_name

CHUNK_SIZE, SIMPLE_SLOTS, FIRST_CHOICE = 16, 5, 0xc000
HEAD_BITS = 64
TYPES = ("i32", "f32", "i64", "f64", "i16", "f16", "bf16", "i16x2", "f16x2", "bf16x2",
         "f16x2_splat", "f16x2_literal", "imm")
NO_SLOT = Slot(File("fixed", 0), Bits(), "dst")


class Pool:
    def __init__(self, declaration: str, limit: int = 1 << 16):
        self.declaration, self.limit = declaration, limit
        self.rows: list[str] = []
        self.known: dict[tuple[str, ...], int] = {}

    def add(self, *rows: str) -> int:
        """Returns the index of the first row."""
        if rows not in self.known:
            if len(self.rows) >= self.limit:
                raise TableError(f"`{self.declaration}` has outgrown its indices")
            self.known[rows] = len(self.rows)
            self.rows += rows
        return self.known[rows]

    def source(self) -> str:
        return c_array(f"const {self.declaration}", self.rows)


def braces(*members: object) -> str:
    return "{" + ",".join(map(str, members)) + "}"


def flags(prefix: str, names: Iterable[str]) -> str:
    return "|".join(c_name(prefix, name) for name in sorted(set(names))) or "0"


def plain_syntax(items: list[Item]) -> tuple[int, int]:
    """The bits of the modifiers that are mostly absent, and how many items show without them."""
    fields = [bits for item in items for bits in (item.neg, item.abs, item.sext) if bits]
    count = len(items)
    while count and "optional" in items[count - 1].flags and items[count - 1].bits.at < HEAD_BITS:
        count -= 1
        fields.append(items[count].bits)
    mask = 0
    for bits in fields:
        mask |= bits.mask
    return mask, count


def role_items(items: list[Item]) -> str:
    """A struct wl_role_items."""
    numbers: dict[str, int] = {}
    half = 0
    for number, item in enumerate(items, 1):
        half |= item.kind == "second"
        if item.kind in ("register", "literal"):
            numbers.setdefault(f"[{half}][{c_name('WL_', item.role)}]", number)
    return braces(braces(*[f"{place}={number}" for place, number in numbers.items()] or ["{0}"]))


def number_table() -> str:
    return c_array("const char wl_numbers[1000][4]",
                   ["{%d, %d, %d, %d}" % (*f"{number:<3}".encode(), len(str(number)))
                    for number in range(1000)])


class Stored(NamedTuple):
    """A shape as the members of struct wl_form and struct wl_details."""

    classes: str
    form: str
    modifiers: int
    items: int
    traits: str
    fields: int
    details: str


class Fork(NamedTuple):
    """A choice between two nodes."""

    bits: Bits
    value: int
    equal: int
    other: int


class Pools:
    def __init__(self) -> None:
        self.variants = Pool("uint16_t wl_variants[]")
        self.encodings = Pool("struct wl_encoding wl_encodings[]")
        self.nodes = Pool("uint16_t wl_nodes[]", 1 << 32)
        self.choices = Pool("struct wl_choice wl_choices[]", (1 << 16) - FIRST_CHOICE)
        self.forms = Pool("struct wl_form wl_forms[]", FIRST_CHOICE)
        self.details = Pool("struct wl_details wl_details[]")
        self.slots = Pool("struct wl_slot wl_slots[]")
        self.meanings = Pool("struct wl_meaning wl_meanings[]")
        self.runs = Pool("struct wl_run wl_runs[]")
        self.sketches = Pool("struct wl_sketch wl_sketches[]", 1 << 8)
        self.fields = Pool("struct wl_fields wl_fields[]")
        self.items = Pool("struct wl_item wl_items[]", 1 << 32)
        self.role_items = Pool("struct wl_role_items wl_role_items[]")
        self.names = Pool("struct wl_chunked_text wl_names[]")
        self.chunks = Pool("char wl_chunks[][WL_CHUNK_SIZE]")
        self.requirements: dict[tuple[str, ...], int] = {(): 0}
        self.forks: dict[int, Fork] = {}
        self.form_numbers: dict[tuple[Stored, str, str, str, str], int] = {}

    def source(self) -> str:
        needs = [braces(len(each), braces(*[c_name("WL_FEATURE_", name) for name in each] or "0"))
                 for each in self.requirements]
        return ("".join(pool.source() for pool in vars(self).values() if isinstance(pool, Pool))
                + c_array("const struct wl_requirement wl_requirements[]", needs)
                + number_table())

    @cache
    def text(self, text: str) -> str:
        """A NUL follows it."""
        parts = [text[at:at + CHUNK_SIZE] for at in range(0, len(text) + 1, CHUNK_SIZE)]
        # Newer compilers warn about a string that leaves no room for its NUL.
        chunks = [braces(*map(ord, part)) if len(part) == CHUNK_SIZE else f'"{part}"'
                  for part in parts]
        return braces(self.chunks.add(*chunks), len(text))

    @cache
    def name_table(self, names: tuple[str, ...]) -> int:
        return self.names.add(*map(self.text, names))

    @cache
    def meaning_table(self, file: File, dialect: str, width: int, is_result: bool) -> int:
        rows, tallies = [], []
        meanings = [meaning_of(file, dialect, value) for value in range(1 << width)]
        for meaning in meanings:
            tally = {4: ["literal"], 8: ["literal64"]}.get(meaning.literal_bytes, [])
            if meaning.registers and is_result:
                tally += ["operand", "result"] + ["scalar_result"] * (meaning.register < SGPR_END)
            elif meaning.registers:
                tally += ["operand"] + ["scalar_source"] * (meaning.register < VGPR0)
                tally += ["zero_flag"] * (meaning.register in ZERO_FLAGS)
            half = c_name("WL_", f"{meaning.half}_half") if meaning.half else 0
            rows.append(braces(braces(braces(half, 0, meaning.registers, meaning.register)),
                               flags("WL_TALLY_", tally)))
            tallies.append(tally)
        first = self.meanings.add(*rows)
        if first == len(self.runs.rows):
            self.runs.rows += (braces(*run) for run in runs_of(meanings, tallies))
        return first

    @cache
    def slot(self, slot: Slot, dialect: str, is_result: bool, upper_bits: int | None) -> str:
        bits = slot.bits
        meanings = self.meaning_table(slot.file, dialect, bits.total_width, is_result)
        if upper_bits is not None:
            meanings += bits.upper.value_in(upper_bits) << bits.width
            bits = Bits(bits.at, bits.width)
        purpose = braces(braces(flags("WL_", slot.flags), c_name("WL_", slot.role), 0, 0))
        return braces(purpose, meanings, (1 << bits.width) - 1, bits.at, bits.at // 32 * 4,
                      bits.upper_at // 8, bits.upper_width << bits.upper_at % 8)

    @cache
    def item(self, item: Item, dialect: str) -> str:
        assert len(item.text) <= CHUNK_SIZE
        table = self.name_table(item.names)
        if item.file:
            is_result = item.role in ("dst", "carry_out")
            table = self.meaning_table(item.file, dialect, item.bits.total_width, is_result)
        return braces(self.text(item.text), braces(*item.bits), table,
                      c_name("WL_ITEM_", item.kind),
                      c_name("WL_TYPE_", item.type if item.type in TYPES else "i32"),
                      c_name("WL_", item.role),
                      *(bits.at if bits else 0 for bits in (item.neg, item.abs, item.sext)),
                      int("optional" in item.flags), int("signed" in item.flags))

    @cache
    def field_table(self, fields: tuple[tuple[str, Bits], ...], signed_offset: bool) -> int:
        members = [f"[{c_name('WL_FIELD_', name)}]={braces(*bits)}" for name, bits in fields]
        return self.fields.add(braces(braces(*members or ["{0}"]), int(signed_offset)))

    @cache
    def store(self, shape: Shape, upper_bits: int | None) -> Stored:
        dialect = dialect_of(shape.layout)
        slots = [self.slot(each, dialect, True, upper_bits) for each in shape.results]
        slots += [self.slot(each, dialect, False, upper_bits) for each in shape.sources]
        is_simple = (len(slots) <= SIMPLE_SLOTS and shape.size == shape.encoding.size
                     and not shape.image
                     and not any(each.bits.upper_width and upper_bits is None
                                 or each.bits.at >= HEAD_BITS
                                 for each in shape.results + shape.sources))
        slots += [self.slot(NO_SLOT, dialect, False, None)] * (SIMPLE_SLOTS - len(slots))
        items = [self.item(item, dialect) for item in shape.finished_items()]
        modifiers, plain_count = plain_syntax(shape.finished_items())
        requirement = self.requirements.setdefault(tuple(shape.needs), len(self.requirements))
        return Stored(
            flags("WL_", shape.classes),
            f"{self.slots.add(*slots)},{0 if is_simple else len(slots)},{shape.size},"
            f"{shape.passes},{requirement}",
            modifiers,
            self.items.add(*items),
            "|".join(f"1u<<{c_name('WL_', name)}" for name in shape.traits) or "0",
            self.field_table(tuple(sorted(shape.fields.items())), shape.signed_offset),
            f"{self.role_items.add(role_items(shape.finished_items()))},{len(items)},{plain_count},"
            f"{shape.access_bytes},{flags('WL_IMAGE_', shape.image)},{shape.image_words}")

    def form(self, shape: Shape, operation: str, mnemonic: str, second_operation: str = "unknown",
             second_mnemonic: str = "", upper_bits: int | None = None) -> int:
        """`upper_bits` has the slots' upper pieces in their places, where those are settled."""
        stored = self.store(shape, upper_bits)
        key = (stored, operation, mnemonic, second_operation, second_mnemonic)
        if key not in self.form_numbers:
            self.form_numbers[key] = len(self.forms.rows)
            if len(self.forms.rows) >= self.forms.limit:
                raise TableError("the forms have outgrown their indices")
            self.forms.rows.append(braces(stored.classes, c_name("WL_OP_", operation), stored.form))
            self.details.rows.append(braces(
                f"{stored.modifiers:#x}", self.text(mnemonic), self.text(second_mnemonic),
                stored.items, stored.traits, stored.fields, c_name("WL_OP_", second_operation),
                stored.details))
        return self.form_numbers[key]

    def choice(self, bits: Bits, value: int, equal: int, other: int) -> int:
        if equal == other:
            return equal
        mask, shift = (1 << bits.width) - 1, bits.at % 32
        node = FIRST_CHOICE + self.choices.add(braces(mask << shift, value << shift,
                                                      braces(other, equal), bits.at // 32 * 4))
        self.forks[node] = Fork(bits, value, equal, other)
        return node

    def choices_under(self, node: int) -> list[Fork]:
        fork = self.forks.get(node)
        if not fork:
            return []
        return [fork, *self.choices_under(fork.equal), *self.choices_under(fork.other)]

    def settle(self, node: int, known: int, bits: int) -> int:
        """Makes the first choices, as far as they depend only on the `known` ones of `bits`."""
        while (fork := self.forks.get(node)) and not fork.bits.mask & ~known:
            node = fork.equal if fork.bits.value_in(bits) == fork.value else fork.other
        return node
