#include "cli/messages.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/signals.h"
#include "lib/names.h"

static bool progress_shown;

void wl_show_progress(const char *line)
{
	fprintf(stderr, "\r%s\033[K", line);
	progress_shown = true;
}

void wl_hide_progress(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
	struct wl_text raw = { 0 };
	wl_vprintf(&raw, format, arguments);

	/* Every line has the prefix, so that none can pass for a command to a CI runner. */
	struct wl_text safe = { 0 };
	wl_put(&safe, "wavelint: ");
	wl_put_safe_lines(&safe, wl_text_string(&raw), "\nwavelint: ");
	wl_put_char(&safe, '\n');

	wl_hide_progress();
	if (safe.failed)
		wl_out_of_memory();
	fwrite(safe.data, 1, safe.size, stderr);
	wl_text_free(&raw);
	wl_text_free(&safe);
}

void wl_complain(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
}

/* Not exit(): other threads may still be running. */
void wl_give_up(void)
{
	wl_clean_up();
	_exit(WL_EXIT_TROUBLE);
}

void wl_die(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	wl_give_up();
}

void wl_out_of_memory(void)
{
	fputs("wavelint: out of memory\n", stderr);
	wl_give_up();
}

static void *or_give_up(void *memory)
{
	if (!memory)
		wl_out_of_memory();
	return memory;
}

void *wl_allocate(size_t count, size_t size)
{
	return or_give_up(calloc(count ? count : 1, size));
}

void *wl_reallocate(void *items, size_t count, size_t size)
{
	return or_give_up(reallocarray(items, count ? count : 1, size));
}

char *wl_copy_string(const char *string)
{
	return or_give_up(strdup(string));
}
