#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

#include "lib/catalog.h"
#include "cli/command.h"
#include "lib/names.h"

enum {
	MAX_OPTIONS = 48,
	FIRST_LONG_OPTION = 256, /* what getopt_long() returns for option 0, above every letter */
	HELP_COLUMN = 26,
	MAX_JOBS = 4096,
};

const char *const wl_severity_names[] = { "note", "warning", "error", NULL };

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
};
static const struct wl_option format_option = { "format", "FORMAT", NULL, 0 };
static const struct wl_option help_option = { "help", NULL, "show this text", 'h' };

struct wl_given_options {
	const struct wl_option *options[MAX_OPTIONS];
	struct wl_strings values[MAX_OPTIONS];
	size_t count;

	struct wl_target target;
	struct wl_text disabled_text;
	struct wl_strings disabled;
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
	if (!value)
		return absent;
	char *end = NULL;
	errno = 0;
	uint64_t number = strtoull(value, &end, strncmp(value, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((uint8_t)*value) || *end || errno || number < least || number > most)
		wl_usage_error(arguments,
			       "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			       name, least, most, value);
	return number;
}

/* "a, b or c", with `first_note` after the first. */
static void put_choices(struct wl_text *text, const char *const *choices, const char *first_note)
{
	wl_printf(text, "%s%s", choices[0], first_note);
	for (size_t i = 1; choices[i]; i++)
		wl_printf(text, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
}

size_t wl_option_choice(const struct wl_arguments *arguments, const char *name,
			const char *const *choices, size_t absent)
{
	const char *value = wl_option_value(arguments, name);
	if (!value)
		return absent;
	for (size_t i = 0; choices[i]; i++)
		if (strcmp(choices[i], value) == 0)
			return i;
	struct wl_text list = { 0 };
	put_choices(&list, choices, "");
	wl_usage_error(arguments, "--%s takes %s, not '%s'", name, wl_text_string(&list), value);
}

size_t wl_read_fail_on(const struct wl_arguments *arguments, struct wl_check_options *options)
{
	static const char *const levels[] = { "note", "warning", "error", "never", NULL };
	size_t fail_on = wl_option_choice(arguments, "fail-on", levels, WL_ERROR);
	if (fail_on < options->severity)
		options->severity = (enum wl_severity)fail_on;
	return fail_on;
}

void wl_require_rules(const struct wl_arguments *arguments, struct wl_strings names)
{
	for (size_t i = 0; i < names.count; i++) {
		if (wl_is_rule_or_group(names.items[i]))
			continue;
		struct wl_text message = { 0 };
		wl_put_unknown_rule(&message, names.items[i]);
		wl_usage_error(arguments, "%s", wl_text_string(&message));
	}
}

/* Either may be null. */
static bool would_replace(const char *written, const char *other)
{
	if (!written || !other || strcmp(written, "-") == 0)
		return false;
	struct stat a;
	struct stat b;
	if (stat(written, &a) != 0)
		return strcmp(written, other) == 0;
	return S_ISREG(a.st_mode) && stat(other, &b) == 0 && wl_same_file(&a, &b);
}

void wl_protect_inputs(const struct wl_arguments *arguments, const char *name, const char *path)
{
	for (size_t i = 0; i < arguments->operands.count; i++)
		if (would_replace(path, arguments->operands.items[i]))
			wl_usage_error(arguments, "--%s would replace the input %s", name, path);
}

bool wl_open_report(const struct wl_arguments *arguments, struct wl_output *output)
{
	wl_protect_inputs(arguments, "output", arguments->output);
	static const char *const kept[] = { "baseline", "write-baseline", "config" };
	for (size_t i = 0; i < WL_COUNT_OF(kept); i++)
		if (would_replace(arguments->output, wl_option_value(arguments, kept[i])))
			wl_usage_error(arguments, "--output and --%s name the same file", kept[i]);
	return wl_output_open(output, arguments->output, arguments->colour);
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
		put_choices(&part, command->formats, " (the default)");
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
		for (size_t i = 0; i < given->count; i++)
			if (code == tables.words[i].val || code == given->options[i]->letter)
				append(&given->values[i], given->options[i]->value ? optarg : "");
	}
	while (optind < argc)
		operands->items[operands->count++] = argv[optind++];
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

static void read_target(struct wl_arguments *arguments)
{
	const char *id = wl_option_value(arguments, "target");
	if (!id)
		return;
	struct wl_error error;
	if (!wl_parse_target(id, &arguments->given->target, &error))
		wl_usage_error(arguments, "--target: %s", error.message);
	arguments->load.target = &arguments->given->target;
}

static void read_assembler(struct wl_arguments *arguments)
{
	struct wl_strings symbols = wl_option_values(arguments, "defsym");
	for (size_t i = 0; i < symbols.count; i++) {
		const char *equals = strchr(symbols.items[i], '=');
		if (!equals || equals == symbols.items[i] || !equals[1])
			wl_usage_error(arguments, "--defsym takes NAME=VALUE, not '%s'",
				       symbols.items[i]);
	}
	arguments->load.assembler = wl_option_value(arguments, "assembler");
	arguments->load.flags = (struct wl_assembler_flags){
		.directories = wl_option_values(arguments, "include-dir"),
		.macros = wl_option_values(arguments, "define"),
		.symbols = symbols,
	};
}

static void read_disabled(struct wl_arguments *arguments)
{
	struct wl_given_options *given = arguments->given;
	struct wl_strings lists = wl_option_values(arguments, "disable");
	if (!lists.count)
		return;
	for (size_t i = 0; i < lists.count; i++)
		wl_printf(&given->disabled_text, "%s,", lists.items[i]);
	wl_put_char(&given->disabled_text, '\0');

	char *rest = NULL;
	for (char *name = strtok_r(given->disabled_text.data, ", ", &rest); name;
	     name = strtok_r(NULL, ", ", &rest))
		append(&given->disabled, name);
	wl_require_rules(arguments, given->disabled);
	arguments->check.disabled = given->disabled.items;
	arguments->check.disabled_count = given->disabled.count;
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
	arguments->check.severity = (enum wl_severity)wl_option_choice(
		arguments, "severity", wl_severity_names, WL_WARNING);
	arguments->kernels = wl_option_values(arguments, "kernel");
	arguments->jobs = (unsigned)wl_option_number(arguments, "jobs", 0, MAX_JOBS, 0);
	read_target(arguments);
	read_assembler(arguments);
	read_disabled(arguments);
	check_operands(arguments);
}

void wl_free_arguments(struct wl_arguments *arguments)
{
	struct wl_given_options *given = arguments->given;
	for (size_t i = 0; i < given->count; i++)
		free(given->values[i].items);
	free(given->disabled.items);
	wl_text_free(&given->disabled_text);
	free(given);
	free(arguments->operands.items);
}
