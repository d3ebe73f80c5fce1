/*
 * Packets are from Linux's soc15d.h and nvd.h, and registers from its gc_*_offset.h. Which ones a
 * compute ring needs is from Mesa's ac_cmdbuf.c and si_compute.c.
 */
#include "drm/pm4.h"

#include "drm/rounding.h"

enum opcode {
	DISPATCH_DIRECT = 0x15,
	EVENT_WRITE = 0x46,
	RELEASE_MEM = 0x49,
	ACQUIRE_MEM = 0x58,
	SET_SH_REG = 0x76,
	SET_UCONFIG_REG = 0x79,
};

#define ONE_WORD_NOP 0xffff1000
#define ALL_UNITS 0xffffffff

enum compute_register {
	START_X = 0x204, /* then Y, Z, and NUM_THREAD_X, Y, Z */
	PGM_LO = 0x20c,
	DISPATCH_SCRATCH_BASE_LO = 0x210,
	PGM_RSRC1 = 0x212,
	TMPRING_SIZE = 0x218,
	PGM_RSRC3_GFX10 = 0x228,
	PGM_RSRC3_GFX90A = 0x22d,
	USER_DATA_0 = 0x240,
};

/* The ring is shared, so nothing that an earlier program left may be relied on. */
static const struct {
	uint16_t archs;
	uint16_t first, count;
	uint32_t value;
} defaults[] = {
	{ WL_CDNA | WL_GFX12, 0x20b, 1, 0 },		/* PERFCOUNT_ENABLE */
	{ WL_GFX12, 0x20e, 2, 0 },			/* DISPATCH_PKT_ADDR */
	{ WL_ANY_ARCH, 0x215, 1, 0 },			/* RESOURCE_LIMITS: none */
	{ WL_ANY_ARCH, 0x216, 2, ALL_UNITS },		/* STATIC_THREAD_MGMT_SE0, 1 */
	{ WL_ANY_ARCH, 0x219, 2, ALL_UNITS },		/* SE2, 3 */
	{ WL_GFX908 | WL_GFX90A, 0x225, 4, ALL_UNITS }, /* SE4 to 7 */
	{ WL_GFX11 | WL_GFX12, 0x22b, 4, ALL_UNITS },	/* SE4 to 7 */
	{ WL_GFX12, 0x223, 1, ALL_UNITS },		/* SE8 */
	{ WL_ANY_ARCH, 0x21b, 3, 0 },			/* RESTART_X, Y, Z */
	{ WL_CDNA, 0x21e, 1, 0 },			/* THREAD_TRACE_ENABLE */
	{ WL_GFX942_UP, 0x227, 1, 0 },			/* TG_CHUNK_SIZE */
	{ WL_GFX10, 0x222, 1, 0 },			/* REQ_CTRL */
	{ WL_GFX10_UP, 0x224, 4, 0 },			/* USER_ACCUM_0 to 3 */
	{ WL_GFX11 | WL_GFX12, 0x22f, 1, 256 },		/* DISPATCH_INTERLEAVE, in work-items */
	{ WL_GFX10_UP, 0x27d, 1, 0 },			/* DISPATCH_TUNNEL */
};

static void emit(struct wl_commands *commands, uint32_t word)
{
	commands->words[commands->count++] = htole32(word);
}

static void emit_header(struct wl_commands *commands, enum opcode opcode, uint32_t body_dwords)
{
	uint32_t is_compute = opcode == DISPATCH_DIRECT;
	emit(commands,
	     3U << 30 | (body_dwords - 1) << 16 | (uint32_t)opcode << 8 | is_compute << 1);
}

static void emit_packet(struct wl_commands *commands, enum opcode opcode, const uint32_t *body,
			uint32_t dwords)
{
	emit_header(commands, opcode, dwords);
	for (uint32_t i = 0; i < dwords; i++)
		emit(commands, body[i]);
}

