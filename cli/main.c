/* Picks the command. */
#include <unistd.h>

#include "analyzer/load/text/assemblers.h"
#include "cli/command.h"
#include "cli/signals.h"
#include "lib/names.h"
#include "lib/options.h"

/* In the order of --help. */
static const struct wl_command *const commands[] = {
	&wl_check_command,
	&wl_fix_command,
	&wl_run_command,
	&wl_list_command,
	&wl_disasm_command,
	&wl_sched_command,
	&wl_rank_command,
	&wl_diff_command,
	&wl_time_command,
	&wl_devices_command,
	&wl_rules_command,
	&wl_explain_command,
	NULL,
};

static const struct wl_command *find_command(const char *name)
{
	for (const struct wl_command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}

static void put_help(struct wl_text *text)
{
	wl_put(text, "usage: wavelint COMMAND [options] ...\n"
		     "       wavelint [options] PATH...      the same as `wavelint check`\n\n"
		     "Finds missing waits and wait states in AMD GPU code, and shows where its\n"
		     "cycles go.\n\n"
		     "commands:\n");
	for (const struct wl_command *const *command = commands; *command; command++)
		wl_printf(text, "  %-9s %s\n", (*command)->name, (*command)->summary);
	wl_put(text, "\n`wavelint COMMAND --help` lists a command's options, and "
		     "`wavelint --version`\nprints the version.\n\n"
		     "exit status:\n"
		     "  0  nothing was found\n"
		     "  1  there are findings\n"
		     "  2  wrong usage, or something was not checked\n");
}

static void put_version(struct wl_text *text)
{
	wl_put(text, "wavelint " WL_VERSION "\n");
}

static enum wl_exit print(void (*put)(struct wl_text *text))
{
	struct wl_output output;
	if (!wl_output_open(&output, NULL, WL_COLOUR_NEVER))
		return WL_EXIT_TROUBLE;
	put(&output.text);
	return wl_output_close(&output) ? WL_EXIT_CLEAN : WL_EXIT_TROUBLE;
}

/* In `wavelint -k gemm list k.s`, "list" would be taken for a file to check. */
static void reject_late_command(const struct wl_arguments *arguments)
{
	const char *word = arguments->operands.items[0];
	if (find_command(word) && access(word, F_OK) != 0)
		wl_die("the command comes before its options: `wavelint %s ...`", word);
}

/* Without a command, the arguments are those of `check`. */
static enum wl_exit run(const struct wl_command *named, int argc, char **argv)
{
	const struct wl_command *command = named ? named : &wl_check_command;
	struct wl_arguments arguments;
	wl_parse_arguments(command, argc, argv, &arguments);
	if (!named)
		reject_late_command(&arguments);
	/* `fix` calls the library for each file. */
	struct wl_assemblers assemblers = WL_NO_ASSEMBLERS_YET;
	arguments.lint->load.assemblers = &assemblers;
	enum wl_exit status = command->run(&arguments);
	wl_end_assemblers(&assemblers);
	wl_free_arguments(&arguments);
	return status;
}

/* A first word that is no file and looks like a command was meant as one. */
static void reject_misspelled_command(const char *word)
{
	if (word[0] == '-' || strpbrk(word, "./") || access(word, F_OK) == 0)
		return;
	struct wl_suggestion suggestion = { .wrong = word };
	for (const struct wl_command *const *command = commands; *command; command++)
		wl_suggest(&suggestion, (*command)->name);
	if (suggestion.best)
		wl_die("'%s' is neither a command nor a file; did you mean '%s'?", word,
		       suggestion.best);
}

int main(int argc, char **argv)
{
	wl_handle_signals();
	if (argc < 2)
		wl_die("needs a command or a file to check\nsee `wavelint --help`");

	const char *word = argv[1];
	if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)
		return print(put_version);
	if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
		const struct wl_command *topic = argc > 2 ? find_command(argv[2]) : NULL;
		if (argc > 2 && !topic && word[0] != '-')
			wl_die("there is no command '%s'\nsee `wavelint --help`", argv[2]);
		char option[] = "--help";
		char *words[] = { argv[0], option, NULL };
		return (int)(topic ? run(topic, 2, words) : print(put_help));
	}

	const struct wl_command *command = find_command(word);
	if (command)
		return run(command, argc - 1, argv + 1);
	reject_misspelled_command(word);
	return run(NULL, argc, argv);
}
