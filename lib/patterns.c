#include "lib/patterns.h"

#include <search.h>
#include <stdlib.h>

#include "analyzer/load/producer.h"
#include "lib/catalog.h"
#include "lib/finding.h"

/*
 * Errata that ordinary code meets everywhere, so that a producer which does not know one breaks it
 * with every kind of instruction. The versions are the first whose llc adds the guard to a test
 * function: 19 does not for sgpr-read, and 14 has no gfx11.
 */
static const struct {
	const char *rule;
	unsigned first_llvm;
} workarounds[] = { { "sgpr-read", 20 }, { "trans-use", 15 } };

/* 0 for any other rule. */
static unsigned first_llvm_for(const char *rule)
{
	for (size_t n = 0; n < WL_COUNT_OF(workarounds); n++)
		if (strcmp(workarounds[n].rule, rule) == 0)
			return workarounds[n].first_llvm;
	return 0;
}

static const char *cure_for(struct wl_arena *arena, const char *producer, unsigned first_llvm)
{
	static const char clang[] = "clang version ";
	const char *name = producer ? strstr(producer, clang) : NULL;
	if (!name)
		return wl_arena_printf(arena,
				       "LLVM adds this guard to compiled code from version %u. "
				       "Assembly needs it from its author or generator, or from "
				       "`wavelint fix`",
				       first_llvm);
	if (strtoul(name + strlen(clang), NULL, 10) < first_llvm)
		return wl_arena_printf(
			arena, "Compile with LLVM %u or later, which adds this guard", first_llvm);
	return wl_arena_printf(arena,
			       "LLVM adds this guard from version %u, but not within inline "
			       "assembly, so look there",
			       first_llvm);
}

/* Which instruction of a unit is the first to suffer is mostly chance. */
static const char *unit_of(uint64_t classes)
{
	static const struct {
		uint64_t classes;
		const char *name;
	} units[] = {
		{ WL_MFMA | WL_WMMA, "matrix" }, { WL_VALU, "valu" }, { WL_DS | WL_LDSDIR, "lds" },
		{ WL_VMEM | WL_TENSOR, "vmem" }, { WL_SMEM, "smem" }, { WL_BARRIER, "barrier" },
		{ WL_EXPORT, "export" },
	};
	for (size_t n = 0; n < WL_COUNT_OF(units); n++)
		if (classes & units[n].classes)
			return units[n].name;
	return "salu";
}

static bool belongs_to(const struct wl_latest_pattern *latest, const struct wl_full_finding *full)
{
	return latest->rule == full->finding.rule && latest->risk == full->finding.risk &&
	       (!latest->unit || (latest->cause_operation == full->cause_operation &&
				  latest->unit == unit_of(full->classes)));
}

static struct wl_latest_pattern pattern_of(const struct wl_full_finding *full,
					   const struct wl_object *object)
{
	struct wl_latest_pattern pattern = { .rule = full->finding.rule,
					     .risk = full->finding.risk };
	uint64_t id = wl_hash_string(pattern.rule, 0);
	id = wl_hash_string(wl_risk_names[pattern.risk], id);
	if (first_llvm_for(pattern.rule)) {
		const char *producer = wl_producer_of(object);
		id = wl_hash_string(producer ? producer : "", id);
	} else {
		pattern.cause_operation = full->cause_operation;
		pattern.unit = unit_of(full->classes);
		id = wl_hash_string(pattern.cause_operation, id);
		id = wl_hash_string(pattern.unit, id);
	}
	pattern.id = id;
	wl_hash_text(id, pattern.text);
	return pattern;
}

void wl_assign_pattern(struct wl_latest_pattern *latest, struct wl_full_finding *full,
		       const struct wl_object *object)
{
	if (!belongs_to(latest, full))
		*latest = pattern_of(full, object);
	full->pattern = latest->id;
	memcpy(full->finding.pattern, latest->text, sizeof(latest->text));
}

uint64_t wl_rank_of(const struct wl_full_finding *full)
{
	const struct wl_finding *finding = &full->finding;
	uint64_t closeness =
		(uint64_t)(INT32_MAX - (finding->distance < 0 ? 0 : finding->distance));
	return (uint64_t)finding->risk << 40 | closeness << 8 | full->need.shortfall;
}

void wl_add_to_spread(struct wl_spread *spread, const struct wl_reported *reported)
{
	spread->findings++;
	spread->functions += spread->last_function != reported->function_number;
	spread->objects += spread->last_object != reported->object_number;
	spread->files += spread->last_file != reported->file_number;
	spread->last_function = reported->function_number;
	spread->last_object = reported->object_number;
	spread->last_file = reported->file_number;
}

static int compare_ids(const void *left, const void *right)
{
	const struct wl_finding_pattern *a = left;
	const struct wl_finding_pattern *b = right;
	return (a->id > b->id) - (a->id < b->id);
}

static struct wl_finding_pattern *find(const struct wl_patterns *patterns, uint64_t id)
{
	struct wl_finding_pattern **found =
		tfind(&(struct wl_finding_pattern){ .id = id }, &patterns->by_id, compare_ids);
	return found ? *found : NULL;
}

static bool is_better_example(const struct wl_finding_pattern *pattern,
			      const struct wl_full_finding *full)
{
	return !pattern || wl_rank_of(full) > wl_rank_of(pattern->example);
}

