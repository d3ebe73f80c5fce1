/*
 * Counter widths and the layout of the wait instructions follow LLVM 22 (AMDGPUBaseInfo.cpp);
 * which counter counts what follows the ISA guides, section "Data dependency resolution".
 */
#include "analyzer/isa/counters.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/isa/decode.h"

#define QUEUE(name) (1U << WL_QUEUE_##name)

enum {
	EXPORT_POSITION_FIRST = 12,
	EXPORT_POSITION_LAST = 16,
	EXPORT_PARAMETER_FIRST = 32
};

static unsigned vmem_queues(const struct wl_processor *processor, const struct wl_inst *inst)
{
	uint64_t classes = inst->classes;
	if (wl_is(processor, WL_GFX8_9)) {
		if (!(classes & WL_FLAT))
			return QUEUE(VMEM);
		/* gfx8 has no global_ forms, so it uses flat, with counted waits. */
		return QUEUE(FLAT_LDS) |
		       (wl_is(processor, WL_GFX8) ? QUEUE(VMEM) : QUEUE(FLAT_VMEM));
	}
	if (classes & WL_ASYNC)
		return classes & WL_STORE ? QUEUE(ASYNC_STORE) : QUEUE(ASYNC_LOAD);
	if (classes & WL_CACHE_CONTROL) {
		if (inst->op == WL_OP_GLOBAL_WB || inst->op == WL_OP_GLOBAL_WBINV)
			return QUEUE(VMEM_STORE);
		return inst->op == WL_OP_GLOBAL_INV ? QUEUE(VMEM) : 0;
	}
	if (wl_is(processor, WL_GFX12) && classes & (WL_SAMPLER | WL_BVH))
		return classes & WL_BVH ? QUEUE(BVH) : QUEUE(SAMPLE);
	bool returns = inst->defs || !(classes & (WL_STORE | WL_ATOMIC));
	return (returns ? QUEUE(VMEM) : QUEUE(VMEM_STORE)) | (classes & WL_FLAT ? QUEUE(LDS) : 0);
}

static unsigned export_queue(const struct wl_inst *inst)
{
	int64_t target = wl_field(inst, WL_FIELD_EXPORT_TARGET, 0);
	if (target >= EXPORT_PARAMETER_FIRST)
		return QUEUE(EXPORT_PARAMETER);
	return target >= EXPORT_POSITION_FIRST && target <= EXPORT_POSITION_LAST
		       ? QUEUE(EXPORT_POSITION)
		       : QUEUE(EXPORT_OTHER);
}

unsigned wl_queues_of(const struct wl_processor *processor, const struct wl_inst *inst)
{
	uint64_t classes = inst->classes;
	if (classes & WL_DS) {
		if (classes & WL_ASYNC)
			return QUEUE(ASYNC_LOAD);
		return classes & WL_GDS ? QUEUE(GDS) | QUEUE(GDS_SOURCE) : QUEUE(LDS);
	}
	if (classes & WL_VMEM)
		return vmem_queues(processor, inst);
	if (classes & (WL_SMEM | WL_SENDS_MESSAGE))
		return QUEUE(SCALAR);
	if (classes & WL_EXPORT)
		return export_queue(inst);
	if (classes & WL_TENSOR)
		return QUEUE(TENSOR);
	return classes & WL_LDSDIR ? QUEUE(LDSDIR) : 0;
}

