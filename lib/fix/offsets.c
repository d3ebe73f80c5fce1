/*
 * Keeps distances that are written as numbers right when code grows.
 *
 * The usual forms are adjusted: `s_branch 3`, and the 4 of `sym@rel32@lo+4`. For all the rest,
 * such as `s_branch 1 + 2` or a number that spans an alignment, a hash shows afterwards whether
 * any has moved.
 */
#include "analyzer/isa/decode.h"
#include "lib/fix/guard.h"

struct survey {
	const struct wl_draft *draft;
	uint64_t hash;
	uint32_t last_getpc;		/* or WL_NONE */
	uint32_t getpc_of[WL_SGPR_END]; /* the last s_getpc that wrote each register, or WL_NONE */
	bool awaits_offset;		/* nothing has been added to the last one's result yet */
};

/* One step of FNV-1a. */
static void note(struct survey *survey, uint64_t value)
{
	survey->hash = (survey->hash ^ value) * UINT64_C(0x100000001b3);
}

static const struct wl_line *line_of(const struct survey *survey, uint32_t inst)
{
	return &survey->draft->round->listing.lines[survey->draft->written[inst].line];
}

/* Names a place by the first instruction from there that no round adds, changes or removes. */
static void note_place(struct survey *survey, uint32_t at)
{
	const struct wl_code *code = survey->draft->code;
	for (; at < code->inst_count; at++) {
		const struct wl_inst *inst = &code->insts[at];
		if (inst->op != WL_OP_S_NOP && inst->op != WL_OP_S_CLAUSE &&
		    !(inst->classes & WL_WAIT) && !line_of(survey, at)->added) {
			note(survey, (uint64_t)line_of(survey, at)->origin << 16 | inst->op);
			return;
		}
	}
}

static void add_span(struct survey *survey, uint32_t holder, uint32_t from, uint32_t to,
		     bool is_branch)
{
	struct wl_round *round = survey->draft->round;
	const struct wl_written *written = survey->draft->written;
	if (written[from].line && written[to].line)
		*WL_APPEND(round->arena, &round->spans) =
			(struct wl_text_span){ written[holder].line, written[from].line,
					       written[to].line, is_branch };
}

static void survey_branch(struct survey *survey, uint32_t at)
{
	const struct wl_code *code = survey->draft->code;
	const struct wl_inst *inst = &code->insts[at];
	int64_t words = (int16_t)wl_field(inst, WL_FIELD_SIMM16, 0);
	uint32_t target = wl_inst_at(code, wl_address(code, inst) + inst->size + 4 * words);
	note_place(survey, at);
	note_place(survey, target);
	if (target == code->inst_count || !survey->draft->written[at].is_alone)
		return;

	struct wl_parts parts = wl_parts_of(line_of(survey, at));
	struct wl_number number;
	if (wl_last_number(&parts, &number) && (int16_t)number.value == words &&
	    (number.is_alone || (inst->classes & WL_CALL)))
		add_span(survey, at, at, target, true);
}

/* The s_getpc whose result `inst` reads, or WL_NONE. */
static uint32_t getpc_read_by(const struct survey *survey, const struct wl_inst *inst)
{
	WL_FOR_USES(operand, inst)
		if (operand->reg < WL_SGPR_END && survey->getpc_of[operand->reg] != WL_NONE)
			return survey->getpc_of[operand->reg];
	return WL_NONE;
}

static bool adds(const struct wl_inst *inst)
{
	return inst->op == WL_OP_S_ADD_U32 || inst->op == WL_OP_S_SUB_U32 ||
	       inst->op == WL_OP_S_ADD_U64 || inst->op == WL_OP_S_ADD_I32;
}

