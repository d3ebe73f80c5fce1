/* What a file's name suggests. It is only ever a hint beside the content. */
#ifndef WL_LOAD_NAMES_H
#define WL_LOAD_NAMES_H

#include <stdbool.h>

/* Whether `name` ends in one of a null-terminated list. */
bool wl_has_suffix(const char *name, const char *const suffixes[]);
bool wl_has_assembly_name(const char *name);

#endif
