/* Numbers, and the immediates that LLVM's assembler gives a syntax of their own. */
#include "analyzer/isa/spell.h"

char *wl_put_large_decimal(char *out, uint32_t value)
{
	unsigned digits = 1;

	for (uint32_t rest = value; rest >= 10; rest /= 10)
		digits++;
	for (unsigned i = digits; i--; value /= 10)
		out[i] = (char)('0' + value % 10);
	return out + digits;
}

char *wl_put_hex(char *out, uint64_t value)
{
	unsigned digits = (67U - __builtin_clzll(value | 1)) / 4;

	out = WL_PUT(out, "0x");
	for (unsigned i = digits; i--; value >>= 4)
		out[i] = "0123456789abcdef"[value & 15];
	return out + digits;
}

static char *put_list(char *out, uint32_t value, unsigned count, unsigned width)
{
	for (unsigned i = 0; i < count; i++) {
		if (i)
			*out++ = ',';
		*out++ = (char)('0' + (value >> i * width & ((1U << width) - 1)));
	}
	return out;
}

struct counter {
	char name[20];
	uint8_t count, idle;
};

/* Those that wait for something, or all if none does. */
static char *put_counters(char *out, const struct counter *counters, size_t count)
{
	const char *start = out;
	bool any_waits = false;

	for (size_t i = 0; i < count; i++)
		any_waits |= counters[i].count != counters[i].idle;
	for (size_t i = 0; i < count; i++) {
		if (any_waits && counters[i].count == counters[i].idle)
			continue;
		if (out != start)
			*out++ = ' ';
		out = wl_put_decimal(stpcpy(out, counters[i].name), counters[i].count);
		*out++ = ')';
	}
	return out;
}

static char *put_waitcnt(char *out, const struct wl_processor *processor, uint32_t value)
{
	uint8_t vm_idle = wl_is(processor, WL_GFX8) ? 15 : 63;
	uint8_t lgkm_idle = wl_is(processor, WL_GFX8_9) ? 15 : 63;
	bool moved = wl_is(processor, WL_GFX11 | WL_GFX12);
	uint32_t vm = moved ? value >> 10 : (value & 15) | (value >> 14 << 4);
	const struct counter counters[] = {
		{ "vmcnt(", (uint8_t)(vm & vm_idle), vm_idle },
		{ "expcnt(", (moved ? value : value >> 4) & 7, 7 },
		{ "lgkmcnt(", (uint8_t)(value >> (moved ? 4 : 8) & lgkm_idle), lgkm_idle },
	};

	return put_counters(out, counters, WL_COUNT_OF(counters));
}

static char *put_depctr(char *out, const struct wl_processor *processor, uint32_t value)
{
	const struct counter counters[] = {
		{ "depctr_hold_cnt(", value >> 7 & 1, 1 },
		{ "depctr_sa_sdst(", value & 1, 1 },
		{ "depctr_va_vdst(", value >> 12 & 15, 15 },
		{ "depctr_va_sdst(", value >> 9 & 7, 7 },
		{ "depctr_va_ssrc(", value >> 8 & 1, 1 },
		{ "depctr_va_vcc(", value >> 1 & 1, 1 },
		{ "depctr_vm_vsrc(", value >> 2 & 7, 7 },
	};
	bool lacks_hold = !wl_has(processor, WL_FEATURE_GFX10_B_ENCODING);

	if (value & (lacks_hold ? 0xe0 : 0x60))
		return wl_put_hex(out, value);
	return put_counters(out, counters + lacks_hold, WL_COUNT_OF(counters) - lacks_hold);
}

static char *put_delay(char *out, uint32_t value)
{
	static const char dependences[][28] = {
		"NO_DEP",	 "VALU_DEP_1",	  "VALU_DEP_2",
		"VALU_DEP_3",	 "VALU_DEP_4",	  "TRANS32_DEP_1",
		"TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
		"SALU_CYCLE_1",	 "SALU_CYCLE_2",  "SALU_CYCLE_3",
	};
	static const char skips[][8] = { "SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4" };
	unsigned first = value & 15;
	unsigned skip = value >> 4 & 7;
	unsigned second = value >> 7 & 15;

	if (first >= WL_COUNT_OF(dependences) || second >= WL_COUNT_OF(dependences) ||
	    skip >= WL_COUNT_OF(skips))
		return wl_put_hex(out, value);
	if (!first && !skip && !second)
		return WL_PUT(out, "0");
	if (first)
		out = WL_PUT(stpcpy(WL_PUT(out, "instid0("), dependences[first]), ") | ");
	if (skip)
		out = WL_PUT(stpcpy(WL_PUT(out, "instskip("), skips[skip]), ") | ");
	if (second)
		out = WL_PUT(stpcpy(WL_PUT(out, "instid1("), dependences[second]), ") | ");
	return out - strlen(" | ");
}

static char *put_hwreg(char *out, const struct wl_chunked_text *names, uint32_t value)
{
	unsigned id = value & 63;
	unsigned offset = value >> 6 & 31;
	unsigned width = (value >> 11) + 1;

	out = WL_PUT(out, "hwreg(");
	out = names[id].length ? wl_put_text(out, names[id]) : wl_put_decimal(out, id);
	if (offset || width != 32) {
		out = wl_put_decimal(WL_PUT(out, ", "), offset);
		out = wl_put_decimal(WL_PUT(out, ", "), width);
	}
	return WL_PUT(out, ")");
}

