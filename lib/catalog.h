/* Every rule that there is: the hazard rules, then the performance rules. */
#ifndef WL_LIB_CATALOG_H
#define WL_LIB_CATALOG_H

#include "analyzer/base/error.h"
#include "analyzer/base/text.h"
#include "hazards/rule.h"

size_t wl_catalog_size(void);
const struct wl_rule *wl_catalog_at(size_t index);

/* By enum wl_severity, then a null. */
extern const char *const wl_severity_names[];
/* By enum wl_risk. */
extern const char *const wl_risk_names[];

/* Whether `name` is that of the rule or of its group. */
bool wl_names_rule(const char *name, const struct wl_rule *rule);
/* A former name of a rule counts too. */
bool wl_is_rule_or_group(const char *name);
/* The same, with wl_put_unknown_rule() as the error. */
bool wl_require_rule(const char *name, struct wl_error *error);
/* "unknown rule 'NAME'", and what may have been meant. */
void wl_put_unknown_rule(struct wl_text *text, const char *name);

/* Short names for wl_arch bits: "gfx9, gfx10.1" or "all". */
void wl_put_archs(struct wl_text *text, unsigned archs);

enum wl_example_form {
	WL_FAILING = '-',
	WL_GUARDED = '+',
};
/* The example's lines, each with `indent` before it. */
void wl_put_example(struct wl_text *text, const struct wl_example *example,
		    enum wl_example_form form, const char *indent);

#endif
