/* Processors, and the features that decide which instructions and hazards each one has. */
#ifndef WL_ISA_TARGET_H
#define WL_ISA_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analyzer/base/error.h"
/* Generated: enum wl_feature, with LLVM's names (WL_FEATURE_MAD_MIX_INSTS), WL_FEATURE_COUNT. */
#include "analyzer/isa/feature_list.h"

/* Processors that share their hazards and their pipeline. Bits, so that a rule can name a set. */
enum wl_arch {
	WL_GFX8 = 1 << 0,
	WL_GFX900 = 1 << 1, /* gfx900 to gfx90c, without matrix cores */
	WL_GFX908 = 1 << 2,
	WL_GFX90A = 1 << 3,
	WL_GFX942 = 1 << 4,
	WL_GFX950 = 1 << 5,
	WL_GFX10_1 = 1 << 6,
	WL_GFX10_3 = 1 << 7,
	WL_GFX11_0 = 1 << 8,
	WL_GFX11_5 = 1 << 9,
	WL_GFX12_0 = 1 << 10,
	WL_GFX1250 = 1 << 11,
	WL_GFX1251 = 1 << 12,
	WL_GFX11_7 = 1 << 13,
	WL_GFX13 = 1 << 14,
	/* What the first silicon of gfx1250 has on top of WL_GFX1250. It is in none of the sets. */
	WL_GFX1250_STRICT = 1 << 15,

	WL_GFX942_UP = WL_GFX942 | WL_GFX950,
	WL_GFX90A_UP = WL_GFX90A | WL_GFX942_UP,
	WL_CDNA = WL_GFX908 | WL_GFX90A_UP,
	WL_GFX9 = WL_GFX900 | WL_CDNA,
	WL_GFX8_9 = WL_GFX8 | WL_GFX9,
	WL_GFX10 = WL_GFX10_1 | WL_GFX10_3,
	WL_GFX11 = WL_GFX11_0 | WL_GFX11_5 | WL_GFX11_7,
	WL_GFX12_5 = WL_GFX1250 | WL_GFX1251,
	/* gfx13 keeps gfx12's counters, descriptor and encodings, and renumbers the opcodes. */
	WL_GFX12 = WL_GFX12_0 | WL_GFX12_5 | WL_GFX13,
	WL_GFX10_UP = WL_GFX10 | WL_GFX11 | WL_GFX12,
	WL_ANY_ARCH = WL_GFX8_9 | WL_GFX10_UP,
};

struct wl_processor {
	char name[20];
	/* For assemblers that do not know it: a processor that has all its instructions, or "". */
	char same_as[8];
	uint8_t mach; /* the low byte of e_flags */
	bool generic;
	uint16_t archs; /* one wl_arch; for a generic processor, all that it covers */
	/* For a generic processor: the instructions of all its members, and the errata of any. */
	uint64_t features[(WL_FEATURE_COUNT + 63) / 64];
	uint8_t opcode_map; /* private to the decoder */

	/* What limits occupancy. VGPR figures are for wave32 from gfx10; wave64 halves them. */
	uint8_t max_waves_per_simd;
	uint8_t vgpr_granule;
	uint16_t vgpr_file;
	uint16_t lds_granule;
	uint32_t max_lds_bytes; /* for one workgroup */
};

/* The values are those of e_flags from code object v4. */
enum wl_setting {
	WL_UNSUPPORTED,
	WL_ANY,
	WL_OFF,
	WL_ON
};

struct wl_target {
	const struct wl_processor *processor;
	enum wl_setting xnack, sramecc;
};

extern const struct wl_processor wl_processors[];
extern const size_t wl_processor_count;

/* Null, with the reason, for gfx6, gfx7 and unknown processors. */
const struct wl_processor *wl_processor_by_mach(unsigned mach, struct wl_error *error);
/* Reads a target id such as "gfx90a:xnack+", with or without a triple before it. */
bool wl_parse_target(const char *id, struct wl_target *target, struct wl_error *error);

enum {
	WL_TARGET_NAME_SIZE = 48
};
const char *wl_target_name(const struct wl_target *target, char name[WL_TARGET_NAME_SIZE]);
const char *wl_feature_name(enum wl_feature feature);

/* Whether code for one can be read as code for the other, which is what --target needs. */
bool wl_same_encoding_family(const struct wl_processor *a, const struct wl_processor *b);

static inline bool wl_has(const struct wl_processor *processor, enum wl_feature feature)
{
	return processor->features[feature / 64] >> feature % 64 & 1;
}

static inline bool wl_is(const struct wl_processor *processor, unsigned archs)
{
	return processor->archs & archs;
}

#endif
