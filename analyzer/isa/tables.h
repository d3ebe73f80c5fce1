/*
 * The tables that generator/ makes from tables/, private to this folder. They hold indices, never
 * pointers, so they need neither relocation nor setting up. docs/decoder.md shows how they link.
 */
#ifndef WL_ISA_TABLES_H
#define WL_ISA_TABLES_H

#include "analyzer/base/bytes.h"
#include "analyzer/isa/inst.h"
#include "analyzer/isa/target.h"

/* A field in one or two pieces, neither of which crosses a word. Absent if `width` is 0. */
struct wl_bits {
	uint8_t at, width;
	uint8_t upper_at, upper_width;
};

/* How to get from the first words of an instruction to its node. */
struct wl_encoding {
	uint32_t nodes;	   /* in wl_nodes; the variant and the opcode are added */
	uint16_t variants; /* in wl_variants; the key is added: src0, saddr, and the like */
	uint16_t opcode_mask, key_mask;
	uint16_t prefix_mask; /* the bits from WL_PREFIX_SHIFT that tell it from other encodings */
	uint8_t size;
	uint8_t opcode_at;
	uint8_t key_byte, key_shift;
};

enum {
	WL_PREFIX_SHIFT = 23,
	WL_PREFIXES = 1 << (32 - WL_PREFIX_SHIFT),
	WL_MAX_REQUIREMENTS = 256,
	WL_MAX_NEEDS = 4,
};

/* The instructions of one processor at one wave size. */
struct wl_opcode_map {
	uint16_t encodings[WL_PREFIXES];
	uint8_t sizes[WL_PREFIXES];    /* of those encodings, one load sooner */
	uint8_t sketches[WL_PREFIXES]; /* in wl_sketches */
	bool lacks[WL_MAX_REQUIREMENTS];
};

/*
 * The bits of the first two words in which instructions with different templates mostly differ. It
 * serves only to find a template, so a poor one costs time and nothing else.
 */
struct wl_sketch {
	uint64_t kept;
	uint64_t vgpr_bits; /* bit 8 of each source that may be a VGPR */
	uint64_t code_bits; /* bit 5 of each field that may name an SGPR or a constant */
};

/* A node is the number of a form or, from WL_FIRST_CHOICE, of a choice between two nodes. */
enum {
	WL_FIRST_CHOICE = 0xc000
};

struct wl_choice {
	uint32_t mask, value;
	uint16_t nodes[2]; /* by whether the masked word is `value` */
	uint8_t byte;
};

/* The bank of s_set_vgpr_msb that moves an operand, in the private bits of its flags. */
enum {
	WL_BANK_SHIFT = 5,
	WL_BANK_SRC0 = 1 << WL_BANK_SHIFT,
	WL_BANK_SRC1 = 2 << WL_BANK_SHIFT,
	WL_BANK_SRC2 = 3 << WL_BANK_SHIFT,
	WL_BANK_DST = 4 << WL_BANK_SHIFT,
};

/* Each meaning adds to a tally of the instruction, whose counts lie side by side. */
enum {
	WL_TALLY_OPERAND = 1 << 0,
	WL_TALLY_RESULT = 1 << 8,
	WL_TALLY_SCALAR_RESULT = 1 << 13,
	WL_TALLY_SCALAR_SOURCE = 1 << 17,
	WL_TALLY_LITERAL = 1 << 22,
	WL_TALLY_LITERAL64 = 1 << 25,
	WL_TALLY_ZERO_FLAG = 1 << 28,
};

/* What a value of an operand's field names. A constant has no count, and its code in `reg`. */
struct wl_meaning {
	union wl_packed_operand named;
	uint32_t tally;
};

/*
 * The values of a field that mean what one of them does, but for the register's number. They differ
 * from it only in the low bits `free`. Of those, `added` are shifted by `scale` and add to the
 * register, and the run ends `headroom` registers further on.
 */
struct wl_run {
	uint8_t free, added, scale, headroom;
};

/* A place where an instruction may name a register. */
struct wl_slot {
	union wl_packed_operand purpose; /* the role and the flags */
	uint32_t meanings;
	uint32_t mask;
	uint8_t at, byte;		/* the field's first bit, and the word that holds it */
	uint8_t upper_byte, upper_mask; /* one more bit of the value, if any */
};

enum {
	/* Every form has at least so many. An addition with carry needs them all. */
	WL_SIMPLE_SLOTS = 5
};

/* One form of one instruction: what decoding needs. */
struct wl_form {
	uint64_t classes;
	uint16_t op;
	uint16_t slots;
	uint8_t slot_count; /* 0: WL_SIMPLE_SLOTS of one piece in wl_head(), and the usual size */
	uint8_t size;	    /* without a literal that a source asks for */
	uint8_t passes;
	uint8_t requirement;
};

