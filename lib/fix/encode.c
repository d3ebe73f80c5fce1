/*
 * Opcodes and the fields of waits differ between processors, and the decoder knows them all. So
 * they are found by asking it, and are not written down a second time.
 */
#include "lib/fix/encode.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"

enum {
	DEPCTR_HOLD_CNT = 1 << 7,
	INLINE_ZERO = 128,
	IMMEDIATE_BITS = 16,
};

struct wl_control_word {
	enum wl_op op;
	uint32_t word;
};

/* What the bits of a wait's immediate mean. */
struct wl_wait_layout {
	uint16_t opcode;   /* the upper half of the word */
	uint16_t kept;	   /* bits without a counter that stay; the assembler leaves the others 0 */
	uint32_t counters; /* a bit for each; none if the instruction cannot be tightened */
	struct {
		enum wl_counter counter;
		unsigned weight;
	} bits[IMMEDIATE_BITS];
};

/* An instruction with the memory that it points into. */
struct decoded {
	uint32_t words[2];
	struct wl_inst inst;
	struct wl_operand operands[WL_MAX_OPERANDS];
};

/* Any second word is 0. An instruction that the processor lacks comes out as unknown. */
static const struct wl_inst *decode(const struct wl_processor *processor, uint32_t word,
				    struct decoded *decoded)
{
	*decoded = (struct decoded){ .words[0] = word };
	if (!wl_decode(processor, false, (const uint8_t *)decoded->words, sizeof(decoded->words),
		       &decoded->inst, decoded->operands) ||
	    decoded->inst.classes & WL_UNAVAILABLE)
		decoded->inst = (struct wl_inst){ .op = WL_OP_UNKNOWN };
	return &decoded->inst;
}

static uint32_t null_register(const struct wl_processor *processor)
{
	return wl_is(processor, WL_GFX11 | WL_GFX12) ? 124 : 125;
}

static void learn_control_words(struct wl_encoder *encoder)
{
	const uint32_t sopp_count = 128;
	const uint32_t sopk_count = 29;
	const uint32_t sopk = 0xb0000000 | null_register(encoder->processor) << 16;
	for (uint32_t n = 0; n < sopp_count + sopk_count; n++) {
		uint32_t word = n < sopp_count ? (uint32_t)WL_S_NOP | n << 16
					       : sopk | (n - sopp_count) << 23;
		struct decoded decoded;
		const struct wl_inst *inst = decode(encoder->processor, word, &decoded);
		if (inst->op != WL_OP_UNKNOWN && inst->classes & (WL_SOPP | WL_WAIT))
			*WL_APPEND(encoder->arena, &encoder->known) =
				(struct wl_control_word){ inst->op, word };
	}
}

/* 0 if the processor has none. */
static uint32_t control_word(struct wl_encoder *encoder, enum wl_op op)
{
	if (!encoder->known.count)
		learn_control_words(encoder);
	for (size_t i = 0; i < encoder->known.count; i++)
		if (encoder->known.items[i].op == op)
			return encoder->known.items[i].word;
	return 0;
}

bool wl_has_waits(const struct wl_waits *waits)
{
	struct wl_waits none = wl_no_waits();
	return memcmp(waits, &none, sizeof(none)) != 0;
}

/* The counter that a bit of a wait belongs to, and what it is worth there. */
static enum wl_counter counter_of_bit(const struct wl_processor *processor, uint32_t word,
				      unsigned bit, unsigned *weight)
{
	struct decoded decoded;
	struct wl_waits waits = wl_waits_of(
		processor, decode(processor, wl_with_immediate(word, ~(1U << bit)), &decoded));
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++) {
		if (waits.count[counter] != WL_NO_WAIT) {
			*weight = wl_counter_limit(processor, counter) - waits.count[counter];
			return counter;
		}
	}
	return WL_COUNTER_COUNT;
}

