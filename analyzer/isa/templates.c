#include "analyzer/isa/templates.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/isa/tables.h"

enum {
	HASH_BITS = 14,
	/* Enough for one processor's part of a library. More cost more in page faults than they
	 * save. */
	MOST_TEMPLATES = 1 << 10,
	LANES = 8,		    /* a template has one for each operand */
	WORDS = 4,		    /* of an instruction, that a template can ask anything of */
	READ_BYTES = 4 * WORDS + 8, /* must lie ahead for a template to be tried */
	/* Where a lane has a register's number: lanes are the upper halves of operands. */
	LANE_SHIFT = WL_REG_SHIFT - 16,
};

#define CONTROL (WL_BRANCH | WL_CONDITIONAL | WL_JUMP | WL_CALL | WL_END | WL_UNKNOWN)

typedef uint16_t lanes __attribute__((vector_size(2 * LANES)));
typedef int16_t signed_lanes __attribute__((vector_size(sizeof(lanes))));
typedef uint32_t all_operands __attribute__((vector_size(4 * LANES), aligned(sizeof(lanes))));
typedef uint32_t words __attribute__((vector_size(4 * WORDS)));
typedef uint64_t halves __attribute__((vector_size(sizeof(words))));

struct wl_template {
	words deciding, wanted; /* it fits only where the bits `deciding` are as in `wanted` */
	/*
	 * Each operand's field lies in the two bytes at its offset. Times its factor, it is in the
	 * upper byte. It is then moved to LANE_SHIFT and masked, and must not be above `most`.
	 */
	lanes factors, masks;
	signed_lanes most;
	all_operands operands; /* with nothing added */
	uint8_t offsets[LANES];
	const struct wl_opcode_map *map;
	uint64_t classes;
	uint64_t rest;	       /* of struct wl_inst, from `op` */
	uint8_t operand_count; /* with the padding */
	bool is_branch;
	bool is_unusual; /* it is longer than its encoding, or ends a stream */
};

_Static_assert(offsetof(struct wl_inst, op) + sizeof(uint64_t) == sizeof(struct wl_inst),
	       "`rest` holds it all");

/* Templates are handed out in order, so that little code touches little memory. */
struct wl_templates {
	uint16_t by_hash[1 << HASH_BITS];
	unsigned used;
	struct wl_template
		items[1 + MOST_TEMPLATES]; /* the first is for no map, and fits nothing */
};

struct wl_templates *wl_templates_new(void)
{
	return calloc(1, sizeof(struct wl_templates));
}

/*
 * Of a source, the sketch has no more than that it is a VGPR. Of another code it has the top bits,
 * and the rest only from 96 to 127 and from 224, where each has a meaning of its own.
 */
static inline size_t hash_of(const struct wl_opcode_map *map, const uint8_t *bytes)
{
	const struct wl_sketch *sketch =
		&wl_sketches[map->sketches[wl_le32(bytes) >> WL_PREFIX_SHIFT]];
	uint64_t head = wl_le64(bytes);
	uint64_t vgprs = head & sketch->vgpr_bits;

	head &= ~(vgprs - (vgprs >> 8));
	uint64_t special = head & head >> 1 & sketch->code_bits;

	head &= sketch->kept | (2 * special - (special >> 5));
	return wl_hash(head + (size_t)(map - wl_opcode_maps), HASH_BITS);
}

static inline lanes register_numbers(const struct wl_template *template, const uint8_t *bytes)
{
	lanes fields = { 0 };

	for (unsigned n = 0; n < LANES; n++)
		fields[n] = wl_le16(bytes + template->offsets[n]);
	return fields * template->factors >> (8 - LANE_SHIFT) & template->masks;
}

/* Makes lanes for the operands, and asks for those bits of the slots that do more than add. */
static void add_slots(struct wl_template *template, const struct wl_inst *inst)
{
	const struct wl_form *form = &wl_forms[inst->form];
	const struct wl_slot *slot = &wl_slots[form->slots];
	unsigned lane = 0;

	for (unsigned left = MAX(form->slot_count, WL_SIMPLE_SLOTS); left--; slot++) {
		unsigned value = wl_slot_value(slot, inst->bytes);
		struct wl_run run = wl_runs[slot->meanings + value];
		unsigned added = run.added & slot->mask;

		template->deciding[slot->byte / 4] |= (slot->mask & ~(uint32_t)run.free)
						      << slot->at % 32;
		template->deciding[slot->upper_byte / 4] |= (uint32_t)slot->upper_mask
							    << 8 * (slot->upper_byte % 4);
		if (!wl_meanings[slot->meanings + value].named.operand.count)
			continue;
		unsigned number = (value & added) << run.scale;

		template->offsets[lane] = slot->at / 8;
		template->factors[lane] = (uint16_t)(1 << (8 - slot->at % 8 + run.scale));
		template->masks[lane] = (uint16_t)(added << run.scale << LANE_SHIFT);
		template->most[lane] = (int16_t)((number + run.headroom) << LANE_SHIFT);
		template->operands[lane] -= number << WL_REG_SHIFT;
		lane++;
	}
}

