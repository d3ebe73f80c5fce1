#include "lib/disasm/trial.h"

#include <stdio.h>
#include <unistd.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"
#include "analyzer/load/descriptor.h"
#include "analyzer/load/state.h"
#include "analyzer/load/text/assemblers.h"
#include "lib/disasm/descriptor.h"
#include "lib/disasm/metadata.h"

enum {
	SLOT_SIZE = 32, /* more than any instruction */
	FILLER = 0xa5,
	/* One to learn what is refused, and one to compare; but an error can hide the next. */
	MOST_RUNS = 4,
};

struct wl_piece {
	struct wl_bytes bytes;
	enum wl_piece_kind kind;
	bool differs;
	size_t first_line; /* in the last text */
};

void wl_add_piece(struct wl_trial *trial, enum wl_piece_kind kind, struct wl_bytes bytes)
{
	*WL_APPEND(trial->arena, &trial->pieces) =
		(struct wl_piece){ .bytes = bytes, .kind = kind };
}

static int compare_pieces(const void *left, const void *right)
{
	const struct wl_piece *a = left;
	const struct wl_piece *b = right;
	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	if (a->bytes.size != b->bytes.size)
		return a->bytes.size < b->bytes.size ? -1 : 1;
	return memcmp(a->bytes.data, b->bytes.data, a->bytes.size);
}

bool wl_is_exact(const struct wl_trial *trial, enum wl_piece_kind kind, struct wl_bytes bytes)
{
	struct wl_piece key = { .bytes = bytes, .kind = kind };
	const struct wl_piece *piece =
		trial->pieces.count ? bsearch(&key, trial->pieces.items, trial->pieces.count,
					      sizeof(key), compare_pieces)
				    : NULL;
	return !piece || !piece->differs;
}

void wl_put_target_directives(struct wl_text *text, const struct wl_object *object)
{
	char target[WL_TARGET_NAME_SIZE];
	wl_printf(text,
		  ".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n.amdhsa_code_object_version %u\n",
		  wl_target_name(&object->target, target), object->version);
}

static void put_piece(struct wl_text *text, const struct wl_trial *trial,
		      const struct wl_piece *piece)
{
	const struct wl_processor *processor = trial->object->target.processor;
	char line[WL_INST_TEXT_SIZE];
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	if (piece->kind == WL_METADATA_PIECE) {
		wl_put_metadata(text, piece->bytes);
	} else if (piece->kind == WL_DESCRIPTOR_PIECE) {
		snprintf(line, sizeof(line), "k%td", piece - trial->pieces.items);
		wl_put(text, ".rodata\n");
		wl_put_descriptor(text, processor, line, piece->bytes);
	} else if (wl_decode(processor, trial->wave32, piece->bytes.data, piece->bytes.size, &inst,
			     operands)) {
		wl_print_inst(processor, &inst, line);
		wl_printf(text, "%s\n.balign %d, %d\n", line, SLOT_SIZE, FILLER);
	}
}

static void put_pieces(struct wl_text *text, struct wl_trial *trial)
{
	size_t lines = 0;
	size_t counted = 0;
	wl_put_target_directives(text, trial->object);
	wl_put(text, ".text\n");
	for (size_t i = 0; i < trial->pieces.count; i++) {
		struct wl_piece *piece = &trial->pieces.items[i];
		for (; counted < text->size; counted++)
			lines += text->data[counted] == '\n';
		piece->first_line = lines + 1;
		if (!piece->differs)
			put_piece(text, trial, piece);
	}
}

static bool assemble(const struct wl_trial *trial, const struct wl_tool *tool,
		     const struct wl_text *text, struct wl_run *run, struct wl_error *error)
{
	const struct wl_target *target = &trial->object->target;
	int input = wl_memory_file_of((struct wl_bytes){ (const uint8_t *)text->data, text->size },
				      error);
	if (input < 0)
		return false;
	const struct wl_assembler_job job = {
		.tool = tool,
		.triple = "amdgcn-amd-amdhsa",
		.processor = target->processor->name,
		.target = target,
		.mode = trial->wave32 || wl_fixed_wave_size(target->processor) ? 0 : WL_WAVE64_MODE,
		.input = input,
	};
	bool ran = wl_run_assembler(NULL, &job, run, error);
	close(input);
	return ran;
}

/* False if it is the line of no piece, or of one that was known to differ. */
static bool refuse_line(struct wl_trial *trial, size_t line)
{
	size_t low = 0;
	for (size_t high = trial->pieces.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (trial->pieces.items[middle].first_line <= line)
			low = middle + 1;
		else
			high = middle;
	}
	bool is_new = low && !trial->pieces.items[low - 1].differs;
	if (is_new)
		trial->pieces.items[low - 1].differs = true;
	return is_new;
}

