/* wavelint rules: the rules as a table, as JSON, or as the page docs/rules.md. */
#include <stdlib.h>

#include "cli/command.h"
#include "cli/overwrite.h"
#include "lib/catalog.h"
#include "lib/options.h"
#include "lib/report/diagnostic.h"
#include "lib/report/json.h"

/* The rules to show, with each group's together. */
struct listing {
	const struct wl_rule **rules;
	size_t count;
};

static bool is_first_of_group(size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (strcmp(wl_catalog_at(i)->group, wl_catalog_at(index)->group) == 0)
			return false;
	return true;
}

static struct listing select_rules(const struct wl_target *target)
{
	size_t size = wl_catalog_size();
	struct listing listing = { .rules = wl_allocate(size, sizeof(const struct wl_rule *)) };
	for (size_t first = 0; first < size; first++) {
		if (!is_first_of_group(first))
			continue;
		for (size_t i = first; i < size; i++) {
			const struct wl_rule *rule = wl_catalog_at(i);
			if (strcmp(rule->group, wl_catalog_at(first)->group) == 0 &&
			    (!target || wl_is(target->processor, rule->targets)))
				listing.rules[listing.count++] = rule;
		}
	}
	return listing;
}

static bool starts_group(struct listing listing, size_t index)
{
	return !index || strcmp(listing.rules[index]->group, listing.rules[index - 1]->group) != 0;
}

static void put_table(struct wl_text *text, struct listing listing)
{
	int width = 0;
	for (size_t i = 0; i < listing.count; i++)
		if ((int)strlen(listing.rules[i]->name) > width)
			width = (int)strlen(listing.rules[i]->name);

	for (size_t i = 0; i < listing.count; i++) {
		const struct wl_rule *rule = listing.rules[i];
		if (starts_group(listing, i)) {
			wl_put(text, i ? "\n" : "");
			wl_put_styled(text, WL_BOLD, rule->group);
			wl_put_char(text, '\n');
		}
		wl_printf(text, "  %-*s  ", width, rule->name);
		wl_style(text, wl_severity_style(rule->severity));
		wl_printf(text, "%-7s", wl_severity_names[rule->severity]);
		wl_style(text, WL_PLAIN);
		wl_printf(text, "  %s ", rule->summary);
		wl_style(text, WL_DIM);
		wl_put_char(text, '[');
		wl_put_archs(text, rule->targets);
		wl_put_char(text, ']');
		wl_style(text, WL_PLAIN);
		wl_put_char(text, '\n');
	}
	wl_put(text, "\n`wavelint explain RULE` gives a rule's cause, examples and sources.\n");
}

static void put_json_example(struct wl_json *json, const struct wl_example *example)
{
	struct wl_text code = { 0 };
	wl_json_object(json, "example");
	wl_json_string(json, "target", example->target);
	wl_put_example(&code, example, WL_FAILING, "");
	wl_json_string(json, "failing", wl_text_string(&code));
	code.size = 0;
	wl_put_example(&code, example, WL_GUARDED, "");
	wl_json_string(json, "cured", wl_text_string(&code));
	wl_json_end(json);
	wl_text_free(&code);
}

static void put_json_rule(struct wl_json *json, const struct wl_rule *rule)
{
	wl_json_object(json, NULL);
	wl_json_string(json, "name", rule->name);
	wl_json_string(json, "group", rule->group);
	wl_json_string(json, "severity", wl_severity_names[rule->severity]);
	wl_json_array(json, "targets");
	for (size_t i = 0; i < wl_processor_count; i++)
		if (wl_is(&wl_processors[i], rule->targets))
			wl_json_string(json, NULL, wl_processors[i].name);
	wl_json_end(json);
	wl_json_string(json, "summary", rule->summary);
	wl_json_string(json, "why", rule->why);
	wl_json_array(json, "sources");
	for (size_t i = 0; i < WL_COUNT_OF(rule->sources) && rule->sources[i]; i++)
		wl_json_string(json, NULL, rule->sources[i]);
	wl_json_end(json);
	wl_json_bool(json, "in_llvm22", rule->in_llvm22);
	if (rule->example.code)
		put_json_example(json, &rule->example);
	wl_json_end(json);
}

