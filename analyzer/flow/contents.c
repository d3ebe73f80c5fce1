#include "analyzer/flow/contents.h"

#include "analyzer/isa/operands.h"

/* Gives their classes. */
static uint64_t add_writes(const struct wl_inst *inst, const struct wl_inst *end,
			   struct wl_registers *written)
{
	uint64_t classes = 0;
	for (; inst != end; inst++) {
		classes |= inst->classes;
		WL_FOR_DEFS(def, inst)
			wl_put_operand(written, *def, true);
	}
	return classes;
}

struct wl_contents wl_contents_of(struct wl_arena *arena, const struct wl_code *code)
{
	if (code->contents && code->contents->blocks == code->blocks)
		return *code->contents;
	struct wl_registers *written = WL_ZEROED(arena, struct wl_registers, code->block_count);
	uint64_t *classes = WL_NEW(arena, uint64_t, code->block_count);
	struct wl_registers by_any = { 0 };
	for (uint32_t b = 0; b < code->block_count; b++) {
		classes[b] = add_writes(&code->insts[code->blocks[b].first],
					&code->insts[code->blocks[b].end], &written[b]);
		for (unsigned i = 0; i < WL_REGISTER_WORDS; i++)
			by_any.words[i] |= written[b].words[i];
	}
	struct wl_contents contents = { arena, code->blocks, written, classes, WL_REGISTER_WORDS };
	while (contents.words && !by_any.words[contents.words - 1])
		contents.words--;
	if (code->contents && code->contents->arena == arena)
		*code->contents = contents;
	return contents;
}
