#include "lib/disasm/statements.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analyzer/isa/print.h"
#include "analyzer/load/slices.h"

enum {
	WORDS_PER_LINE = 6,
	LITERAL64 = 254, /* as a scalar source; a 32-bit one is the next code */
};

static const struct {
	const char *name;
	const char *suffix; /* of a symbol in an operand, if there is one */
} relocation_types[] = {
	[WL_R_ABS32_LO] = { "ABS32_LO", "@abs32@lo" },
	[WL_R_ABS32_HI] = { "ABS32_HI", "@abs32@hi" },
	[WL_R_ABS64] = { "ABS64", NULL },
	[WL_R_REL32] = { "REL32", NULL },
	[WL_R_REL64] = { "REL64", NULL },
	[WL_R_ABS32] = { "ABS32", NULL },
	[WL_R_GOTPCREL] = { "GOTPCREL", NULL },
	[WL_R_GOTPCREL32_LO] = { "GOTPCREL32_LO", "@gotpcrel32@lo" },
	[WL_R_GOTPCREL32_HI] = { "GOTPCREL32_HI", "@gotpcrel32@hi" },
	[WL_R_REL32_LO] = { "REL32_LO", "@rel32@lo" },
	[WL_R_REL32_HI] = { "REL32_HI", "@rel32@hi" },
	[WL_R_RELATIVE64] = { "ABS64", NULL },
	[WL_R_REL16] = { "REL16", NULL },
};

size_t wl_equal_words(struct wl_bytes bytes)
{
	size_t size = 4;
	while (size + 4 <= bytes.size && wl_le32(bytes.data + size) == wl_le32(bytes.data))
		size += 4;
	return size / 4;
}

/* Without a newline. */
static void put_words(struct wl_text *text, const uint8_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		wl_printf(text, "%s0x%08" PRIx32, i ? ", " : "\t.long ", wl_le32(words + 4 * i));
}

void wl_put_numbers(struct wl_text *text, struct wl_bytes bytes)
{
	while (bytes.size >= 4) {
		size_t count = wl_equal_words(bytes);
		if (count >= WL_SHORTEST_FILL) {
			wl_printf(text, "\t.fill %zu, 4, %#" PRIx32, count, wl_le32(bytes.data));
		} else {
			count = MIN(bytes.size / 4, WORDS_PER_LINE);
			put_words(text, bytes.data, count);
		}
		wl_put_char(text, '\n');
		bytes = wl_after(bytes, 4 * count);
	}
	for (size_t i = 0; i < bytes.size; i++)
		wl_printf(text, "%s0x%02x%s", i ? ", " : "\t.byte ", bytes.data[i],
			  i + 1 == bytes.size ? "\n" : "");
}

static void put_relocation(struct wl_statement_writer *writer,
			   const struct wl_relocation_entry *relocation, uint64_t offset)
{
	if (relocation->type >= WL_COUNT_OF(relocation_types) ||
	    !relocation_types[relocation->type].name) {
		writer->unlinkable += relocation->type != 0;
		return;
	}
	wl_printf(writer->text, "\t.reloc .+%" PRIu64 ", R_AMDGPU_%s, ", offset,
		  relocation_types[relocation->type].name);
	wl_put_referent(writer->text, writer->labels, relocation, "", 0);
	wl_put_char(writer->text, '\n');
}

void wl_put_data_statements(struct wl_statement_writer *writer, struct wl_bytes bytes,
			    struct wl_position at)
{
	const struct wl_tables *tables = &writer->labels->survey->tables;
	if (!bytes.data) {
		wl_printf(writer->text, "\t.zero %zu\n", bytes.size);
		return;
	}
	size_t done = 0;
	size_t searched = 0;
	for (const struct wl_relocation_entry *relocation;
	     (relocation = wl_relocation_within(tables, wl_plus(at, (int64_t)searched),
						bytes.size - searched));) {
		size_t offset = relocation->at.address - at.address;
		wl_put_numbers(writer->text, (struct wl_bytes){ bytes.data + done, offset - done });
		done = offset;
		searched = offset + 1;
		if ((relocation->type != WL_R_ABS64 && relocation->type != WL_R_RELATIVE64) ||
		    bytes.size - offset < 8) {
			put_relocation(writer, relocation, 0);
			continue;
		}
		wl_put(writer->text, "\t.quad ");
		wl_put_referent(writer->text, writer->labels, relocation, "", 0);
		wl_put_char(writer->text, '\n');
		searched = done += 8;
	}
	wl_put_numbers(writer->text, wl_after(bytes, done));
}

