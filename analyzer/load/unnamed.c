/*
 * These are searches for bit patterns, since a decoder must first be told where code starts. Each
 * list has the encoding for gfx8 and gfx9, for gfx10, and for gfx11 and later.
 */
#include "analyzer/load/unnamed.h"

static bool is_padding(uint32_t word)
{
	const uint32_t s_nop = 0xbf800000;
	const uint32_t s_code_end = 0xbf9f0000;
	return word == 0 || word == s_nop || word == s_code_end;
}

static bool ends_function(uint32_t word)
{
	uint32_t any_source = word & 0xffffff00;
	bool s_endpgm = word == 0xbf810000 || word == 0xbfb00000;
	bool s_setpc =
		any_source == 0xbe801d00 || any_source == 0xbe802000 || any_source == 0xbe804800;
	return s_endpgm || s_setpc;
}

static bool is_getpc(uint32_t word)
{
	uint32_t any_destination = word & 0xff80ffff;
	return any_destination == 0xbe801c00 || any_destination == 0xbe801f00 ||
	       any_destination == 0xbe804700;
}

static size_t leading_padding(struct wl_bytes code)
{
	size_t at = 0;
	while (at + 4 <= code.size && is_padding(wl_le32(code.data + at)))
		at += 4;
	return at;
}

bool wl_is_padding(struct wl_bytes code)
{
	/* A few s_nop alone are somebody's snippet. */
	return code.size >= 64 && leading_padding(code) == code.size;
}

size_t wl_bytes_without_padding(struct wl_bytes code)
{
	size_t bytes = 0;
	for (size_t at = 0; at + 4 <= code.size; at += 4)
		bytes += is_padding(wl_le32(code.data + at)) ? 0 : 4;
	return bytes;
}

bool wl_find_unnamed_code(struct wl_bytes gap, size_t *offset)
{
	*offset = leading_padding(gap);
	for (size_t at = *offset; at + 4 <= gap.size; at += 4)
		if (ends_function(wl_le32(gap.data + at)))
			return true;
	return false;
}

bool wl_follows_return(struct wl_bytes code, size_t offset)
{
	const size_t widest_alignment = 256;
	for (size_t back = 4; back <= offset && back <= widest_alignment; back += 4) {
		uint32_t word = wl_le32(code.data + offset - back);
		if (!is_padding(word))
			return ends_function(word);
	}
	return false;
}

/* s_add_u32, or gfx1250's s_add_nc_u64, of a literal to `sgpr`. */
static bool adds_literal_to(uint32_t word, uint32_t sgpr)
{
	uint32_t opcode = word >> 23;
	uint32_t literal_code = word >> 8 & 0xff;
	return (opcode == 0x100 || opcode == 0x153) && literal_code >= 0xfe &&
	       (word & 0xff) == sgpr;
}

bool wl_next_computed_address(struct wl_bytes code, size_t *cursor, uint64_t *offset)
{
	const size_t reach = 16; /* gfx12 puts waits and a sign extension before the add */
	while (*cursor + 4 <= code.size) {
		uint32_t word = wl_le32(code.data + *cursor);
		*cursor += 4;
		if (!is_getpc(word))
			continue;
		for (size_t at = *cursor; at <= *cursor + reach && at + 8 <= code.size; at += 4) {
			if (adds_literal_to(wl_le32(code.data + at), word >> 16 & 0x7f)) {
				*offset = *cursor + (uint64_t)(int32_t)wl_le32(code.data + at + 4);
				return true;
			}
		}
	}
	return false;
}
