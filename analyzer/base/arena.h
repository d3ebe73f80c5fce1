/*
 * Memory that lives for the analysis of one function and is then reused as a whole.
 *
 * Allocation never returns null: it leaves through wl_arena_run(). So whatever runs under that
 * call must hold no resource but arena memory.
 */
#ifndef WL_BASE_ARENA_H
#define WL_BASE_ARENA_H

#include <setjmp.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>

#include "analyzer/base/error.h"

/* Clang has this header only where its sanitizer runtimes are installed. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#endif

/* All zeros is an empty arena. */
struct wl_arena {
	struct wl_arena_chunk *first, *chunk; /* the second is the one in use */
	char *next, *end;
	jmp_buf *out_of_memory;
};

/* Returns what `work` returns, or fails with "out of memory". Calls may nest. */
bool wl_arena_run(struct wl_arena *arena, bool (*work)(void *context, struct wl_error *error),
		  void *context, struct wl_error *error);

/* Private to wl_arena_alloc(). */
__attribute__((cold)) void wl_arena_make_room(struct wl_arena *arena, size_t count, size_t size);

__attribute__((malloc, returns_nonnull)) static inline void *
wl_arena_alloc(struct wl_arena *arena, size_t count, size_t size)
{
	size_t bytes = 0;
	/* Room comes in whole units of alignment. */
	if (__builtin_mul_overflow(count, size, &bytes) ||
	    bytes >= (size_t)(arena->end - arena->next))
		wl_arena_make_room(arena, count, size);
	void *memory = arena->next;
	/* Always at least a byte too long, which is where AddressSanitizer sees an overrun. */
	arena->next += (bytes | (alignof(max_align_t) - 1)) + 1;
	ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
	return memory;
}
__attribute__((malloc, returns_nonnull)) void *wl_arena_zalloc(struct wl_arena *arena, size_t count,
							       size_t size);
/* A copy of `items` with about twice the capacity. */
void *wl_arena_grow(struct wl_arena *arena, const void *items, size_t *capacity, size_t size);
__attribute__((format(printf, 2, 3))) char *wl_arena_printf(struct wl_arena *arena,
							    const char *format, ...);

/* Forgets every allocation, and keeps memory for the next function. */
void wl_arena_reset(struct wl_arena *arena);
void wl_arena_free(struct wl_arena *arena);

/* For tdestroy() of a tree whose items are in an arena. */
static inline void wl_leave_to_arena(void *item)
{
	(void)item;
}

#define WL_NEW(arena, type, count) ((type *)wl_arena_alloc(arena, count, sizeof(type)))
#define WL_ZEROED(arena, type, count) ((type *)wl_arena_zalloc(arena, count, sizeof(type)))

/* A growing array. All zeros is an empty one. */
#define WL_LIST(type)                                                                              \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

/* NOLINTNEXTLINE(bugprone-sizeof-expression): a list's items may well be pointers. */
#define WL_ITEM_SIZE(list) sizeof(*(list)->items)

/* Adds an uninitialised item to a WL_LIST and gives its address. */
#define WL_APPEND(arena, list)                                                                     \
	((list)->count == (list)->capacity                                                         \
		 ? (void)((list)->items = wl_arena_grow(arena, (list)->items, &(list)->capacity,   \
							WL_ITEM_SIZE(list)))                       \
		 : (void)0,                                                                        \
	 &(list)->items[(list)->count++])

#endif
