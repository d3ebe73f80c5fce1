#include "cli/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/options.h"

enum {
	MAX_OPTIONS = 48,
	FIRST_LONG_OPTION = 256, /* what getopt_long() returns for option 0, above every letter */
	HELP_COLUMN = 26,
};

/* In the order of enum wl_shared_option. */
static const struct wl_option shared_options[] = {
	{ "output", "FILE", "write to FILE, which appears whole or not at all", 'o' },
	{ "target", "GFX", "read the code as if it were for GFX, such as gfx950 or gfx90a:xnack+",
	  0 },
	{ "assembler", "PROGRAM", "the llvm-mc or clang that assembles text input", 0 },
	{ "include-dir", "DIR", "look in DIR for the files that assembly includes", 'I' },
	{ "define", "NAME[=VALUE]", "define a macro, and run assembly through the preprocessor",
	  'D' },
	{ "defsym", "NAME=VALUE", "set a symbol before assembly is read", 0 },
	{ "kernel", "GLOB", "only the functions whose stored or demangled name matches", 'k' },
	{ "severity", "LEVEL", "the lowest to report: error, warning (the default) or note", 0 },
	{ "disable", "RULE", "turn off rules or groups of rules, with commas between them", 0 },
	{ "config", "FILE", "read waivers from FILE (default: .wavelint.yaml, if it exists)", 0 },
	{ "jobs", "N", "use up to N threads (default: one for each processor)", 'j' },
	{ "color", "WHEN", "auto (the default), always or never", 0 },
	{ "block", "X[,Y[,Z]]", "work-items in a workgroup, where the file does not say", 0 },
	{ "lds", "BYTES", "LDS that the launch adds, where the file does not say", 0 },
	{ "only-target", "GFX", "only the code that is for GFX; pass over the rest, and count it",
	  0 },
};
static const struct wl_option format_option = { "format", "FORMAT", NULL, 0 };
static const struct wl_option help_option = { "help", NULL, "show this text", 'h' };

struct wl_given_options {
	const struct wl_option *options[MAX_OPTIONS];
	struct wl_strings values[MAX_OPTIONS];
	size_t count;
};

static void append(struct wl_strings *strings, const char *string)
{
	strings->items = wl_reallocate(strings->items, strings->count + 1, sizeof(string));
	strings->items[strings->count++] = string;
}

void wl_usage_error(const struct wl_arguments *arguments, const char *format, ...)
{
	struct wl_text message = { 0 };
	va_list values;
	va_start(values, format);
	wl_vprintf(&message, format, values);
	va_end(values);
	wl_die("%s\nsee `wavelint %s --help`", wl_text_string(&message), arguments->command->name);
}

struct wl_strings wl_option_values(const struct wl_arguments *arguments, const char *name)
{
	const struct wl_given_options *given = arguments->given;
	for (size_t i = 0; i < given->count; i++)
		if (strcmp(given->options[i]->name, name) == 0)
			return given->values[i];
	return (struct wl_strings){ 0 };
}

const char *wl_option_value(const struct wl_arguments *arguments, const char *name)
{
	struct wl_strings values = wl_option_values(arguments, name);
	return values.count ? values.items[values.count - 1] : NULL;
}

bool wl_option_given(const struct wl_arguments *arguments, const char *name)
{
	return wl_option_values(arguments, name).count > 0;
}

uint64_t wl_option_number(const struct wl_arguments *arguments, const char *name, uint64_t least,
			  uint64_t most, uint64_t absent)
{
	const char *value = wl_option_value(arguments, name);
	uint64_t number = absent;
	struct wl_error error;
	if (value && !wl_parse_number(name, value, least, most, &number, &error))
		wl_usage_error(arguments, "%s", error.message);
	return number;
}

size_t wl_option_choice(const struct wl_arguments *arguments, const char *name,
			const char *const *choices, size_t absent)
{
	const char *value = wl_option_value(arguments, name);
	size_t index = absent;
	struct wl_error error;
	if (value && !wl_parse_choice(name, value, choices, &index, &error))
		wl_usage_error(arguments, "%s", error.message);
	return index;
}

void wl_pass_option(const struct wl_arguments *arguments, const char *name, const char *value)
{
	if (!wl_lint_set(arguments->lint, name, value))
		wl_usage_error(arguments, "%s", wl_lint_options_error(arguments->lint));
}