enum wl_counter wl_counter_of(const struct wl_processor *processor, enum wl_queue queue)
{
	static const uint8_t of_queue[WL_QUEUE_COUNT] = {
		[WL_QUEUE_VMEM] = WL_LOADCNT,
		[WL_QUEUE_VMEM_STORE] = WL_STORECNT,
		[WL_QUEUE_SAMPLE] = WL_SAMPLECNT,
		[WL_QUEUE_BVH] = WL_BVHCNT,
		[WL_QUEUE_LDS] = WL_DSCNT,
		[WL_QUEUE_GDS] = WL_DSCNT,
		[WL_QUEUE_SCALAR] = WL_DSCNT,
		[WL_QUEUE_FLAT_VMEM] = WL_LOADCNT,
		[WL_QUEUE_FLAT_LDS] = WL_DSCNT,
		[WL_QUEUE_EXPORT_POSITION] = WL_EXPCNT,
		[WL_QUEUE_EXPORT_PARAMETER] = WL_EXPCNT,
		[WL_QUEUE_EXPORT_OTHER] = WL_EXPCNT,
		[WL_QUEUE_GDS_SOURCE] = WL_EXPCNT,
		[WL_QUEUE_LDSDIR] = WL_EXPCNT,
		[WL_QUEUE_ASYNC_LOAD] = WL_ASYNCCNT,
		[WL_QUEUE_ASYNC_STORE] = WL_ASYNCCNT,
		[WL_QUEUE_TENSOR] = WL_TENSORCNT,
	};
	return queue == WL_QUEUE_SCALAR && wl_is(processor, WL_GFX12) ? WL_KMCNT : of_queue[queue];
}

static const struct counter {
	char name[10];
	uint8_t bits;
	uint8_t depctr_shift;
} counters[WL_COUNTER_COUNT] = {
	[WL_LOADCNT] = { "loadcnt", 6, 0 },	[WL_DSCNT] = { "dscnt", 6, 0 },
	[WL_EXPCNT] = { "expcnt", 3, 0 },	[WL_STORECNT] = { "storecnt", 6, 0 },
	[WL_SAMPLECNT] = { "samplecnt", 6, 0 }, [WL_BVHCNT] = { "bvhcnt", 3, 0 },
	[WL_KMCNT] = { "kmcnt", 5, 0 },		[WL_XCNT] = { "xcnt", 6, 0 },
	[WL_ASYNCCNT] = { "asynccnt", 6, 0 },	[WL_TENSORCNT] = { "tensorcnt", 6, 0 },
	[WL_VA_VDST] = { "va_vdst", 4, 12 },	[WL_VM_VSRC] = { "vm_vsrc", 3, 2 },
	[WL_VA_SDST] = { "va_sdst", 3, 9 },	[WL_VA_SSRC] = { "va_ssrc", 1, 8 },
	[WL_VA_VCC] = { "va_vcc", 1, 1 },	[WL_SA_SDST] = { "sa_sdst", 1, 0 },
};

unsigned wl_counter_limit(const struct wl_processor *processor, enum wl_counter counter)
{
	bool narrow = (counter == WL_LOADCNT && wl_is(processor, WL_GFX8)) ||
		      (counter == WL_DSCNT && wl_is(processor, WL_GFX8_9));
	return (1U << (narrow ? 4 : counters[counter].bits)) - 1;
}

const char *wl_counter_name(const struct wl_processor *processor, enum wl_counter counter)
{
	if (wl_is(processor, WL_GFX12))
		return counters[counter].name;
	return counter == WL_LOADCNT	? "vmcnt"
	       : counter == WL_DSCNT	? "lgkmcnt"
	       : counter == WL_STORECNT ? "vscnt"
					: counters[counter].name;
}

unsigned wl_age_after(const struct wl_processor *processor, enum wl_queue queue, unsigned age,
		      const struct wl_inst *inst)
{
	enum wl_counter counter = wl_counter_of(processor, queue);
	if (inst->classes & WL_MAY_WAIT && wl_waits_of(processor, inst).count[counter] <= age)
		return WL_COMPLETE;
	if (!(inst->classes & WL_VALU) && !(WL_UNORDERED_QUEUES >> queue & 1))
		age += wl_queues_of(processor, inst) >> queue & 1;
	return age < wl_counter_limit(processor, counter) ? age : WL_COMPLETE;
}

