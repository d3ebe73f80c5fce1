"""Shapes of image, ray-tracing and tensor instructions."""

from typing import Callable

from layouts import Bits, Encoding
from memory import cache_policy, data_slot, returning_bit
from registers import File
from rows import Profile
from shape import Choice, Context, Item, Shape, Slot, Tree, either

DIMENSIONS = [f"dim:SQ_RSRC_IMG_{name}" for name in (
    "1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY")]
# Registers in each part of a ray: the node, the extent, the origin, the direction, and more.
RAYS = {"bvh32": [1, 1, 3, 3, 3], "bvh64": [2, 1, 3, 3, 3], "dual": [2, 2, 3, 3, 2],
        "bvh8": [2, 2, 3, 3, 1]}
TENSOR_GROUPS = (4, 8, 4, 4)


def address_fields(shape: Shape, extra_words: int) -> list[Bits]:
    """Every field that can hold an address. Appends the NSA words to the instruction."""
    first = shape.at["vaddr"]
    if shape.layout.since("gfx12"):
        last = [shape.at["vaddr4"]] if "vaddr4" in shape.at else []
        return [first.moved(8 * n) for n in range(4)] + last
    if extra_words:
        shape.classes.add("nsa")
        shape.size += 4 * extra_words
    return [first] + [Bits(64 + 8 * n, 8) for n in range(4 * extra_words)]


def descriptor(shape: Shape, field: str, count: int, role: str) -> None:
    scale = 1 if shape.layout.since("gfx12") else 4
    shape.source(Slot(File("source", count, scale=scale), shape.at[field], role))


def image_shape(context: Context, encoding: Encoding, profile: Profile, extra_words: int,
                returns: bool) -> Shape:
    """The decoder counts the data and address registers, from `image` and the fields."""
    shape = Shape(context, encoding, profile, "image")
    layout, parts = context.layout, profile.listed("address")
    data = data_slot(shape, "vdata", 1, "data", "dst")
    if profile.has("load") or returns:
        shape.results.append(data._replace(role="dst"))
    if not profile.has("load"):
        shape.sources.append(data)
    shape.sources += [Slot(File("vector"), bits, "address")
                      for bits in address_fields(shape, extra_words)]
    shape.operand(Item("image"))
    descriptor(shape, "srsrc", 8, "resource")
    if profile.has("ssamp"):
        descriptor(shape, "ssamp", 4, "sampler_state")

    extras = [part for part in parts if part in ("offset", "bias", "compare")]
    shape.image = ["data", *(part for part in parts if part not in extras)]
    shape.image += ["gather"] * profile.has("gather") + ["packed_d16"] * layout.since("gfx81")
    shape.image += ["last_takes_rest"] * (layout.since("gfx11") or not extra_words)
    shape.image_words = (len(extras) if "dim" in shape.at
                         else int(profile.attributes["least_address"]))
    shape.export()
    shape.number(shape.at["dmask"], "dmask", "hex")
    shape.name(shape.at.get("dim"), DIMENSIONS)
    shape.flag("unorm")
    cache_policy(shape)
    for name in ("r128", "a16", "tfe", "lwe", "da", "d16"):
        shape.flag(name)
    return shape


def ray_shape(context: Context, encoding: Encoding, profile: Profile, extra_words: int,
              a16: bool) -> Shape:
    shape = Shape(context, encoding, profile, "image")
    parts = RAYS[profile.attributes["ray"]]
    returns_ray = parts[1] == 2
    parts = parts[:4] if a16 and not returns_ray else parts
    fields = address_fields(shape, extra_words)
    if len(fields) == 1:
        parts = [sum(parts)]
    elif not context.layout.since("gfx11"):
        parts = [1] * sum(parts)
    shape.classes.add("load")
    shape.result(data_slot(shape, "vdata", 10 if returns_ray else 4, "dst", "dst"))
    shape.lead += "[" * (len(parts) > 1)
    for bits, count in zip(fields, parts):
        shape.source(Slot(File("vector", count), bits, "address"))
    shape.lead = "]" * (len(parts) > 1) + shape.lead
    if returns_ray:
        shape.results += [slot._replace(role="dst") for slot in shape.sources[2:4]]
    descriptor(shape, "srsrc", 4, "resource")
    shape.flag("a16")
    return shape


def tensor_shape(context: Context, encoding: Encoding, profile: Profile, groups: int) -> Shape:
    shape = Shape(context, encoding, profile, "tensor")
    for bits, count in zip(address_fields(shape, 0), TENSOR_GROUPS[:groups]):
        shape.source(Slot(File("source", count), bits, "resource"))
    shape.flag("r128")
    cache_policy(shape)
    shape.add_implicit()
    return shape


def by_extra_words(encoding: Encoding, build: Callable[[int], Tree]) -> Tree:
    tree, nsa = build(0), encoding.fields.get("nsa", Bits())
    for extra_words in range(1, 1 << nsa.width):
        tree = Choice(nsa, extra_words, build(extra_words), tree)
    return tree


def image(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    at = encoding.fields
    if profile.has("tensor"):
        last_two = Bits(at["vaddr"].at + 16, 16)
        return either(last_two, lambda null: tensor_shape(context, encoding, profile,
                                                          2 if null else 4),
                      context.layout.null * 0x101)

    def with_words(extra_words: int) -> Tree:
        if profile.has("ray"):
            return either(at["a16"], lambda a16: ray_shape(context, encoding, profile, extra_words,
                                                           a16))
        return either(returning_bit(encoding, profile), lambda returns: image_shape(
            context, encoding, profile, extra_words, returns))

    return by_extra_words(encoding, with_words)
