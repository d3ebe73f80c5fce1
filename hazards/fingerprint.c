#include "hazards/fingerprint.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analyzer/isa/print.h"

uint64_t wl_hash_string(const char *string, uint64_t hash)
{
	return XXH3_64bits_withSeed(string, strlen(string), hash);
}

const char *wl_hash_text(uint64_t hash, char text[WL_HASH_TEXT_SIZE])
{
	text[WL_HASH_TEXT_SIZE - 1] = '\0';
	for (size_t n = WL_HASH_TEXT_SIZE - 1; n--; hash >>= 4)
		text[n] = "0123456789abcdef"[hash & 15];
	return text;
}

/* Branch offsets and literals change when code moves, so only operations and registers count. */
static uint64_t hash_inst(const struct wl_inst *inst, uint64_t hash)
{
	hash = wl_hash_string(wl_op_name(inst->op), hash);
	WL_FOR_OPERANDS(operand, inst) {
		const uint8_t place[] = { (uint8_t)operand->reg, (uint8_t)(operand->reg >> 8),
					  operand->count };
		if (!(operand->flags & WL_IMPLICIT) && operand->role != WL_OLD)
			hash = XXH3_64bits_withSeed(place, sizeof(place), hash);
	}
	return hash;
}

uint64_t wl_fingerprint(const char *rule, const struct wl_code *code, uint32_t index)
{
	uint64_t hash = wl_hash_string(rule, 0);
	hash = wl_hash_string(code->processor->name, hash);
	hash = wl_hash_string(code->function->name, hash);
	return hash_inst(&code->insts[index], hash);
}
