#include "hazards/rules/rewrites.h"

/* Numbers the scalar registers that `reader` reads, and gives those that `writer` writes. */
static unsigned scalar_sources_written(const struct wl_inst *reader, const struct wl_inst *writer,
				       const struct wl_operand *only)
{
	unsigned written = 0;
	unsigned bit = 1;
	WL_FOR_USES(use, reader)
		for (unsigned n = 0; use->reg < WL_SGPR_END && n < use->count; n++, bit <<= 1)
			if ((!only || use == only) && wl_writes(writer, use->reg + n, 1))
				written |= bit;
	return written & UINT16_MAX;
}

/* The path is those of the second's scalar sources that an SALU has written since. */
int wl_follow_scalar_rewrites(const struct wl_pair *pair)
{
	if (!(pair->first->classes & WL_SALU))
		return (int)pair->path;
	return (int)(pair->path | scalar_sources_written(pair->second, pair->first, NULL));
}

/* LLVM counts from the VALU even where an SALU has replaced the value; ACO does not. */
unsigned wl_from_newest_writer(struct wl_pair *pair)
{
	unsigned written = scalar_sources_written(pair->second, pair->first, pair->second_operand);
	return written & ~pair->path ? pair->window : 0;
}

/* The path is the halves of EXEC that an SALU has written since. */
int wl_follow_exec_rewrites(const struct wl_pair *pair)
{
	if (!(pair->first->classes & WL_SALU))
		return (int)pair->path;
	return (int)pair->path | wl_writes(pair->first, WL_EXEC, 1) |
	       wl_writes(pair->first, WL_EXEC_HI, 1) << 1;
}

unsigned wl_unless_exec_replaced(struct wl_pair *pair)
{
	const unsigned both_halves = 3;
	if (pair->path == both_halves)
		wl_excuse(pair, "an SALU has replaced EXEC since");
	return pair->window;
}
