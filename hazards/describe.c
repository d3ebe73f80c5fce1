#include "hazards/describe.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/isa/print.h"
#include "analyzer/load/source.h"
#include "hazards/fingerprint.h"
#include "hazards/rules/cures.h"

enum {
	DEEPEST_INLINING = 32
};

struct writer {
	struct wl_arena *arena;
	const struct wl_code *code;
	const struct wl_hazard *hazard;
};

static const char *inst_text(struct wl_arena *arena, const struct wl_code *code, uint32_t index)
{
	char *text = WL_NEW(arena, char, WL_INST_TEXT_SIZE);
	wl_print_inst(code->processor, &code->insts[index], text);
	return text;
}

static uint64_t address_of(const struct wl_code *code, uint32_t index)
{
	return wl_address(code, &code->insts[index]);
}

static const char *counted(struct wl_arena *arena, unsigned count, const char *unit)
{
	return wl_arena_printf(arena, "%u %s%s", count, unit, count == 1 ? "" : "s");
}

static const char *distance_text(const struct writer *writer, unsigned count)
{
	return counted(writer->arena, count,
		       writer->hazard->guard.valu_slots ? "VALU slot" : "wait state");
}

static unsigned missing(const struct wl_hazard *hazard)
{
	return (unsigned)hazard->guard.wait_states + hazard->guard.valu_slots;
}

static const char *expand(const struct writer *writer, const char *text)
{
	const struct wl_hazard *hazard = writer->hazard;
	for (const char *mark = NULL; text && (mark = strchr(text, '$'));) {
		char name[WL_REGISTER_TEXT_SIZE];
		const char *value = mark[1] == 'r'
					    ? wl_register_name(writer->code->processor, hazard->reg,
							       hazard->count, name)
					    : distance_text(writer, missing(hazard));
		text = wl_arena_printf(writer->arena, "%.*s%s%s", (int)(mark - text), text, value,
				       mark + 2);
	}
	return text;
}

static const char *add_line(struct wl_arena *arena, const char *lines, const char *line)
{
	return lines ? wl_arena_printf(arena, "%s\n%s", lines, line) : line;
}

static const char *guard_text(const struct writer *writer)
{
	const struct wl_guard *guard = &writer->hazard->guard;
	const struct wl_processor *processor = writer->code->processor;
	char *waits = WL_NEW(writer->arena, char, WL_WAITS_TEXT_SIZE);
	const char *text = *wl_print_waits(processor, &guard->waits, waits) ? waits : NULL;
	for (unsigned left = guard->wait_states, states = 0; left; left -= states) {
		states = left < wl_longest_nop(processor) ? left : wl_longest_nop(processor);
		text = add_line(writer->arena, text,
				wl_arena_printf(writer->arena, "s_nop %u", states - 1));
	}
	for (unsigned n = 0; n < guard->valu_slots; n++)
		text = add_line(writer->arena, text, "v_nop");
	return guard->text ? add_line(writer->arena, text, guard->text) : text;
}

static const char *help_text(const struct writer *writer, const struct wl_finding *finding)
{
	const struct wl_hazard *hazard = writer->hazard;
	if (hazard->help || !finding->fix)
		return expand(writer, hazard->help);
	if (hazard->guard.valu_slots > 1)
		return wl_arena_printf(writer->arena, "put %u `v_nop` before %#" PRIx64,
				       hazard->guard.valu_slots, finding->address);
	const char *quoted = "";
	for (const char *line = finding->fix; *line; line += *line == '\n') {
		int length = (int)strcspn(line, "\n");
		quoted = wl_arena_printf(writer->arena, "%s%s`%.*s`", quoted,
					 *quoted ? ", then " : "", length, line);
		line += length;
	}
	return wl_arena_printf(writer->arena, "put %s before 0x%" PRIx64, quoted, finding->address);
}

static const char *label_text(const struct writer *writer)
{
	const struct wl_hazard *hazard = writer->hazard;
	if (hazard->label)
		return expand(writer, hazard->label);
	if (hazard->counts_distance)
		return wl_arena_printf(writer->arena, "needs %u", hazard->have + missing(hazard));
	const char *text = NULL;
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++)
		if (hazard->guard.waits.count[counter] != WL_NO_WAIT)
			text = wl_arena_printf(writer->arena, "%s %s(%u)", text ? text : "needs",
					       wl_counter_name(writer->code->processor, counter),
					       hazard->guard.waits.count[counter]);
	if (hazard->further_uses)
		return wl_arena_printf(writer->arena, "%s, with the %s after it", text,
				       counted(writer->arena, hazard->further_uses, "early use"));
	return text ? text : "";
}

