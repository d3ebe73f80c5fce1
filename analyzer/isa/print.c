#include "analyzer/isa/print.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/spell.h"

enum {
	XNACK_MASK = 104, /* before gfx10 */
	TBA = 108,	  /* gfx8, as is TMA */
	TMA = 110,
	FIRST_TTMP = 108,
	FIRST_GFX8_TTMP = 112,
};

struct printer {
	const struct wl_processor *processor;
	const struct wl_inst *inst;
};

static inline char *put_range(char *out, unsigned first, unsigned count)
{
	if (count <= 1)
		return wl_put_decimal(out, first);
	out = wl_put_decimal(WL_PUT(out, "["), first);
	return WL_PUT(wl_put_decimal(WL_PUT(out, ":"), first + count - 1), "]");
}

static const char *pair_name(const struct wl_processor *processor, unsigned reg)
{
	switch (reg & ~1U) {
	case WL_VCC:
		return "vcc";
	case WL_EXEC:
		return "exec";
	case WL_FLAT_SCRATCH:
		return wl_is(processor, WL_GFX8_9) ? "flat_scratch" : NULL;
	case XNACK_MASK:
		return wl_is(processor, WL_GFX8_9) ? "xnack_mask" : NULL;
	case TBA:
		return wl_is(processor, WL_GFX8) ? "tba" : NULL;
	case TMA:
		return wl_is(processor, WL_GFX8) ? "tma" : NULL;
	default:
		return NULL;
	}
}

static char *put_special_register(char *out, const struct wl_processor *processor, unsigned reg,
				  unsigned count)
{
	static const char names[][28] = {
		[0] = "m0",
		[WL_CODE_NULL - WL_M0] = "null",
		[WL_SCC - WL_M0] = "scc",
		[WL_MODE - WL_M0] = "mode",
		[WL_VCCZ - WL_M0] = "vccz",
		[WL_EXECZ - WL_M0] = "execz",
		[WL_LDS_DIRECT - WL_M0] = "lds_direct",
		[WL_FLAT_SCRATCH_BASE - WL_M0] = "flat_scratch_base_lo",
		[WL_FLAT_SCRATCH_BASE + 1 - WL_M0] = "flat_scratch_base_hi",
	};
	const char *pair = pair_name(processor, reg);
	unsigned first_ttmp = wl_is(processor, WL_GFX8) ? FIRST_GFX8_TTMP : FIRST_TTMP;

	if (pair) {
		out = wl_put_string(out, pair);
		return count > 1 ? out : reg & 1 ? WL_PUT(out, "_hi") : WL_PUT(out, "_lo");
	}
	if (reg < first_ttmp)
		return put_range(WL_PUT(out, "s"), reg, count);
	if (reg < WL_M0)
		return put_range(WL_PUT(out, "ttmp"), reg - first_ttmp, count);
	return wl_put_string(out, reg - WL_M0 < WL_COUNT_OF(names) ? names[reg - WL_M0] : "");
}

static bool is_special(unsigned reg)
{
	return reg >= WL_FLAT_SCRATCH && reg < WL_VGPR0;
}

static inline char *put_numbered_register(char *out, unsigned reg, unsigned count)
{
	static const uint16_t firsts[] = { WL_SGPR0, WL_VGPR0, WL_AGPR0 };
	unsigned file = (reg >= WL_VGPR0) + (reg >= WL_AGPR0);

	*out++ = "sva"[file];
	return put_range(out, reg - firsts[file], count);
}

static char *put_register(char *out, const struct wl_processor *processor, unsigned reg,
			  unsigned count)
{
	return is_special(reg) ? put_special_register(out, processor, reg, count)
			       : put_numbered_register(out, reg, count);
}

const char *wl_register_name(const struct wl_processor *processor, unsigned reg, unsigned count,
			     char text[WL_REGISTER_TEXT_SIZE])
{
	*put_register(text, processor, reg, count) = '\0';
	return text;
}

static char *put_signed(char *out, int64_t value, bool is_hex)
{
	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;

	if (value < 0)
		*out++ = '-';
	return is_hex ? wl_put_hex(out, magnitude) : wl_put_decimal(out, (uint32_t)magnitude);
}

static char *put_named(char *out, const struct printer *printer, struct wl_operand named,
		       enum wl_type type)
{
	if (!named.count)
		return wl_put_constant(out, printer->inst, named.reg, type);
	if (named.reg >= WL_SGPR_END && named.reg < WL_VGPR0)
		out = WL_PUT(out, "src_");
	out = put_register(out, printer->processor, named.reg, named.count);
	/* LLVM 22 names no halves from gfx12, but its assembler needs to be told the upper one. */
	if (named.flags & WL_HIGH_HALF)
		return WL_PUT(out, ".h");
	if (named.flags & WL_LOW_HALF && wl_is(printer->processor, WL_GFX11))
		return WL_PUT(out, ".l");
	return out;
}

static inline bool is_set(const uint8_t *bytes, unsigned at)
{
	return at && bytes[at / 8] >> at % 8 & 1;
}

