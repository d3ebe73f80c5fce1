#include "lib/report/diagnostic.h"

#include <inttypes.h>

#include "lib/catalog.h"
#include "lib/names.h"

enum {
	MAX_LABEL_COLUMN = 80 /* a longer instruction pushes only its own label to the right */
};

enum wl_style wl_severity_style(enum wl_severity severity)
{
	static const enum wl_style styles[] = {
		[WL_NOTE] = WL_CYAN, [WL_WARNING] = WL_YELLOW, [WL_ERROR] = WL_RED
	};
	return styles[severity];
}

void wl_put_finding_place(struct wl_text *text, const struct wl_finding *finding)
{
	wl_put_place(text, finding->path, finding->member, finding->target);
	wl_put_char(text, ' ');
	wl_put_symbol(text, finding->function);
	if (finding->callee) {
		wl_put(text, " -> ");
		wl_put_symbol(text, finding->callee);
	}
	uint64_t start = finding->callee ? finding->callee_address : finding->function_address;
	bool before = finding->address < start;
	wl_put(text, before ? "-0x" : "+0x");
	wl_put_hexadecimal(text, before ? start - finding->address : finding->address - start, 0);
}

void wl_put_location(struct wl_text *text, const struct wl_location *location)
{
	wl_put_safe(text, location->file);
	wl_put_char(text, ':');
	wl_put_unsigned(text, location->line);
}

static void put_places(struct wl_text *text, const struct wl_finding *finding)
{
	wl_put_char(text, '\n');
	wl_put_styled(text, WL_BLUE, "  --> ");
	wl_put_finding_place(text, finding);
	for (size_t i = 0; i < finding->source_count; i++) {
		const struct wl_location *location = &finding->source[i];
		wl_put(text, i ? "\n      inlined at " : ", ");
		wl_put_location(text, location);
		if (location->function && finding->source_count > 1) {
			wl_put(text, " in ");
			wl_put_symbol(text, location->function);
		}
	}
}

struct columns {
	unsigned address_digits;
	size_t instruction;
};

static void put_instruction(struct wl_text *text, struct columns columns, uint64_t address,
			    const char *instruction, const char *label, enum wl_style style)
{
	wl_put_char(text, '\n');
	wl_put_spaces(text, 3 + columns.address_digits - wl_hex_digits(address));
	wl_style(text, WL_DIM);
	wl_put(text, "0x");
	wl_put_hexadecimal(text, address, 0);
	wl_style(text, WL_PLAIN);
	wl_put(text, "  ");
	wl_put(text, instruction);
	if (label && *label) {
		wl_put_spaces(text, (ptrdiff_t)(columns.instruction - strlen(instruction)));
		wl_put(text, "   ");
		wl_put_styled(text, style, label);
	}
}

static struct columns measure(const struct wl_finding *finding)
{
	struct columns columns = { wl_hex_digits(finding->address), strlen(finding->instruction) };
	if (finding->cause_instruction) {
		columns.address_digits = wl_hex_digits(finding->address | finding->cause_address);
		if (strlen(finding->cause_instruction) > columns.instruction)
			columns.instruction = strlen(finding->cause_instruction);
	}
	if (columns.instruction > MAX_LABEL_COLUMN)
		columns.instruction = MAX_LABEL_COLUMN;
	return columns;
}

static void put_cause(struct wl_text *text, struct columns columns,
		      const struct wl_finding *finding)
{
	put_instruction(text, columns, finding->cause_address, finding->cause_instruction,
			finding->cause_label, WL_BLUE);
	const struct wl_location *location = &finding->cause_source;
	if (!location->file)
		return;
	wl_put(text, *finding->cause_label ? ", " : "   ");
	if (strcmp(location->file, finding->source[0].file) == 0)
		wl_printf(text, "line %" PRIu32, location->line);
	else
		wl_put_location(text, location);
}

void wl_put_details(struct wl_text *text, const struct wl_finding *finding)
{
	put_places(text, finding);
	struct columns columns = measure(finding);
	if (finding->cause_instruction)
		put_cause(text, columns, finding);
	if (finding->between) {
		wl_put_char(text, '\n');
		wl_put_spaces(text, 7 + columns.address_digits);
		wl_put(text, "... ");
		wl_put_safe(text, finding->between);
	}
	put_instruction(text, columns, finding->address, finding->instruction, finding->label,
			wl_severity_style(finding->severity));
	if (finding->help) {
		wl_put_char(text, '\n');
		wl_put_styled(text, WL_GREEN, "  help: ");
		wl_put_safe_lines(text, finding->help, "; ");
	}
}