/* Asks for as many of the key's upper bits as it takes to settle the variant. */
static void add_key(struct wl_template *template, const struct wl_encoding *encoding,
		    const uint8_t *bytes)
{
	unsigned word = encoding->key_byte / 4;
	unsigned key = wl_key_of(encoding, bytes);
	unsigned open = ~template->deciding[word] >> encoding->key_shift & encoding->key_mask;
	unsigned loose = open & ~(open + 1);

	for (; loose; loose /= 2) {
		const uint16_t *variants = &wl_variants[encoding->variants + (key & ~loose)];

		if (!memcmp(variants, variants + 1, loose * sizeof(*variants)))
			break;
	}
	template->deciding[word] |= (encoding->key_mask & ~loose) << encoding->key_shift;
}

/* Asks for the bits that led to the form. One is enough to show that a field is not some value. */
static void add_form(struct wl_template *template, const uint8_t *bytes)
{
	const struct wl_encoding *encoding = wl_encoding_of(template->map, bytes);

	template->deciding[0] |= (uint32_t)encoding->prefix_mask << WL_PREFIX_SHIFT |
				 (uint32_t)encoding->opcode_mask << encoding->opcode_at;
	add_key(template, encoding, bytes);
	for (unsigned node = wl_first_node(encoding, bytes); node >= WL_FIRST_CHOICE;) {
		const struct wl_choice *choice = &wl_choices[node - WL_FIRST_CHOICE];
		uint32_t mismatch = wl_mismatch(choice, bytes);

		if (!(mismatch & template->deciding[choice->byte / 4]))
			template->deciding[choice->byte / 4] |=
				mismatch ? 0x80000000U >> __builtin_clz(mismatch) : choice->mask;
		node = choice->nodes[!mismatch];
	}
}

static inline bool ends_stream(const struct wl_inst *inst)
{
	uint64_t control = inst->classes & CONTROL;

	return (control && control != (WL_BRANCH | WL_CONDITIONAL)) ||
	       inst->op == WL_OP_S_GETPC_B64;
}

static void make_template(struct wl_template *template, const struct wl_opcode_map *map,
			  const struct wl_inst *inst)
{
	*template = (struct wl_template){
		.map = map,
		.classes = inst->classes,
		.operand_count = (uint8_t)(wl_end_of_padding(inst) - inst->operands),
		.is_branch = inst->classes & WL_BRANCH,
		.is_unusual =
			inst->size != wl_encoding_of(map, inst->bytes)->size || ends_stream(inst),
	};
	memcpy(&template->rest, &inst->op, sizeof(template->rest));
	memcpy(&template->operands, inst->operands, sizeof(template->operands));
	add_slots(template, inst);
	add_form(template, inst->bytes);
	memcpy(&template->wanted, inst->bytes, sizeof(template->wanted));
	template->wanted &= template->deciding;
}

/* It takes the place of any other with the same hash. When all are used, all are forgotten. */
static void remember(struct wl_templates *templates, const struct wl_opcode_map *map,
		     const struct wl_inst *inst)
{
	/* The sizes of an image's operands are computed from its other fields. */
	if (inst->classes & WL_IMAGE || inst->defs + inst->uses > LANES || inst->size > 4 * WORDS)
		return;
	uint16_t *index = &templates->by_hash[hash_of(map, inst->bytes)];

	if (!*index && templates->used == MOST_TEMPLATES) {
		memset(templates->by_hash, 0, sizeof(templates->by_hash));
		templates->used = 0;
	}
	if (!*index)
		*index = (uint16_t)++templates->used;
	make_template(&templates->items[*index], map, inst);
}

static inline void mark_start(const struct wl_stream *stream, const uint8_t *bytes)
{
	size_t place = (size_t)(bytes - stream->code.data) / 4;

	stream->starts[place / 64] |= UINT64_C(1) << place % 64;
}

static inline const struct wl_template *template_for(const struct wl_templates *templates,
						     const struct wl_opcode_map *map,
						     const uint8_t *bytes)
{
	return &templates->items[templates->by_hash[hash_of(map, bytes)]];
}

