/*
 * Groups findings that look like one mistake, copied by a generator or an unroller: those of one
 * rule and risk, whose cause has the same operation and whose instruction runs on the same unit.
 */
#ifndef WL_LIB_PATTERNS_H
#define WL_LIB_PATTERNS_H

#include <pthread.h>

#include "analyzer/base/arena.h"
#include "analyzer/base/text.h"
#include "analyzer/load/object.h"
#include "hazards/finding.h"
#include "hazards/fingerprint.h"

enum {
	WL_NAMED_FILES = 3
};

/* How far some findings have spread. All zeros is none. */
struct wl_spread {
	uint64_t findings, functions, objects, files;
	uint64_t last_function, last_object, last_file;
};

struct wl_finding_pattern {
	uint64_t id;
	struct wl_spread spread;
	const char *files[WL_NAMED_FILES]; /* the first ones */
	size_t directory_length;	   /* of the one that holds all, with its slash */

	const struct wl_full_finding *example; /* the first of its worst findings */
	uint64_t example_number;
	/* For a workaround that is needed throughout, else null. The producer may be unknown. */
	const char *cure, *producer;
};

/* A finding that is to be reported. Each is numbered from 1 in the order of the input. */
struct wl_reported {
	const struct wl_full_finding *full;
	const struct wl_finding_pattern *pattern;
	uint64_t number, function_number, object_number, file_number;
};

/* All zeros but for the lock is an empty one. Its memory grows with the patterns alone. */
struct wl_patterns {
	WL_LIST(struct wl_finding_pattern *) list;
	void *by_id;	      /* a tsearch() tree */
	pthread_mutex_t lock; /* is held to change that or an example */
	struct wl_arena arena;

	const struct wl_object *object; /* of the findings that are being added */
	struct wl_reported last;
	struct wl_spread *spread; /* of its pattern */
	const char *function;	  /* of that; only compared */
	uint64_t function_address;
	struct wl_text path;
};

/* The pattern of the previous finding in one object, which most share. All zeros is none. */
struct wl_latest_pattern {
	const char *rule;
	enum wl_risk risk;
	const char *cause_operation, *unit; /* null for a workaround, where they do not count */
	uint64_t id;
	char text[WL_HASH_TEXT_SIZE];
};

/* On any thread. Sets the finding's pattern. */
void wl_assign_pattern(struct wl_latest_pattern *latest, struct wl_full_finding *full,
		       const struct wl_object *object);
/* On any thread. If this is false, the finding needs no words to be added later. */
bool wl_may_be_example(struct wl_patterns *patterns, const struct wl_full_finding *full);

/* The greater, the worse: by risk, then by the least distance, then by the shortfall. */
uint64_t wl_rank_of(const struct wl_full_finding *full);
void wl_add_to_spread(struct wl_spread *spread, const struct wl_reported *reported);

void wl_patterns_begin_object(struct wl_patterns *patterns, const struct wl_object *object);
/* In the order of the input. The result lasts until the next call. Null if there is no memory. */
const struct wl_reported *wl_patterns_add(struct wl_patterns *patterns,
					  const struct wl_full_finding *full);
/* Counts the last finding once more. */
const struct wl_reported *wl_patterns_repeat(struct wl_patterns *patterns);
/* Puts the list in order, worst first. */
void wl_patterns_sort(struct wl_patterns *patterns);
/* If memory ran out, `report` has failed. */
void wl_patterns_free(struct wl_patterns *patterns, struct wl_text *report);

#endif
