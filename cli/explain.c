/* wavelint explain: one rule's cause, examples, targets and sources. */
#include "cli/command.h"
#include "cli/overwrite.h"
#include "hazards/former_names.h"
#include "lib/catalog.h"
#include "lib/report/diagnostic.h"

static void put_examples(struct wl_text *text, const struct wl_rule *rule)
{
	wl_style(text, WL_BOLD);
	wl_printf(text, "\nFailing, on %s:\n", rule->example.target);
	wl_style(text, WL_PLAIN);
	wl_put_example(text, &rule->example, WL_FAILING, "    ");
	wl_put_styled(text, WL_BOLD, "\nCured:\n");
	wl_put_example(text, &rule->example, WL_GUARDED, "    ");
}

static void put_facts(struct wl_text *text, const struct wl_rule *rule)
{
	static const char sources[] = "Sources:  ";
	wl_put_styled(text, WL_BOLD, "\nGroup:    ");
	wl_put(text, rule->group);
	wl_put_styled(text, WL_BOLD, "\nTargets:  ");
	wl_put_archs(text, rule->targets);
	wl_put_styled(text, WL_BOLD, "\nLLVM 22:  ");
	wl_put(text, rule->in_llvm22 ? "guards against it too\n" : "does not guard against it\n");
	for (size_t i = 0; i < WL_COUNT_OF(rule->sources) && rule->sources[i]; i++) {
		if (i)
			wl_put_spaces(text, sizeof(sources) - 1);
		else
			wl_put_styled(text, WL_BOLD, sources);
		wl_put_wrapped(text, rule->sources[i], sizeof(sources) - 1);
	}
}

static void put_rule(struct wl_text *text, const struct wl_rule *rule)
{
	wl_put_headline(text, rule->severity, rule->name, rule->summary);
	wl_put(text, "\n\n");
	wl_put_wrapped(text, rule->why, 0);
	if (rule->example.code)
		put_examples(text, rule);
	put_facts(text, rule);
}

static void put_successors(struct wl_text *text, const char *former_name)
{
	struct wl_text words = { 0 };
	wl_printf(&words, "`%s` is a former name. Its findings are now %sunder", former_name,
		  wl_former_name_is_of_notes(former_name) ? "notes " : "");
	for (size_t n = 0; wl_successor_of(former_name, n); n++)
		wl_printf(&words, "%s`%s`",
			  !n					? " "
			  : wl_successor_of(former_name, n + 1) ? ", "
								: " or ",
			  wl_successor_of(former_name, n));
	wl_put(&words, ". In a waiver or with --disable, it still stands for just those findings.");
	wl_put_wrapped(text, wl_text_string(&words), 0);
	wl_text_free_part(&words, text);
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	wl_require_rules(arguments, arguments->operands);
	struct wl_output output;
	if (!wl_open_output(arguments, &output, WL_WRITES_REPORT))
		return WL_EXIT_TROUBLE;
	const char *separator = "";
	for (size_t n = 0; n < arguments->operands.count; n++) {
		const char *name = arguments->operands.items[n];
		if (wl_is_former_name(name)) {
			wl_put(&output.text, separator);
			put_successors(&output.text, name);
			name = wl_successor_of(name, 0);
			separator = "\n";
		}
		for (size_t i = 0; i < wl_catalog_size(); i++) {
			if (!wl_names_rule(name, wl_catalog_at(i)))
				continue;
			wl_put(&output.text, separator);
			put_rule(&output.text, wl_catalog_at(i));
			separator = "\n\n";
		}
	}
	return wl_output_close(&output) ? WL_EXIT_CLEAN : WL_EXIT_TROUBLE;
}

const struct wl_command wl_explain_command = {
	.name = "explain",
	.operands = "RULE...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "show a rule's cause, a failing and a cured example, and sources",
	.details = "The name of a group stands for all its rules.",
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_COLOR,
	.run = run,
};
