/* The command line. Wrong usage ends the program with a message and status 2. */
#ifndef WL_CLI_OPTIONS_H
#define WL_CLI_OPTIONS_H

#include "analyzer/load/input.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "include/wavelint.h"

#define WL_DEFAULT_CONFIGURATION ".wavelint.yaml"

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
	WL_OPTION_LAUNCH = 3 << 12, /* --block and --lds */
	WL_OPTION_ONLY_TARGET = 1 << 14,

	/* All that a sweep and wl_output_open() read. */
	WL_SWEEP_OPTIONS = WL_OPTION_OUTPUT | WL_OPTION_TARGET | WL_OPTION_ASSEMBLER |
			   WL_OPTION_KERNEL | WL_OPTION_JOBS | WL_OPTION_COLOR | WL_OPTION_LAUNCH |
			   WL_OPTION_ONLY_TARGET,
};

/* Rows for a command's table of options. */
/* clang-format off */
#define WL_MODEL_OPTIONS                                                                           \
	{ "waves", "N", "waves that share a SIMD (default: the kernel's occupancy)", 0 },          \
	{ "vmem-latency", "N", "cycles for vector memory (default: 500; 270 on gfx950)", 0 },      \
	{ "lds-latency", "N", "for a dword of LDS (default: 52; 48 on gfx950; 20 from gfx10)", 0 },\
	{ "smem-latency", "N", "for scalar memory (default: 40; 20 from gfx10)", 0 },              \
	{ "barrier-latency", "N", "for the other waves to reach a barrier (default: 24)", 0 }
#define WL_REPORT_OPTIONS                                                                          \
	{ "all", NULL, "show every finding in full, however many there are", 0 },                  \
	{ "baseline", "FILE", "leave out the findings that FILE records", 0 },                     \
	{ "write-baseline", "FILE", "record the findings in FILE, and do not fail for them", 0 }
/* clang-format on */

struct wl_option {
	const char *name;  /* without the dashes */
	const char *value; /* what --help calls its value, or null for a flag */
	const char *help;  /* lower case, no full stop */
	char letter;	   /* or 0 */
};

struct wl_arguments;

/* --help is made from it. */
struct wl_command {
	const char *name;
	const char *operands; /* for the usage line, such as "PATH..."; null if there are none */
	size_t min_operands;
	size_t max_operands; /* SIZE_MAX for any number */
	const char *summary; /* lower case, at most 66 columns, no full stop */
	const char *details; /* sentences for its --help, or null */

	unsigned shared_options;	 /* wl_shared_option bits */
	const char *const *formats;	 /* for --format, the default first, then null; or null */
	const struct wl_option *options; /* its own, then one with a null name; or null */
	bool passes_options;		 /* they are the library's too, by the same names */
	bool takes_command; /* what follows its first operand is not read for options */

	enum wl_exit (*run)(const struct wl_arguments *arguments);
};

struct wl_arguments {
	const struct wl_command *command;
	struct wl_strings operands;

	const char *format;	      /* one of the command's formats */
	const char *output;	      /* null for standard output */
	bool output_comes_first;      /* directly before the operands, as `-o *.s` would put it */
	enum wl_colour colour;	      /* for wl_output_open() */
	struct wl_lint_options *lint; /* all for the library but --color and --config */
	struct wl_lint_input *inputs; /* the operands, as paths */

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

/* Sets an option of the library. A value that it refuses is a usage error. */
void wl_pass_option(const struct wl_arguments *arguments, const char *name, const char *value);
/* A usage error unless each is the name of a rule or of a group. */
void wl_require_rules(const struct wl_arguments *arguments, struct wl_strings names);

/* Complains, points at the command's --help and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void
wl_usage_error(const struct wl_arguments *arguments, const char *format, ...);

#endif
