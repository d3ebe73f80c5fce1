#include "lib/report/shortlist.h"

#include <stdlib.h>

#include "lib/finding.h"

struct addition {
	struct wl_shortlist *shortlist;
	const struct wl_shortlisted *items;
	size_t count;
};

bool wl_may_be_shortlisted(const struct wl_shortlist *shortlist, const struct wl_full_finding *full)
{
	return wl_rank_of(full) > shortlist->cutoff;
}

static bool copy_items(void *context, struct wl_error *error)
{
	(void)error;
	const struct addition *addition = context;
	struct wl_shortlist *shortlist = addition->shortlist;
	for (size_t n = 0; n < addition->count; n++) {
		size_t count = shortlist->list.count;
		struct wl_shortlisted item = addition->items[n];
		item.reported.full = wl_keep_finding(
			&shortlist->arena, item.reported.full,
			count ? shortlist->list.items[count - 1].reported.full : NULL);
		*WL_APPEND(&shortlist->arena, &shortlist->list) = item;
	}
	return true;
}

static void append(struct wl_shortlist *shortlist, const struct wl_shortlisted *items, size_t count)
{
	struct wl_error error;
	shortlist->failed |= !wl_arena_run(&shortlist->arena, copy_items,
					   &(struct addition){ shortlist, items, count }, &error);
}

static int worst_first(const void *left, const void *right)
{
	const struct wl_reported *a = &((const struct wl_shortlisted *)left)->reported;
	const struct wl_reported *b = &((const struct wl_shortlisted *)right)->reported;
	uint64_t ranks[] = { wl_rank_of(a->full), wl_rank_of(b->full) };
	if (ranks[0] != ranks[1])
		return ranks[0] > ranks[1] ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

static void sort(struct wl_shortlist *shortlist)
{
	if (shortlist->list.count)
		qsort(shortlist->list.items, shortlist->list.count, sizeof(*shortlist->list.items),
		      worst_first);
}

/* Keeps the worst `limit` and the examples, and moves them to fresh memory. */
static void prune(struct wl_shortlist *shortlist)
{
	sort(shortlist);
	struct wl_shortlisted *items = shortlist->list.items;
	size_t count = shortlist->limit;
	shortlist->cutoff = wl_rank_of(items[count - 1].reported.full);
	for (size_t n = count; n < shortlist->list.count; n++)
		if (wl_is_example(&items[n].reported))
			items[count++] = items[n];

	struct wl_arena old = shortlist->arena;
	shortlist->arena = (struct wl_arena){ 0 };
	memset(&shortlist->list, 0, sizeof(shortlist->list));
	append(shortlist, items, count);
	wl_arena_free(&old);
	shortlist->kept = count;
}

void wl_shortlist_add(struct wl_shortlist *shortlist, const struct wl_reported *reported,
		      uint64_t tag)
{
	if (!wl_is_example(reported) && !wl_may_be_shortlisted(shortlist, reported->full))
		return;
	append(shortlist, &(struct wl_shortlisted){ *reported, tag }, 1);
	if (shortlist->list.count > shortlist->limit + 2 * shortlist->kept)
		prune(shortlist);
}

void wl_shortlist_choose(struct wl_shortlist *shortlist, size_t count)
{
	sort(shortlist);
	struct wl_shortlisted *items = shortlist->list.items;
	size_t others = count;
	for (size_t n = 0; n < shortlist->list.count && others; n++)
		others -= wl_is_example(&items[n].reported);
	size_t chosen = 0;
	for (size_t n = 0; n < shortlist->list.count && chosen < count; n++) {
		bool is_example = wl_is_example(&items[n].reported);
		if (is_example || others)
			items[chosen++] = items[n];
		others -= !is_example && others;
	}
	shortlist->list.count = chosen;
}

void wl_shortlist_free(struct wl_shortlist *shortlist, struct wl_text *report)
{
	report->failed |= shortlist->failed;
	wl_arena_free(&shortlist->arena);
}
