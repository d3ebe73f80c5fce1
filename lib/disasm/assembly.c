/* Each section is gone through twice: to learn what it holds for the trial, and to write it. */
#include "lib/disasm/assembly.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analyzer/load/descriptor.h"
#include "analyzer/load/slices.h"
#include "lib/disasm/descriptor.h"
#include "lib/disasm/metadata.h"
#include "lib/disasm/statements.h"
#include "lib/fix/encode.h"
#include "lib/names.h"
#include "lib/sweep/sweep.h"

struct writer {
	struct wl_request *request;
	const struct wl_object *object;
	struct wl_arena arena;
	struct wl_survey survey;
	struct wl_labels labels;
	struct wl_trial trial;
	struct wl_statement_writer statements; /* has no text the first time */
};

/* A place in a section that is being gone through. */
struct cursor {
	const struct wl_written_section *section;
	struct wl_position at;
	const struct wl_asm_label *label, *labels_end; /* the next of the section's */
};

static void report(struct writer *writer, const char *message)
{
	wl_report_unchecked(writer->request,
			    &(struct wl_lint_problem){ .path = writer->object->path,
						       .member = writer->object->member,
						       .message = message });
}

static struct wl_bytes bytes_at(const struct cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor->section->elf.bytes.data;
	return (struct wl_bytes){ cursor->section->elf.bytes.size
					  ? start + (cursor->at.address -
						     cursor->section->at.address)
					  : NULL,
				  size };
}

/* Up to the next label, or to the end. */
static uint64_t room_at(const struct cursor *cursor)
{
	const struct wl_written_section *section = cursor->section;
	return (cursor->label < cursor->labels_end
			? cursor->label->at.address
			: section->at.address + section->elf.header.sh_size) -
	       cursor->at.address;
}

/* The anchor at or after the cursor, if it is a place that the assembler can be asked to align. */
static const struct wl_anchor *next_anchor(const struct writer *writer, const struct cursor *cursor)
{
	const struct wl_anchor *all = writer->survey.anchors.items;
	size_t index = wl_count_before(all, writer->survey.anchors.count, sizeof(*all), cursor->at);
	return index < writer->survey.anchors.count &&
			       all[index].at.section == cursor->at.section &&
			       all[index].at.address % all[index].alignment == 0 &&
			       all[index].alignment <= cursor->section->elf.header.sh_addralign
		       ? &all[index]
		       : NULL;
}

/* How many bytes from the cursor a .p2align stands for. */
static uint64_t padding_at(const struct writer *writer, const struct cursor *cursor)
{
	const struct wl_anchor *anchor = next_anchor(writer, cursor);
	uint64_t size = anchor ? anchor->at.address - cursor->at.address : 0;
	if (!size || size > anchor->padding || size > room_at(cursor) || size % 4)
		return 0;
	struct wl_bytes padding = bytes_at(cursor, size);
	return padding.data && wl_le32(padding.data) == (uint32_t)WL_S_NOP &&
			       4 * wl_equal_words(padding) == size
		       ? size
		       : 0;
}

static void put_symbol_attributes(struct wl_text *text, const struct wl_asm_label *label)
{
	const struct wl_symbol_entry *symbol = label->symbol;
	if (symbol->type == STT_FUNC)
		wl_put_char(text, '\n');
	if (symbol->binding != STB_LOCAL)
		wl_printf(text, "%s %s\n", symbol->binding == STB_WEAK ? ".weak" : ".globl",
			  label->name);
	if (symbol->type == STT_FUNC || symbol->type == STT_OBJECT)
		wl_printf(text, ".type %s,@%s\n", label->name,
			  symbol->type == STT_FUNC ? "function" : "object");
}

/* The kernel that .amdhsa_kernel would name to make this descriptor, or null. */
static const struct wl_asm_label *kernel_of(const struct writer *writer,
					    const struct wl_asm_label *descriptor,
					    struct wl_position entry)
{
	const struct wl_labels *labels = &writer->labels;
	const struct wl_section *section = wl_code_section_at(writer->object, entry);
	size_t length = strlen(descriptor->symbol->name) - strlen(".kd");
	if (!section)
		return NULL;
	entry.section = section->index;
	for (size_t i = wl_count_before(labels->all.items, labels->all.count, sizeof(*descriptor),
					entry);
	     i < labels->all.count && wl_compare_positions(&labels->all.items[i], &entry) == 0;
	     i++) {
		const struct wl_symbol_entry *symbol = labels->all.items[i].symbol;
		if (symbol && symbol->binding == descriptor->symbol->binding &&
		    strlen(symbol->name) == length &&
		    strncmp(symbol->name, descriptor->symbol->name, length) == 0)
			return &labels->all.items[i];
	}
	return NULL;
}

