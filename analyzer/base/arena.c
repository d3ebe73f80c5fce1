#include "analyzer/base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
	FIRST_CHUNK_SIZE = 256 << 10,
	HUGE_PAGE_SIZE = 2 << 20,
	FIRST_LIST_CAPACITY = 16
};

struct wl_arena_chunk {
	struct wl_arena_chunk *next; /* about twice as large, or more */
	size_t size;
	alignas(max_align_t) char data[];
};

bool wl_arena_run(struct wl_arena *arena, bool (*work)(void *context, struct wl_error *error),
		  void *context, struct wl_error *error)
{
	jmp_buf escape;
	jmp_buf *outer = arena->out_of_memory;
	if (setjmp(escape)) {
		arena->out_of_memory = outer;
		return wl_fail(error, "out of memory");
	}
	arena->out_of_memory = &escape;
	bool done = work(context, error);
	arena->out_of_memory = outer;
	return done;
}

static void start_chunk(struct wl_arena *arena, struct wl_arena_chunk *chunk)
{
	arena->chunk = chunk;
	arena->next = chunk->data;
	arena->end = chunk->data + chunk->size;
	ASAN_POISON_MEMORY_REGION(chunk->data, chunk->size);
}

/* Faults on small pages took a twentieth of the time on large kernels. */
static void *allocate_huge_pages(size_t size)
{
	void *memory = aligned_alloc(HUGE_PAGE_SIZE, size);
	if (memory)
		madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

static struct wl_arena_chunk *new_chunk(struct wl_arena *arena, size_t size, size_t needed)
{
	size = (size < needed ? needed : size) + sizeof(struct wl_arena_chunk);
	bool is_large = size > HUGE_PAGE_SIZE / 2;
	if (is_large)
		size = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
	struct wl_arena_chunk *chunk = is_large ? allocate_huge_pages(size) : malloc(size);
	if (!chunk)
		longjmp(*arena->out_of_memory, 1);
	chunk->next = NULL;
	chunk->size = size - sizeof(*chunk);
	return chunk;
}

/* Chunks that a reset has left come first, as their pages have been faulted in. */
static void go_to_next_chunk(struct wl_arena *arena, size_t needed)
{
	struct wl_arena_chunk **link = arena->chunk ? &arena->chunk->next : &arena->first;
	size_t size = arena->chunk ? 2 * arena->chunk->size : FIRST_CHUNK_SIZE;
	for (; *link && (*link)->size < needed; link = &(*link)->next)
		size = 2 * (*link)->size;
	if (!*link)
		*link = new_chunk(arena, size, needed);
	start_chunk(arena, *link);
}

void wl_arena_make_room(struct wl_arena *arena, size_t count, size_t size)
{
	size_t bytes = 0;
	if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 4)
		longjmp(*arena->out_of_memory, 1);
	go_to_next_chunk(arena, (bytes | (alignof(max_align_t) - 1)) + 1);
}

void *wl_arena_zalloc(struct wl_arena *arena, size_t count, size_t size)
{
	return memset(wl_arena_alloc(arena, count, size), 0, count * size);
}

void *wl_arena_grow(struct wl_arena *arena, const void *items, size_t *capacity, size_t size)
{
	size_t old = *capacity;
	*capacity = old ? 2 * old : FIRST_LIST_CAPACITY;
	void *larger = wl_arena_alloc(arena, *capacity, size);
	return old ? memcpy(larger, items, old * size) : larger;
}

char *wl_arena_printf(struct wl_arena *arena, const char *format, ...)
{
	char usual[256];
	va_list arguments;
	va_start(arguments, format);
	size_t size = (size_t)vsnprintf(usual, sizeof(usual), format, arguments) + 1;
	va_end(arguments);

	char *text = wl_arena_alloc(arena, size, 1);
	if (size <= sizeof(usual))
		return memcpy(text, usual, size);
	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

void wl_arena_reset(struct wl_arena *arena)
{
	if (!arena->first)
		return;
	for (struct wl_arena_chunk *chunk = arena->first; chunk != arena->chunk;) {
		chunk = chunk->next;
		ASAN_POISON_MEMORY_REGION(chunk->data, chunk->size);
	}
	start_chunk(arena, arena->first);
}

void wl_arena_free(struct wl_arena *arena)
{
	for (struct wl_arena_chunk *chunk = arena->first, *next = NULL; chunk; chunk = next) {
		next = chunk->next;
		free(chunk);
	}
	*arena = (struct wl_arena){ 0 };
}