static bool note_errors(struct wl_trial *trial, struct wl_bytes messages)
{
	static const char mark[] = "<stdin>:";
	bool found = false;
	for (const uint8_t *at; (at = wl_find_text(messages, mark));) {
		messages = wl_after(messages, (size_t)(at - messages.data) + strlen(mark));
		size_t line = 0;
		size_t length = 0;
		for (; length < messages.size && messages.data[length] >= '0' &&
		       messages.data[length] <= '9';
		     length++)
			line = 10 * line + messages.data[length] - '0';
		const uint8_t *space = memchr(messages.data, ' ', messages.size);
		if (space &&
		    wl_starts_with(wl_after(messages, (size_t)(space - messages.data)), " error"))
			found |= refuse_line(trial, line);
	}
	return found;
}

/* Takes a piece's part from the start of `rest`, and says whether that differs. */
static bool take_differs(const struct wl_piece *piece, struct wl_bytes *rest)
{
	const size_t note_header = 20; /* three words and "AMDGPU" */
	const uint8_t *old = piece->bytes.data;
	size_t size = piece->bytes.size;
	struct wl_bytes new = *rest;
	size_t room = piece->kind == WL_INSTRUCTION_PIECE ? SLOT_SIZE : WL_DESCRIPTOR_SIZE;
	if (piece->kind == WL_METADATA_PIECE)
		room = note_header +
		       (new.size < note_header ? 0 : (wl_le32(new.data + 4) + UINT64_C(3)) / 4 * 4);
	if (room > new.size)
		return true;
	*rest = wl_after(new, room);

	if (piece->kind == WL_METADATA_PIECE)
		return wl_le32(new.data + 4) != size ||
		       memcmp(new.data + note_header, old, size) != 0;
	if (piece->kind == WL_INSTRUCTION_PIECE)
		return size + 4 > room || memcmp(new.data, old, size) != 0 ||
		       wl_le32(new.data + size) != FILLER * UINT32_C(0x01010101);
	const size_t behind = WL_ENTRY_OFFSET_AT + 8;
	return memcmp(new.data, old, WL_ENTRY_OFFSET_AT) != 0 ||
	       memcmp(new.data + behind, old + behind, size - behind) != 0;
}

static bool compare(struct wl_trial *trial, struct wl_bytes image, struct wl_error *error)
{
	static const char *const names[] = { [WL_INSTRUCTION_PIECE] = ".text",
					     [WL_DESCRIPTOR_PIECE] = ".rodata",
					     [WL_METADATA_PIECE] = ".note" };
	struct wl_bytes rest[WL_COUNT_OF(names)] = { 0 };
	struct wl_elf elf;
	if (!wl_elf_open(&elf, image, error))
		return false;
	for (size_t kind = 0; kind < WL_COUNT_OF(names); kind++) {
		struct wl_elf_section section;
		if (wl_elf_find_section(&elf, names[kind], &section))
			rest[kind] = section.bytes;
	}
	for (size_t i = 0; i < trial->pieces.count; i++) {
		struct wl_piece *piece = &trial->pieces.items[i];
		piece->differs = piece->differs || take_differs(piece, &rest[piece->kind]);
	}
	wl_elf_close(&elf);
	return true;
}

static bool try_pieces(struct wl_trial *trial, const struct wl_tool *tool, struct wl_error *error)
{
	for (unsigned n = 0; n < MOST_RUNS; n++) {
		struct wl_text text = { 0 };
		struct wl_run run = { 0 };
		put_pieces(&text, trial);
		if (text.failed)
			wl_fail(error, "out of memory");
		bool ran = !text.failed && assemble(trial, tool, &text, &run, error);
		wl_text_free(&text);
		if (!ran)
			return false;
		bool done = run.succeeded && compare(trial, run.output->bytes, error);
		bool goes_on = !run.succeeded && note_errors(trial, run.messages->bytes);
		wl_run_release(&run);
		if (done)
			return true;
		if (!goes_on)
			break;
	}
	return wl_fail(error, "%s does not assemble for %s and code object version %u", tool->path,
		       trial->object->target.processor->name, trial->object->version);
}

bool wl_run_trial(struct wl_trial *trial, const char *assembler, struct wl_error *error)
{
	size_t kept = 0;
	WL_SORT(&trial->pieces, compare_pieces);
	for (size_t i = 0; i < trial->pieces.count; i++)
		if (!kept ||
		    compare_pieces(&trial->pieces.items[i], &trial->pieces.items[kept - 1]) != 0)
			trial->pieces.items[kept++] = trial->pieces.items[i];
	trial->pieces.count = kept;

	struct wl_tool tool;
	if (wl_find_assembler(assembler, &tool, error) && try_pieces(trial, &tool, error))
		return true;
	trial->pieces.count = 0;
	return false;
}
