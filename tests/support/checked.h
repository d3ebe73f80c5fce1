/* Assembles a kernel and checks it, for tests of the flow and the hazard engines. */
#ifndef WL_TESTS_CHECKED_H
#define WL_TESTS_CHECKED_H

#include "hazards/check.h"

struct found {
	char rule[48], function[48];
	bool in_llvm22;
	enum wl_severity severity;
	enum wl_risk risk;
	uint64_t address, cause_address;
	int32_t distance;
	char fix[128], between[256], help[400], message[200], fingerprint[17];
};

enum {
	MOST_FOUND = 256
};

struct checked {
	struct found findings[MOST_FOUND];
	size_t count;
	size_t instructions, undecided, unreached_bytes;
	char problem[256]; /* the first, or "" */
};

/* All functions of the object. The result is valid until the next call of either function. */
const struct checked *check_object(struct wl_bytes image, const struct wl_check_options *options);
/* A fragment sets up nothing and shares nothing, so the groups about that are left off for it. */
struct wl_check_options options_for(enum wl_severity severity, bool is_whole_kernel);
/* With notes. `body` is wrapped as by assemble_kernel(); with `// whole kernel` it is no fragment.
 */
const struct checked *check_kernel(const char *target, const char *body);

/* Fails unless the kernel draws exactly one finding, of that rule and with that cure. */
const struct found *expect_finding(const char *target, const char *rule, const char *fix,
				   const char *body);
void expect_clean(const char *target, const char *body);
/* Fails unless a part of the kernel is reported as not checked, for a reason with those words. */
void expect_problem(const char *target, const char *words, const char *body);

#endif
