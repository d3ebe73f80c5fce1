/* From LLVM's AMDGPUUsage.rst, "Memory Model", and the code that clang 22 emits for each scope. */
#include "hazards/ordering/caches.h"

#include "analyzer/isa/decode.h"

enum {
	SCOPE_SE = 1,
	SCOPE_DEV = 2,
	VECTOR_CACHES = WL_CU_CACHE | WL_SHARED_CACHE,
};

static bool has(const struct wl_inst *inst, enum wl_field bit)
{
	return wl_field(inst, bit, 0);
}

/* The vector caches that lie within the scope of an access, an invalidate or a write-back. */
static unsigned caches_in_scope(const struct wl_processor *processor, const struct wl_inst *inst)
{
	if (wl_is(processor, WL_GFX12)) {
		int64_t scope = wl_field(inst, WL_FIELD_SCOPE, 0);
		return scope >= SCOPE_DEV ? VECTOR_CACHES : scope == SCOPE_SE ? WL_CU_CACHE : 0;
	}
	if (wl_is(processor, WL_GFX942_UP) && !(inst->classes & WL_SMEM))
		return has(inst, WL_FIELD_SCC) ? VECTOR_CACHES : 0;
	if (wl_is(processor, WL_GFX10) && !(inst->classes & (WL_SMEM | WL_STORE)))
		return (has(inst, WL_FIELD_GLC) ? WL_CU_CACHE : 0U) |
		       (has(inst, WL_FIELD_DLC) ? WL_SHARED_CACHE : 0U);
	return has(inst, WL_FIELD_GLC) ? VECTOR_CACHES : 0;
}

unsigned wl_caches_read(const struct wl_processor *processor, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_LOAD))
		return 0;
	unsigned passed = caches_in_scope(processor, inst);
	if (inst->classes & WL_SMEM)
		return passed ? 0 : WL_SCALAR_CACHE;
	return (wl_is(processor, WL_GFX942_UP | WL_GFX10_UP) ? VECTOR_CACHES : WL_CU_CACHE) &
	       ~passed;
}

unsigned wl_caches_dirtied(const struct wl_processor *processor, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_STORE) || caches_in_scope(processor, inst) == VECTOR_CACHES)
		return 0;
	if (inst->classes & WL_SMEM)
		return WL_SCALAR_CACHE;
	return wl_is(processor, WL_GFX942_UP | WL_GFX12_5) ? WL_SHARED_CACHE : 0;
}

unsigned wl_caches_invalidated(const struct wl_processor *processor, const struct wl_inst *inst)
{
	switch (inst->op) {
	case WL_OP_BUFFER_WBINVL1:
	case WL_OP_BUFFER_WBINVL1_VOL:
		return VECTOR_CACHES;
	case WL_OP_BUFFER_GL0_INV:
		return WL_CU_CACHE;
	case WL_OP_BUFFER_GL1_INV:
	case WL_OP_S_GL1_INV:
		return WL_SHARED_CACHE;
	case WL_OP_BUFFER_INV:
	case WL_OP_GLOBAL_INV:
	case WL_OP_GLOBAL_WBINV:
		return caches_in_scope(processor, inst);
	case WL_OP_S_DCACHE_INV:
	case WL_OP_S_DCACHE_INV_VOL:
		return WL_SCALAR_CACHE;
	default:
		return 0;
	}
}

unsigned wl_caches_written_back(const struct wl_processor *processor, const struct wl_inst *inst)
{
	switch (inst->op) {
	case WL_OP_BUFFER_WBL2:
	case WL_OP_GLOBAL_WB:
	case WL_OP_GLOBAL_WBINV:
		return wl_is(processor, WL_GFX90A)
			       ? WL_SHARED_CACHE
			       : caches_in_scope(processor, inst) & WL_SHARED_CACHE;
	case WL_OP_S_DCACHE_WB:
	case WL_OP_S_DCACHE_WB_VOL:
		return WL_SCALAR_CACHE;
	default:
		return 0;
	}
}

bool wl_has_device_scope(const struct wl_processor *processor, const struct wl_inst *inst)
{
	/* On an atomic, glc asks for the old value. gfx11 sets it for a workgroup's loads too. */
	bool is_ambiguous =
		inst->classes & WL_ATOMIC
			? !wl_is(processor, WL_GFX942_UP | WL_GFX12) || inst->classes & WL_SMEM
			: inst->classes & WL_LOAD && wl_is(processor, WL_GFX11);
	return !is_ambiguous && caches_in_scope(processor, inst) == VECTOR_CACHES;
}

const char *wl_device_scope_text(const struct wl_processor *processor, const struct wl_inst *inst)
{
	if (wl_is(processor, WL_GFX12))
		return "scope:SCOPE_DEV";
	if (wl_is(processor, WL_GFX942_UP) && !(inst->classes & WL_SMEM))
		return "sc1";
	return wl_is(processor, WL_GFX10) ? "glc dlc" : "glc";
}

const char *wl_invalidate_text(const struct wl_processor *processor, const struct wl_inst *load)
{
	if (load->classes & WL_SMEM)
		return "s_dcache_inv";
	if (wl_is(processor, WL_GFX12))
		return "global_inv scope:SCOPE_DEV";
	if (wl_is(processor, WL_GFX10_UP))
		return "buffer_gl1_inv; buffer_gl0_inv";
	return wl_is(processor, WL_GFX942_UP) ? "buffer_inv sc1" : "buffer_wbinvl1_vol";
}

const char *wl_write_back_text(const struct wl_processor *processor, const struct wl_inst *store)
{
	if (store->classes & WL_SMEM)
		return "s_dcache_wb";
	return wl_is(processor, WL_GFX12) ? "global_wb scope:SCOPE_DEV" : "buffer_wbl2 sc1";
}