/* A scalar instruction somewhere after an s_getpc. */
static void survey_address(struct survey *survey, uint32_t at)
{
	const struct wl_draft *draft = survey->draft;
	const struct wl_code *code = draft->code;
	const struct wl_inst *inst = &code->insts[at];
	uint32_t getpc = getpc_read_by(survey, inst);
	bool is_offset = survey->awaits_offset && getpc != WL_NONE && adds(inst);
	bool may_be_relative = survey->awaits_offset && inst->size > 4;
	if (is_offset || (inst->classes & (WL_JUMP | WL_BRANCH | WL_END)))
		survey->awaits_offset = false;
	if (getpc == WL_NONE)
		getpc = survey->last_getpc;

	struct wl_parts parts = wl_parts_of(line_of(survey, at));
	struct wl_number number;
	bool has_number = draft->written[at].is_alone && wl_last_number(&parts, &number);
	bool is_relative =
		wl_operands_contain(&parts, "@rel") || wl_operands_contain(&parts, "@gotpcrel");
	uint64_t distance = (uint64_t)(inst->bytes - code->insts[getpc].bytes);

	if (is_relative && has_number && parts.text[number.start - 1] == '+') {
		add_span(survey, at, getpc, at, false);
		note(survey, (uint64_t)number.value - distance);
	} else if (is_offset && has_number && strchr(", \t", parts.text[number.start - 1]) &&
		   !is_relative) {
		/* There is no telling what a bare number reaches over, so nothing may move. */
		note(survey,
		     (uint64_t)(code->insts[code->inst_count - 1].bytes - code->insts->bytes));
	} else if (is_relative || may_be_relative) {
		/* A long branch subtracts a label after s_getpc, and guards follow that. */
		if (is_relative || !wl_operands_contain(&parts, "-") ||
		    !wl_has_label_between(&draft->round->listing, draft->written[getpc].line,
					  draft->written[at].line))
			note(survey, distance);
	}
}

static void start_address(struct survey *survey, uint32_t at)
{
	WL_FOR_DEFS(operand, &survey->draft->code->insts[at])
		for (unsigned reg = operand->reg; reg < operand->reg + operand->count; reg++)
			if (reg < WL_SGPR_END)
				survey->getpc_of[reg] = at;
	survey->last_getpc = at;
	survey->awaits_offset = true;
}

/* Where each s_add_pc with a constant leads. Other jumps take an address from s_getpc. */
static void survey_jumps(struct survey *survey)
{
	const struct wl_code *code = survey->draft->code;
	for (uint32_t i = 0; i < code->block_count; i++) {
		const struct wl_block *block = &code->blocks[i];
		const struct wl_inst *last = &code->insts[block->end - 1];
		if (last->op != WL_OP_S_ADD_PC_I64 || wl_operand(last, WL_SRC0))
			continue;
		for (uint32_t j = 0; j < block->successor_count; j++)
			note_place(survey, code->blocks[block->successors[j]].first);
	}
}

uint64_t wl_survey_offsets(const struct wl_draft *draft)
{
	const struct wl_code *code = draft->code;
	struct survey survey = { .draft = draft, .hash = 1, .last_getpc = WL_NONE };
	memset(survey.getpc_of, 0xff, sizeof(survey.getpc_of));

	for (uint32_t at = 0; at < code->inst_count; at++) {
		const struct wl_inst *inst = &code->insts[at];
		if (inst->classes & WL_BRANCH)
			survey_branch(&survey, at);
		if (inst->op == WL_OP_S_GETPC_B64)
			start_address(&survey, at);
		else if (survey.last_getpc != WL_NONE && (inst->classes & WL_SALU))
			survey_address(&survey, at);
	}
	survey_jumps(&survey);
	return survey.hash;
}

bool wl_has_unsurveyed_branch(const struct wl_round *round)
{
	bool *surveyed = WL_ZEROED(round->arena, bool, (size_t)round->listing.count + 1);
	for (size_t i = 0; i < round->spans.count; i++)
		surveyed[round->spans.items[i].holder] = true;

	for (uint32_t line = 1; line <= round->listing.count; line++) {
		struct wl_parts parts = wl_parts_of(&round->listing.lines[line]);
		struct wl_number number;
		if (!surveyed[line] && wl_last_number(&parts, &number) && number.is_alone &&
		    memmem(parts.text + parts.start, parts.operands - parts.start, "branch", 6))
			return true;
	}
	return false;
}

void wl_adjust_offsets(struct wl_round *round)
{
	uint32_t count = round->listing.count;
	int64_t *moved = WL_ZEROED(round->arena, int64_t, (size_t)count + 1); /* each instruction */
	bool *done = WL_ZEROED(round->arena, bool, (size_t)count + 1); /* functions can overlap */
	for (uint32_t number = 1; number <= count; number++)
		moved[number] = moved[number - 1] + round->growth[number];

	for (size_t i = 0; i < round->spans.count; i++) {
		const struct wl_text_span *span = &round->spans.items[i];
		/* A branch lands where a label would be: before the guard of its target. */
		int64_t bytes = moved[span->to - span->is_branch] - moved[span->from];
		struct wl_line *line = &round->listing.lines[span->holder];
		struct wl_parts parts = wl_parts_of(line);
		struct wl_number number;
		if (!bytes || done[span->holder] || !wl_last_number(&parts, &number))
			continue;
		done[span->holder] = true;
		wl_replace_number(round->arena, line, &number,
				  number.value + (span->is_branch ? bytes / 4 : bytes));
	}
}
