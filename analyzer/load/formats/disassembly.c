/*
 * What `wavelint disasm` or `llvm-objdump -d` has printed, whole or in part, and perhaps edited.
 * It is made into assembly that keeps its line numbers and, unless lines were added, its addresses.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/base/text.h"
#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"
#include "analyzer/load/limits.h"
#include "analyzer/load/scan.h"
#include "analyzer/load/text/disassembly_line.h"
#include "analyzer/load/text/includes.h"

enum {
	LARGEST_KEPT_START = 16 << 20, /* the code is preceded by as many bytes */
	LARGEST_GAP = 1 << 20,
};

/* One code section of one object. */
struct part {
	struct wl_lexer start;
	uint32_t end_line;
	struct wl_bytes name, target;
	struct wl_text addresses, targets; /* of uint64_t: the lines', and their branches' */
	bool is_edited, has_symbol, is_data;
};

struct converter {
	const struct part *part;
	const struct wl_processor *processor; /* or null */
	struct wl_text text;
	struct wl_bytes symbol; /* that stands before the next instruction */
	struct wl_bytes function;
	uint64_t base, last_address;
	bool started, falls_through, has_gap;
};

static bool recognise(struct wl_bytes data)
{
	struct wl_bytes start = { data.data, MIN(data.size, WL_SNIFF_BYTES) };
	struct wl_lexer lexer = wl_lexer_start(start, 1);
	/* Lines of llvm-objdump's with no heading among them are assembly as they stand. */
	for (struct wl_disassembly_line line; wl_next_disassembly_line(&lexer, &line);) {
		if (line.kind == WL_OTHER_LINE)
			return false;
		if (line.kind == WL_SYMBOL_LINE || line.kind == WL_SECTION_LINE ||
		    line.has_leading_address)
			return !memchr(start.data, '\0', start.size) &&
			       (wl_find_text(start, "s_") || wl_find_text(start, "v_"));
	}
	return false;
}

static struct wl_bytes last_operand(struct wl_bytes instruction)
{
	const uint8_t *space = memrchr(instruction.data, ' ', instruction.size);
	return wl_after(instruction,
			space ? (size_t)(space + 1 - instruction.data) : instruction.size);
}

/* llvm-objdump may show a label, but then it shows the words too. */
static bool branch_target(const struct wl_disassembly_line *line, uint64_t *target,
			  uint16_t *offset)
{
	struct wl_bytes text = line->text;
	uint64_t number = line->words[0];
	if (line->kind != WL_CODE_LINE ||
	    !(wl_starts_with(text, "s_branch") || wl_starts_with(text, "s_cbranch") ||
	      wl_starts_with(text, "s_call")) ||
	    wl_starts_with(text, "s_cbranch_g_fork") || wl_starts_with(text, "s_cbranch_join") ||
	    (!wl_read_number(last_operand(text), &number) && !line->word_count))
		return false;
	*offset = (uint16_t)number;
	*target = line->address + 4 + (uint64_t)(4 * (int64_t)(int16_t)number);
	return true;
}

static int compare_addresses(const void *left, const void *right)
{
	return (wl_le64(left) > wl_le64(right)) - (wl_le64(left) < wl_le64(right));
}

static bool is_among(const struct wl_text *addresses, uint64_t address)
{
	return addresses->size &&
	       bsearch(&address, addresses->data, addresses->size / sizeof(address),
		       sizeof(address), compare_addresses);
}

/* Reads on from `part->start` to the next object or section. */
static struct wl_lexer survey_part(struct part *part)
{
	struct wl_lexer lexer = part->start;
	for (struct wl_disassembly_line line;;) {
		struct wl_lexer before = lexer;
		if (!wl_next_disassembly_line(&lexer, &line) || line.kind == WL_OBJECT_LINE ||
		    line.kind == WL_SECTION_LINE) {
			part->end_line = before.line;
			lexer = before;
			break;
		}
		uint64_t target = 0;
		uint16_t offset = 0;
		part->is_edited |= line.kind == WL_OTHER_LINE;
		part->has_symbol |= line.kind == WL_SYMBOL_LINE;
		if (line.kind == WL_CODE_LINE)
			wl_put_bytes(&part->addresses, &line.address, sizeof(line.address));
		if (branch_target(&line, &target, &offset))
			wl_put_bytes(&part->targets, &target, sizeof(target));
	}
	struct wl_text *lists[] = { &part->addresses, &part->targets };
	for (size_t i = 0; i < WL_COUNT_OF(lists); i++)
		if (lists[i]->size)
			qsort(lists[i]->data, lists[i]->size / sizeof(uint64_t), sizeof(uint64_t),
			      compare_addresses);
	return lexer;
}

