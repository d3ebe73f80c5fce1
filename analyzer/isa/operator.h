/* The 32-bit integer operators from which the modelled instructions are built. */
#ifndef WL_ISA_OPERATOR_H
#define WL_ISA_OPERATOR_H

#include <stdbool.h>
#include <stdint.h>

enum wl_operator {
	WL_KEEP, /* the first operand */
	WL_ADD,
	WL_SUB,
	WL_MUL,
	WL_MUL_U24,
	WL_MUL_I24,
	WL_MUL_HIGH,
	WL_ABS, /* of the first operand */
	WL_MIN,
	WL_MAX,
	WL_MIN_SIGNED,
	WL_MAX_SIGNED,
	WL_SHIFT_LEFT,
	WL_SHIFT_RIGHT,
	WL_SHIFT_RIGHT_SIGNED,
	WL_AND,
	WL_OR,
	WL_XOR,
	WL_AND_NOT,
	WL_OR_NOT,
	/* The steps of an integer division. */
	WL_TO_FLOAT,
	WL_FROM_FLOAT,
	WL_RECIPROCAL,
	WL_MUL_FLOAT,
	/* Comparisons come last. They give 0 or 1. */
	WL_EQUAL,
	WL_UNEQUAL,
	WL_LESS,
	WL_AT_MOST,
	WL_LESS_SIGNED,
	WL_AT_MOST_SIGNED,
};

#define WL_SIGN_BIT UINT32_C(0x80000000)

static inline bool wl_compares(enum wl_operator op)
{
	return op >= WL_EQUAL;
}

static inline uint32_t wl_common_divisor(uint32_t a, uint32_t b)
{
	return b ? wl_common_divisor(b, a % b) : a;
}

static inline bool wl_is_float_operator(enum wl_operator op)
{
	return op >= WL_TO_FLOAT && op <= WL_MUL_FLOAT;
}

/* The reciprocal may be 1 ULP from the hardware's, which a division's last steps correct. */
uint32_t wl_fold_float(enum wl_operator op, uint32_t a, uint32_t b);

static inline uint32_t wl_extend_24(uint32_t bits)
{
	return ((bits & 0xffffff) ^ 0x800000) - 0x800000;
}

static inline uint32_t wl_fold(enum wl_operator op, uint32_t a, uint32_t b)
{
	switch (op) {
	case WL_KEEP:
		return a;
	case WL_ADD:
		return a + b;
	case WL_SUB:
		return a - b;
	case WL_MUL:
		return a * b;
	case WL_MUL_U24:
		return (a & 0xffffff) * (b & 0xffffff);
	case WL_MUL_I24:
		return wl_extend_24(a) * wl_extend_24(b);
	case WL_MUL_HIGH:
		return (uint32_t)((uint64_t)a * b >> 32);
	case WL_ABS:
		return a & WL_SIGN_BIT ? -a : a;
	case WL_MIN:
		return a < b ? a : b;
	case WL_MAX:
		return a < b ? b : a;
	case WL_MIN_SIGNED:
		return (int32_t)a < (int32_t)b ? a : b;
	case WL_MAX_SIGNED:
		return (int32_t)a < (int32_t)b ? b : a;
	case WL_SHIFT_LEFT:
		return a << (b & 31);
	case WL_SHIFT_RIGHT:
		return a >> (b & 31);
	case WL_SHIFT_RIGHT_SIGNED:
		return (uint32_t)((int32_t)a >> (b & 31));
	case WL_AND:
		return a & b;
	case WL_OR:
		return a | b;
	case WL_XOR:
		return a ^ b;
	case WL_AND_NOT:
		return a & ~b;
	case WL_OR_NOT:
		return a | ~b;
	case WL_TO_FLOAT:
	case WL_FROM_FLOAT:
	case WL_RECIPROCAL:
	case WL_MUL_FLOAT:
		return wl_fold_float(op, a, b);
	case WL_EQUAL:
		return a == b;
	case WL_UNEQUAL:
		return a != b;
	case WL_LESS:
		return a < b;
	case WL_AT_MOST:
		return a <= b;
	case WL_LESS_SIGNED:
		return (int32_t)a < (int32_t)b;
	case WL_AT_MOST_SIGNED:
		return (int32_t)a <= (int32_t)b;
	}
	return 0;
}

#endif