static struct wl_position entry_of(const struct writer *writer, const struct cursor *cursor)
{
	const struct wl_relocation_entry *relocation = wl_relocation_within(
		&writer->survey.tables, wl_plus(cursor->at, WL_ENTRY_OFFSET_AT), 1);
	return relocation
		       ? wl_plus(wl_plus(relocation->symbol->at, relocation->addend),
				 -WL_ENTRY_OFFSET_AT)
		       : wl_plus(cursor->at,
				 (int64_t)wl_le64(bytes_at(cursor, 0).data + WL_ENTRY_OFFSET_AT));
}

static void put_descriptor(struct writer *writer, const struct cursor *cursor,
			   const struct wl_asm_label *label)
{
	const size_t behind = WL_ENTRY_OFFSET_AT + 8;
	struct wl_text *text = writer->statements.text;
	struct wl_bytes bytes = bytes_at(cursor, WL_DESCRIPTOR_SIZE);
	if (!text) {
		wl_add_piece(&writer->trial, WL_DESCRIPTOR_PIECE, bytes);
		return;
	}
	struct wl_position entry = entry_of(writer, cursor);
	const struct wl_asm_label *kernel = kernel_of(writer, label, entry);
	if (kernel && wl_is_exact(&writer->trial, WL_DESCRIPTOR_PIECE, bytes)) {
		wl_put_descriptor(text, writer->object->target.processor, kernel->name, bytes);
		return;
	}
	wl_put(text, "// No .amdhsa_kernel gives this descriptor.\n");
	put_symbol_attributes(text, label);
	wl_printf(text, ".size %s, %d\n%s:\n", label->name, WL_DESCRIPTOR_SIZE, label->name);
	wl_put_numbers(text, (struct wl_bytes){ bytes.data, WL_ENTRY_OFFSET_AT });
	wl_put(text, "\t.quad ");
	wl_put_label_of(text, &writer->labels, entry, "", WL_ENTRY_OFFSET_AT);
	wl_put(text, "-.\n");
	wl_put_numbers(text, wl_after(bytes, behind));
}

/* Writes the labels at the cursor, but for that of a descriptor, which is returned. */
static const struct wl_asm_label *pass_labels(struct writer *writer, struct cursor *cursor)
{
	struct wl_text *text = writer->statements.text;
	const struct wl_asm_label *first = cursor->label;
	const struct wl_asm_label *descriptor = NULL;
	while (cursor->label < cursor->labels_end && !room_at(cursor))
		cursor->label++;
	for (const struct wl_asm_label *label = first; label < cursor->label; label++) {
		if (!descriptor && label->symbol && wl_names_kernel_header(label->symbol) &&
		    label->symbol->type != WL_STT_HSA_KERNEL && cursor->section->elf.bytes.size &&
		    room_at(cursor) >= WL_DESCRIPTOR_SIZE) {
			descriptor = label;
		} else if (text) {
			if (label->symbol)
				put_symbol_attributes(text, label);
			wl_put_label(text, &writer->labels, label);
			wl_put(text, ":\n");
		}
	}
	return descriptor;
}

/* How many bytes from the cursor on are data, and no instructions. */
static uint64_t data_at(const struct writer *writer, const struct cursor *cursor)
{
	const struct wl_stretch *unreached = wl_unreached_at(&writer->survey, cursor->at);
	uint64_t room = room_at(cursor);
	if (!(cursor->section->elf.header.sh_flags & SHF_EXECINSTR) ||
	    !cursor->section->elf.bytes.size)
		return room;
	if (!unreached)
		return 0;
	room = MIN(room, unreached->at.address + unreached->size - cursor->at.address);
	if (wl_is_data(unreached))
		return room;
	if (cursor->at.address % 4)
		return MIN(room, 4 - cursor->at.address % 4);
	struct wl_bytes rest = bytes_at(cursor, room);
	size_t run = rest.data && room >= 4 ? wl_equal_words(rest) : 0;
	bool is_padding = run >= WL_SHORTEST_FILL || (run && !wl_le32(rest.data));
	return is_padding ? 4 * run : 0;
}

/* Returns how many bytes it has dealt with. */
static uint64_t pass_statement(struct writer *writer, const struct cursor *cursor)
{
	struct wl_bytes rest = bytes_at(cursor, room_at(cursor));
	uint64_t data = data_at(writer, cursor);
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	if (data || !wl_decode(writer->object->target.processor, writer->trial.wave32, rest.data,
			       rest.size, &inst, operands)) {
		rest.size = data ? data : rest.size;
		if (writer->statements.text)
			wl_put_data_statements(&writer->statements, rest, cursor->at);
		return rest.size;
	}
	if (writer->statements.text)
		wl_put_inst_statement(&writer->statements, &inst, cursor->at);
	else if (!(inst.classes & WL_UNKNOWN))
		wl_add_piece(&writer->trial, WL_INSTRUCTION_PIECE,
			     (struct wl_bytes){ inst.bytes, inst.size });
	return inst.size;
}

