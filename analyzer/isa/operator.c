#include "analyzer/isa/operator.h"

union single {
	uint32_t bits;
	float number;
};

uint32_t wl_fold_float(enum wl_operator op, uint32_t a, uint32_t b)
{
	float x = (union single){ a }.number;
	/* The conversion clamps, and gives 0 for a NaN. */
	if (op == WL_FROM_FLOAT)
		return x >= 0x1p32F ? UINT32_MAX : x > 0 ? (uint32_t)x : 0;
	if (op == WL_RECIPROCAL && x == 0)
		return a | UINT32_C(0x7f800000);
	float result = op == WL_TO_FLOAT     ? (float)a
		       : op == WL_RECIPROCAL ? 1 / x
					     : x * (union single){ b }.number;
	return (union single){ .number = result }.bits;
}