/* People put these between two instructions in the belief that they space them. */
static const char *barrier_between(const struct writer *writer)
{
	static const char names[][20] = { [WL_SCHED_BARRIER] = "sched_barrier",
					  [WL_SCHED_GROUP_BARRIER] = "sched_group_barrier",
					  [WL_IGLP_OPT] = "iglp_opt",
					  [WL_WAVE_BARRIER] = "wave barrier" };
	const struct wl_code *code = writer->code;
	const struct wl_hazard *hazard = writer->hazard;
	size_t count = 0;
	const struct wl_comment *comments = wl_comments_of(code->object, code->function, &count);
	uint64_t after = address_of(code, hazard->cause);
	uint32_t last = hazard->via != WL_NONE ? hazard->via : hazard->inst;

	size_t low = 0;
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (comments[middle].address <= after)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count && comments[low].address <= address_of(code, last); low++)
		if (comments[low].kind != WL_ALLOW)
			return wl_arena_printf(writer->arena,
					       "the %s on line %" PRIu32
					       " emits no code, and guards nothing",
					       names[comments[low].kind], comments[low].line);
	return NULL;
}

static const char *timing_text(const struct writer *writer)
{
	const struct wl_hazard_timing *timing = &writer->hazard->timing;
	bool at_barrier = writer->code->insts[writer->hazard->inst].classes & WL_BARRIER;
	const char *least = wl_arena_printf(writer->arena, "%s after %s at the least",
					    at_barrier ? "reached" : "used",
					    counted(writer->arena, timing->least, "cycle"));
	if (!timing->operation)
		return wl_arena_printf(writer->arena, "%s; it needs %u", least, timing->latency);
	if (writer->hazard->risk == WL_RISK_UNLIKELY)
		return wl_arena_printf(writer->arena, "%s, far more than %s was ever seen to take",
				       least, timing->operation);
	return wl_arena_printf(writer->arena,
			       timing->is_measured ? "%s; %s takes %u or more"
						   : "%s; %s is assumed to take %u or more",
			       least, timing->operation, timing->latency);
}

static const char *between_text(const struct writer *writer)
{
	const struct wl_hazard *hazard = writer->hazard;
	struct wl_arena *arena = writer->arena;
	const char *text = NULL;
	if (hazard->counts_distance)
		text = distance_text(writer, hazard->have);
	else if (hazard->distance >= 0)
		text = wl_arena_printf(arena, "as few as %s",
				       counted(arena, (unsigned)hazard->distance, "instruction"));
	if (hazard->via != WL_NONE)
		text = wl_arena_printf(arena, "%s%sby the branch at 0x%" PRIx64, text ? text : "",
				       text ? ", " : "", address_of(writer->code, hazard->via));
	if (hazard->timing.least)
		text = wl_arena_printf(arena, "%s%s%s", text ? text : "", text ? ": " : "",
				       timing_text(writer));
	const char *barrier = barrier_between(writer);
	return text && barrier ? wl_arena_printf(arena, "%s; %s", text, barrier)
	       : text	       ? text
			       : barrier;
}

static void locate(const struct writer *writer, struct wl_finding *finding)
{
	struct wl_source_line lines[DEEPEST_INLINING];
	size_t count = wl_authors_lines(writer->code->object, writer->code->function->section,
					finding->address, lines, WL_COUNT_OF(lines));
	struct wl_location *locations = WL_NEW(writer->arena, struct wl_location, count);
	for (size_t n = 0; n < count; n++)
		locations[n] =
			(struct wl_location){ lines[n].file, lines[n].function, lines[n].line };
	finding->source = locations;
	finding->source_count = count;
	if (count && finding->cause_instruction &&
	    wl_authors_lines(writer->code->object, writer->code->function->section,
			     finding->cause_address, lines, 1))
		finding->cause_source =
			(struct wl_location){ lines[0].file, lines[0].function, lines[0].line };
}

static void name_callee(const struct writer *writer, struct wl_finding *finding)
{
	const struct wl_code *code = writer->code;
	const struct wl_function *callee =
		writer->hazard->inst < code->own_inst_count
			? NULL
			: wl_function_before(code->object, code->function->section,
					     finding->address);
	if (callee) {
		finding->callee = callee->name;
		finding->callee_address = callee->address;
	}
}

static void add_former_fingerprints(const struct writer *writer, struct wl_full_finding *full)
{
	const char *names[WL_MOST_FORMER_NAMES];
	for (size_t n = wl_former_names(&full->finding, names); n--;)
		full->former_fingerprints[n] =
			names[n] == full->finding.rule
				? full->fingerprint
				: wl_fingerprint(names[n], writer->code, writer->hazard->inst);
}

/* LLVM's passes see one function at a time, and take a call to wait for every load. */
static bool crosses_call(const struct wl_code *code, const struct wl_hazard *hazard)
{
	if (hazard->cause == WL_NONE)
		return false;
	bool crosses =
		hazard->inst >= code->own_inst_count || hazard->cause >= code->own_inst_count;
	const struct wl_block *end = wl_block_of(code, hazard->inst);
	for (const struct wl_block *block = wl_block_of(code, hazard->cause);
	     hazard->distance >= 0 && code->calls_out.count && block < end && block->callee;
	     block++)
		crosses |= code->blocks[block->callee->entries[0]].first >= code->own_inst_count;
	return crosses;
}

