/*
 * Checks a dispatch against the kernel descriptor, which it finds in GPU memory by itself. Register
 * addresses are from Mesa's sid.h, and the descriptor from LLVM's AMDGPUUsage.
 */
#include <inttypes.h>
#include <string.h>

#include "tests/drm/driver/driver.h"

#define READABLE AMDGPU_VM_PAGE_READABLE
#define BITS(word, low, width) ((word) >> (low) & ((UINT64_C(1) << (width)) - 1))

struct descriptor {
	uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved;
	int64_t entry;
	uint32_t more_reserved[5];
	uint32_t rsrc3, rsrc1, rsrc2;
	uint16_t properties, preload;
	uint32_t last_reserved;
};

struct hsa_packet {
	uint16_t header, dimensions, block[3], reserved;
	uint32_t items[3], scratch_bytes, lds_bytes;
	uint64_t descriptor, kernarg, unused[2];
};

struct launch {
	struct registers *registers;
	bool valid;
	uint64_t gfx; /* 0x942, 0x1100 */
	uint32_t grid[3], block[3];
	uint64_t entry, descriptor_address;
	struct descriptor descriptor;
	uint32_t lanes, lds_bytes;
	uint64_t scratch, scratch_per_lane, scratch_waves;
	uint64_t kernarg, packet;
	uint32_t next_sgpr;
};

#define CHECK(launch, ...) ((launch)->valid &= expect(__VA_ARGS__))

static uint32_t take(struct launch *launch, uint32_t address)
{
	uint32_t index = (address - FIRST_REGISTER) / 4;
	CHECK(launch, launch->registers->written[index], "register %#x is not set", address);
	launch->registers->written[index] = false;
	return launch->registers->values[index];
}

static void take_equal(struct launch *launch, uint32_t address, unsigned count, uint32_t wanted)
{
	for (; count--; address += 4) {
		uint32_t value = take(launch, address);
		CHECK(launch, value == wanted, "register %#x is %#x, not %#x", address, value,
		      wanted);
	}
}

static uint64_t take_address(struct launch *launch, uint32_t low)
{
	uint64_t high = take(launch, low + 4);
	CHECK(launch, high <= 0xff, "register %#x has 8 bits", low + 4);
	return high << 40 | (uint64_t)take(launch, low) << 8;
}

static bool is_cdna(uint64_t gfx)
{
	return gfx == 0x908 || gfx == 0x90a || gfx == 0x942 || gfx == 0x950;
}

static bool has_scratch_registers(uint64_t gfx)
{
	return gfx == 0x942 || gfx == 0x950 || gfx >= 0x1100;
}

/* What another program may have left in any state. */
static void check_ring_state(struct launch *launch)
{
	uint64_t gfx = launch->gfx;
	take_equal(launch, 0xb810, 3, 0);	   /* START */
	take_equal(launch, 0xb854, 1, 0);	   /* RESOURCE_LIMITS */
	take_equal(launch, 0xb858, 2, UINT32_MAX); /* CU masks */
	take_equal(launch, 0xb864, 2, UINT32_MAX);
	take_equal(launch, 0xb86c, 3, 0); /* RESTART */
	if (is_cdna(gfx)) {
		take_equal(launch, 0xb82c, 1, 0); /* PERFCOUNT_ENABLE */
		take_equal(launch, 0xb878, 1, 0); /* THREAD_TRACE_ENABLE */
		if (gfx < 0x942)
			take_equal(launch, 0xb894, 4, UINT32_MAX);
		else
			take_equal(launch, 0xb89c, 1, 0); /* TG_CHUNK_SIZE */
	}
	if (gfx >= 0x1000) {
		take_equal(launch, 0xb890, 4, 0); /* USER_ACCUM */
		take_equal(launch, 0xb9f4, 1, 0); /* DISPATCH_TUNNEL */
	}
	if (gfx >> 8 == 0x10)
		take_equal(launch, 0xb888, 1, 0); /* REQ_CTRL */
	if (gfx >= 0x1100) {
		take_equal(launch, 0xb8ac, 4, UINT32_MAX);
		take_equal(launch, 0xb8bc, 1, 256); /* DISPATCH_INTERLEAVE */
	}
	if (gfx >= 0x1200) {
		take_equal(launch, 0xb82c, 1, 0);
		take_equal(launch, 0xb838, 2, 0); /* DISPATCH_PKT_ADDR */
		take_equal(launch, 0xb88c, 1, UINT32_MAX);
	}
}

/* Firmware enters a kernel that preloads arguments 256 bytes on. */
static bool find_descriptor(struct launch *launch)
{
	launch->entry = take_address(launch, 0xb830);
	if (!reach(launch->entry, 1024, READABLE | AMDGPU_VM_PAGE_EXECUTABLE, "code"))
		return false;
	const struct buffer *code = buffer_at(launch->entry);
	for (uint64_t at = 0; at + sizeof(struct descriptor) <= code->size; at += 64) {
		struct descriptor *found = &launch->descriptor;
		memcpy(found, code->data + at, sizeof(*found));
		launch->descriptor_address = code->address + at;
		uint64_t skipped = BITS(found->preload, 0, 7) ? 256 : 0;
		if (found->entry &&
		    launch->descriptor_address + (uint64_t)found->entry + skipped == launch->entry)
			return true;
	}
	return expect(false, "no descriptor leads to %#" PRIx64, launch->entry);
}