/* An instruction's text, and the operand in it that may give way to an expression. */
struct spelling {
	char text[WL_INST_TEXT_SIZE];
	size_t start, end; /* both 0 if there is no such operand */
};

static void find_number(const struct wl_inst *inst, struct spelling *spelling)
{
	const uint32_t sop1 = 0x17d;
	const char *text = spelling->text;
	bool has_literal = inst->classes & WL_SALU && inst->size > 4 &&
			   wl_field(inst, WL_FIELD_SIMM16, -1) < 0;
	bool has_two_sources = wl_le32(inst->bytes) >> 23 != sop1;
	if ((!has_literal && !(inst->classes & WL_BRANCH)) ||
	    (has_literal && has_two_sources && inst->bytes[0] == inst->bytes[1]))
		return;
	const char *end = has_literal && has_two_sources && inst->bytes[0] >= LITERAL64
				  ? strrchr(text, ',')
				  : strchr(text, '\0');
	const char *space = end ? memrchr(text, ' ', (size_t)(end - text)) : NULL;
	if (space) {
		spelling->start = (size_t)(space + 1 - text);
		spelling->end = (size_t)(end - text);
	}
}

/* The one distance that the instruction holds; null if it has none. */
static const struct wl_distance *distance_in(const struct wl_survey *survey, struct wl_position at,
					     bool *is_only)
{
	const struct wl_distance *all = survey->distances.items;
	const struct wl_distance *found = NULL;
	*is_only = true;
	for (size_t i = wl_count_before(all, survey->distances.count, sizeof(*all), at);
	     i < survey->distances.count && wl_compare_positions(&all[i], &at) == 0; i++) {
		if (all[i].field == WL_IN_NO_FIELD || all[i].is_hint)
			continue;
		*is_only &= !found || wl_compare_positions(&found->to, &all[i].to) == 0;
		found = &all[i];
	}
	return found;
}

/* Whether the assembler would encode it as it is, if it were given labels. */
static bool keeps_its_form(const struct wl_processor *processor, const struct wl_inst *inst,
			   const struct wl_distance *distance)
{
	if (distance->field == WL_IN_BRANCH)
		return !wl_is(processor, WL_GFX10_1) || wl_simm16(inst) != 0x3f;
	const struct wl_operand *result = wl_operand(inst, WL_DST);
	int64_t literal = (int32_t)wl_field(inst, WL_FIELD_LITERAL, 0);
	/* What it can work out at once, it makes an inline constant if that is small enough. */
	bool may_shrink =
		literal >= -16 && literal <= 64 && distance->to.address <= distance->holder.address;
	return !may_shrink && inst->size == (result && result->count == 1 ? 8 : 12);
}