static bool is_in_llvm22(const struct writer *writer)
{
	const struct wl_rule *rule = writer->hazard->rule;
	return rule->in_llvm22 && !crosses_call(writer->code, writer->hazard) &&
	       !(rule->escapes_llvm22 &&
		 rule->escapes_llvm22(writer->arena, writer->code, writer->hazard));
}

/* Memory and the other waves take their own time. Within a wave, the pipeline's is fixed. */
static enum wl_risk risk_of(const struct wl_hazard *hazard)
{
	static const char *const racy_groups[] = { "counters", "lds", "barriers", "ordering" };
	if (hazard->risk)
		return hazard->risk;
	if (hazard->severity != WL_ERROR)
		return hazard->severity == WL_WARNING ? WL_RISK_UNPROVED : WL_RISK_COVERED;
	for (size_t n = 0; n < WL_COUNT_OF(racy_groups); n++)
		if (*hazard->rule->group == *racy_groups[n] &&
		    !strcmp(hazard->rule->group, racy_groups[n]))
			return WL_RISK_RACY;
	return WL_RISK_EXPOSED;
}

void wl_outline(const struct wl_code *code, const struct wl_hazard *hazard,
		struct wl_full_finding *full)
{
	uint32_t cause = hazard->cause == WL_NONE ? hazard->inst : hazard->cause;
	*full = (struct wl_full_finding){
		.finding = {
			.rule = hazard->rule->name,
			.group = hazard->rule->group,
			.severity = hazard->severity,
			.risk = risk_of(hazard),
			.path = code->object->path,
			.member = code->object->member,
			.function = code->function->name,
			.function_address = code->function->address,
			.address = address_of(code, hazard->inst),
			.distance = hazard->distance,
			.uses = 1 + hazard->further_uses,
		},
		.processor = code->processor,
		.need = { hazard->guard.waits, (uint8_t)missing(hazard) },
		.cause_operation = wl_op_name(code->insts[cause].op),
		.has_cause = hazard->cause != WL_NONE,
		.classes = code->insts[hazard->inst].classes,
	};
}

void wl_describe(struct wl_arena *arena, const struct wl_code *code, const struct wl_hazard *hazard,
		 struct wl_full_finding *full)
{
	const struct writer writer = { arena, code, hazard };
	struct wl_finding *finding = &full->finding;
	finding->target =
		wl_target_name(&code->object->target, WL_NEW(arena, char, WL_TARGET_NAME_SIZE));
	finding->instruction = inst_text(arena, code, hazard->inst);
	finding->label = label_text(&writer);
	finding->message =
		expand(&writer, hazard->message ? hazard->message : hazard->rule->summary);
	finding->fix = guard_text(&writer);
	finding->in_llvm22 = is_in_llvm22(&writer);
	finding->help = help_text(&writer, finding);
	if (hazard->cause != WL_NONE) {
		finding->cause_instruction = inst_text(arena, code, hazard->cause);
		finding->cause_address = address_of(code, hazard->cause);
		finding->cause_label =
			hazard->cause_label ? expand(&writer, hazard->cause_label) : "";
		finding->between = between_text(&writer);
	}
	locate(&writer, finding);
	const char *cure = wl_source_cure(code, hazard, finding);
	if (cure)
		finding->help = wl_arena_printf(arena, "%s. In assembly, %s", cure, finding->help);
	name_callee(&writer, finding);
	wl_hash_text(full->fingerprint, finding->fingerprint);
	add_former_fingerprints(&writer, full);
}

const char *const *wl_describe_gaps(struct wl_arena *arena, const struct wl_code *code,
				    size_t *count)
{
	WL_LIST(const char *) reasons = { 0 };
	WL_LIST(const char *) lines = { 0 };
	for (size_t n = 0; n < code->gaps.count; n++) {
		const struct wl_gap *gap = &code->gaps.items[n];
		bool known = false;
		for (size_t r = 0; r < reasons.count; r++)
			known |= reasons.items[r] == gap->reason;
		if (known)
			continue;
		size_t repeats = 0;
		for (size_t later = n + 1; later < code->gaps.count; later++)
			repeats += code->gaps.items[later].reason == gap->reason;

		const char *line = gap->reason;
		if (gap->inst != WL_NONE)
			line = wl_arena_printf(arena, "`%s` at 0x%" PRIx64 ": %s",
					       inst_text(arena, code, gap->inst),
					       address_of(code, gap->inst), line);
		if (repeats)
			line = wl_arena_printf(arena, "%s (and %zu more like it)", line, repeats);
		*WL_APPEND(arena, &reasons) = gap->reason;
		*WL_APPEND(arena, &lines) = line;
	}
	*count = lines.count;
	return lines.items;
}