void wl_put_needed_fix(struct wl_text *text, const struct wl_finding *finding)
{
	if (!finding->fix)
		return;
	wl_put(text, "   needs `");
	wl_put_safe_lines(text, finding->fix, "; ");
	wl_put_char(text, '`');
}

void wl_put_headline(struct wl_text *text, enum wl_severity severity, const char *rule,
		     const char *message)
{
	wl_style(text, wl_severity_style(severity));
	wl_put(text, wl_severity_names[severity]);
	wl_put_char(text, '[');
	wl_put(text, rule);
	wl_put_char(text, ']');
	wl_style(text, WL_PLAIN);
	wl_style(text, WL_BOLD);
	wl_put(text, ": ");
	wl_put_safe(text, message);
	wl_style(text, WL_PLAIN);
}

void wl_put_finding(struct wl_text *text, const struct wl_finding *finding)
{
	wl_put_headline(text, finding->severity, finding->rule, finding->message);
	wl_put_details(text, finding);
	wl_put_char(text, '\n');
}

void wl_put_finding_message(struct wl_text *text, const struct wl_finding *finding)
{
	wl_put_safe(text, finding->message);
	wl_put_details(text, finding);
}

void wl_put_problem(struct wl_text *text, const struct wl_lint_problem *problem)
{
	wl_put_place(text, problem->path, problem->member, problem->target);
	if (problem->function) {
		wl_put_char(text, ' ');
		wl_put_symbol(text, problem->function);
	}
	wl_put(text, ": ");
	wl_put_safe_lines(text, problem->message, "\n");
}

/* "2 errors, 1 warning". False if there are none. */
static bool put_finding_counts(struct wl_text *text, const struct wl_lint_summary *summary)
{
	const uint64_t counts[] = { summary->notes, summary->warnings, summary->errors };
	bool any = false;
	for (int severity = WL_ERROR; severity >= WL_NOTE; severity--) {
		if (!counts[severity])
			continue;
		wl_put(text, any ? ", " : "");
		wl_style(text, wl_severity_style((enum wl_severity)severity));
		wl_put_count(text, counts[severity], wl_severity_names[severity]);
		wl_style(text, WL_PLAIN);
		any = true;
	}
	return any;
}

static void put_checked(struct wl_text *text, const struct wl_lint_summary *summary)
{
	if (!put_finding_counts(text, summary))
		wl_put_styled(text, summary->problems ? WL_PLAIN : WL_GREEN,
			      summary->baselined ? "no new findings" : "no findings");
	wl_put(text, " in ");
	wl_put_count(text, summary->functions, "function");
	wl_put(text, " (");
	wl_put_count(text, summary->objects, "code object");
	wl_put(text, ", ");
	wl_put_count(text, summary->instructions, "instruction");
	wl_put_char(text, ')');
	if (summary->waived)
		wl_printf(text, "; %" PRIu64 " waived", summary->waived);
	if (summary->baselined)
		wl_printf(text, "; %" PRIu64 " in the baseline", summary->baselined);
	if (summary->stale)
		wl_printf(text, "; %" PRIu64 " in the baseline did not occur", summary->stale);
	if (summary->other_targets) {
		wl_put(text, "; ");
		wl_put_count(text, summary->other_targets, "code object");
		wl_put(text, " for other targets passed over");
	}
	if (summary->undecided)
		wl_printf(text, "; %" PRIu64 " %s undecided", summary->undecided,
			  summary->undecided == 1 ? "LDS access or search"
						  : "LDS accesses or searches");
	if (summary->unreached_bytes) {
		wl_put(text, "; ");
		wl_put_count(text, summary->unreached_bytes, "byte");
		wl_put(text, " not reached");
	}
}

void wl_put_summary(struct wl_text *text, const struct wl_lint_summary *summary)
{
	if (summary->problems) {
		wl_put_styled(text, WL_RED, "incomplete: ");
		wl_put_count(text, summary->problems, "problem");
		wl_put(text, summary->objects ? " kept some code from being checked; "
					      : ", and nothing was checked");
	}
	if (summary->objects || !summary->problems)
		put_checked(text, summary);
	wl_put_char(text, '\n');
}
