/* Loads of neighbouring addresses that could be one. */
#include <string.h>
#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"
#include "analyzer/isa/print.h"
#include "sched/advice/adviser.h"

enum {
	WIDEST_BYTES = 16,
	REACH = 48, /* instructions after the first load */
};

/* Loads that differ only in their offset and result, and could be issued together. */
struct family {
	uint32_t insts[REACH];
	int64_t offsets[REACH];
	unsigned count;
};

static bool is_narrow_load(const struct wl_code *code, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_LOAD) ||
	    !(inst->classes & (WL_GLOBAL | WL_FLAT | WL_BUFFER | WL_DS)) ||
	    inst->classes & (WL_LDS_DMA | WL_GDS) || inst->defs != 1 || wl_is_scratch(code, inst))
		return false;
	/* Two-address, transposing and format loads are not plain runs of bytes. */
	const char *name = wl_op_name(inst->op);
	unsigned bytes = wl_access_bytes(inst);
	return bytes && 2 * bytes <= WIDEST_BYTES && wl_operand(inst, WL_ADDRESS) &&
	       wl_field(inst, WL_FIELD_OFFSET1, -1) < 0 && !strstr(name, "_tr") &&
	       !strstr(name, "format");
}

/* Moving a load across one of these could change what it reads, or an order that is relied on. */
static bool separates(const struct wl_inst *inst, const struct wl_inst *load)
{
	if (inst->classes & (WL_WAIT | WL_BARRIER | WL_STORE | WL_ATOMIC | WL_LDS_DMA | WL_TENSOR |
			     WL_CACHE_CONTROL | WL_CALL | WL_INDEXED | WL_UNKNOWN))
		return true;
	WL_FOR_USES(use, load)
		if (use->role != WL_OLD && wl_writes(inst, use->reg, use->count))
			return true;
	return wl_writes(inst, WL_EXEC, 2);
}

/* The text after the result, without the offset: the address, and the cache policy. */
static const char *address_text(const struct wl_code *code, const struct wl_inst *inst,
				char text[WL_INST_TEXT_SIZE])
{
	wl_print_inst(code->processor, inst, text);
	char *offset = strstr(text, " offset:");
	if (offset) {
		const char *rest = offset + 1 + strcspn(offset + 1, " ");
		memmove(offset, rest, strlen(rest) + 1);
	}
	return text + strcspn(text, ",");
}

static bool is_alike(const struct wl_code *code, const struct wl_inst *a, const struct wl_inst *b)
{
	if ((a->classes ^ b->classes) & (WL_VMEM | WL_DS | WL_LOAD) || !is_narrow_load(code, b) ||
	    wl_operand(a, WL_ADDRESS)->reg != wl_operand(b, WL_ADDRESS)->reg ||
	    wl_access_bytes(a) != wl_access_bytes(b))
		return false;
	char texts[2][WL_INST_TEXT_SIZE];
	return strcmp(address_text(code, a, texts[0]), address_text(code, b, texts[1])) == 0;
}

/* Sorted by offset. Marks its members as `seen`. */
static void find_family(const struct wl_code *code, uint32_t first, uint32_t end, bool *seen,
			struct family *family)
{
	const struct wl_inst *load = &code->insts[first];
	family->count = 0;
	for (uint32_t inst = first; inst < end; inst++) {
		if (inst == first || (!seen[inst] && is_alike(code, load, &code->insts[inst]))) {
			int64_t offset = wl_field(&code->insts[inst], WL_FIELD_OFFSET, 0);
			unsigned place = family->count++;
			for (; place && family->offsets[place - 1] > offset; place--) {
				family->offsets[place] = family->offsets[place - 1];
				family->insts[place] = family->insts[place - 1];
			}
			family->offsets[place] = offset;
			family->insts[place] = inst;
			seen[inst] = true;
		}
		if (separates(&code->insts[inst], load))
			break;
	}
}

static void offer_run(struct wl_adviser *adviser, const uint32_t *insts, unsigned count,
		      unsigned bytes)
{
	uint32_t first = insts[0];
	uint32_t last = insts[0];
	for (unsigned i = 1; i < count; i++) {
		first = MIN(first, insts[i]);
		last = MAX(last, insts[i]);
	}
	/* Less than a dword keeps the unit as long as a whole one does. */
	const struct wl_cost *cost = &adviser->schedule->steps[first].cost;
	unsigned unit_cycles = bytes < 4 ? (count - howmany(count * bytes, 4)) * cost->busy : 0;
	struct wl_advice *advice = wl_offer(adviser, WL_NARROW_LOADS, first,
					    MAX((count - 1) * cost->issue, unit_cycles));
	advice->cause = last;
	advice->message =
		wl_arena_printf(adviser->arena, "%u loads read %u bytes that lie side by side",
				count, count * bytes);
	advice->help = wl_arena_printf(adviser->arena,
				       "load them at once: use a vector type, or tell the compiler "
				       "that the address is aligned to %u bytes",
				       count * bytes);
}

static void advise_on_family(struct wl_adviser *adviser, const struct family *family,
			     unsigned bytes)
{
	for (unsigned start = 0, count; start < family->count; start += count) {
		count = 1;
		while (start + count < family->count && (count + 1) * bytes <= WIDEST_BYTES &&
		       family->offsets[start + count] ==
			       family->offsets[start] + (int64_t)count * bytes)
			count++;
		while (count & (count - 1))
			count--;
		if (count > 1)
			offer_run(adviser, family->insts + start, count, bytes);
	}
}

void wl_advise_on_loads(struct wl_adviser *adviser)
{
	const struct wl_code *code = adviser->code;
	if (!adviser->wanted[WL_NARROW_LOADS])
		return;
	bool *seen = WL_ZEROED(adviser->arena, bool, code->inst_count);
	for (const struct wl_block *block = code->blocks; block != code->blocks + code->block_count;
	     block++)
		for (uint32_t inst = block->first; inst < block->end; inst++) {
			if (seen[inst] || !is_narrow_load(code, &code->insts[inst]))
				continue;
			struct family family;
			find_family(code, inst, MIN(block->end, inst + REACH), seen, &family);
			advise_on_family(adviser, &family, wl_access_bytes(&code->insts[inst]));
		}
}