void wl_tighten_waits(struct wl_waits *waits, const struct wl_waits *other)
{
	struct wl_waits tight;
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++)
		tight.count[counter] = MIN(waits->count[counter], other->count[counter]);
	*waits = tight;
}

/*
 * A struct wl_waits with every bit inverted, so that 0 asks for nothing. It is put together in
 * registers, as a load has to wait for narrower stores before it.
 */
__extension__ typedef unsigned __int128 demands;

/* Takes the counter's field from the low end of `bits`. All ones asks for nothing. */
static inline demands read_field(const struct wl_processor *processor, enum wl_counter counter,
				 unsigned bits)
{
	unsigned limit = wl_counter_limit(processor, counter);
	unsigned inverted = (~(bits & limit) & WL_NO_WAIT) * ((bits & limit) != limit);
	return (demands)inverted << 8 * counter;
}

static demands read_waitcnt(const struct wl_processor *processor, unsigned bits)
{
	if (wl_is(processor, WL_GFX11))
		return read_field(processor, WL_EXPCNT, bits) |
		       read_field(processor, WL_DSCNT, bits >> 4) |
		       read_field(processor, WL_LOADCNT, bits >> 10);
	return read_field(processor, WL_LOADCNT, (bits & 15) | bits >> 14 << 4) |
	       read_field(processor, WL_EXPCNT, bits >> 4) |
	       read_field(processor, WL_DSCNT, bits >> 8);
}

static demands read_depctr(const struct wl_processor *processor, unsigned bits)
{
	demands all = 0;
#pragma GCC unroll 6
	for (unsigned counter = WL_VA_VDST; counter < WL_COUNTER_COUNT; counter++)
		all |= read_field(processor, counter, bits >> counters[counter].depctr_shift);
	return all;
}

static enum wl_counter single_counter(enum wl_op op)
{
	switch (op) {
	case WL_OP_S_WAITCNT_VMCNT:
	case WL_OP_S_WAIT_LOADCNT:
		return WL_LOADCNT;
	case WL_OP_S_WAITCNT_LGKMCNT:
	case WL_OP_S_WAIT_DSCNT:
		return WL_DSCNT;
	case WL_OP_S_WAITCNT_EXPCNT:
	case WL_OP_S_WAIT_EXPCNT:
		return WL_EXPCNT;
	case WL_OP_S_WAITCNT_VSCNT:
	case WL_OP_S_WAIT_STORECNT:
		return WL_STORECNT;
	case WL_OP_S_WAIT_SAMPLECNT:
		return WL_SAMPLECNT;
	case WL_OP_S_WAIT_BVHCNT:
		return WL_BVHCNT;
	case WL_OP_S_WAIT_KMCNT:
		return WL_KMCNT;
	case WL_OP_S_WAIT_XCNT:
		return WL_XCNT;
	case WL_OP_S_WAIT_ASYNCCNT:
		return WL_ASYNCCNT;
	case WL_OP_S_WAIT_TENSORCNT:
		return WL_TENSORCNT;
	default:
		return WL_COUNTER_COUNT;
	}
}

static demands read_wait_fields(const struct wl_processor *processor, const struct wl_inst *inst)
{
	return read_field(processor, WL_EXPCNT, (unsigned)wl_field(inst, WL_FIELD_WAIT_EXP, -1)) |
	       read_field(processor, WL_VA_VDST, (unsigned)wl_field(inst, WL_FIELD_WAIT_VDST, -1)) |
	       read_field(processor, WL_VM_VSRC, wl_field(inst, WL_FIELD_WAIT_VSRC, 1) ? ~0U : 0);
}