static void check_resources(struct launch *launch, uint32_t initiator)
{
	const struct descriptor *descriptor = &launch->descriptor;
	uint64_t gfx = launch->gfx;
	launch->lanes = gfx >= 0x1000 && BITS(descriptor->properties, 10, 1) ? 32 : 64;
	CHECK(launch, initiator == (launch->lanes == 32 ? 0x8005U : 5U), "initiator %#x",
	      initiator);
	for (uint32_t axis = 0; axis < 3; axis++) {
		launch->block[axis] = take(launch, 0xb81c + 4 * axis);
		CHECK(launch, launch->block[axis] - 1 < 1024 && launch->grid[axis],
		      "empty or too big");
	}
	take_equal(launch, 0xb848, 1, descriptor->rsrc1);
	if (gfx >= 0x1000 || (is_cdna(gfx) && gfx != 0x908))
		take_equal(launch, gfx >= 0x1000 ? 0xb8a0 : 0xb8b4, 1, descriptor->rsrc3);

	uint32_t rsrc2 = take(launch, 0xb84c);
	CHECK(launch, (rsrc2 & 0xff007fff) == descriptor->rsrc2, "RSRC2 is %#x", rsrc2);
	launch->lds_bytes = (uint32_t)BITS(rsrc2, 15, 9) * (gfx == 0x950 ? 1280 : 512);
	CHECK(launch,
	      launch->lds_bytes >= descriptor->lds_bytes &&
		      launch->lds_bytes <= (gfx == 0x950 ? 163840 : 65536),
	      "%u bytes of LDS", launch->lds_bytes);
}

static uint32_t take_sgpr(struct launch *launch)
{
	return take(launch, 0xb900 + 4 * (launch->next_sgpr++ % 16));
}

static uint64_t take_pair(struct launch *launch)
{
	uint64_t low = take_sgpr(launch);
	return low | (uint64_t)take_sgpr(launch) << 32;
}

static void take_scratch_resource(struct launch *launch)
{
	uint64_t base = take_pair(launch);
	uint64_t rest = take_pair(launch);
	if (!BITS(launch->descriptor.rsrc2, 0, 1))
		return;
	uint64_t format = 0x00ea4fac;
	if (launch->gfx >= 0x1000)
		format = launch->lanes == 32 ? 0x21c14fac : 0x21e14fac;
	CHECK(launch, base >> 48 == 0x8000 && rest == (format << 32 | UINT32_MAX),
	      "scratch resource");
	launch->scratch = BITS(base, 0, 48);
}

static void check_user_sgprs(struct launch *launch)
{
	const struct descriptor *descriptor = &launch->descriptor;
	uint32_t wanted = descriptor->properties;
	if (wanted & 1)
		take_scratch_resource(launch);
	launch->packet = wanted & 2 ? take_pair(launch) : 0;
	if (wanted & 4)
		launch->valid &= reach(take_pair(launch), 256, READABLE, "queue") != NULL;
	launch->kernarg = wanted & 8 ? take_pair(launch) : 0;
	if (wanted & 16)
		take_pair(launch);
	if (wanted & 32) {
		uint64_t flat = take_pair(launch);
		CHECK(launch, !(wanted & 1) || flat == launch->scratch,
		      "flat scratch is elsewhere");
		launch->scratch = flat;
	}
	if (wanted & 64)
		CHECK(launch, take_sgpr(launch) >= descriptor->scratch_bytes, "private size");

	uint64_t first = BITS(descriptor->preload, 7, 9);
	for (uint64_t i = 0; i < BITS(descriptor->preload, 0, 7); i++) {
		uint32_t sgpr = take_sgpr(launch);
		const uint8_t *word =
			reach(launch->kernarg + 4 * (first + i), 4, READABLE, "preload");
		CHECK(launch, word && !memcmp(word, &sgpr, 4), "preloaded dword %" PRIu64, i);
	}
	CHECK(launch, launch->next_sgpr <= BITS(descriptor->rsrc2, 1, 5), "count of user SGPRs");
	take_equal(launch, 0xb900 + 4 * launch->next_sgpr,
		   launch->next_sgpr < 16 ? 16 - launch->next_sgpr : 0, 0);
}

