/* Sums of products whose factors are the halves or the bytes of registers. */
#ifndef WL_SCHED_ADVICE_PRODUCTS_H
#define WL_SCHED_ADVICE_PRODUCTS_H

#include "sched/advice/chains.h"

enum wl_element {
	WL_NO_ELEMENT,
	WL_HALF_FLOAT,
	WL_UNSIGNED_BYTE,
	WL_SIGNED_BYTE,
};

/* One element of what a register held. */
struct wl_factor {
	enum wl_element element;
	unsigned position; /* 0 for the lowest */
	unsigned reg;
	uint32_t definition; /* of the register's value, or WL_NONE if it is from further back */
	uint32_t unpacker;   /* the instruction that converts or extracts it, or WL_NONE */
};

struct wl_product {
	uint32_t inst;
	struct wl_factor factors[2]; /* of the same element and position; ordered by register */
};

enum {
	WL_MAX_PRODUCTS = 16
};

struct wl_sum {
	struct wl_product products[WL_MAX_PRODUCTS];
	unsigned count;
};

/* Whether the instruction takes an element out of a register, by itself or as it multiplies. */
bool wl_unpacks(const struct wl_inst *inst);
/* Whether it adds f32 or 32-bit integers, with or without a multiplication. */
bool wl_adds(const struct wl_inst *inst);

/* The products that `inst` adds up, through earlier additions whose results nothing else needs. */
void wl_find_products(struct wl_chains *chains, uint32_t inst, struct wl_sum *sum);

/* Whether it has a clamp, output modifier or DPP, or writes only a part of its result. */
bool wl_alters_result(const struct wl_inst *inst);

#endif
