/* What every rule has, whichever engine runs it. */
#ifndef WL_HAZARDS_RULE_H
#define WL_HAZARDS_RULE_H

#include <stdbool.h>
#include <stddef.h>

#include "include/wavelint.h"

/*
 * Assembly for the body of a kernel. A line that starts with '-' is only in the failing form, and
 * one that starts with '+' only in the guarded form. The tests assemble and check both.
 */
struct wl_example {
	const char *target;
	const char *code;
};

struct wl_arena;
struct wl_code;
struct wl_hazard;

struct wl_rule {
	const char *name;
	const char *group;
	enum wl_severity severity; /* the highest that it reports */
	unsigned targets;	   /* wl_arch bits */
	bool in_llvm22;		   /* LLVM 22's passes guard against it too */
	/* If set, it picks out the cases of such a rule that LLVM 22 misses all the same. */
	bool (*escapes_llvm22)(struct wl_arena *arena, const struct wl_code *code,
			       const struct wl_hazard *hazard);
	const char *summary; /* one line, lower case, no full stop */
	const char *why;     /* the cause, and where the sources disagree; whole sentences */
	const char *sources[3];
	struct wl_example example;
};

/* An engine's rows. Each starts with its wl_rule. */
struct wl_rule_table {
	const void *rows;
	size_t count, row_size;
};

#define WL_RULE_TABLE(rows)                                                                        \
	{                                                                                          \
		rows, sizeof(rows) / sizeof((rows)[0]), sizeof((rows)[0])                          \
	}

#endif