static void put_with_name(struct wl_text *text, const char *before, struct wl_bytes name,
			  const char *after)
{
	wl_printf(text, "%s\"", before);
	for (size_t i = 0; i < name.size; i++) {
		bool is_plain = name.data[i] >= ' ' && !strchr("\"\\", name.data[i]);
		wl_put_bytes(text, is_plain ? &name.data[i] : (const uint8_t *)"?", 1);
	}
	wl_printf(text, "\"%s", after);
}

static void end_function(struct converter *converter)
{
	if (!converter->function.size)
		return;
	put_with_name(&converter->text, ".size ", converter->function, "");
	put_with_name(&converter->text, ", .-", converter->function, "\n");
}

static void start_function(struct converter *converter)
{
	converter->function =
		converter->symbol.size ? converter->symbol : wl_bytes_of_text("unnamed");
	put_with_name(&converter->text, ".type ", converter->function, ",@function\n");
	put_with_name(&converter->text, "", converter->function, ":\n");
}

/* llvm-objdump prints a label as it does a function. */
static bool starts_function(const struct converter *converter,
			    const struct wl_disassembly_line *line)
{
	if (!converter->started || !converter->symbol.size)
		return !converter->started && converter->part->has_symbol;
	return line->has_leading_address ||
	       (!converter->falls_through && !wl_starts_with(converter->symbol, "label") &&
		!is_among(&converter->part->targets, line->address));
}

/* Calls through s_getpc rely on the distances between functions. */
static void put_origin(struct converter *converter, uint64_t address)
{
	if (!converter->started && (!converter->part->has_symbol || address > LARGEST_KEPT_START))
		converter->base = address;
	bool is_near = !converter->started || address - converter->last_address <= LARGEST_GAP;
	if (!converter->part->is_edited && is_near && converter->base != UINT64_MAX &&
	    address - converter->base <= WL_MAX_FUNCTION_BYTES)
		wl_printf(&converter->text, ".org %#" PRIx64 "\n", address - converter->base);
	else
		converter->base = UINT64_MAX;
}

/* Whether its text is what its words say, so that nobody has edited it. */
static bool is_as_printed(const struct converter *converter, const struct wl_disassembly_line *line)
{
	char text[WL_INST_TEXT_SIZE];
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	return converter->processor &&
	       wl_decode(converter->processor, true, (const uint8_t *)line->words,
			 4 * line->word_count, &inst, operands) &&
	       wl_print_inst(converter->processor, &inst, text) == line->text.size &&
	       memcmp(text, line->text.data, line->text.size) == 0;
}

static void put_instruction(struct converter *converter, const struct wl_disassembly_line *line)
{
	struct wl_text *text = &converter->text;
	struct wl_bytes last = last_operand(line->text);
	size_t before_last = line->text.size - last.size;
	uint64_t target = 0;
	uint16_t offset = 0;
	/* In an object that is not linked, such a literal is still to be filled in. */
	bool is_open = wl_starts_with(line->text, "s_add") &&
		       (wl_word_is(last, "lit(0x0)") || wl_word_is(last, "lit64(0x0)") ||
			(line->word_count == 2 && !line->words[1]));
	if (branch_target(line, &target, &offset)) {
		wl_put_bytes(text, line->text.data, before_last);
		/* Given a label, the assembler would mend gfx10.1's bad offset. */
		if (offset != 0x3f && is_among(&converter->part->addresses, target))
			wl_printf(text, ".Lat_%" PRIx64, target);
		else
			wl_put_unsigned(text, offset);
	} else if (is_open) {
		wl_put_bytes(text, line->text.data, before_last);
		wl_put(text, wl_starts_with(last, "lit64") ? "wavelint.unknown@rel64"
							   : "wavelint.unknown@rel32@lo");
	} else if (wl_word_is(line->text, "v_cndmask_b32_e32 v0, s0, v0, vcc")) {
		/* Zeros, which pad code. They read so before gfx10, and LLVM refuses that. */
		wl_put(text, ".long 0");
	} else if (is_as_printed(converter, line)) {
		for (size_t i = 0; i < line->word_count; i++)
			wl_printf(text, "%s%#" PRIx32, i ? ", " : ".long ", line->words[i]);
	} else {
		wl_put_bytes(text, line->text.data, line->text.size);
	}
}

