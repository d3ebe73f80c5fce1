/* The rules of the group `setup` that depend on the launch: LDS addresses, and the wave size. */
#include "tests/hazards/launched.h"

#define INDEX "v_lshlrev_b32 v1, 2, v0\n"
#define WRITE(offset) "ds_write_b32 v1, v0 offset:" #offset "\n"
#define EVERY_12 "v_mul_u32_u24 v1, 12, v0\nv_mov_b32 v2, 0\n"
#define MODE(wgp) ".amdhsa_workgroup_processor_mode " #wgp "\n"
#define MASK_64 "s_mov_b64 s[4:5], 3\ns_and_saveexec_b64 s[6:7], s[4:5]\n"

static const struct launched kernels[] = {
	{ "an array that is too short", "gfx900", EXACTLY(256), INDEX WRITE(0), "lds-size",
	  WL_ERROR, "work-item 128 writes 4 bytes at LDS address 512", .lds_bytes = 512 },
	{ "the same in a long kernel of one wave", "gfx900", EXACTLY(64),
	  ".rept 3000\ns_nop 0\n.endr\n" INDEX WRITE(0), "lds-size", WL_WARNING, "work-item 32",
	  .lds_bytes = 128 },
	{ "an array that fits", "gfx900", EXACTLY(256), INDEX WRITE(0), .lds_bytes = 1024 },
	{ "an overrun into the allocation's padding", "gfx900", EXACTLY(256), INDEX WRITE(0),
	  "lds-size", WL_WARNING, "work-item 250", .lds_bytes = 1000 },
	{ "an index of -1", "gfx900", EXACTLY(64), INDEX "v_add_u32 v1, -4, v1\n" WRITE(0),
	  "lds-size", WL_ERROR, "LDS address -4", .lds_bytes = 256 },
	{ "lanes that are discarded on purpose", "gfx900", EXACTLY(64),
	  "v_lshlrev_b32 v1, 24, v0\n" WRITE(0), .lds_bytes = 256 },
	{ "lanes that are discarded by an address of all ones", "gfx900", EXACTLY(64),
	  INDEX "v_cmp_gt_u32 vcc, 4, v0\nv_cndmask_b32 v1, -1, v1, vcc\n" WRITE(0),
	  .lds_bytes = 256 },
	{ "a workgroup below its launch bounds", "gfx900", AT_MOST(256), INDEX WRITE(0),
	  .lds_bytes = 512 },
	{ "the same, where half of it reaches the end", "gfx900", AT_MOST(256),
	  INDEX WRITE(0) "s_waitcnt lgkmcnt(0)\ns_barrier\nv_mov_b32 v1, 796\nds_read_b32 v2, v1\n"
			 "s_waitcnt lgkmcnt(0)\n",
	  .lds_bytes = 800 },
	{ "no launch bounds", "gfx900", ANY_SIZE, INDEX WRITE(0), .lds_bytes = 400 },
	{ "no launch bounds, and a tiny array", "gfx900", ANY_SIZE, INDEX WRITE(0),
	  .lds_bytes = 32 },
	{ "no launch bounds, and the neighbour's element", "gfx900", ANY_SIZE, INDEX WRITE(4),
	  "lds-size", WL_WARNING, "256 work-items, as inferred", .lds_bytes = 1024 },
	{ "dynamic LDS alone", "gfx900", EXACTLY(256), .code = INDEX WRITE(0) },
	{ "dynamic LDS after static", "gfx900", EXACTLY(64), INDEX WRITE(16) WRITE(12),
	  .lds_bytes = 16 },
	{ "an address that a loop advances", "gfx900", EXACTLY(64),
	  INDEX "1:\n" WRITE(0) "v_add_u32 v1, 4, v1\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 1b\n",
	  .lds_bytes = 264 },

	{ "a misaligned write in WGP mode", "gfx1010", EXACTLY(32),
	  EVERY_12 "ds_write_b64 v1, v[1:2]\n", "lds-alignment", WL_ERROR,
	  "work-item 1 accesses LDS address 12", .directives = MODE(1) },
	{ "the same in CU mode", "gfx1010", EXACTLY(32), EVERY_12 "ds_write_b64 v1, v[1:2]\n",
	  .directives = MODE(0) },
	{ "the same on gfx10.3", "gfx1030", EXACTLY(32), EVERY_12 "ds_write_b64 v1, v[1:2]\n",
	  .directives = MODE(1) },
	{ "the same in two halves", "gfx1010", EXACTLY(32),
	  EVERY_12 "ds_write2_b32 v1, v1, v2 offset1:1\n", .directives = MODE(1) },
	{ "a misaligned word on gfx8", "gfx803", EXACTLY(64), "s_mov_b32 m0, -1\n" INDEX WRITE(2),
	  "lds-alignment", WL_ERROR, .words = "a multiple of 4" },

	{ "wave32 with metadata for wave64", "gfx1030", EXACTLY(64), MASK_64, "wave-size", WL_ERROR,
	  "the code is for wave64", .stated_wave_size = 64 },
	{ "wave32 with metadata that agrees", "gfx1030", EXACTLY(64), .code = MASK_64 },
};

int main(void)
{
	return judge_kernels("LDS bounds", kernels, WL_COUNT_OF(kernels));
}
