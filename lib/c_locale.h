/*
 * A caller's locale must not reach the reports or the options: with a decimal comma, printf() would
 * write no JSON, and strtod() would refuse "2.5".
 */
#ifndef WL_LIB_C_LOCALE_H
#define WL_LIB_C_LOCALE_H

#include <locale.h>

/*
 * For this thread alone. Returns the locale that it had, for uselocale(). glibc's object for "C" is
 * static, so making it cannot fail, and it needs no freeing.
 */
static inline locale_t wl_use_c_locale(void)
{
	return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

#endif