static void put_expression(const struct wl_statement_writer *writer, const struct wl_inst *inst,
			   const struct wl_distance *distance)
{
	const struct wl_labels *labels = writer->labels;
	struct wl_text *text = writer->text;
	if (distance->field == WL_IN_BRANCH) {
		wl_put_label_of(text, labels, distance->to, "", 0);
		return;
	}
	/* The other source may be a constant too. */
	bool is_wide = inst->size > 8;
	int64_t literal =
		is_wide ? (int64_t)wl_le64(inst->bytes + 4) : (int32_t)wl_le32(inst->bytes + 4);
	int64_t rest = (int64_t)((uint64_t)literal - (uint64_t)distance->value);
	int64_t lead =
		(int64_t)(distance->holder.address + 4 - distance->from.address + (uint64_t)rest);
	const struct wl_relocation_entry *got_entry = wl_got_entry_at(labels, distance->to);
	if (got_entry) {
		wl_put_referent(text, labels, got_entry, is_wide ? "@gotpcrel" : "@gotpcrel32@lo",
				lead);
	} else if (wl_section_near(labels, distance->to) !=
		   wl_section_near(labels, distance->holder)) {
		wl_put_label_of(text, labels, distance->to, is_wide ? "@rel64" : "@rel32@lo", lead);
	} else {
		wl_put_char(text, '(');
		wl_put_label_of(text, labels,
				distance->is_subtracted ? distance->from : distance->to, "", rest);
		wl_put(text, ")-(");
		wl_put_label_of(text, labels,
				distance->is_subtracted ? distance->to : distance->from, "", 0);
		wl_put_char(text, ')');
	}
}

static const char *suffix_for(const struct wl_relocation_entry *relocation,
			      const struct wl_inst *inst, struct wl_position at)
{
	return relocation->type < WL_COUNT_OF(relocation_types) && inst->size == 8 &&
			       relocation->at.address == at.address + 4
		       ? relocation_types[relocation->type].suffix
		       : NULL;
}

static void put_with_number(struct wl_statement_writer *writer, const struct wl_inst *inst,
			    const struct spelling *spelling, bool is_exact,
			    const struct wl_distance *distance)
{
	const struct wl_labels *labels = writer->labels;
	if (!is_exact)
		put_words(writer->text, inst->bytes, inst->size / 4U);
	wl_put(writer->text, is_exact ? "\t" : " // ");
	wl_put(writer->text, spelling->text);
	if (distance && distance->value && distance->field != WL_IN_RELOCATION &&
	    !wl_unreached_at(labels->survey, distance->holder)) {
		wl_printf(writer->text, " // a distance: from %" PRIx64 " to %" PRIx64,
			  distance->from.address, distance->to.address);
		writer->numeric_distances++;
		writer->unlinkable += wl_section_near(labels, distance->to) !=
				      wl_section_near(labels, distance->from);
	}
	wl_put_char(writer->text, '\n');
}

void wl_put_inst_statement(struct wl_statement_writer *writer, const struct wl_inst *inst,
			   struct wl_position at)
{
	const struct wl_survey *survey = writer->labels->survey;
	const struct wl_processor *processor = survey->tables.object->target.processor;
	struct spelling spelling;
	spelling.start = spelling.end = 0;
	wl_print_inst(processor, inst, spelling.text);
	bool is_exact = !(inst->classes & WL_UNKNOWN) &&
			wl_is_exact(writer->trial, WL_INSTRUCTION_PIECE,
				    (struct wl_bytes){ inst->bytes, inst->size });
	bool is_only = true;
	const struct wl_distance *distance = distance_in(survey, at, &is_only);
	const struct wl_relocation_entry *relocation =
		wl_relocation_within(&survey->tables, at, inst->size);
	if (is_exact && (relocation || distance))
		find_number(inst, &spelling);

	bool has_expression =
		spelling.end && (relocation ? suffix_for(relocation, inst, at) != NULL
					    : is_only && wl_is_symbolic(writer->labels, distance) &&
						      keeps_its_form(processor, inst, distance));
	if (!has_expression) {
		if (relocation)
			put_relocation(writer, relocation, relocation->at.address - at.address);
		put_with_number(writer, inst, &spelling, is_exact, distance);
		return;
	}
	wl_put_char(writer->text, '\t');
	wl_put_bytes(writer->text, spelling.text, spelling.start);
	if (relocation)
		wl_put_referent(writer->text, writer->labels, relocation,
				suffix_for(relocation, inst, at), 0);
	else
		put_expression(writer, inst, distance);
	wl_put(writer->text, spelling.text + spelling.end);
	wl_put_char(writer->text, '\n');
}