static void put_section_header(struct wl_text *text, const struct wl_written_section *section,
			       bool is_unique)
{
	const GElf_Shdr *header = &section->elf.header;
	const char *type = header->sh_type == SHT_NOBITS       ? "nobits"
			   : header->sh_type == SHT_INIT_ARRAY ? "init_array"
			   : header->sh_type == SHT_FINI_ARRAY ? "fini_array"
							       : "progbits";
	wl_printf(text, "\n.section %s,\"a%s%s\",@%s", section->elf.name,
		  header->sh_flags & SHF_WRITE ? "w" : "",
		  header->sh_flags & SHF_EXECINSTR ? "x" : "", type);
	if (!is_unique)
		wl_printf(text, ",unique,%" PRIu32, section->index);
	wl_printf(text, "\n.p2align %d\n",
		  header->sh_addralign ? __builtin_ctzll(header->sh_addralign) : 0);
}

static void pass_section(struct writer *writer, const struct wl_written_section *section)
{
	const struct wl_labels *labels = &writer->labels;
	struct wl_text *text = writer->statements.text;
	const struct wl_asm_label *all = labels->all.items;
	struct cursor cursor = {
		.section = section,
		.at = section->at,
		.label = all + wl_count_before(all, labels->all.count, sizeof(*all),
					       (struct wl_position){ section->index, 0 }),
		.labels_end = all + wl_count_before(all, labels->all.count, sizeof(*all),
						    (struct wl_position){ section->index + 1, 0 }),
	};
	/* The assembler knows the flags of a section for mergeable data by its name. */
	bool is_unique = !writer->object->relocatable || strcmp(section->elf.name, ".text") == 0 ||
			 strcmp(section->elf.name, ".rodata") == 0;
	if (text)
		put_section_header(text, section, is_unique);
	for (;;) {
		const struct wl_anchor *anchor = text ? next_anchor(writer, &cursor) : NULL;
		if (anchor && anchor->at.address == cursor.at.address &&
		    cursor.at.address != section->at.address)
			wl_printf(text, ".p2align %d\n", __builtin_ctz(anchor->alignment));
		const struct wl_asm_label *descriptor = pass_labels(writer, &cursor);
		if (!room_at(&cursor))
			return;
		if (descriptor)
			put_descriptor(writer, &cursor, descriptor);
		uint64_t size = descriptor ? WL_DESCRIPTOR_SIZE : padding_at(writer, &cursor);
		cursor.at.address += size ? size : pass_statement(writer, &cursor);
	}
}

static void pass_note(void *context, struct wl_bytes contents)
{
	struct writer *writer = context;
	struct wl_text *text = writer->statements.text;
	if (!text) {
		wl_add_piece(&writer->trial, WL_METADATA_PIECE, contents);
	} else if (wl_is_exact(&writer->trial, WL_METADATA_PIECE, contents)) {
		wl_put_char(text, '\n');
		wl_put_metadata(text, contents);
	} else {
		wl_printf(text,
			  "\n// No .amdgpu_metadata gives this note.\n.section .note,\"a\",@note\n"
			  ".p2align 2\n\t.long 7, %zu, %d\n\t.asciz \"AMDGPU\"\n.p2align 2\n",
			  contents.size, WL_NT_METADATA);
		wl_put_numbers(text, contents);
		wl_put(text, ".p2align 2\n");
	}
}

/* Code comes first, because .amdhsa_kernel takes the binding from a symbol that is there. */
static void pass_object(struct writer *writer)
{
	for (int code = 1; code >= 0; code--) {
		for (size_t i = 0; i < writer->labels.sections.count; i++) {
			const struct wl_written_section *section =
				&writer->labels.sections.items[i];
			if (!(section->elf.header.sh_flags & SHF_EXECINSTR) == !code)
				pass_section(writer, section);
		}
	}
	wl_elf_notes(writer->survey.tables.elf, "AMDGPU", WL_NT_METADATA, pass_note, writer);
}

static void put_visibility(struct wl_text *text, const struct wl_symbol_entry *symbol,
			   const char *name)
{
	static const char *const directives[] = { NULL, ".internal", ".hidden", ".protected" };
	if (symbol->visibility)
		wl_printf(text, "%s %s\n", directives[symbol->visibility], name);
}