static void put_json(struct wl_text *text, struct listing listing)
{
	struct wl_json json = { .text = text, .line_depth = 2 };
	wl_json_array(&json, NULL);
	for (size_t i = 0; i < listing.count; i++)
		put_json_rule(&json, listing.rules[i]);
	wl_json_end(&json);
}

/* Names such as v_mad_mix* must not turn into emphasis. Code spans are left as they are. */
static void put_prose(struct wl_text *text, const char *prose)
{
	bool in_code = false;
	for (; *prose; prose++) {
		in_code ^= *prose == '`';
		if (!in_code && strchr("*<|", *prose))
			wl_put_char(text, '\\');
		wl_put_char(text, *prose);
	}
}

static void put_markdown_index(struct wl_text *text, struct listing listing)
{
	wl_put(text,
	       "| Rule | Group | Severity | Targets | What it finds |\n|---|---|---|---|---|\n");
	for (size_t i = 0; i < listing.count; i++) {
		const struct wl_rule *rule = listing.rules[i];
		wl_printf(text, "| [%s](#%s) | %s | %s | ", rule->name, rule->name, rule->group,
			  wl_severity_names[rule->severity]);
		wl_put_archs(text, rule->targets);
		wl_put(text, " | ");
		put_prose(text, rule->summary);
		wl_put(text, " |\n");
	}
}

static void put_markdown_rule(struct wl_text *text, const struct wl_rule *rule)
{
	wl_printf(text, "\n### %s\n\n**%s**: ", rule->name, wl_severity_names[rule->severity]);
	put_prose(text, rule->summary);
	wl_put(text, ".\n\n");
	put_prose(text, rule->why);
	if (rule->example.code) {
		wl_printf(text, "\n\nFailing, on %s:\n\n```asm\n", rule->example.target);
		wl_put_example(text, &rule->example, WL_FAILING, "");
		wl_put(text, "```\n\nCured:\n\n```asm\n");
		wl_put_example(text, &rule->example, WL_GUARDED, "");
		wl_put(text, "```");
	}
	wl_put(text, "\n\n- Targets: ");
	wl_put_archs(text, rule->targets);
	wl_printf(text, "\n- LLVM 22 guards against it: %s\n", rule->in_llvm22 ? "yes" : "no");
	for (size_t i = 0; i < WL_COUNT_OF(rule->sources) && rule->sources[i]; i++) {
		wl_put(text, "- Source: ");
		put_prose(text, rule->sources[i]);
		wl_put_char(text, '\n');
	}
}

static void put_markdown(struct wl_text *text, struct listing listing)
{
	text->colour = false;
	wl_put(text,
	       "# Rules\n\n"
	       "`wavelint rules --format markdown -o docs/rules.md` writes this page from the rule "
	       "tables, so edit\nthose and not the page. `wavelint explain RULE` shows the same in "
	       "a terminal.\n\n"
	       "A rule's severity is the highest that it reports. `--disable` and waivers take the "
	       "name of a rule\nor of a group.\n\n");
	put_markdown_index(text, listing);
	for (size_t i = 0; i < listing.count; i++) {
		if (starts_group(listing, i))
			wl_printf(text, "\n## Group `%s`\n", listing.rules[i]->group);
		put_markdown_rule(text, listing.rules[i]);
	}
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct wl_output output;
	if (!wl_open_output(arguments, &output, WL_WRITES_REPORT))
		return WL_EXIT_TROUBLE;
	struct listing listing = select_rules(arguments->lint->load.target);
	if (wl_format_is(arguments, "json"))
		put_json(&output.text, listing);
	else if (wl_format_is(arguments, "markdown"))
		put_markdown(&output.text, listing);
	else
		put_table(&output.text, listing);
	free(listing.rules);
	return wl_output_close(&output) ? WL_EXIT_CLEAN : WL_EXIT_TROUBLE;
}

const struct wl_command wl_rules_command = {
	.name = "rules",
	.summary = "list the rules",
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_COLOR,
	.formats = (const char *const[]){ "text", "json", "markdown", NULL },
	.options =
		(const struct wl_option[]){
			{ "target", "GFX", "only the rules that apply to GFX", 0 },
			{ 0 },
		},
	.passes_options = true,
	.run = run,
};
