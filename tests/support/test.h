/* cmocka, after the headers that it expects its user to have included. */
#ifndef WL_TESTS_TEST_H
#define WL_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