/* These come last, or a descriptor would take its kernel's visibility. */
static void put_sizes_and_visibility(struct writer *writer)
{
	struct wl_text *text = writer->statements.text;
	wl_put_char(text, '\n');
	for (size_t i = 0; i < writer->labels.all.count; i++) {
		const struct wl_asm_label *label = &writer->labels.all.items[i];
		const struct wl_symbol_entry *symbol = label->symbol;
		if (!symbol)
			continue;
		put_visibility(text, symbol, label->name);
		struct wl_position end = wl_plus(symbol->at, (int64_t)symbol->size);
		if (symbol->size && symbol->type == STT_FUNC &&
		    wl_section_near(&writer->labels, end) ==
			    wl_section_near(&writer->labels, symbol->at)) {
			wl_printf(text, ".size %s, ", label->name);
			wl_put_label_of(text, &writer->labels, end, "", 0);
			wl_printf(text, "-%s\n", label->name);
		} else if (symbol->size && !wl_names_kernel_header(symbol)) {
			wl_printf(text, ".size %s, %" PRIu64 "\n", label->name, symbol->size);
		}
	}
	const struct wl_tables *tables = &writer->survey.tables;
	for (size_t i = 0; i < tables->symbols.count; i++) {
		const struct wl_symbol_entry *symbol = &tables->symbols.items[i];
		const char *name = writer->labels.names[i];
		if (!name || symbol->section != SHN_UNDEF)
			continue;
		put_visibility(text, symbol, name);
		if (symbol->binding == STB_WEAK)
			wl_printf(text, ".weak %s\n", name);
	}
}

static void put_heading(struct writer *writer)
{
	struct wl_text *text = writer->statements.text;
	const struct wl_object *object = writer->object;
	char target[WL_TARGET_NAME_SIZE];
	bool needs_wave64 = !writer->trial.wave32 && !wl_fixed_wave_size(object->target.processor);
	wl_printf(text, "// clang -target amdgcn-amd-amdhsa -mcpu=%s%s%s k.s -o k.%s\n",
		  wl_target_name(&object->target, target), needs_wave64 ? " -mwavefrontsize64" : "",
		  object->relocatable ? " -c" : "", object->relocatable ? "o" : "co");
	wl_put_target_directives(text, object);
}

/* The assembler has one wave size for the whole text. It changes only how lane masks are named. */
static bool takes_wave32(const struct wl_object *object)
{
	for (size_t i = 0; i < object->function_count; i++)
		if (object->functions[i].wave_size)
			return object->functions[i].wave_size == 32;
	return true;
}

static void note_numeric_distances(struct writer *writer)
{
	struct wl_text note = { 0 };
	wl_put_object(&note, writer->object);
	wl_put(&note, ": before you move code, mind ");
	wl_put_count(&note, writer->statements.numeric_distances, "line");
	wl_put(&note, " marked \"a distance\", where a label cannot stand for the number");
	wl_send(writer->request, WL_LINT_NOTE, &note);
}

static bool write_object(void *context, struct wl_error *error)
{
	struct writer *writer = context;
	const struct wl_object *object = writer->object;
	if (object->version < 4)
		return wl_fail(error, "LLVM assembles only HSA code objects of version 4 or later");
	if (!wl_survey(&writer->arena, object, &writer->survey, error) ||
	    !wl_make_labels(&writer->arena, &writer->survey, &writer->labels, error))
		return false;
	writer->trial = (struct wl_trial){ .arena = &writer->arena,
					   .object = object,
					   .wave32 = takes_wave32(object) };
	writer->statements =
		(struct wl_statement_writer){ .labels = &writer->labels, .trial = &writer->trial };
	pass_object(writer);
	if (!wl_run_trial(&writer->trial, writer->request->options->load.assembler, error))
		report(writer,
		       wl_arena_printf(
			       &writer->arena,
			       "the text was not tried, and may not give the same bytes: %s",
			       error->message));

	writer->statements.text = &writer->request->text;
	put_heading(writer);
	pass_object(writer);
	put_sizes_and_visibility(writer);
	if (writer->statements.numeric_distances)
		note_numeric_distances(writer);
	if (writer->statements.unlinkable)
		report(writer, "an address in another section has to stay a number, which is right "
			       "only if the linker lays the sections out as before");
	return true;
}

static void begin_object(void *context, const struct wl_object *object, size_t function_count)
{
	(void)function_count;
	struct writer writer = { .request = context, .object = object };
	struct wl_error error;
	if (writer.request->report->summary.objects > 1)
		report(&writer, "assembly text holds one code object, and this is a further one; "
				"`wavelint list --extract DIR` takes them apart");
	else if (!wl_arena_run(&writer.arena, write_object, &writer, &error))
		report(&writer, error.message);
	wl_arena_free(&writer.arena);
}

static void pass_function(struct wl_task *task)
{
	(void)task;
}

void wl_write_assembly(struct wl_request *request)
{
	wl_sweep(request, &(struct wl_job){ .context = request,
					    .work = pass_function,
					    .begin_object = begin_object });
}
