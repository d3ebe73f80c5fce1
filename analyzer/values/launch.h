/* The workgroup that runs a function, and what its registers hold at the start. */
#ifndef WL_VALUES_LAUNCH_H
#define WL_VALUES_LAUNCH_H

#include "analyzer/flow/code.h"
#include "analyzer/load/launch.h"
#include "analyzer/values/value.h"

struct wl_launch {
	struct wl_stated_launch stated;
	struct wl_workgroup group;
	unsigned work_items;
	/* Otherwise `work_items` is only the hardware's limit, and a launch may well have fewer. */
	bool size_is_stated;
	unsigned size[3];
	/*
	 * Without a required size, x counts the work-items as if they were one row. That is certain
	 * if the kernel asks for no y id. Otherwise it is assumed, and y and z are unknown.
	 */
	bool shape_is_assumed;
};

/* Its group has no memory yet, and so gives only the numbers of lanes and waves. */
struct wl_launch wl_launch_of(struct wl_arena *arena, const struct wl_code *code);

/* Each work-item's number, divided by `period`, and modulo `size` unless that is 0. */
const struct wl_value *wl_work_item_numbers(const struct wl_workgroup *group, unsigned period,
					    unsigned size);

/* The lanes of `wave` that hold a work-item. */
uint64_t wl_launched_lanes(const struct wl_launch *launch, unsigned wave);

/* Whether any of `registers` starts with something that tells one wave from another. */
bool wl_holds_ids(const struct wl_code *code, const struct wl_registers *registers);

/* Null for a register that the hardware does not set up, or sets to what the launch decides. */
const struct wl_value *wl_initial_value(const struct wl_launch *launch, const struct wl_code *code,
					unsigned reg);

#endif
