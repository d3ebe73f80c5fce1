/* The command processor: reads PM4 packets, keeps the registers, and checks the order. */
#include <string.h>

#include "tests/drm/driver/driver.h"

#define GFX9 (setting("gfx") < 0x1000)

struct ring {
	struct registers registers;
	bool delay_set;
	bool flushed, cold; /* since the last dispatch */
	bool flushed_all;   /* in this submission */
	bool running;	    /* waves may not have ended */
	unsigned stamps;    /* since the last dispatch */
	unsigned dispatches;
	uint64_t ns;
};

static uint64_t clock_ns = 1000000;

static bool set_registers(struct ring *ring, const uint32_t *body, uint32_t count)
{
	uint64_t first = (0xb000 + 4 * (uint64_t)body[0] - FIRST_REGISTER) / 4;
	if (!expect(first < REGISTER_COUNT && first + count - 1 <= REGISTER_COUNT,
		    "register offset %#x is not for compute", body[0]))
		return false;
	for (uint32_t i = 1; i < count; i++) {
		ring->registers.values[first + i - 1] = body[i];
		ring->registers.written[first + i - 1] = true;
	}
	return true;
}

static bool set_start_delay(struct ring *ring, const uint32_t *body, uint32_t count)
{
	ring->delay_set = true;
	return expect(count == 2 && 0x30000 + 4 * body[0] == 0x301ec && setting("gfx") < 0x1100 &&
			      body[1] == (GFX9 ? 0 : 0x20),
		      "CP_COHER_START_DELAY");
}

/* The full flushes are those of Linux's emit_mem_sync(). */
static bool acquire(struct ring *ring, const uint32_t *body, uint32_t count)
{
	static const uint32_t whole_range[] = { 0xffffffff, 0xffffff, 0, 0, 10 };
	if (!expect(count == (GFX9 ? 6 : 7) && (GFX9 || !body[0]) &&
			    !memcmp(body + 1, whole_range, sizeof(whole_range)),
		    "form of ACQUIRE_MEM"))
		return false;
	uint32_t flags = body[GFX9 ? 0 : 6];
	ring->flushed = true;
	ring->cold = flags == (GFX9 ? 0x28c40000 : 0xc3b1);
	ring->flushed_all |= ring->cold;
	return expect(ring->cold || flags == (GFX9 ? 0x08400000 : 0x380), "cache flags %#x",
		      flags) &&
	       expect(ring->delay_set || setting("gfx") >= 0x1100,
		      "flushes before setting the delay");
}

static bool stamp(struct ring *ring, const uint32_t *body, uint32_t count)
{
	if (!expect(count == 7 && (body[0] == 0x514 || body[0] == 0x528) && body[1] == 0x63000000 &&
			    body[2] % 8 == 0 && !(body[4] | body[5] | body[6]),
		    "form of RELEASE_MEM") ||
	    !expect(!ring->running, "takes the time while waves run"))
		return false;
	uint8_t *to =
		reach(body[2] | (uint64_t)body[3] << 32, 8, AMDGPU_VM_PAGE_WRITEABLE, "timestamp");
	uint64_t ticks = clock_ns / 1000 * setting("counter_khz") / 1000;
	if (to)
		memcpy(to, &ticks, sizeof(ticks));
	ring->stamps++;
	return to;
}

static bool dispatch(struct ring *ring, uint32_t header, const uint32_t *body, uint32_t count)
{
	uint64_t ns = 0;
	if (!expect(count == 4 && (header & 2), "form of DISPATCH_DIRECT") ||
	    !expect(ring->flushed && ring->flushed_all, "dispatches with stale caches") ||
	    !expect(ring->stamps == (ring->dispatches ? 2 : 1), "a timestamp on each side") ||
	    !run_dispatch(&ring->registers, body, ring->cold, &ns))
		return false;
	clock_ns += ns;
	ring->ns += ns;
	ring->dispatches++;
	ring->running = true;
	ring->flushed = false;
	ring->stamps = 0;
	return true;
}

static bool run_packet(struct ring *ring, uint32_t header, const uint32_t *body, uint32_t count)
{
	switch (header >> 8 & 0xff) {
	case 0x76:
		return set_registers(ring, body, count);
	case 0x79:
		return set_start_delay(ring, body, count);
	case 0x58:
		clock_ns += 7000; /* which no time may include */
		return acquire(ring, body, count);
	case 0x49:
		return stamp(ring, body, count);
	case 0x46:
		ring->running = false;
		return expect(count == 1 && body[0] == 0x407, "only CS_PARTIAL_FLUSH is known");
	case 0x15:
		return dispatch(ring, header, body, count);
	default:
		return expect(false, "unknown packet %#x", header);
	}
}

bool run_commands(uint64_t address, uint32_t bytes, uint64_t *ns)
{
	uint32_t *words = (void *)reach(
		address, bytes, AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE, "commands");
	if (!words ||
	    !expect(address % 32 == 0 && bytes && bytes % 32 == 0, "alignment of commands"))
		return false;
	uint32_t count = bytes / 4;
	if (setting("spoiled_word") && setting("spoiled_word") <= count)
		words[setting("spoiled_word") - 1] ^= 0x40008000;

	struct ring ring = { 0 };
	for (uint32_t at = 0; at < count;) {
		uint32_t header = words[at++];
		if (header == 0xffff1000)
			continue;
		uint32_t length = (header >> 16 & 0x3fff) + 1;
		if (!expect(header >> 30 == 3 && !(header & 0xfd) && length <= count - at,
			    "bad header %#x", header) ||
		    !run_packet(&ring, header, words + at, length))
			return false;
		at += length;
	}
	*ns = ring.ns;
	return expect(ring.dispatches && ring.stamps == 1, "ends without a last timestamp");
}
