/* Exit status, and everything that goes to standard error. One thread at a time. */
#ifndef WL_CLI_MESSAGES_H
#define WL_CLI_MESSAGES_H

#include <stddef.h>

/* The higher one wins. */
enum wl_exit {
	WL_EXIT_CLEAN = 0,
	WL_EXIT_FINDINGS = 1,
	WL_EXIT_TROUBLE = 2, /* wrong usage, or something was not checked or not written */
};

/* Prints "wavelint: MESSAGE" and a newline. Control characters but for newlines are escaped. */
__attribute__((format(printf, 1, 2))) void wl_complain(const char *format, ...);

/* The same, then exits with WL_EXIT_TROUBLE. Unfinished output files are removed. */
__attribute__((format(printf, 1, 2))) _Noreturn void wl_die(const char *format, ...);
/* Exits in the same way, after a complaint that has been made. */
_Noreturn void wl_give_up(void);
/* On any thread. */
_Noreturn void wl_out_of_memory(void);

/* A line that the next one, or any other output, replaces. For when standard error is a tty. */
void wl_show_progress(const char *line);
void wl_hide_progress(void);

/* Zeroed memory, a resized array and a copy. Without memory, they end the program. Any thread. */
__attribute__((returns_nonnull)) void *wl_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *wl_reallocate(void *items, size_t count, size_t size);
__attribute__((returns_nonnull)) char *wl_copy_string(const char *string);

#endif
