/* What a sweep queues: a code object with the batches of its functions, or a problem. */
#ifndef WL_LIB_SWEEP_ITEM_H
#define WL_LIB_SWEEP_ITEM_H

#include "lib/sweep/emitter.h"
#include "lib/sweep/selection.h"

/* Work is weighed in bytes of code, of which a thread checks about a hundred a microsecond. */
enum {
	WL_FUNCTION_WEIGHT = 256,
	WL_OBJECT_WEIGHT = 4 << 10,
	WL_WEIGHT_WORTH_THREADS = 192 << 10,
};

static inline uint64_t wl_weight_of(const struct wl_function *function)
{
	return WL_FUNCTION_WEIGHT + function->size;
}

struct wl_batch {
	struct wl_batch *next;
	struct wl_item *item;
	size_t first, end; /* in item->functions */
	struct wl_text stored;
	bool done;
};

struct wl_item {
	struct wl_item *next;
	enum {
		WL_UNOPENED,
		WL_OPENING,
		WL_OPEN,
		WL_HANDED_OUT, /* all its batches exist; there is always at least one */
	} state;
	struct wl_found *found;
	size_t memory;		  /* that `found` holds */
	struct wl_object *object; /* null for a problem */
	char *problem; /* its path, member and message, each with a NUL; null without memory */
	bool is_note;  /* the problem is only something that was passed over */

	const struct wl_function **functions; /* those that are selected */
	size_t function_count, next_function;
	struct wl_batch *first_batch, *last_batch;
	struct wl_batch final_batch; /* needs no memory, so an item can always be finished */
	unsigned threads;	     /* at work on its batches */
	bool begun;
	bool is_for_other_target; /* then it has neither an object nor a problem */
	bool is_selected;	  /* an object, unless --kernel matches none of its functions */
};

/* On any thread. These two return false if there is no memory. */
bool wl_set_item_problem(struct wl_item *item, const char *path, const char *member,
			 const char *message);
/* Opens the object and selects its functions, or sets the problem. */
bool wl_open_item(struct wl_item *item, struct wl_selection *selection, uint64_t *weight);
void wl_free_item(struct wl_item *item);

/* With the turn: before the item's first result, and after its last. */
void wl_begin_item(struct wl_item *item, struct wl_emitter *emitter,
		   struct wl_selection *selection);
void wl_end_item(const struct wl_item *item, const struct wl_emitter *emitter);

#endif
