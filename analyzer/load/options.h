/* What the user may say of how input is to be read. */
#ifndef WL_LOAD_OPTIONS_H
#define WL_LOAD_OPTIONS_H

#include "analyzer/isa/target.h"
#include "analyzer/load/kernel.h"

struct wl_strings {
	const char **items;
	size_t count;
};

/* What the user's build passes to the assembler along with the text. */
struct wl_assembler_flags {
	struct wl_strings directories; /* -I */
	struct wl_strings macros;      /* -D: NAME or NAME=VALUE */
	struct wl_strings symbols;     /* --defsym: NAME=VALUE */
};

struct wl_load_options {
	/* Read every object as if it were for this target; also the target of bare assembly. */
	const struct wl_target *target;
	const char *assembler;		  /* null to search for one */
	struct wl_assemblers *assemblers; /* null to start one for each text */
	struct wl_assembler_flags flags;  /* its lists must outlive what is found */
	bool refuse_assembly;		  /* never start another program */
	bool reads_tiling;		  /* from the Triton IR beside the code */
	/* --block and --lds: the launch, where neither the code nor a file beside it gives it. */
	struct wl_given_launch launch;
};

#endif