#define PACKET(commands, opcode, ...)                                                              \
	emit_packet(commands, opcode, (const uint32_t[]){ __VA_ARGS__ },                           \
		    sizeof((const uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))

/* The values of `count` consecutive registers must follow. */
static void begin_registers(struct wl_commands *commands, uint32_t first, uint32_t count)
{
	emit_header(commands, SET_SH_REG, count + 1);
	emit(commands, first);
}

static void set_address(struct wl_commands *commands, enum compute_register low, uint64_t address)
{
	PACKET(commands, SET_SH_REG, low, (uint32_t)(address >> 8),
	       (uint32_t)(address >> 40 & 0xff));
}

static void emit_flush(struct wl_commands *commands, enum wl_flush flush)
{
	enum {
		COHER_START_DELAY = 0x7b,
		POLL_INTERVAL = 10,
		GFX9_NEAR = 1 << 22 | 1 << 27,		/* vector and scalar L1 */
		GFX9_FAR = 1 << 18 | 1 << 23 | 1 << 29, /* L2 written back, L2, instructions */
		GFX10_NEAR = 1 << 7 | 1 << 8 | 1 << 9,	/* scalar and vector L0, L1 */
		GFX10_FAR = 1 | 3 << 4 | 3 << 14,	/* instructions, metadata, L2 */
	};
	const struct wl_processor *processor = commands->processor;
	bool all = flush == WL_FLUSH_ALL;
	if (wl_is(processor, WL_GFX9 | WL_GFX10))
		PACKET(commands, SET_UCONFIG_REG, COHER_START_DELAY,
		       wl_is(processor, WL_GFX10) ? 0x20 : 0);
	if (wl_is(processor, WL_GFX9))
		PACKET(commands, ACQUIRE_MEM, GFX9_NEAR | (all ? GFX9_FAR : 0), 0xffffffff,
		       0xffffff, 0, 0, POLL_INTERVAL);
	else
		PACKET(commands, ACQUIRE_MEM, 0, 0xffffffff, 0xffffff, 0, 0, POLL_INTERVAL,
		       GFX10_NEAR | (all ? GFX10_FAR : 0));
}

static void emit_defaults(struct wl_commands *commands)
{
	for (size_t i = 0; i < WL_COUNT_OF(defaults); i++) {
		if (!wl_is(commands->processor, defaults[i].archs))
			continue;
		begin_registers(commands, defaults[i].first, defaults[i].count);
		for (unsigned n = 0; n < defaults[i].count; n++)
			emit(commands, defaults[i].value);
	}
}

/* The descriptor leaves the LDS field empty. Its unit is from LLVM's AMDGPUUsage. */
static uint32_t with_lds_size(const struct wl_processor *processor, uint32_t rsrc2, uint32_t bytes)
{
	uint32_t units = (uint32_t)wl_units_for(bytes, wl_is(processor, WL_GFX950) ? 1280 : 512);
	return (rsrc2 & ~(0x1ffU << 15)) | units << 15;
}

static void emit_kernel(struct wl_commands *commands, const struct wl_dispatch *dispatch)
{
	const struct wl_processor *processor = commands->processor;
	const uint32_t *block = dispatch->block;
	PACKET(commands, SET_SH_REG, START_X, 0, 0, 0, block[0], block[1], block[2]);
	set_address(commands, PGM_LO, dispatch->entry);
	PACKET(commands, SET_SH_REG, PGM_RSRC1, dispatch->rsrc1,
	       with_lds_size(processor, dispatch->rsrc2, dispatch->lds_bytes));
	if (wl_is(processor, WL_GFX90A_UP | WL_GFX10_UP))
		PACKET(commands, SET_SH_REG,
		       wl_is(processor, WL_GFX10_UP) ? PGM_RSRC3_GFX10 : PGM_RSRC3_GFX90A,
		       dispatch->rsrc3);
	PACKET(commands, SET_SH_REG, TMPRING_SIZE, dispatch->scratch_ring_size);
	/* Older processors learn the address from user SGPRs. */
	if (wl_is(processor, WL_GFX942_UP | WL_GFX11 | WL_GFX12))
		set_address(commands, DISPATCH_SCRATCH_BASE_LO, dispatch->scratch);
	begin_registers(commands, USER_DATA_0, WL_MAX_USER_SGPRS);
	for (unsigned i = 0; i < WL_MAX_USER_SGPRS; i++)
		emit(commands, dispatch->user_sgprs[i]);
}

static void emit_wait_for_waves(struct wl_commands *commands)
{
	enum {
		CS_PARTIAL_FLUSH = 0x07 | 4 << 8
	};
	PACKET(commands, EVENT_WRITE, CS_PARTIAL_FLUSH);
}

static void emit_timestamp(struct wl_commands *commands, uint64_t address)
{
	enum {
		/* The event of the driver's own fences, here without their cache actions. */
		END_OF_PIPE = 0x14 | 5 << 8,
		CLOCK_WITH_CONFIRMED_WRITE = 3 << 29 | 3 << 24,
	};
	PACKET(commands, RELEASE_MEM, END_OF_PIPE, CLOCK_WITH_CONFIRMED_WRITE, (uint32_t)address,
	       (uint32_t)(address >> 32), 0, 0, 0);
}

void wl_emit_timed(struct wl_commands *commands, const struct wl_dispatch *dispatch,
		   enum wl_flush flush, uint64_t timestamps)
{
	/* Workgroups start in order, which kernels that wait for earlier ones depend on. */
	enum {
		ENABLE_FROM_ORIGIN = 1 | 1 << 2,
		WAVE32 = 1 << 15
	};
	emit_flush(commands, flush);
	/* For every dispatch: Mesa finds that leaving out unchanged ones breaks compute rings. */
	emit_defaults(commands);
	emit_kernel(commands, dispatch);
	emit_timestamp(commands, timestamps);
	emit_wait_for_waves(commands);
	PACKET(commands, DISPATCH_DIRECT, dispatch->grid[0], dispatch->grid[1], dispatch->grid[2],
	       ENABLE_FROM_ORIGIN | (dispatch->wave32 ? WAVE32 : 0));
	emit_wait_for_waves(commands);
	emit_timestamp(commands, timestamps + sizeof(uint64_t));
}

void wl_emit_padding(struct wl_commands *commands)
{
	while (commands->count % 8)
		emit(commands, ONE_WORD_NOP);
}
