/*
 * Pieces of an instruction's text, private to this folder. Each function writes at `out` and
 * returns the new end. Some write up to WL_CHUNK_SIZE bytes of padding past that end.
 */
#ifndef WL_ISA_SPELL_H
#define WL_ISA_SPELL_H

#include "analyzer/isa/tables.h"

#define WL_PUT(out, literal) ((char *)__builtin_mempcpy(out, literal, sizeof(literal) - 1))

static inline char *wl_put_text(char *out, struct wl_chunked_text text)
{
	size_t done = 0;

	do {
		memcpy(out + done, wl_chunks[text.chunk + done / WL_CHUNK_SIZE], WL_CHUNK_SIZE);
		done += WL_CHUNK_SIZE;
	} while (done < text.length);
	return out + text.length;
}

/* For strings too short for a call to the C library to pay. */
static inline char *wl_put_string(char *out, const char *string)
{
	while (*string)
		*out++ = *string++;
	return out;
}

char *wl_put_large_decimal(char *out, uint32_t value);

static inline char *wl_put_decimal(char *out, uint32_t value)
{
	if (value >= WL_COUNT_OF(wl_numbers))
		return wl_put_large_decimal(out, value);
	memcpy(out, wl_numbers[value], sizeof(wl_numbers[value]));
	return out + wl_numbers[value][3];
}

char *wl_put_hex(char *out, uint64_t value);

/* v_bitop3's fields come as omod, neg, abs; its truth table is neg, abs, omod. */
static inline unsigned wl_truth_table_in(const struct wl_item *item, uint32_t value)
{
	return item->kind == WL_ITEM_BITOP3 ? value >> 2 | (value & 3) << 6 : value;
}

/* A source that is no register, by its code. */
char *wl_put_constant(char *out, const struct wl_inst *inst, unsigned code, enum wl_type type);
/* The constant of a WL_ITEM_LITERAL. */
char *wl_put_own_literal(char *out, const struct wl_inst *inst, enum wl_type type);

/* The immediates that have a syntax of their own: the kinds from WL_ITEM_LANES on. */
char *wl_put_immediate(char *out, const struct wl_processor *processor, const struct wl_item *item,
		       uint32_t value);

#endif