static char *put_modified(char *out, const struct printer *printer, const struct wl_item *item,
			  struct wl_operand named)
{
	const uint8_t *bytes = printer->inst->bytes;
	bool neg = is_set(bytes, item->neg_at);
	bool abs = is_set(bytes, item->abs_at);
	bool sext = is_set(bytes, item->sext_at);
	/* "-1.0" would be another constant. */
	bool neg_call = neg && !abs && !named.count &&
			(named.reg >= WL_CODE_HALF ||
			 (named.reg >= WL_CODE_ZERO && named.reg <= WL_CODE_MINUS_16));

	if (sext)
		out = WL_PUT(out, "sext(");
	if (neg)
		out = neg_call ? WL_PUT(out, "neg(") : WL_PUT(out, "-");
	if (abs)
		*out++ = '|';
	out = put_named(out, printer, named, item->type);
	if (abs)
		*out++ = '|';
	if (neg_call)
		*out++ = ')';
	if (sext)
		*out++ = ')';
	return out;
}

static inline char *put_operand(char *out, const struct printer *printer,
				const struct wl_item *item, uint32_t value, bool is_plain)
{
	struct wl_operand named = wl_meanings[item->table + value].named.operand;

	if (!is_plain && (item->neg_at || item->sext_at))
		return put_modified(out, printer, item, named);
	if (named.count && !named.flags && !is_special(named.reg))
		return put_numbered_register(out, named.reg, named.count);
	return put_named(out, printer, named, item->type);
}

/* The data and the addresses, whose counts the decoder works out. */
static char *put_image_operands(char *out, const struct printer *printer)
{
	struct wl_operand operands[WL_MAX_OPERANDS];
	unsigned count = wl_read_operands(printer->inst, operands);
	unsigned first = 1;
	unsigned end;

	out = put_named(out, printer, operands[0], WL_TYPE_I32);
	while (operands[first].role != WL_ADDRESS)
		first++;
	for (end = first; end < count && operands[end].role == WL_ADDRESS;)
		end++;
	for (unsigned i = first; i < end; i++) {
		out = i == first && end - first > 1 ? WL_PUT(out, ", [") : WL_PUT(out, ", ");
		out = put_named(out, printer, operands[i], WL_TYPE_I32);
	}
	return end - first > 1 ? WL_PUT(out, "]") : out;
}

static char *put_words(char *out, const struct wl_inst *inst)
{
	for (unsigned at = 0; at < inst->size; at += sizeof(uint32_t)) {
		uint32_t word = wl_le32(inst->bytes + at);

		out = at ? WL_PUT(out, ", 0x") : WL_PUT(out, "0x");
		for (unsigned digit = 8; digit--;)
			*out++ = "0123456789abcdef"[word >> 4 * digit & 15];
	}
	return out;
}

static char *put_other(char *out, const struct printer *printer, const struct wl_item *item,
		       uint32_t value)
{
	const struct wl_inst *inst = printer->inst;

	switch (item->kind) {
	case WL_ITEM_TEXT:
		return out;
	case WL_ITEM_NAME:
		return wl_put_text(out, wl_names[item->table + value]);
	case WL_ITEM_LITERAL:
		return wl_put_own_literal(out, inst, item->type);
	case WL_ITEM_DECIMAL:
	case WL_ITEM_HEX:
		return put_signed(out,
				  item->is_signed ? wl_sign_extend(value, item->bits.width) : value,
				  item->kind == WL_ITEM_HEX);
	case WL_ITEM_SMALL:
		return put_signed(out, value, value > 64);
	case WL_ITEM_SECOND:
		return wl_put_text(out, wl_details[inst->form].second_mnemonic);
	case WL_ITEM_IMAGE:
		return put_image_operands(out, printer);
	case WL_ITEM_WORDS:
		return put_words(out, inst);
	default:
		return wl_put_immediate(out, printer->processor, item, value);
	}
}

size_t wl_print_inst(const struct wl_processor *processor, const struct wl_inst *inst,
		     char text[WL_INST_TEXT_SIZE])
{
	const struct printer printer = { processor, inst };
	const struct wl_details *details = &wl_details[inst->form];
	const struct wl_item *item = &wl_items[details->items];
	const uint8_t *bytes = inst->bytes;
	bool is_plain = !(wl_head(bytes, inst->size) & details->modifiers);
	const struct wl_item *end = item + (is_plain ? details->plain_count : details->item_count);
	char *out = wl_put_text(text, details->mnemonic);

	for (; item != end; item++) {
		uint32_t value = wl_read_bits(bytes, item->bits);

		if (!value && item->optional)
			continue;
		memcpy(out, wl_chunks[item->text.chunk], WL_CHUNK_SIZE);
		out += item->text.length;
		if (item->kind == WL_ITEM_REGISTER)
			out = put_operand(out, &printer, item, value, is_plain);
		else
			out = put_other(out, &printer, item, value);
	}
	*out = '\0';
	return (size_t)(out - text);
}

const char *wl_op_name(enum wl_op op)
{
	size_t chunk = wl_op_names[op < WL_OP_COUNT ? op : WL_OP_UNKNOWN].chunk;

	return (const char *)wl_chunks + chunk * WL_CHUNK_SIZE;
}