static void check_scratch(struct launch *launch)
{
	uint32_t ring = take(launch, 0xb860);
	if (has_scratch_registers(launch->gfx))
		launch->scratch = take_address(launch, 0xb840);
	if (!BITS(launch->descriptor.rsrc2, 0, 1)) {
		CHECK(launch, !ring && !launch->scratch, "scratch for a kernel without any");
		return;
	}
	bool gfx11_up = launch->gfx >= 0x1100;
	unsigned width = gfx11_up ? 15 : 13;
	width = launch->gfx >= 0x1200 ? 18 : width;
	uint64_t engines = setting("engines");
	uint64_t per_wave = BITS(ring, 12, width) * (gfx11_up ? 256 : 1024);
	uint64_t items = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
	launch->scratch_waves = BITS(ring, 0, 12) * (gfx11_up ? engines : 1);
	launch->scratch_per_lane = per_wave / launch->lanes;
	CHECK(launch, !(ring >> (12 + width)) && per_wave, "TMPRING_SIZE is %#x", ring);
	CHECK(launch, launch->scratch_per_lane >= launch->descriptor.scratch_bytes,
	      "scratch per lane");
	CHECK(launch,
	      launch->scratch_waves % engines == 0 &&
		      launch->scratch_waves / engines * launch->lanes >= items,
	      "each engine needs scratch for a whole workgroup");
	launch->valid &= reach(launch->scratch, launch->scratch_waves * per_wave,
			       READABLE | AMDGPU_VM_PAGE_WRITEABLE, "scratch") != NULL;
}

static void check_packet(struct launch *launch)
{
	struct hsa_packet packet;
	const uint8_t *bytes = reach(launch->packet, sizeof(packet), READABLE, "dispatch packet");
	launch->valid &= bytes != NULL;
	if (!bytes)
		return;
	memcpy(&packet, bytes, sizeof(packet));
	for (size_t axis = 0; axis < 3; axis++)
		CHECK(launch,
		      packet.block[axis] == launch->block[axis] &&
			      packet.items[axis] == launch->block[axis] * launch->grid[axis] &&
			      (axis < packet.dimensions || packet.items[axis] == 1),
		      "the packet's axis %zu", axis);
	CHECK(launch,
	      launch->packet % 64 == 0 && BITS(packet.header, 0, 8) == 2 &&
		      packet.descriptor == launch->descriptor_address &&
		      (!launch->kernarg || packet.kernarg == launch->kernarg),
	      "the packet's header or pointers");
	CHECK(launch,
	      packet.lds_bytes - launch->descriptor.lds_bytes <=
			      launch->lds_bytes - launch->descriptor.lds_bytes &&
		      packet.scratch_bytes >= launch->descriptor.scratch_bytes &&
		      packet.scratch_bytes <= launch->scratch_per_lane,
	      "the packet's sizes");
}

/* No instruction is run. If asked, every kernel adds 1 to the first byte of its first buffer. */
static void pretend_to_run(struct launch *launch)
{
	uint64_t first = 0;
	const uint8_t *kernarg =
		reach(launch->kernarg, launch->descriptor.kernarg_bytes + 64, READABLE, "kernarg");
	CHECK(launch, kernarg && launch->kernarg % 64 == 0, "kernarg");
	if (kernarg)
		memcpy(&first, kernarg, sizeof(first));
	const struct buffer *buffer = buffer_at(first);
	if (buffer && setting("increments"))
		buffer->data[0]++;
}

static uint64_t duration(const struct launch *launch)
{
	static uint64_t count;
	uint32_t s_endpgm = launch->gfx >= 0x1100 ? 0xbfb00000 : 0xbf810000;
	if (!memcmp(reach(launch->entry, 4, READABLE, "code"), &s_endpgm, 4))
		return setting("empty_ns");
	return setting("kernel_ns") + count++ % 5 * setting("step_ns");
}

bool run_dispatch(struct registers *registers, const uint32_t packet[4], bool cold, uint64_t *ns)
{
	struct launch launch = { .registers = registers, .valid = true, .gfx = setting("gfx") };
	memcpy(launch.grid, packet, sizeof(launch.grid));
	if (!find_descriptor(&launch))
		return false;
	check_ring_state(&launch);
	check_resources(&launch, packet[3]);
	check_user_sgprs(&launch);
	check_scratch(&launch);
	if (launch.descriptor.properties & 2)
		check_packet(&launch);
	if (launch.descriptor.properties & 8)
		pretend_to_run(&launch);
	/* The same address is another register in another generation. */
	for (uint32_t i = 0; i < REGISTER_COUNT; i++)
		CHECK(&launch, !registers->written[i], "register %#x is foreign",
		      FIRST_REGISTER + 4 * i);

	*ns = duration(&launch);
	log_text("{\"event\": \"dispatch\", \"grid\": [%u, %u, %u], \"block\": [%u, %u, %u], "
		 "\"lanes\": %u, \"lds_bytes\": %u, \"preloaded\": %u, \"cold\": %s, ",
		 launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
		 launch.block[2], launch.lanes, launch.lds_bytes, launch.descriptor.preload & 0x7fU,
		 cold ? "true" : "false");
	log_text("\"entry\": %" PRIu64 ", \"kernarg\": %" PRIu64 ", \"scratch_per_lane\": %" PRIu64
		 ", \"scratch_waves\": %" PRIu64 ", \"ns\": %" PRIu64 "}\n",
		 launch.entry, launch.kernarg, launch.scratch_per_lane, launch.scratch_waves, *ns);
	return launch.valid;
}
