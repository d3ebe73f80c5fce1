/*
 * An SALU that writes a register waits for a VALU's earlier write of it, and its own value needs no
 * distance. Rows about a VALU's scalar result take one of these pairs as `follow` and `need`.
 */
#ifndef WL_HAZARDS_RULES_REWRITES_H
#define WL_HAZARDS_RULES_REWRITES_H

#include "hazards/spacing/spacing.h"

/* For an SGPR that the second instruction has as an operand. */
int wl_follow_scalar_rewrites(const struct wl_pair *pair);
unsigned wl_from_newest_writer(struct wl_pair *pair);

/* For EXEC as the second instruction's mask. */
int wl_follow_exec_rewrites(const struct wl_pair *pair);
unsigned wl_unless_exec_replaced(struct wl_pair *pair);
#define WL_WHY_EXEC_REPLACED " Where an SALU has replaced EXEC between the two, this is a note."

#endif
