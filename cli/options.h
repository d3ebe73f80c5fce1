/* The command line. Wrong usage ends the program with a message and status 2. */
#ifndef WL_CLI_OPTIONS_H
#define WL_CLI_OPTIONS_H

#include "analyzer/load/input.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "hazards/check.h"

struct wl_command;

enum wl_shared_option {
	WL_OPTION_OUTPUT = 1 << 0,
	WL_OPTION_TARGET = 1 << 1,
	WL_OPTION_ASSEMBLER = 0xf << 2, /* with -I, -D and --defsym */
	WL_OPTION_KERNEL = 1 << 6,
	WL_OPTION_SEVERITY = 1 << 7,
	WL_OPTION_DISABLE = 1 << 8,
	WL_OPTION_CONFIG = 1 << 9,
	WL_OPTION_JOBS = 1 << 10,
	WL_OPTION_COLOR = 1 << 11,

	/* All that wl_sweep() and wl_output_open() read. */
	WL_SWEEP_OPTIONS = WL_OPTION_OUTPUT | WL_OPTION_TARGET | WL_OPTION_ASSEMBLER |
			   WL_OPTION_KERNEL | WL_OPTION_JOBS | WL_OPTION_COLOR,
};

struct wl_option {
	const char *name;  /* without the dashes */
	const char *value; /* what --help calls its value, or null for a flag */
	const char *help;  /* lower case, no full stop */
	char letter;	   /* or 0 */
};

struct wl_arguments {
	const struct wl_command *command;
	struct wl_strings operands;

	const char *format;	       /* one of the command's formats */
	const char *output;	       /* null for standard output */
	enum wl_colour colour;	       /* for wl_output_open() */
	struct wl_load_options load;   /* --target, --assembler and its flags */
	struct wl_check_options check; /* --severity (warning by default), --disable */
	struct wl_strings kernels;     /* globs for wl_symbol_matches(); none selects all */
	unsigned jobs;		       /* 0 for one thread on each processor */

	struct wl_given_options *given; /* private */
};

/* argv[0] is skipped. Prints the help and exits if that is asked for. */
void wl_parse_arguments(const struct wl_command *command, int argc, char **argv,
			struct wl_arguments *arguments);
void wl_free_arguments(struct wl_arguments *arguments);

/* Any option of the command, by its long name. Of several values, the last one counts. */
bool wl_option_given(const struct wl_arguments *arguments, const char *name);
const char *wl_option_value(const struct wl_arguments *arguments, const char *name); /* or null */
struct wl_strings wl_option_values(const struct wl_arguments *arguments, const char *name);
/* Decimal, or hexadecimal after "0x". */
uint64_t wl_option_number(const struct wl_arguments *arguments, const char *name, uint64_t least,
			  uint64_t most, uint64_t absent);
/* An index into `choices`, which ends with a null. */
size_t wl_option_choice(const struct wl_arguments *arguments, const char *name,
			const char *const *choices, size_t absent);

static inline bool wl_format_is(const struct wl_arguments *arguments, const char *format)
{
	return strcmp(arguments->format, format) == 0;
}

enum {
	WL_FAIL_NEVER = WL_ERROR + 1
};

/*
 * --fail-on: an enum wl_severity, or WL_FAIL_NEVER. Lowers the severity in `options` to it, so that
 * a run never fails for a finding that it does not show.
 */
size_t wl_read_fail_on(const struct wl_arguments *arguments, struct wl_check_options *options);

/* A usage error unless each is the name of a rule or of a group. */
void wl_require_rules(const struct wl_arguments *arguments, struct wl_strings names);
/* A usage error if `path`, the value of the option `name`, is one of the operands. */
void wl_protect_inputs(const struct wl_arguments *arguments, const char *name, const char *path);
/* wl_output_open() by -o and --color, for a command whose output must not replace its input. */
bool wl_open_report(const struct wl_arguments *arguments, struct wl_output *output);

/* Complains, points at the command's --help and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void
wl_usage_error(const struct wl_arguments *arguments, const char *format, ...);

/* By enum wl_severity, then a null. */
extern const char *const wl_severity_names[];

#endif
