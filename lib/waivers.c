#include "lib/waivers.h"

#include <fnmatch.h>

#include "hazards/former_names.h"
#include "lib/catalog.h"
#include "lib/names.h"

static bool names_finding(const char *name, const struct wl_finding *finding)
{
	return strcmp(name, finding->rule) == 0 || strcmp(name, finding->group) == 0 ||
	       (wl_is_former_name(name) && wl_was_named(finding, name));
}

static void find_comments(struct wl_waivers *waivers)
{
	if (waivers->has_comments)
		return;
	waivers->has_comments = true;
	waivers->comments =
		wl_comments_of(waivers->object, waivers->function, &waivers->comment_count);
	if (waivers->comment_count)
		waivers->comment_used = WL_ZEROED(waivers->arena, bool, waivers->comment_count);
}

/* One that points into a callee is the caller's, so its comment stands at its cause. */
static uint64_t place_of(const struct wl_finding *finding)
{
	return finding->callee ? finding->cause_address : finding->address;
}

/* Whether the instruction at `address` came from the finding's line, as those of a macro do. */
static bool shares_line(const struct wl_waivers *waivers, uint64_t address,
			const struct wl_finding *finding)
{
	const struct wl_section *section = waivers->function->section;
	struct wl_source_line first;
	struct wl_source_line own;
	return wl_source_lines(waivers->object, section, address, &first, 1) &&
	       wl_source_lines(waivers->object, section, place_of(finding), &own, 1) &&
	       first.line == own.line && strcmp(first.file, own.file) == 0;
}

/* Passes the comments up to `address`, and keeps track of the two runs that can apply there. */
static void advance_to(struct wl_waivers *waivers, uint64_t address)
{
	const struct wl_comment *comments = waivers->comments;
	if (waivers->passed && comments[waivers->passed - 1].address > address)
		waivers->passed = waivers->latest = waivers->latest_outside_body = 0;
	for (size_t i = waivers->passed; i < waivers->comment_count; i = ++waivers->passed) {
		if (comments[i].address > address)
			return;
		if (comments[i].address != comments[waivers->latest].address)
			waivers->latest = i;
		if (comments[i].kind == WL_ALLOW && !comments[i].in_body)
			waivers->latest_outside_body = waivers->latest;
	}
}

/* Tries the comments that stand at the same address as the one at `first`. */
static bool try_comments(struct wl_waivers *waivers, size_t first, const struct wl_finding *finding)
{
	bool waived = false;
	uint64_t address = waivers->comments[first].address;
	for (size_t i = first; i < waivers->passed && waivers->comments[i].address == address;
	     i++) {
		const struct wl_comment *comment = &waivers->comments[i];
		if (comment->kind != WL_ALLOW || !names_finding(comment->rule, finding))
			continue;
		if (address == place_of(finding) ||
		    (!comment->in_body && shares_line(waivers, address, finding)))
			waived = waivers->comment_used[i] = true;
	}
	return waived;
}

static bool is_waived_by_comment(struct wl_waivers *waivers, const struct wl_finding *finding)
{
	find_comments(waivers);
	advance_to(waivers, place_of(finding));
	if (!waivers->passed)
		return false;
	bool at_instruction = try_comments(waivers, waivers->latest, finding);
	bool at_macro_call = try_comments(waivers, waivers->latest_outside_body, finding);
	return at_instruction || at_macro_call;
}

/* "gfx90a" covers "gfx90a:xnack+" too. */
static bool covers_target(const char *glob, const struct wl_target *target)
{
	char name[WL_TARGET_NAME_SIZE];
	if (strpbrk(glob, "*?["))
		return fnmatch(glob, target->processor->name, 0) == 0 ||
		       fnmatch(glob, wl_target_name(target, name), 0) == 0;
	struct wl_target wanted;
	struct wl_error error;
	return wl_parse_target(glob, &wanted, &error) && wanted.processor == target->processor &&
	       (wanted.xnack <= WL_ANY || wanted.xnack == target->xnack) &&
	       (wanted.sramecc <= WL_ANY || wanted.sramecc == target->sramecc);
}

static void find_scope(struct wl_waivers *waivers)
{
	if (waivers->has_scope)
		return;
	waivers->has_scope = true;
	for (size_t i = 0; i < waivers->configuration->waiver_count; i++) {
		const struct wl_waiver *waiver = &waivers->configuration->waivers[i];
		if ((!waiver->target || covers_target(waiver->target, &waivers->object->target)) &&
		    (!waiver->kernel || wl_symbol_matches(waiver->kernel, waivers->function->name)))
			*WL_APPEND(waivers->arena, &waivers->in_scope) = i;
	}
}

bool wl_is_waived(struct wl_waivers *waivers, const struct wl_finding *finding)
{
	bool waived = is_waived_by_comment(waivers, finding);
	find_scope(waivers);
	for (size_t i = 0; i < waivers->in_scope.count; i++) {
		size_t index = waivers->in_scope.items[i];
		if (!names_finding(waivers->configuration->waivers[index].rule, finding))
			continue;
		if (waivers->used)
			waivers->used[index] = true;
		waived = true;
	}
	return waived;
}

static bool is_disabled(const struct wl_check_options *options, const struct wl_rule *rule)
{
	for (size_t i = 0; i < options->disabled_count; i++)
		if (wl_names_rule(options->disabled[i], rule))
			return true;
	return false;
}

static bool is_rule_checked(const struct wl_check_options *options, const char *name)
{
	for (size_t i = 0; i < wl_catalog_size(); i++) {
		const struct wl_rule *rule = wl_catalog_at(i);
		if (wl_names_rule(name, rule) && rule->severity >= options->severity &&
		    !is_disabled(options, rule))
			return true;
	}
	return false;
}

bool wl_is_checked(const struct wl_check_options *options, const char *name)
{
	if (!wl_is_former_name(name))
		return is_rule_checked(options, name);
	for (size_t i = 0; i < options->disabled_count; i++)
		if (strcmp(options->disabled[i], name) == 0)
			return false;
	bool is_checked = options->severity == WL_NOTE || !wl_former_name_is_of_notes(name);
	for (size_t n = 0; wl_successor_of(name, n); n++)
		is_checked &= is_rule_checked(options, wl_successor_of(name, n));
	return is_checked;
}

const struct wl_comment *wl_next_unused_comment(struct wl_waivers *waivers,
						const struct wl_check_options *options,
						size_t *cursor)
{
	find_comments(waivers);
	while (*cursor < waivers->comment_count) {
		size_t i = (*cursor)++;
		const struct wl_comment *comment = &waivers->comments[i];
		if (comment->kind == WL_ALLOW && !waivers->comment_used[i] &&
		    (wl_is_checked(options, comment->rule) || !wl_is_rule_or_group(comment->rule)))
			return comment;
	}
	return NULL;
}