/* Text is kept in padded chunks, so that it can be copied without counting bytes. */
enum {
	WL_CHUNK_SIZE = 16
};

struct wl_chunked_text {
	uint16_t chunk, length;
};

enum wl_image_trait {
	WL_IMAGE_DATA = 1 << 0, /* has counts that depend on its fields */
	WL_IMAGE_COORDINATES = 1 << 1,
	WL_IMAGE_LEVEL = 1 << 2,
	WL_IMAGE_GRADIENTS = 1 << 3,
	WL_IMAGE_GRADIENTS16 = 1 << 4,
	WL_IMAGE_GATHER = 1 << 5,
	WL_IMAGE_PACKED_D16 = 1 << 6,
	WL_IMAGE_LAST_TAKES_REST = 1 << 7,
};

/* The rest of a form, under the same number. */
struct wl_details {
	uint64_t modifiers; /* without these in wl_head(), only `plain_count` items show */
	struct wl_chunked_text mnemonic, second_mnemonic;
	uint32_t items;
	uint32_t traits; /* a bit for each enum wl_trait */
	uint16_t fields;
	uint16_t second_op;
	uint16_t role_items;
	uint8_t item_count, plain_count;
	uint8_t access_bytes;
	uint8_t image_traits;
	uint8_t image_words; /* before the coordinates; all of them where there is no dim field */
};

_Static_assert(WL_TRAIT_COUNT <= 8 * sizeof(((struct wl_details *)0)->traits), "widen `traits`");

/* These continue enum wl_field. */
enum {
	WL_FIELD_DMASK = WL_FIELD_SECOND_OP + 1,
	WL_FIELD_DIM,
	WL_FIELD_A16,
	WL_FIELD_D16,
	WL_FIELD_TFE,
	WL_FIELD_COUNT,
};

struct wl_fields {
	struct wl_bits bits[WL_FIELD_COUNT];
	bool signed_offset;
};

enum wl_item_kind {
	WL_ITEM_TEXT,
	WL_ITEM_NAME,
	WL_ITEM_REGISTER,
	WL_ITEM_LITERAL,
	WL_ITEM_DECIMAL,
	WL_ITEM_HEX,
	WL_ITEM_SMALL, /* decimal if it could be an inline constant, else hexadecimal */
	WL_ITEM_SECOND,
	WL_ITEM_IMAGE,
	WL_ITEM_WORDS,
	WL_ITEM_LANES,
	WL_ITEM_BITOP2,
	WL_ITEM_BITOP3,
	WL_ITEM_WAITCNT,
	WL_ITEM_DEPCTR,
	WL_ITEM_DELAY,
	WL_ITEM_HWREG,
	WL_ITEM_MESSAGE,
	WL_ITEM_GPR_IDX,
	WL_ITEM_VERSION,
	WL_ITEM_SWIZZLE,
};

/* How a constant is read. */
enum wl_type {
	WL_TYPE_I32,
	WL_TYPE_F32,
	WL_TYPE_I64,
	WL_TYPE_F64,
	WL_TYPE_I16,
	WL_TYPE_F16,
	WL_TYPE_BF16,
	WL_TYPE_I16X2,
	WL_TYPE_F16X2,
	WL_TYPE_BF16X2,
	WL_TYPE_F16X2_SPLAT,
	WL_TYPE_F16X2_LITERAL, /* has no floating-point inline constants */
	WL_TYPE_IMM,	       /* 32 bits, spelled alike as a literal and as an inline constant */
};

/* The codes of sources that are not registers. */
enum {
	WL_CODE_NULL = 125,
	WL_CODE_ZERO = 128,
	WL_CODE_64 = 192,
	WL_CODE_MINUS_16 = 208,
	WL_CODE_HALF = 240, /* the first of the floating-point constants */
	WL_CODE_INV_2PI = 248,
	WL_CODE_LITERAL64 = 254,
	WL_CODE_LITERAL = 255,
};

/* One step of printing: `text`, then the value of `bits` as `kind` spells it. */
struct wl_item {
	struct wl_chunked_text text; /* of one chunk */
	struct wl_bits bits;
	uint16_t table; /* in wl_names; for a register, in wl_meanings */
	uint8_t kind;
	uint8_t type, role;
	uint8_t neg_at, abs_at, sext_at; /* or 0 */
	bool optional;			 /* left out if the value is 0 */
	bool is_signed;
};