static demands demands_of(const struct wl_processor *processor, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_WAIT))
		return inst->classes & WL_MAY_WAIT ? read_wait_fields(processor, inst) : 0;
	unsigned bits = wl_simm16(inst);
	if (inst->op == WL_OP_S_WAITCNT && !wl_is(processor, WL_GFX12))
		return read_waitcnt(processor, bits);
	if (inst->op == WL_OP_S_WAITCNT || inst->op == WL_OP_S_WAIT_IDLE)
		return ~(demands)0;
	if (inst->op == WL_OP_S_WAITCNT_DEPCTR)
		return read_depctr(processor, bits);
	if (inst->op == WL_OP_S_WAIT_LOADCNT_DSCNT || inst->op == WL_OP_S_WAIT_STORECNT_DSCNT) {
		bool loads = inst->op == WL_OP_S_WAIT_LOADCNT_DSCNT;
		return read_field(processor, loads ? WL_LOADCNT : WL_STORECNT, bits >> 8) |
		       read_field(processor, WL_DSCNT, bits);
	}
	/* With an SGPR the count is not known, so the wait promises nothing. */
	enum wl_counter counter = single_counter(inst->op);
	return counter == WL_COUNTER_COUNT || inst->uses ? 0 : read_field(processor, counter, bits);
}

struct wl_waits wl_waits_of(const struct wl_processor *processor, const struct wl_inst *inst)
{
	demands counts = ~demands_of(processor, inst);
	struct wl_waits waits;
	_Static_assert(sizeof(waits) == sizeof(counts), "a byte for each counter");
	memcpy(&waits, &counts, sizeof(waits));
	return waits;
}

struct writer {
	const struct wl_processor *processor;
	const struct wl_waits *waits;
	char *text;
	size_t length;
};

/* One instruction that names each counter as a field. */
static void write_fields(struct writer *out, const char *mnemonic, const char *prefix,
			 const uint8_t *fields, size_t count)
{
	for (size_t n = 0; n < count; n++) {
		if (out->waits->count[fields[n]] == WL_NO_WAIT)
			continue;
		out->length += (size_t)sprintf(out->text + out->length, "%s%s %s%s(%u)",
					       *mnemonic && out->length ? "\n" : "", mnemonic,
					       prefix, wl_counter_name(out->processor, fields[n]),
					       out->waits->count[fields[n]]);
		mnemonic = "";
	}
}

static void write_single(struct writer *out, enum wl_counter counter, const char *before,
			 const char *after)
{
	if (out->waits->count[counter] != WL_NO_WAIT)
		out->length += (size_t)sprintf(out->text + out->length, "%s%s%s %s0x%x",
					       out->length ? "\n" : "", before,
					       wl_counter_name(out->processor, counter), after,
					       out->waits->count[counter]);
}

const char *wl_print_waits(const struct wl_processor *processor, const struct wl_waits *waits,
			   char text[WL_WAITS_TEXT_SIZE])
{
	static const uint8_t waitcnt[] = { WL_LOADCNT, WL_EXPCNT, WL_DSCNT };
	static const uint8_t depctr[] = { WL_SA_SDST, WL_VA_VDST, WL_VA_SDST,
					  WL_VA_SSRC, WL_VA_VCC,  WL_VM_VSRC };
	struct writer out = { processor, waits, text, 0 };
	bool split = wl_is(processor, WL_GFX12);
	text[0] = '\0';
	if (split) {
		for (unsigned counter = 0; counter < WL_VA_VDST; counter++)
			write_single(&out, counter, "s_wait_", "");
	} else {
		write_fields(&out, "s_waitcnt", "", waitcnt, sizeof(waitcnt));
		write_single(&out, WL_STORECNT, "s_waitcnt_", "null, ");
	}
	write_fields(&out, split ? "s_wait_alu" : "s_waitcnt_depctr", "depctr_", depctr,
		     sizeof(depctr));
	return text;
}

unsigned wl_longest_nop(const struct wl_processor *processor)
{
	return wl_is(processor, WL_GFX12) ? 128 : 16;
}

unsigned wl_wait_states(const struct wl_processor *processor, const struct wl_inst *inst)
{
	if (inst->op != WL_OP_S_NOP)
		return 1;
	return wl_simm16(inst) % wl_longest_nop(processor) + 1;
}
