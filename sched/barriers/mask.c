#include "sched/barriers/mask.h"

static unsigned access_bits(uint64_t classes, unsigned any, unsigned read, unsigned write)
{
	return any | (classes & (WL_LOAD | WL_ATOMIC) ? read : 0) |
	       (classes & (WL_STORE | WL_ATOMIC) ? write : 0);
}

unsigned wl_mask_of(const struct wl_schedule *schedule, uint32_t inst)
{
	uint64_t classes = schedule->code->insts[inst].classes;
	if (classes & (WL_MFMA | WL_WMMA))
		return WL_MASK_ALU | WL_MASK_MFMA;
	if (classes & WL_VALU)
		return WL_MASK_ALU | (classes & WL_TRANS ? WL_MASK_TRANS : WL_MASK_VALU);
	if (classes & WL_VMEM)
		return access_bits(classes, WL_MASK_VMEM, WL_MASK_VMEM_READ, WL_MASK_VMEM_WRITE);
	if (classes & WL_DS)
		return access_bits(classes, WL_MASK_DS, WL_MASK_DS_READ, WL_MASK_DS_WRITE);
	bool scheduled = schedule->steps[inst].cost.kind == WL_KIND_SALU && !(classes & WL_SOPP);
	return scheduled ? WL_MASK_ALU | WL_MASK_SALU : 0;
}

const char *wl_mask_bit_name(unsigned bit)
{
	static const char *const names[WL_MASK_BITS] = {
		"alu",	      "valu", "salu",	 "mfma",     "vmem",  "vmem-read",
		"vmem-write", "ds",   "ds-read", "ds-write", "trans",
	};
	return names[bit];
}