static struct wl_wait_layout learn_layout(const struct wl_processor *processor, uint32_t word)
{
	struct decoded decoded;
	struct wl_wait_layout layout = { .opcode = (uint16_t)(word >> IMMEDIATE_BITS) };
	const struct wl_inst *inst = decode(processor, wl_with_immediate(word, 0xffff), &decoded);
	struct wl_waits loosest = wl_waits_of(processor, inst);
	if (!(inst->classes & WL_WAIT) || wl_has_waits(&loosest))
		return layout;
	if (inst->op == WL_OP_S_WAITCNT_DEPCTR && !wl_is(processor, WL_GFX10_1))
		layout.kept = DEPCTR_HOLD_CNT;
	for (unsigned bit = 0; bit < IMMEDIATE_BITS; bit++) {
		enum wl_counter counter =
			counter_of_bit(processor, word, bit, &layout.bits[bit].weight);
		layout.bits[bit].counter = counter;
		if (counter != WL_COUNTER_COUNT)
			layout.counters |= 1U << counter;
	}
	return layout;
}

static const struct wl_wait_layout *layout_of(struct wl_encoder *encoder, uint32_t word)
{
	for (size_t i = 0; i < encoder->layouts.count; i++)
		if (encoder->layouts.items[i].opcode == word >> IMMEDIATE_BITS)
			return &encoder->layouts.items[i];
	struct wl_wait_layout *layout = WL_APPEND(encoder->arena, &encoder->layouts);
	*layout = learn_layout(encoder->processor, word);
	return layout;
}

static bool has_any_of(const struct wl_wait_layout *layout, const struct wl_waits *waits)
{
	for (uint32_t rest = layout->counters; rest; rest &= rest - 1)
		if (waits->count[__builtin_ctz(rest)] != WL_NO_WAIT)
			return true;
	return false;
}

uint32_t wl_tighten_wait(struct wl_encoder *encoder, uint32_t word, struct wl_waits *needed,
			 bool widen)
{
	const struct wl_processor *processor = encoder->processor;
	const struct wl_wait_layout *layout = layout_of(encoder, word);
	if (!has_any_of(layout, needed))
		return word;
	struct decoded decoded;
	struct wl_waits old = wl_waits_of(processor, decode(processor, word, &decoded));
	unsigned immediate = word & layout->kept;
	const struct wl_waits asked = *needed;
	bool tightened = false;
	for (unsigned bit = 0; bit < IMMEDIATE_BITS; bit++) {
		enum wl_counter counter = layout->bits[bit].counter;
		if (counter == WL_COUNTER_COUNT)
			continue;
		unsigned count = old.count[counter];
		if (asked.count[counter] < count && (widen || count != WL_NO_WAIT)) {
			count = MIN(asked.count[counter], wl_counter_limit(processor, counter) - 1);
			needed->count[counter] = WL_NO_WAIT;
			tightened = true;
		}
		immediate |= count & layout->bits[bit].weight ? 1U << bit : 0;
	}
	return tightened ? wl_with_immediate(word, immediate) : word;
}

static bool encode_waits(struct wl_encoder *encoder, struct wl_waits waits, struct wl_words *words)
{
	static const uint16_t ops[] = {
		WL_OP_S_WAITCNT,	WL_OP_S_WAITCNT_VSCNT, WL_OP_S_WAIT_LOADCNT,
		WL_OP_S_WAIT_DSCNT,	WL_OP_S_WAIT_EXPCNT,   WL_OP_S_WAIT_STORECNT,
		WL_OP_S_WAIT_SAMPLECNT, WL_OP_S_WAIT_BVHCNT,   WL_OP_S_WAIT_KMCNT,
		WL_OP_S_WAIT_XCNT,	WL_OP_S_WAIT_ASYNCCNT, WL_OP_S_WAIT_TENSORCNT,
		WL_OP_S_WAITCNT_DEPCTR,
	};
	for (size_t i = 0; i < WL_COUNT_OF(ops) && wl_has_waits(&waits); i++) {
		uint32_t loosest = control_word(encoder, ops[i]);
		if (!loosest)
			continue;
		loosest = wl_with_immediate(loosest, 0xffff);
		uint32_t word = wl_tighten_wait(encoder, loosest, &waits, true);
		if (word != loosest)
			*WL_APPEND(encoder->arena, words) = word;
	}
	return !wl_has_waits(&waits);
}

