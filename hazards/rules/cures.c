#include "hazards/rules/cures.h"

#include <string.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"
#include "analyzer/load/producer.h"

#define OTHERWISE "; if not, the compiler has missed it: try a newer one, or `wavelint fix`"
#define NO_BARE_BARRIER                                                                            \
	", since a bare `s_barrier` does not wait for LDS; an access in inline asm needs its own " \
	"wait"

enum {
	LONGEST_LOOK_BACK = 64 /* instructions */
};

static bool is_address(const struct wl_operand *operand)
{
	return operand->role >= WL_ADDRESS && operand->role <= WL_RESOURCE;
}

/* The operand through which a load takes some of those registers as its address, or null. */
static const struct wl_operand *address_in(const struct wl_inst *inst, unsigned reg, unsigned count)
{
	WL_FOR_USES(use, inst)
		if (inst->classes & WL_LOAD && is_address(use) && wl_overlaps(use, reg, count))
			return use;
	return NULL;
}

/* Whether the register was computed just before `load`, and nothing has read it since. */
static bool holds_unused_value(const struct wl_code *code, uint32_t load, unsigned reg)
{
	uint32_t first = wl_block_of(code, load)->first;
	for (uint32_t i = load; i > first && load - i < LONGEST_LOOK_BACK; i--) {
		if (wl_reads(&code->insts[i], reg, 1))
			return false;
		if (wl_writes(&code->insts[i - 1], reg, 1))
			return true;
		/* A value may be meant for the lanes in which the load does not run. */
		if (wl_writes(&code->insts[i - 1], WL_EXEC, 2))
			return false;
	}
	return false;
}

/* A chase of pointers looks much the same, but its first load is there for the second's address. */
static bool clobbers_address(const struct wl_code *code, const struct wl_hazard *hazard)
{
	const struct wl_inst *first = &code->insts[hazard->cause];
	const struct wl_inst *second = &code->insts[hazard->inst];
	const struct wl_operand *address = address_in(second, hazard->reg, hazard->count);
	if (!address || !(first->classes & WL_LOAD) ||
	    !wl_writes(first, hazard->reg, hazard->count) ||
	    wl_hangs_on_path(code, hazard->cause, hazard->via, hazard->inst))
		return false;
	/* The loads of one asm statement stand together. */
	for (const struct wl_inst *between = first + 1; between != second; between++)
		if (!(between->classes & WL_LOAD) && between->op != WL_OP_S_NOP)
			return false;
	const struct wl_operand *own = address_in(first, hazard->reg, hazard->count);
	if (!own)
		return holds_unused_value(code, hazard->cause, hazard->reg);
	return wl_registers_of(*own) == wl_registers_of(*address) && first->op == second->op &&
	       wl_registers_of(first->operands[0]) != wl_registers_of(second->operands[0]);
}

void wl_find_clobbered_addresses(struct wl_analysis *analysis)
{
	for (size_t n = 0; n < analysis->hazards.count; n++) {
		struct wl_hazard *hazard = &analysis->hazards.items[n];
		if (!hazard->count || hazard->cause == WL_NONE ||
		    !(analysis->code->insts[hazard->inst].classes & WL_LOAD) ||
		    strcmp(hazard->rule->name, "wait-raw") != 0 ||
		    !clobbers_address(analysis->code, hazard))
			continue;
		hazard->guard.waits = wl_no_waits();
		hazard->message = "a load overwrites $r, which the next load needs as its address";
		hazard->label = "may find the data there instead";
		hazard->help =
			"load into other registers: in inline asm, make the outputs early "
			"clobbers (\"=&v\" or \"=&s\"). A wait would make the wrong address "
			"certain, and is right only if the loaded value is meant as the address";
	}
}

enum language {
	ASSEMBLY,
	HIP, /* and whatever else clang compiles */
	OPENCL,
	TRITON,
};

static enum language language_of(const struct wl_object *object, const struct wl_finding *finding)
{
	static const struct {
		char extension[6];
		enum language language;
	} extensions[] = {
		{ ".py", TRITON }, { ".cl", OPENCL }, { ".hip", HIP }, { ".cpp", HIP },
		{ ".cu", HIP },	   { ".cuh", HIP },   { ".cc", HIP },  { ".cxx", HIP },
		{ ".c", HIP },	   { ".hpp", HIP },
	};
	/* The outermost line is the author's own; inner ones may be in a header. */
	for (size_t n = finding->source_count; n--;) {
		const char *file = finding->source[n].file;
		const char *extension = file ? strrchr(file, '.') : NULL;
		for (size_t e = 0; extension && e < WL_COUNT_OF(extensions); e++)
			if (!strcmp(extension, extensions[e].extension))
				return extensions[e].language;
	}
	if (object->launch_file.waves)
		return TRITON;
	const char *producer = wl_producer_of(object);
	return producer && strstr(producer, "clang") ? HIP : ASSEMBLY;
}

static const char *cure_for_lds(const struct wl_code *code, const struct wl_hazard *hazard,
				enum language language)
{
	bool at_barrier = code->insts[hazard->inst].classes & WL_BARRIER;
	if (code->insts[hazard->cause].classes & (WL_LDS_DMA | WL_TENSOR))
		return language == TRITON
			       ? "lower the count of the `wait_group` or `async_wait` "
				 "before this, so that it covers that copy"
			       : "wait for the copy into LDS first, with a lower count in the "
				 "wait that is meant for it and a \"memory\" clobber on its asm";
	if (language == TRITON)
		return "put a barrier (`tl.debug_barrier()`) between the two uses of the buffer, "
		       "or give them separate buffers";
	if (!at_barrier)
		return "finish with the buffer before the copy starts: wait for the LDS access in "
		       "asm with a \"memory\" clobber, or use another buffer";
	return language == OPENCL ? "use `barrier(CLK_LOCAL_MEM_FENCE)`" NO_BARE_BARRIER
				  : "use `__syncthreads()`" NO_BARE_BARRIER;
}

const char *wl_source_cure(const struct wl_code *code, const struct wl_hazard *hazard,
			   const struct wl_finding *finding)
{
	if (hazard->help || !finding->fix || hazard->severity == WL_NOTE)
		return NULL;
	enum language language = language_of(code->object, finding);
	if (language == ASSEMBLY)
		return NULL;
	if (!strcmp(hazard->rule->group, "lds"))
		return cure_for_lds(code, hazard, language);
	if (!finding->in_llvm22)
		return "LLVM 22 does not guard this case, so mend its output with `wavelint fix`";
	if (strcmp(hazard->rule->group, "counters") != 0)
		return "if either instruction is inline asm, put the guard inside that statement "
		       "or use a builtin, since compilers do not look inside" OTHERWISE;
	if (language == TRITON)
		return "if the cause is inline asm, end it with its wait" OTHERWISE;
	return "if the cause is inline asm, end that statement with its wait, or give a later wait "
	       "a \"memory\" clobber and the result as a \"+v\" or \"+s\" operand" OTHERWISE;
}
