#include "analyzer/load/position.h"

int wl_compare_positions(const void *left, const void *right)
{
	const struct wl_position *a = left;
	const struct wl_position *b = right;
	if (a->section != b->section)
		return a->section < b->section ? -1 : 1;
	return (a->address > b->address) - (a->address < b->address);
}

size_t wl_count_before(const void *items, size_t count, size_t size, struct wl_position position)
{
	size_t low = 0;
	while (low < count) {
		size_t middle = low + (count - low) / 2;
		if (wl_compare_positions((const char *)items + middle * size, &position) < 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
