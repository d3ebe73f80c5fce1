/*
 * Loads a shared library on first use. Linking libarchive or libdw would slow the start of every
 * run several times over, and most runs need neither.
 *
 * List the functions in a macro, `#define LIST(X) X(open_it) X(close_it)`. Then
 * `struct { LIST(WL_IMPORT_FIELD) }` holds their pointers, and WL_IMPORT() fills it.
 */
#ifndef WL_LOAD_IMPORT_H
#define WL_LOAD_IMPORT_H

#include "analyzer/base/error.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the second use is a declarator */
#define WL_IMPORT_FIELD(name) __typeof__(name) *name;
#define WL_IMPORT_NAME(name) #name,
#define WL_IMPORT(library, list, table, error)                                                     \
	wl_import(library, (const char *const[]){ list(WL_IMPORT_NAME) NULL }, table, error)

bool wl_import(const char *library, const char *const names[], void *table, struct wl_error *error);

#endif