bool wl_encode_guard(struct wl_encoder *encoder, const struct wl_guard *guard,
		     struct wl_words *words)
{
	const uint32_t v_nop = 0x7e000000;
	if (!encode_waits(encoder, guard->waits, words))
		return false;
	for (unsigned left = guard->wait_states, states = 0; left; left -= states) {
		states = MIN(left, wl_longest_nop(encoder->processor));
		*WL_APPEND(encoder->arena, words) =
			wl_with_immediate((uint32_t)WL_S_NOP, states - 1);
	}
	for (unsigned n = 0; n < guard->valu_slots; n++)
		*WL_APPEND(encoder->arena, words) = v_nop;
	return true;
}

/* A mnemonic, perhaps `null`, and a number. */
static bool encode_control(struct wl_encoder *encoder, const char *line, struct wl_words *words)
{
	size_t length = strcspn(line, " ");
	const char *last = strrchr(line, ' ');
	char *end = NULL;
	unsigned long immediate = last ? strtoul(last, &end, 0) : 0;
	if ((end && *end) || immediate > UINT16_MAX || !control_word(encoder, WL_OP_S_NOP))
		return false;
	for (size_t i = 0; i < encoder->known.count; i++) {
		uint32_t word = encoder->known.items[i].word;
		const char *text = wl_words_text(encoder->arena, encoder->processor, &word, 1);
		if (strcspn(text, " ") == length && strncmp(text, line, length) == 0) {
			*WL_APPEND(encoder->arena, words) =
				wl_with_immediate(word, (unsigned)immediate);
			return true;
		}
	}
	return false;
}

static bool encode_other(struct wl_encoder *encoder, const char *line, struct wl_words *words)
{
	const struct wl_processor *processor = encoder->processor;
	const uint32_t sop1 = 0xbe800000;
	const uint32_t smem = wl_is(processor, WL_GFX8_9) ? 0xc0000000 : 0xf4000000;
	const struct {
		const char *text;
		enum wl_op op;
		uint32_t operands;
		unsigned opcode_at;
	} forms[] = {
		{ "s_mov_b32 null, 0", WL_OP_S_MOV_B32,
		  sop1 | null_register(processor) << 16 | INLINE_ZERO, 8 },
		{ "s_mov_b64 vcc, vcc", WL_OP_S_MOV_B64, sop1 | WL_VCC << 16 | WL_VCC, 8 },
		{ "v_mov_b32 v0, v0", WL_OP_V_MOV_B32, 0x7e000100, 9 },
		{ "v_nop", WL_OP_V_NOP, 0x7e000000, 9 },
		{ "s_dcache_wb", WL_OP_S_DCACHE_WB, smem, 18 },
	};
	for (size_t i = 0; i < WL_COUNT_OF(forms); i++) {
		for (uint32_t opcode = 0; opcode < 256 && strcmp(line, forms[i].text) == 0;
		     opcode++) {
			struct decoded decoded;
			const struct wl_inst *inst =
				decode(processor, forms[i].operands | opcode << forms[i].opcode_at,
				       &decoded);
			if (inst->op != forms[i].op)
				continue;
			for (unsigned n = 0; n < inst->size / 4U; n++)
				*WL_APPEND(encoder->arena, words) = decoded.words[n];
			return true;
		}
	}
	return false;
}

bool wl_encode_text(struct wl_encoder *encoder, const char *text, struct wl_words *words)
{
	while (text && *text) {
		int length = (int)strcspn(text, "\n");
		const char *line = wl_arena_printf(encoder->arena, "%.*s", length, text);
		if (!encode_other(encoder, line, words) && !encode_control(encoder, line, words))
			return false;
		text += length + (text[length] == '\n');
	}
	return true;
}

const char *wl_words_text(struct wl_arena *arena, const struct wl_processor *processor,
			  const uint32_t *words, size_t count)
{
	const char *lines = "";
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	for (size_t at = 0; at < count && wl_decode(processor, false, (const uint8_t *)&words[at],
						    4 * (count - at), &inst, operands);
	     at += inst.size / 4U) {
		char text[WL_INST_TEXT_SIZE];
		wl_print_inst(processor, &inst, text);
		lines = wl_arena_printf(arena, "%s%s%s", lines, at ? "\n" : "", text);
	}
	return lines;
}