void wl_require_rules(const struct wl_arguments *arguments, struct wl_strings names)
{
	struct wl_error error;
	for (size_t i = 0; i < names.count; i++)
		if (!wl_require_rule(names.items[i], &error))
			wl_usage_error(arguments, "%s", error.message);
}

static void put_option_help(struct wl_text *text, const struct wl_command *command,
			    const struct wl_option *option)
{
	struct wl_text part = { 0 };
	if (option->letter)
		wl_printf(&part, "  -%c, --%s", option->letter, option->name);
	else
		wl_printf(&part, "  --%s", option->name);
	if (option->value)
		wl_printf(&part, " %s", option->value);
	if (part.size + 2 > HELP_COLUMN)
		wl_printf(text, "%s\n%*s", wl_text_string(&part), HELP_COLUMN, "");
	else
		wl_printf(text, "%-*s", HELP_COLUMN, wl_text_string(&part));

	part.size = 0;
	if (option == &format_option)
		wl_put_choices(&part, command->formats, " (the default)");
	else
		wl_put(&part, option->help);
	wl_put_wrapped(text, wl_text_string(&part), HELP_COLUMN);
	wl_text_free(&part);
}

static _Noreturn void show_help(const struct wl_arguments *arguments)
{
	const struct wl_command *command = arguments->command;
	struct wl_output output;
	if (!wl_output_open(&output, NULL, WL_COLOUR_NEVER))
		exit(WL_EXIT_TROUBLE);
	struct wl_text *text = &output.text;
	wl_printf(text, "usage: wavelint %s [options]%s%s\n\n", command->name,
		  command->operands ? " " : "", command->operands ? command->operands : "");
	wl_printf(text, "%c%s.\n\n", toupper((uint8_t)command->summary[0]), command->summary + 1);
	if (command->details) {
		wl_put_wrapped(text, command->details, 0);
		wl_put_char(text, '\n');
	}
	wl_put(text, "options:\n");
	for (size_t i = 0; i < arguments->given->count; i++)
		put_option_help(text, command, arguments->given->options[i]);
	exit(wl_output_close(&output) ? WL_EXIT_CLEAN : WL_EXIT_TROUBLE);
}

static void gather_options(const struct wl_command *command, struct wl_given_options *given)
{
	if (command->formats)
		given->options[given->count++] = &format_option;
	for (const struct wl_option *own = command->options; own && own->name; own++)
		given->options[given->count++] = own;
	for (size_t i = 0; i < WL_COUNT_OF(shared_options); i++)
		if (command->shared_options >> i & 1)
			given->options[given->count++] = &shared_options[i];
	given->options[given->count++] = &help_option;
}

static _Noreturn void reject_option(const struct wl_arguments *arguments, const char *word)
{
	if (optopt && optopt < FIRST_LONG_OPTION)
		wl_usage_error(arguments, "unknown option '-%c'", optopt);
	if (optopt)
		wl_usage_error(arguments, "--%s takes no value",
			       arguments->given->options[optopt - FIRST_LONG_OPTION]->name);

	char *name = wl_copy_string(word + strspn(word, "-"));
	name[strcspn(name, "=")] = '\0';
	struct wl_suggestion suggestion = { .wrong = name };
	for (size_t i = 0; i < arguments->given->count; i++)
		wl_suggest(&suggestion, arguments->given->options[i]->name);
	if (suggestion.best)
		wl_usage_error(arguments, "unknown option '--%s'; did you mean '--%s'?", name,
			       suggestion.best);
	wl_usage_error(arguments, "unknown option '--%s'", name);
}

struct getopt_tables {
	struct option words[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 3];
};

static struct getopt_tables make_tables(const struct wl_given_options *given)
{
	/* '-' hands over operands in place, whatever POSIXLY_CORRECT says; ':' keeps it quiet. */
	struct getopt_tables tables = { .letters = "-:" };
	char *letter = tables.letters + strlen(tables.letters);
	for (size_t i = 0; i < given->count; i++) {
		const struct wl_option *option = given->options[i];
		tables.words[i] = (struct option){
			.name = option->name,
			.has_arg = option->value ? required_argument : no_argument,
			.val = FIRST_LONG_OPTION + (int)i,
		};
		if (option->letter)
			*letter++ = option->letter;
		if (option->letter && option->value)
			*letter++ = ':';
	}
	return tables;
}

