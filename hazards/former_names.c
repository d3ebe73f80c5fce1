#include "hazards/former_names.h"

#include <string.h>

#include "analyzer/base/bytes.h"

enum scope {
	ANY_FINDING,
	MISSED_BY_LLVM22,
	NOTES
};

/* A finding of one of `rules` had this name if it meets every part that is filled in. */
struct former_name {
	const char *name;
	const char *rules[12];
	/* How the instruction, its cause and the target may start. */
	const char *instructions[9], *causes[2], *targets[2];
	bool (*applies)(const struct wl_finding *finding);
	enum scope scope;
	bool is_one_of_several; /* a later entry, or the rule's own name, may fit as well */
};

static bool overwrites_c(const struct wl_finding *finding)
{
	return !strcmp(finding->cause_label, "reads it as C");
}

static bool names_whole_result(const struct wl_finding *finding)
{
	const char *result = strchr(finding->cause_instruction, ' ');
	return memmem(finding->instruction, strlen(finding->instruction), result,
		      strcspn(result, ","));
}

/* The first entry that fits gives the name. */
static const struct former_name former_names[] = {
	{ .name = "matrix-pipe-credit",
	  .rules = { "mfma-valu-read", "mfma-valu-write", "mfma-memory-read", "mfma-ab",
		     "mfma-same-c", "mfma-overlap-c", "mfma-c-overwrite", "acc-read", "acc-write",
		     "acc-c-overwrite", "wmma-coexec-valu", "wmma-coexec-wmma" },
	  .scope = NOTES,
	  .is_one_of_several = true },
	{ .name = "mfma-last-state",
	  .rules = { "mfma-valu-read", "mfma-valu-write", "mfma-memory-read", "mfma-ab" },
	  .scope = MISSED_BY_LLVM22 },
	{ .name = "mfma-opcode-change",
	  .rules = { "mfma-overlap-c" },
	  .scope = MISSED_BY_LLVM22,
	  .applies = names_whole_result },
	{ .name = "mfma-sgemm-overlap-c",
	  .rules = { "mfma-overlap-c" },
	  .scope = MISSED_BY_LLVM22 },
	{ .name = "dot-mfma", .rules = { "dot-result" }, .instructions = { "v_mfma", "v_smfmac" } },
	{ .name = "wmma-coexec-trans",
	  .rules = { "wmma-coexec-valu" },
	  .instructions = { "v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_",
			    "v_tanh_", "v_s_" } },
	{ .name = "wmma-c-overwrite",
	  .rules = { "wmma-coexec-valu" },
	  .scope = MISSED_BY_LLVM22,
	  .applies = overwrites_c },
	{ .name = "wmma-coexec-vopd",
	  .rules = { "wmma-coexec-valu" },
	  .scope = MISSED_BY_LLVM22,
	  .instructions = { "v_dual_" },
	  .targets = { "gfx1250" } },
	/* There the text does not tell whether it is the write that LLVM 22 misses, or the
	   distance. */
	{ .name = "wmma-coexec-vopd",
	  .rules = { "wmma-coexec-valu" },
	  .scope = MISSED_BY_LLVM22,
	  .instructions = { "v_dual_" },
	  .is_one_of_several = true },
	{ .name = "wmma-coexec-gfx1251",
	  .rules = { "wmma-coexec-valu", "wmma-coexec-wmma" },
	  .scope = MISSED_BY_LLVM22 },
	{ .name = "trans-coexec-vopd", .rules = { "trans-coexec" }, .scope = MISSED_BY_LLVM22 },
	{ .name = "store-data-overwrite-soffset",
	  .rules = { "store-data-overwrite" },
	  .scope = MISSED_BY_LLVM22 },
	{ .name = "mix-forward", .rules = { "dst-sel-forward" }, .causes = { "v_fma_mix" } },
	{ .name = "shift64-last-vgpr-gfx942",
	  .rules = { "shift64-last-vgpr" },
	  .scope = MISSED_BY_LLVM22 },
	{ .name = "vmem-saveexec", .rules = { "vmem-scalar-write" }, .scope = NOTES },
	{ .name = "sgpr-read-late", .rules = { "sgpr-read" }, .scope = NOTES },
	{ .name = "wait-dma-miscounted",
	  .rules = { "wait-raw", "wait-waw" },
	  .scope = MISSED_BY_LLVM22,
	  .causes = { "ds_" },
	  .targets = { "gfx9", "gfx10" } },
};

const char *wl_successor_of(const char *former_name, size_t n)
{
	for (size_t index = 0; index < WL_COUNT_OF(former_names); index++) {
		const struct former_name *entry = &former_names[index];
		if (!strcmp(entry->name, former_name))
			return n < WL_COUNT_OF(entry->rules) ? entry->rules[n] : NULL;
	}
	return NULL;
}

bool wl_former_name_is_of_notes(const char *former_name)
{
	for (size_t index = 0; index < WL_COUNT_OF(former_names); index++)
		if (!strcmp(former_names[index].name, former_name))
			return former_names[index].scope == NOTES;
	return false;
}

/* An empty list admits any text. */
static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
	for (size_t n = 0; text && n < count && starts[n]; n++)
		if (!strncmp(text, starts[n], strlen(starts[n])))
			return true;
	return !starts[0];
}

static bool fits(const struct former_name *entry, const struct wl_finding *finding)
{
	bool is_of_rule = false;
	for (size_t n = 0; n < WL_COUNT_OF(entry->rules) && entry->rules[n]; n++)
		is_of_rule |= !strcmp(entry->rules[n], finding->rule);
	if (!is_of_rule || (entry->scope == MISSED_BY_LLVM22 && finding->in_llvm22) ||
	    (entry->scope == NOTES && finding->severity != WL_NOTE))
		return false;
	return starts_with_any(finding->instruction, entry->instructions,
			       WL_COUNT_OF(entry->instructions)) &&
	       starts_with_any(finding->cause_instruction, entry->causes,
			       WL_COUNT_OF(entry->causes)) &&
	       starts_with_any(finding->target, entry->targets, WL_COUNT_OF(entry->targets)) &&
	       (!entry->applies || entry->applies(finding));
}

size_t wl_former_names(const struct wl_finding *finding, const char *names[WL_MOST_FORMER_NAMES])
{
	size_t count = 0;
	for (size_t n = 0; n < WL_COUNT_OF(former_names); n++) {
		if (!fits(&former_names[n], finding))
			continue;
		names[count++] = former_names[n].name;
		if (!former_names[n].is_one_of_several)
			return count;
	}
	names[count++] = finding->rule;
	return count;
}

bool wl_was_named(const struct wl_finding *finding, const char *name)
{
	const char *names[WL_MOST_FORMER_NAMES];
	for (size_t n = wl_former_names(finding, names); n--;)
		if (!strcmp(names[n], name))
			return true;
	return false;
}