static char *put_message(char *out, const struct wl_processor *processor,
			 const struct wl_chunked_text *names, uint32_t value)
{
	bool has_operation = wl_is(processor, WL_GFX8_9 | WL_GFX10);
	uint32_t used = value & (has_operation ? 0x37f : 0xff);

	if (!names[used].length && used != value)
		return wl_put_decimal(out, value);
	out = WL_PUT(out, "sendmsg(");
	if (names[used].length)
		return WL_PUT(wl_put_text(out, names[used]), ")");
	out = wl_put_decimal(out, has_operation ? value & 15 : value);
	out = wl_put_decimal(WL_PUT(out, ", "), has_operation ? value >> 4 & 7 : 0);
	return WL_PUT(wl_put_decimal(WL_PUT(out, ", "), value >> 8), ")");
}

static char *put_version(char *out, uint32_t value)
{
	static const char generations[][8] = {
		[0] = "GFX7",
		[4] = "GFX10",
		[6] = "GFX11",
		[9] = "GFX12",
	};
	static const char flag_names[][4] = { "W64", "W32", "MDP" };
	unsigned code = value & 0xff;

	if (value & 0x1f00)
		return wl_put_hex(out, value);
	for (int flags = __builtin_popcount(value >> 13); flags > 1; flags--)
		*out++ = '(';
	if (code < WL_COUNT_OF(generations) && *generations[code])
		out = stpcpy(WL_PUT(out, "UC_VERSION_"), generations[code]);
	else
		out = wl_put_decimal(out, code);
	for (unsigned i = 0; i < WL_COUNT_OF(flag_names); i++) {
		if (value >> (13 + i) & 1)
			out = stpcpy(stpcpy(WL_PUT(out, "|UC_VERSION_"), flag_names[i]),
				     value >> (14 + i) ? "_BIT)" : "_BIT");
	}
	return out;
}

/* A lane reads lane ((its number & keep) | set) ^ flip. */
static char *put_bitmask_swizzle(char *out, uint32_t value)
{
	unsigned keep = value & 31;
	unsigned set = value >> 5 & 31;
	unsigned flip = value >> 10 & 31;
	unsigned group = 32 - keep;

	if (keep == 31 && !set && __builtin_popcount(flip) == 1)
		return wl_put_decimal(WL_PUT(out, "SWAP,"), flip);
	if (keep == 31 && !set && flip && __builtin_popcount(flip + 1) == 1)
		return wl_put_decimal(WL_PUT(out, "REVERSE,"), flip + 1);
	if (group > 1 && __builtin_popcount(group) == 1 && set < group && !flip) {
		out = wl_put_decimal(WL_PUT(out, "BROADCAST,"), group);
		return wl_put_decimal(WL_PUT(out, ","), set);
	}
	out = WL_PUT(out, "BITMASK_PERM,\"");
	for (unsigned bit = 5; bit--;) {
		unsigned from_0 = (set ^ flip) >> bit & 1;
		unsigned from_1 = ((keep | set) ^ flip) >> bit & 1;

		*out++ = "0pi1"[2 * from_0 + from_1];
	}
	return WL_PUT(out, "\"");
}

static char *put_swizzle(char *out, const struct wl_processor *processor, uint32_t value)
{
	bool can_rotate = !wl_is(processor, WL_GFX8);

	if (value >= 0x8100 && (value < 0xc000 || !can_rotate))
		return wl_put_decimal(out, value);
	out = WL_PUT(out, "swizzle(");
	if (value >= 0xe000) {
		out = wl_put_decimal(WL_PUT(out, "FFT,"), value & 31);
	} else if (value >= 0xc000) {
		out = wl_put_decimal(WL_PUT(out, "ROTATE,"), value >> 10 & 1);
		out = wl_put_decimal(WL_PUT(out, ","), value >> 5 & 31);
	} else if (value >= 0x8000) {
		out = put_list(WL_PUT(out, "QUAD_PERM,"), value, 4, 2);
	} else {
		out = put_bitmask_swizzle(out, value);
	}
	return WL_PUT(out, ")");
}

static char *put_truth_table(char *out, uint32_t table)
{
	return table <= 10 ? wl_put_decimal(out, table) : wl_put_hex(out, table);
}

char *wl_put_immediate(char *out, const struct wl_processor *processor, const struct wl_item *item,
		       uint32_t value)
{
	const struct wl_chunked_text *names = &wl_names[item->table];

	switch (item->kind) {
	case WL_ITEM_LANES:
		return WL_PUT(put_list(out, value, 8, 3), "]");
	case WL_ITEM_BITOP2:
	case WL_ITEM_BITOP3:
		return put_truth_table(out, wl_truth_table_in(item, value));
	case WL_ITEM_WAITCNT:
		return put_waitcnt(out, processor, value);
	case WL_ITEM_DEPCTR:
		return put_depctr(out, processor, value);
	case WL_ITEM_DELAY:
		return put_delay(out, value);
	case WL_ITEM_HWREG:
		return put_hwreg(out, names, value);
	case WL_ITEM_MESSAGE:
		return put_message(out, processor, names, value);
	case WL_ITEM_GPR_IDX:
		return value < 16 ? wl_put_text(out, names[value]) : wl_put_hex(out, value);
	case WL_ITEM_VERSION:
		return put_version(out, value);
	default:
		return put_swizzle(out, processor, value);
	}
}