/* False if it does not fit. */
static inline bool apply(const struct wl_template *template, const uint8_t *bytes,
			 struct wl_inst *inst, struct wl_operand *operands)
{
	lanes numbers = register_numbers(template, bytes);
	words found;

	memcpy(&found, bytes, sizeof(found));
	halves wrong = (halves)((found & template->deciding) ^ template->wanted) |
		       (halves)((signed_lanes)numbers > template->most);

	if (wrong[0] | wrong[1])
		return false;
	all_operands sums =
		template->operands + (__builtin_convertvector(numbers, all_operands) << 16);

	memcpy(operands, &sums, sizeof(sums));
	inst->classes = template->classes;
	inst->bytes = bytes;
	inst->operands = operands;
	memcpy(&inst->op, &template->rest, sizeof(template->rest));
	return true;
}

/*
 * Goes on from `bytes` for as long as templates fit, and gives where that ends; null if the stream
 * does. Finding a template and applying it are both long chains of dependent loads. So the next is
 * looked up before this one is applied, on the guess that no literal is between.
 */
__attribute__((noinline)) static const uint8_t *apply_templates(struct wl_stream *stream,
								const struct wl_opcode_map *map,
								const uint8_t *bytes,
								const uint8_t *end)
{
	const struct wl_templates *templates = stream->templates;
	struct wl_inst *inst = stream->inst;
	struct wl_operand *operands = stream->operands;
	struct wl_inst **branches = stream->branches;
	uint64_t classes = 0;
	const struct wl_template *next = template_for(templates, map, bytes);

	do {
		const struct wl_template *template = next;
		const uint8_t *after = bytes + map->sizes[wl_le32(bytes) >> WL_PREFIX_SHIFT];

		next = template_for(templates, map, after);
		if (template->map != map || !apply(template, bytes, inst, operands))
			break;
		mark_start(stream, bytes);
		classes |= template->classes;
		operands += template->operand_count;
		*branches = inst++;
		branches += template->is_branch;
		if (__builtin_expect(template->is_unusual, 0)) {
			if (ends_stream(inst - 1)) {
				bytes = NULL;
				break;
			}
			after = bytes + inst[-1].size;
			next = template_for(templates, map, after);
		}
		bytes = after;
	} while (bytes < end);
	stream->inst = inst;
	stream->operands = operands;
	stream->branches = branches;
	stream->classes |= classes;
	return bytes;
}

/* Decodes up to `room` instructions. Gives where the next one starts; null if the stream ends. */
static const uint8_t *decode_by_tables(struct wl_stream *stream, const uint8_t *bytes, size_t room)
{
	struct wl_inst *inst = stream->inst;
	struct wl_bytes rest = { bytes, (size_t)(stream->code.data + stream->code.size - bytes) };

	stream->inst += wl_decode_run(stream->processor, stream->wave32, rest,
				      CONTROL | WL_SETS_CONTEXT, inst, room, stream->operands);
	if (inst == stream->inst)
		return NULL;
	if (stream->templates && rest.size > READ_BYTES)
		remember(stream->templates, wl_map_of(stream->processor, stream->wave32), inst);
	for (; inst != stream->inst; inst++) {
		mark_start(stream, inst->bytes);
		stream->classes |= inst->classes;
	}
	struct wl_inst *last = inst - 1;

	stream->operands = wl_end_of_padding(last);
	if (last->classes & WL_BRANCH)
		*stream->branches++ = last;
	return ends_stream(last) ? NULL : last->bytes + last->size;
}

void wl_decode_stream(struct wl_stream *stream, size_t place, size_t stop)
{
	const struct wl_opcode_map *map = wl_map_of(stream->processor, stream->wave32);
	struct wl_bytes code = stream->code;
	size_t reach = code.size > READ_BYTES ? code.size - READ_BYTES : 0;
	const uint8_t *end = code.data + 4 * stop;
	const uint8_t *end_of_templates = MIN(end, code.data + reach);

	for (const uint8_t *bytes = code.data + 4 * place; bytes && bytes < end;) {
		if (stream->templates && bytes < end_of_templates)
			bytes = apply_templates(stream, map, bytes, end_of_templates);
		if (!bytes || bytes >= end)
			return;
		/* No instruction is as long as READ_BYTES, so that many start before the end. */
		size_t room = stream->templates ? 1 : howmany((size_t)(end - bytes), READ_BYTES);

		bytes = decode_by_tables(stream, bytes, room);
	}
}