static void put_code(struct converter *converter, const struct wl_disassembly_line *line)
{
	static const char *const ends[] = { "s_endpgm",	  "s_setpc_b64", "s_set_pc_i64",
					    "s_code_end", "s_branch",	 NULL };
	struct wl_text *text = &converter->text;
	bool is_listed = line->kind == WL_CODE_LINE;
	bool starts = starts_function(converter, line);
	if (starts)
		end_function(converter);
	if (is_listed && (starts || converter->has_gap || !converter->started))
		put_origin(converter, line->address);
	if (starts)
		start_function(converter);
	if (is_listed && is_among(&converter->part->targets, line->address))
		wl_printf(text, ".Lat_%" PRIx64 ":\n", line->address);
	wl_printf(text, "# %" PRIu32 " \"<stdin>\"\n", line->number);
	put_instruction(converter, line);

	struct wl_bytes mnemonic = wl_first_name(line->text);
	if (!wl_word_is(mnemonic, "s_nop"))
		converter->falls_through = !wl_word_in(mnemonic, ends);
	converter->last_address = is_listed ? line->address : converter->last_address;
	converter->started = true;
	converter->has_gap = false;
	converter->symbol.size = 0;
}

static void convert(struct converter *converter)
{
	const struct part *part = converter->part;
	if (part->target.size)
		wl_printf(&converter->text, ".amdgcn_target \"amdgcn-amd-amdhsa--%.*s\"\n",
			  (int)MIN(part->target.size, WL_TARGET_NAME_SIZE),
			  (const char *)part->target.data);
	struct wl_lexer lexer = part->start;
	for (struct wl_disassembly_line line;
	     lexer.line < part->end_line && wl_next_disassembly_line(&lexer, &line);) {
		const uint8_t *waiver = wl_find_text(line.comment, "wavelint:");
		if (line.kind == WL_SYMBOL_LINE)
			converter->symbol = line.text;
		else if (line.kind == WL_CODE_LINE || line.kind == WL_OTHER_LINE)
			put_code(converter, &line);
		converter->has_gap |= line.kind == WL_ZEROS_LINE;
		if (waiver) {
			wl_put(&converter->text, " // ");
			wl_put_bytes(&converter->text, waiver,
				     (size_t)(line.comment.data + line.comment.size - waiver));
		}
		wl_put_char(&converter->text, '\n');
	}
	end_function(converter);
}

static void scan_part(const struct wl_place *place, const struct part *part)
{
	const struct wl_target *given = place->scan->options.target;
	struct converter converter = { .part = part, .processor = given ? given->processor : NULL };
	convert(&converter);

	char label[256] = "listing";
	if (part->name.size)
		snprintf(label, sizeof(label), "%.*s", (int)MIN(part->name.size, sizeof(label) - 1),
			 (const char *)part->name.data);
	struct wl_error error;
	struct wl_place inside = wl_place_inside(place, label);
	inside.store = wl_store_adopt((uint8_t *)converter.text.data, converter.text.size, &error);
	if (!inside.store || converter.text.failed || part->addresses.failed ||
	    part->targets.failed)
		wl_report_problem(place, "out of memory");
	else if (!given && !part->target.size)
		wl_report_problem(place, "the listing names no target; choose one with --target, "
					 "as in --target gfx942");
	else
		wl_report_found(&inside, (struct wl_bytes){ 0 },
				&(struct wl_source_text){ .bytes = inside.store->bytes,
							  .name = place->name,
							  .first_line = 1,
							  .preprocessed = true });
	wl_store_release(inside.store);
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	/* In a directory it is a by-product, and the object that it shows is what counts. */
	if (!place->required)
		return data.size;
	if (place->scan->options.refuse_assembly)
		return wl_report_problem(place,
					 "a listing is not accepted here; give its code object");
	if (data.size > WL_MAX_ASSEMBLY_BYTES)
		return wl_report_problem(place, "the listing is over the limit of 256 MiB");

	struct part part = { .start = wl_lexer_start(data, 1) };
	for (bool goes_on = true; goes_on && !wl_scan_done(place);) {
		struct wl_lexer lexer = survey_part(&part);
		struct wl_disassembly_line line;
		if (part.addresses.size && !part.is_data)
			scan_part(place, &part);
		wl_text_free(&part.addresses);
		wl_text_free(&part.targets);
		goes_on = wl_next_disassembly_line(&lexer, &line);
		bool is_section = line.kind == WL_SECTION_LINE;
		part = (struct part){ .start = lexer,
				      .name = is_section ? part.name : line.text,
				      .target = is_section ? part.target : line.target,
				      .is_data =
					      is_section && !wl_starts_with(line.text, ".text") };
	}
	return data.size;
}

const struct wl_format wl_disassembly_format = {
	.recognise = recognise,
	.scan = scan,
	.largest = WL_MAX_ASSEMBLY_BYTES,
};