/* By half of a VOPD pair and by role: the item of that operand, counted from 1; or 0. */
struct wl_role_items {
	uint8_t items[2][WL_STATE + 1];
};

struct wl_requirement {
	uint8_t count;
	uint16_t features[WL_MAX_NEEDS];
};

/* Hidden, so that position-independent code reaches them without the GOT. */
#pragma GCC visibility push(hidden)
extern const struct wl_opcode_map wl_opcode_maps[]; /* wave64 and wave32 for each processor */
extern const struct wl_encoding wl_encodings[];
extern const uint16_t wl_variants[];
extern const char wl_numbers[1000][4]; /* up to three digits, then how many */
extern const uint16_t wl_nodes[];
extern const struct wl_choice wl_choices[];
extern const struct wl_form wl_forms[];
extern const struct wl_details wl_details[];
extern const struct wl_slot wl_slots[];
extern const struct wl_meaning wl_meanings[];
extern const struct wl_run wl_runs[]; /* one for each meaning */
extern const struct wl_sketch wl_sketches[];
extern const struct wl_fields wl_fields[];
extern const struct wl_item wl_items[];
extern const struct wl_role_items wl_role_items[];
extern const struct wl_chunked_text wl_names[];
extern const struct wl_chunked_text wl_op_names[];
extern const struct wl_requirement wl_requirements[];
extern const char wl_chunks[][WL_CHUNK_SIZE];
#pragma GCC visibility pop

static inline const struct wl_opcode_map *wl_map_of(const struct wl_processor *processor,
						    bool wave32)
{
	return &wl_opcode_maps[processor->opcode_map + wave32];
}

static inline const struct wl_encoding *wl_encoding_of(const struct wl_opcode_map *map,
						       const uint8_t *bytes)
{
	return &wl_encodings[map->encodings[wl_le32(bytes) >> WL_PREFIX_SHIFT]];
}

static inline unsigned wl_key_of(const struct wl_encoding *encoding, const uint8_t *bytes)
{
	return wl_le32(bytes + encoding->key_byte) >> encoding->key_shift & encoding->key_mask;
}

static inline unsigned wl_first_node(const struct wl_encoding *encoding, const uint8_t *bytes)
{
	unsigned variant = wl_variants[encoding->variants + wl_key_of(encoding, bytes)];
	unsigned opcode = wl_le32(bytes) >> encoding->opcode_at & encoding->opcode_mask;

	return wl_nodes[encoding->nodes + variant + opcode];
}

/* The bits of its word in which the instruction is not what the choice asks for. */
static inline uint32_t wl_mismatch(const struct wl_choice *choice, const uint8_t *bytes)
{
	return (wl_le32(bytes + choice->byte) & choice->mask) ^ choice->value;
}

static inline unsigned wl_slot_value(const struct wl_slot *slot, const uint8_t *bytes)
{
	unsigned upper = (bytes[slot->upper_byte] & slot->upper_mask) != 0;

	return (wl_le32(bytes + slot->byte) >> slot->at % 32 & slot->mask) +
	       upper * (slot->mask + 1);
}

/* The first two words. Of an instruction with only one, that one twice. */
static inline uint64_t wl_head(const uint8_t *bytes, unsigned size)
{
	return wl_le32(bytes) | (uint64_t)wl_le32(bytes + (size > 4 ? 4 : 0)) << 32;
}

static inline uint32_t wl_read_piece(const uint8_t *bytes, unsigned at, unsigned width)
{
	return (uint32_t)(wl_le32(bytes + (size_t)(at / 32) * 4) >> at % 32 &
			  ((UINT64_C(1) << width) - 1));
}

static inline uint32_t wl_read_bits(const uint8_t *bytes, struct wl_bits bits)
{
	uint32_t value = wl_read_piece(bytes, bits.at, bits.width);

	if (bits.upper_width)
		value |= wl_read_piece(bytes, bits.upper_at, bits.upper_width) << bits.width;
	return value;
}

static inline int64_t wl_sign_extend(uint64_t value, unsigned width)
{
	uint64_t sign = UINT64_C(1) << (width - 1);

	return (int64_t)((value ^ sign) - sign);
}

/* The operands of `inst`, as encoded. Returns how many there are. */
unsigned wl_read_operands(const struct wl_inst *inst, struct wl_operand operands[WL_MAX_OPERANDS]);

/* Sets the counts of an image's data and addresses. Returns how many operands are left. */
unsigned wl_size_image_operands(const struct wl_inst *inst, struct wl_operand *operands,
				unsigned count);

unsigned wl_image_access_bytes(const struct wl_inst *inst);

/* Empty if there is none. */
struct wl_bytes wl_literal_of(const struct wl_inst *inst);

#endif
