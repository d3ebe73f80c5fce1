#include "lib/disasm/listing.h"

#include "analyzer/flow/code.h"
#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"
#include "lib/names.h"
#include "lib/sweep/sweep.h"

enum {
	ADDRESS_WIDTH = 8,
	COMMENT_COLUMN = 44, /* from the start of the instruction */
	PIECE_SIZE = 48 << 10,
	BANK_SIZE = 256,
	BATCH_SIZE = 32,
};

struct listing {
	struct wl_text *text;
	const struct wl_function *function;
	const struct wl_processor *processor;
	bool wave32;
	/* On gfx12.5, the reachable instructions that are still to come, with their VGPR banks. */
	const struct wl_inst *banked, *banked_end;
};

static void start_comment(struct wl_text *text, size_t inst_length)
{
	wl_put_spaces(text, COMMENT_COLUMN - (ptrdiff_t)inst_length);
	wl_style(text, WL_DIM);
	wl_put(text, " // ");
}

static void put_branch_target(const struct listing *listing, const struct wl_inst *inst,
			      uint64_t address)
{
	int64_t words = (int16_t)wl_field(inst, WL_FIELD_SIMM16, 0);
	uint64_t target = address + inst->size + (uint64_t)(4 * words);
	wl_put(listing->text, "to ");
	wl_put_hexadecimal(listing->text, target, 0);
	if (target - listing->function->address >= listing->function->size)
		wl_put(listing->text, ", outside the function");
	else if (target <= address)
		wl_put(listing->text, ", backward");
}

/* The instruction with its real registers, if any of them is outside the first bank. */
static const struct wl_inst *find_banked(struct listing *listing, const struct wl_inst *inst)
{
	while (listing->banked != listing->banked_end && listing->banked->bytes < inst->bytes)
		listing->banked++;
	if (listing->banked == listing->banked_end || listing->banked->bytes != inst->bytes)
		return NULL;
	WL_FOR_OPERANDS(operand, listing->banked)
		if (operand->reg >= WL_VGPR0 + BANK_SIZE)
			return listing->banked;
	return NULL;
}

/* "v257 <- v258, v3" */
static void put_vgprs(const struct listing *listing, const struct wl_inst *inst)
{
	const char *separator = "";
	for (unsigned i = 0; i < (unsigned)inst->defs + inst->uses; i++) {
		const struct wl_operand *operand = &inst->operands[i];
		if (i == inst->defs)
			separator = *separator ? " <- " : "<- ";
		if (operand->reg < WL_VGPR0 || operand->role == WL_OLD)
			continue;
		char name[WL_REGISTER_TEXT_SIZE];
		wl_put(listing->text, separator);
		wl_put(listing->text,
		       wl_register_name(listing->processor, operand->reg, operand->count, name));
		separator = ", ";
	}
}

static void put_address(struct wl_text *text, uint64_t address)
{
	wl_put_hexadecimal(text, address, ADDRESS_WIDTH);
	wl_put(text, ":  ");
}

static void put_inst(struct listing *listing, const struct wl_inst *inst, uint64_t address)
{
	struct wl_text *text = listing->text;
	put_address(text, address);
	char *room = wl_text_room(text, WL_INST_TEXT_SIZE);
	if (!room)
		return;
	size_t length = wl_print_inst(listing->processor, inst, room);
	text->size += length;

	const struct wl_inst *banked = find_banked(listing, inst);
	if (banked || inst->classes & (WL_UNAVAILABLE | WL_BRANCH)) {
		start_comment(text, length);
		if (inst->classes & WL_UNAVAILABLE)
			wl_printf(text, "not on %s", listing->processor->name);
		else if (banked)
			put_vgprs(listing, banked);
		else
			put_branch_target(listing, inst, address);
		wl_style(text, WL_PLAIN);
	}
	wl_put_char(text, '\n');
}

/* The end of a section, where it is too short for the instruction that starts there. */
static void put_remainder(struct wl_text *text, struct wl_bytes rest, uint64_t address)
{
	put_address(text, address);
	for (size_t i = 0; i < rest.size; i++)
		wl_printf(text, "%s0x%02x", i ? ", " : ".byte ", rest.data[i]);
	wl_put_char(text, '\n');
}

/* The brackets keep a function called "add" from reading as an address. */
static void put_heading(struct wl_text *text, const char *symbol)
{
	wl_put_char(text, '\n');
	wl_style(text, WL_BOLD);
	wl_put_char(text, '<');
	wl_put_symbol(text, symbol);
	wl_put(text, ">:");
	wl_style(text, WL_PLAIN);
	if (strncmp(symbol, "_Z", 2) == 0) {
		start_comment(text, COMMENT_COLUMN);
		wl_put_safe(text, symbol);
		wl_style(text, WL_PLAIN);
	}
	wl_put_char(text, '\n');
}

static struct listing start_listing(const struct wl_task *task)
{
	const struct wl_processor *processor = task->object->target.processor;
	struct listing listing = {
		.text = task->result,
		.function = task->function,
		.processor = processor,
		.wave32 = task->function->wave_size == 32,
	};
	/* Only control flow tells the banks, and the wave size of a function that is called. */
	bool has_banks = wl_is(processor, WL_GFX12_5);
	if (has_banks || (wl_is(processor, WL_GFX10_UP) && !task->function->wave_size)) {
		const struct wl_code *code = wl_follow(task->arena, task->object, task->function);
		/* Where nothing gives the size, the text is llvm-objdump's, which takes wave32. */
		listing.wave32 = code->wave32 || code->wave_size_guessed;
		if (has_banks && code->inst_count) {
			listing.banked = code->insts;
			listing.banked_end = code->insts + code->inst_count;
		}
	}
	return listing;
}

static void list_function(struct wl_task *task)
{
	const struct wl_function *function = task->function;
	struct listing listing = start_listing(task);
	put_heading(task->result, function->name);

	const struct wl_section *section = function->section;
	uint64_t offset = function->address - section->address;
	uint64_t end = offset + function->size;
	while (offset < end && offset < section->code.size) {
		struct wl_bytes rest = { section->code.data + offset, section->code.size - offset };
		struct wl_inst insts[BATCH_SIZE];
		struct wl_operand operands[BATCH_SIZE * WL_MAX_OPERANDS];
		/* Few instructions are longer than two words, so this seldom reads past the end. */
		size_t room = end - offset < 8 * BATCH_SIZE ? (end - offset + 7) / 8 : BATCH_SIZE;
		size_t count = wl_decode_run(listing.processor, listing.wave32, rest, 0, insts,
					     room, operands);
		if (!count) {
			put_remainder(task->result, rest, section->address + offset);
			return;
		}
		for (size_t n = 0; n < count && offset < end; offset += insts[n++].size)
			put_inst(&listing, &insts[n], section->address + offset);
		if (task->result->size >= PIECE_SIZE)
			wl_task_send(task);
	}
}

static void begin_object(void *context, const struct wl_object *object, size_t function_count)
{
	(void)function_count;
	struct wl_request *request = context;
	struct wl_text *text = &request->text;
	wl_put(text, request->report->summary.objects > 1 ? "\n" : "");
	wl_style(text, WL_CYAN);
	wl_put(text, "// ");
	wl_put_object(text, object);
	wl_style(text, WL_PLAIN);
	wl_put_char(text, '\n');
}

void wl_write_listings(struct wl_request *request)
{
	const struct wl_job job = { .context = request,
				    .work = list_function,
				    .begin_object = begin_object };
	wl_sweep(request, &job);
}