static void read_words(struct wl_arguments *arguments, int argc, char **argv)
{
	struct wl_given_options *given = arguments->given;
	const struct getopt_tables tables = make_tables(given);
	struct wl_strings *operands = &arguments->operands;
	operands->items = wl_allocate((size_t)argc, sizeof(*operands->items));
	int code = 0;
	while ((code = getopt_long(argc, argv, tables.letters, tables.words, NULL)) != -1) {
		if (code == '?')
			reject_option(arguments, argv[optind - 1]);
		if (code == ':')
			wl_usage_error(arguments, "%s needs a value", argv[optind - 1]);
		if (code == 1)
			operands->items[operands->count++] = optarg;
		if (code == 1 && arguments->command->takes_command)
			break;
		for (size_t i = 0; i < given->count; i++)
			if (code == tables.words[i].val || code == given->options[i]->letter)
				append(&given->values[i], given->options[i]->value ? optarg : "");
	}
	while (optind < argc)
		operands->items[operands->count++] = argv[optind++];
	for (int i = 1; i < argc && operands->count; i++)
		arguments->output_comes_first |=
			argv[i] == operands->items[0] &&
			argv[i - 1] == wl_option_value(arguments, "output");
}

static void check_operands(const struct wl_arguments *arguments)
{
	const struct wl_command *command = arguments->command;
	if (arguments->operands.count < command->min_operands)
		wl_usage_error(arguments, "%s needs %s", command->name, command->operands);
	if (arguments->operands.count > command->max_operands)
		wl_usage_error(arguments, "unexpected argument '%s'",
			       arguments->operands.items[command->max_operands]);
}

static bool is_for_library(const struct wl_command *command, const struct wl_option *option)
{
	/* The program opens these files, knows its terminal, and starts what `run` runs. */
	static const char *const kept[] = { "output", "write-baseline", "config", "extract",
					    "save",   "color",		"fix" };
	for (size_t i = 0; i < WL_COUNT_OF(kept); i++)
		if (strcmp(option->name, kept[i]) == 0)
			return false;
	for (size_t i = 0; i < WL_COUNT_OF(shared_options); i++)
		if (option == &shared_options[i])
			return true;
	return command->passes_options;
}

static void pass_options(struct wl_arguments *arguments)
{
	arguments->lint = wl_lint_options_new();
	if (!arguments->lint)
		wl_out_of_memory();
	/* What a program wants, and a library does not do unasked. */
	wl_pass_option(arguments, "assembly", NULL);
	wl_pass_option(arguments, "advice", NULL);
	wl_pass_option(arguments, "jobs", "0");

	const struct wl_given_options *given = arguments->given;
	for (size_t i = 0; i < given->count; i++)
		for (size_t n = 0; n < given->values[i].count; n++)
			if (is_for_library(arguments->command, given->options[i]))
				wl_pass_option(arguments, given->options[i]->name,
					       given->values[i].items[n]);

	arguments->inputs = wl_allocate(arguments->operands.count, sizeof(*arguments->inputs));
	for (size_t i = 0; i < arguments->operands.count; i++)
		arguments->inputs[i].name = arguments->operands.items[i];
}

void wl_parse_arguments(const struct wl_command *command, int argc, char **argv,
			struct wl_arguments *arguments)
{
	*arguments = (struct wl_arguments){
		.command = command,
		.given = wl_allocate(1, sizeof(*arguments->given)),
	};
	gather_options(command, arguments->given);
	read_words(arguments, argc, argv);
	if (wl_option_given(arguments, "help"))
		show_help(arguments);

	static const char *const colours[] = { "auto", "always", "never", NULL };
	if (command->formats)
		arguments->format = command->formats[wl_option_choice(arguments, "format",
								      command->formats, 0)];
	arguments->output = wl_option_value(arguments, "output");
	arguments->colour =
		(enum wl_colour)wl_option_choice(arguments, "color", colours, WL_COLOUR_AUTO);
	pass_options(arguments);
	check_operands(arguments);
}

void wl_free_arguments(struct wl_arguments *arguments)
{
	struct wl_given_options *given = arguments->given;
	for (size_t i = 0; i < given->count; i++)
		free(given->values[i].items);
	wl_lint_options_free(arguments->lint);
	free(arguments->inputs);
	free(given);
	free(arguments->operands.items);
}