/* Whatever has been added comes earlier in the input, and an example only ever gets worse. */
bool wl_may_be_example(struct wl_patterns *patterns, const struct wl_full_finding *full)
{
	pthread_mutex_lock(&patterns->lock);
	bool may_be = is_better_example(find(patterns, full->pattern), full);
	pthread_mutex_unlock(&patterns->lock);
	return may_be;
}

void wl_patterns_begin_object(struct wl_patterns *patterns, const struct wl_object *object)
{
	patterns->object = object;
	patterns->last.object_number++;
	patterns->function = NULL;
}

static void advance(struct wl_patterns *patterns, const struct wl_finding *finding)
{
	patterns->last.number++;
	if (patterns->function == finding->function &&
	    patterns->function_address == finding->function_address)
		return;
	patterns->function = finding->function;
	patterns->function_address = finding->function_address;
	patterns->last.function_number++;
	if (patterns->last.file_number &&
	    strcmp(wl_text_string(&patterns->path), finding->path) == 0)
		return;
	patterns->path.size = 0;
	wl_put(&patterns->path, finding->path);
	patterns->last.file_number++;
}

/* Null if there is no memory. */
static struct wl_finding_pattern *add_pattern(struct wl_patterns *patterns,
					      const struct wl_full_finding *example)
{
	struct wl_finding_pattern *pattern = WL_NEW(&patterns->arena, struct wl_finding_pattern, 1);
	*pattern = (struct wl_finding_pattern){
		.id = example->pattern,
		.directory_length = SIZE_MAX,
		.example = example,
	};
	unsigned first_llvm = first_llvm_for(example->finding.rule);
	const char *producer = first_llvm ? wl_producer_of(patterns->object) : NULL;
	if (producer)
		pattern->producer = wl_arena_printf(&patterns->arena, "%s", producer);
	if (first_llvm)
		pattern->cure = cure_for(&patterns->arena, producer, first_llvm);
	*WL_APPEND(&patterns->arena, &patterns->list) = pattern;

	pthread_mutex_lock(&patterns->lock);
	bool added = tsearch(pattern, &patterns->by_id, compare_ids);
	pthread_mutex_unlock(&patterns->lock);
	return added ? pattern : NULL;
}

static struct wl_finding_pattern *make_example(struct wl_patterns *patterns,
					       struct wl_finding_pattern *pattern)
{
	const struct wl_full_finding *example = wl_keep_finding(
		&patterns->arena, patterns->last.full, pattern ? pattern->example : NULL);
	if (!pattern && !(pattern = add_pattern(patterns, example)))
		return NULL;
	pthread_mutex_lock(&patterns->lock);
	pattern->example = example;
	pthread_mutex_unlock(&patterns->lock);
	pattern->example_number = patterns->last.number;
	return pattern;
}

static void add_file(struct wl_arena *arena, struct wl_finding_pattern *pattern, const char *path)
{
	if (pattern->spread.files < WL_NAMED_FILES)
		pattern->files[pattern->spread.files] = wl_arena_printf(arena, "%s", path);
	size_t shared = 0;
	for (size_t n = 0;
	     n < pattern->directory_length && path[n] && path[n] == pattern->files[0][n]; n++)
		shared = path[n] == '/' ? n + 1 : shared;
	pattern->directory_length = shared;
}

static bool add_last(void *context, struct wl_error *error)
{
	struct wl_patterns *patterns = context;
	const struct wl_full_finding *full = patterns->last.full;
	struct wl_finding_pattern *pattern = find(patterns, full->pattern);
	if (is_better_example(pattern, full) && !(pattern = make_example(patterns, pattern)))
		return wl_fail(error, "out of memory");
	if (pattern->spread.last_file != patterns->last.file_number)
		add_file(&patterns->arena, pattern, full->finding.path);
	wl_add_to_spread(&pattern->spread, &patterns->last);
	patterns->last.pattern = pattern;
	patterns->spread = &pattern->spread;
	return true;
}

const struct wl_reported *wl_patterns_add(struct wl_patterns *patterns,
					  const struct wl_full_finding *full)
{
	struct wl_error error;
	advance(patterns, &full->finding);
	patterns->last.full = full;
	return wl_arena_run(&patterns->arena, add_last, patterns, &error) ? &patterns->last : NULL;
}

const struct wl_reported *wl_patterns_repeat(struct wl_patterns *patterns)
{
	patterns->last.number++;
	patterns->spread->findings++;
	return &patterns->last;
}

static int worst_first(const void *left, const void *right)
{
	const struct wl_finding_pattern *a = *(struct wl_finding_pattern *const *)left;
	const struct wl_finding_pattern *b = *(struct wl_finding_pattern *const *)right;
	uint64_t ranks[] = { wl_rank_of(a->example), wl_rank_of(b->example) };
	if (ranks[0] != ranks[1])
		return ranks[0] > ranks[1] ? -1 : 1;
	if (a->spread.findings != b->spread.findings)
		return a->spread.findings > b->spread.findings ? -1 : 1;
	return compare_ids(a, b);
}

void wl_patterns_sort(struct wl_patterns *patterns)
{
	if (patterns->list.count)
		qsort(patterns->list.items, patterns->list.count, WL_ITEM_SIZE(&patterns->list),
		      worst_first);
}

void wl_patterns_free(struct wl_patterns *patterns, struct wl_text *report)
{
	tdestroy(patterns->by_id, wl_leave_to_arena);
	wl_arena_free(&patterns->arena);
	wl_text_free_part(&patterns->path, report);
}
