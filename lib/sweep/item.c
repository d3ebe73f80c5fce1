#include "lib/sweep/item.h"

#include <stdlib.h>

bool wl_set_item_problem(struct wl_item *item, const char *path, const char *member,
			 const char *message)
{
	if (asprintf(&item->problem, "%s%c%s%c%s", path, 0, member ? member : "", 0, message) < 0)
		item->problem = NULL;
	return item->problem;
}

bool wl_open_item(struct wl_item *item, struct wl_selection *selection, uint64_t *weight)
{
	/* A binary's header tells, so that code which cannot be read is passed over too. */
	struct wl_target own;
	bool has_header = wl_found_target(item->found, &own);
	item->is_for_other_target = has_header && !wl_selects_target(selection, &own);
	if (item->is_for_other_target)
		return true;

	struct wl_error error;
	const struct wl_object *object = item->object = wl_found_open(item->found, &error);
	*weight = object && object->assembly ? WL_WEIGHT_WORTH_THREADS : WL_OBJECT_WEIGHT;
	if (!object)
		return wl_set_item_problem(item, wl_found_path(item->found),
					   wl_found_member(item->found), error.message);
	item->is_for_other_target = !has_header && !wl_selects_target(selection, &object->target);
	if (item->is_for_other_target) {
		wl_object_close(item->object);
		item->object = NULL;
		return true;
	}

	item->functions = calloc(object->function_count + 1, sizeof(const struct wl_function *));
	if (!item->functions)
		return false;
	for (size_t i = 0; i < object->function_count; i++) {
		const struct wl_function *function = &object->functions[i];
		if (wl_selects(selection, function->name)) {
			item->functions[item->function_count++] = function;
			*weight += wl_weight_of(function);
		}
	}
	item->is_selected = item->function_count || !selection->globs.count;
	return true;
}

void wl_free_item(struct wl_item *item)
{
	wl_object_close(item->object);
	wl_found_free(item->found);
	free(item->functions);
	free(item->problem);
	free(item);
}

static void emit_problem(const struct wl_item *item, struct wl_emitter *emitter)
{
	struct wl_lint_problem problem = { .path = item->problem };
	problem.member = problem.path + strlen(problem.path) + 1;
	problem.message = problem.member + strlen(problem.member) + 1;
	if (item->is_note)
		wl_emit_passed_over(emitter, &problem);
	else
		wl_emit_problem(emitter, &problem);
}

void wl_begin_item(struct wl_item *item, struct wl_emitter *emitter, struct wl_selection *selection)
{
	item->begun = true;
	emitter->other_targets += item->is_for_other_target;
	if (item->problem)
		emit_problem(item, emitter);
	if (!item->object)
		return;
	emitter->objects++;
	wl_selection_remember(selection, item->object);
	if (!item->is_selected)
		return;
	emitter->request->report->summary.objects++;
	emitter->request->report->summary.functions += item->function_count;
	if (emitter->job->begin_object)
		emitter->job->begin_object(emitter->job->context, item->object,
					   item->function_count);
}

void wl_end_item(const struct wl_item *item, const struct wl_emitter *emitter)
{
	if (item->is_selected && emitter->job->end_object)
		emitter->job->end_object(emitter->job->context, item->object);
}
