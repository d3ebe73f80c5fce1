/* What a file's name suggests. It is only ever a hint beside the content. */
#ifndef WL_LOAD_NAMES_H
#define WL_LOAD_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Whether `name` ends in one of a null-terminated list. */
bool wl_has_suffix(const char *name, const char *const suffixes[]);

/*
 * The length of `name` without the one of `suffixes` that it has, or 0 if it has none. This and
 * the two below ignore case, and a last suffix such as ".gz".
 */
size_t wl_stem_length(const char *name, const char *const suffixes[]);
bool wl_has_assembly_name(const char *name);
/* Of a form that holds nothing but GPU code. */
bool wl_has_gpu_code_name(const char *name);

#endif
