/*
 * Any bytes as a baseline. One that is accepted must read back the same once it is written, and
 * findings are matched against it.
 */
#include "analyzer/base/bytes.h"
#include "lib/baseline_file.h"
#include "tests/fuzz/fuzz.h"

static void check_counts(void *fit, const struct wl_function_history *function)
{
	for (size_t n = 0; n < function->history.known.count; n++)
		*(bool *)fit &= function->history.known.items[n].count <= UINT32_MAX;
}

/* Findings of the kernel "k" on gfx942: missing waits and wait states, mild and grave. */
static void match_some_findings(struct wl_baseline *baseline)
{
	struct wl_target target;
	struct wl_error error;
	REQUIRE(wl_parse_target("gfx942", &target, &error));
	struct wl_full_finding findings[6];
	struct wl_match matches[WL_COUNT_OF(findings)];
	for (unsigned n = 0; n < WL_COUNT_OF(findings); n++) {
		bool is_wait = n % 2;
		findings[n] = (struct wl_full_finding){
			.finding = { .function = "k",
				     .rule = is_wait ? "wait-raw" : "mfma-valu-read",
				     .group = is_wait ? "counters" : "matrix",
				     .severity = n / 2,
				     .distance = is_wait ? 0 : -1,
				     .uses = is_wait ? n : 1 },
			.processor = target.processor,
			.need = { wl_no_waits(), is_wait ? 0 : n + 1 },
			.cause_operation = "v_mfma_f32_16x16x16_f16",
			.fingerprint = n,
		};
		if (is_wait)
			findings[n].need.waits.count[0] = n / 2;
		matches[n] = (struct wl_match){ .full = &findings[n] };
	}
	uint64_t stale = wl_baseline_count_stale(baseline);
	wl_baseline_match(baseline, matches, WL_COUNT_OF(matches));
	bool any_known = false;
	for (size_t n = 0; n < WL_COUNT_OF(matches); n++)
		any_known |= matches[n].is_known;
	REQUIRE(wl_baseline_count_stale(baseline) + any_known <= stale);
}

/* Reads a baseline and writes it to `text`. */
static bool rewrite(const void *data, size_t size, struct wl_text *text)
{
	FILE *file = fmemopen((void *)data, size, "rb");
	REQUIRE(file);
	struct wl_baseline baseline = { 0 };
	struct wl_error error;
	bool read = wl_baseline_read(&baseline, file, &error) &&
		    baseline.version == WL_BASELINE_VERSION;
	/* Repeated entries are added up, which can take a count past what an entry may hold. */
	wl_baseline_visit(&baseline, check_counts, &read);
	if (read)
		wl_baseline_write(&baseline, text);
	if (baseline.version)
		match_some_findings(&baseline);
	wl_baseline_free(&baseline, text);
	fclose(file);
	return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wl_text first = { 0 };
	struct wl_text second = { 0 };
	if (rewrite(data, size, &first)) {
		REQUIRE(rewrite(first.data, first.size, &second));
		REQUIRE(strcmp(wl_text_string(&first), wl_text_string(&second)) == 0);
	}
	wl_text_free(&first);
	wl_text_free(&second);
	return 0;
}
