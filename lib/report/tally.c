#include "lib/report/tally.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/catalog.h"
#include "lib/report/diagnostic.h"

/* One rule at one severity. */
struct wl_tally_row {
	const char *rule;
	enum wl_severity severity;
	struct wl_spread spread;
	uint32_t distance;    /* the least; UINT32_MAX for a rule that gives none */
	struct wl_text place; /* of the tightest finding, or else of the first */
};

static struct wl_tally_row *row_for(struct wl_tally *tally, const struct wl_finding *finding)
{
	for (size_t i = 0; i < tally->count; i++) {
		struct wl_tally_row *row = &tally->rows[i];
		if (row->severity == finding->severity && strcmp(row->rule, finding->rule) == 0)
			return row;
	}
	struct wl_tally_row *rows = reallocarray(tally->rows, tally->count + 1, sizeof(*rows));
	if (!rows)
		return NULL;
	tally->rows = rows;
	struct wl_tally_row *row = &tally->rows[tally->count++];
	*row = (struct wl_tally_row){ .rule = finding->rule, .severity = finding->severity };
	return row;
}

bool wl_tally_add(struct wl_tally *tally, const struct wl_reported *reported)
{
	const struct wl_finding *finding = &reported->full->finding;
	struct wl_tally_row *row = row_for(tally, finding);
	if (!row)
		return false;
	uint32_t distance = finding->distance < 0 ? UINT32_MAX : (uint32_t)finding->distance;
	if (!row->spread.findings || distance < row->distance) {
		row->distance = distance;
		row->place.size = 0;
		wl_put_finding_place(&row->place, finding);
	}
	wl_add_to_spread(&row->spread, reported);
	return true;
}

static int tightest_first(const void *first, const void *second)
{
	const struct wl_tally_row *a = first;
	const struct wl_tally_row *b = second;
	if (a->distance != b->distance)
		return a->distance < b->distance ? -1 : 1;
	if (a->severity != b->severity)
		return a->severity > b->severity ? -1 : 1;
	if (a->spread.findings != b->spread.findings)
		return a->spread.findings > b->spread.findings ? -1 : 1;
	return strcmp(a->rule, b->rule);
}

static void put_row(struct wl_text *text, struct wl_tally_row *row, int rule_width)
{
	wl_printf(text, "%-*s  ", rule_width, row->rule);
	wl_style(text, wl_severity_style(row->severity));
	wl_printf(text, "%-8s", wl_severity_names[row->severity]);
	wl_style(text, WL_PLAIN);
	wl_printf(text, "  %8" PRIu64 "  %9" PRIu64 "  %5" PRIu64, row->spread.findings,
		  row->spread.functions, row->spread.files);
	if (row->distance == UINT32_MAX)
		wl_printf(text, "  %8s", "-");
	else
		wl_printf(text, "  %8" PRIu32, row->distance);
	wl_printf(text, "  %s\n", wl_text_string(&row->place));
}

void wl_tally_finish(struct wl_tally *tally, struct wl_text *text)
{
	if (!tally->count)
		return;
	qsort(tally->rows, tally->count, sizeof(*tally->rows), tightest_first);
	int rule_width = 0;
	for (size_t i = 0; i < tally->count; i++)
		if ((int)strlen(tally->rows[i].rule) > rule_width)
			rule_width = (int)strlen(tally->rows[i].rule);

	wl_style(text, WL_BOLD);
	wl_printf(text, "%-*s  severity  findings  functions  files  tightest  at", rule_width,
		  "rule");
	wl_style(text, WL_PLAIN);
	wl_put_char(text, '\n');
	for (size_t i = 0; i < tally->count; i++) {
		put_row(text, &tally->rows[i], rule_width);
		wl_text_free_part(&tally->rows[i].place, text);
	}
	wl_put_char(text, '\n');
	free(tally->rows);
}
