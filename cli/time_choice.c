#include "cli/time_choice.h"

#include <stdlib.h>

#include "cli/devices.h"
#include "lib/names.h"
#include "lib/options.h"
#include "lib/sweep/selection.h"

enum {
	MAX_LISTED = 10
};

/* Distinct names, of which the first few are kept. */
struct names {
	char *items[MAX_LISTED];
	size_t count;
	bool has_more;
};

struct search {
	struct wl_devices devices; /* the usable ones, in order of preference */
	struct wl_selection selection;
	struct wl_chosen_kernel *choice;
	size_t device; /* of the choice so far */
	unsigned fit;
	bool is_exact; /* --kernel is the choice's very symbol */

	struct names kernels; /* that match, in code for that device */
	struct names targets; /* of all the code */
	bool any_fits, any_problem;
};

static void add_name(struct names *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (strcmp(names->items[i], name) == 0)
			return;
	if (names->count < MAX_LISTED)
		names->items[names->count++] = wl_copy_string(name);
	else
		names->has_more = true;
}

static void clear_names(struct names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->items[i]);
	*names = (struct names){ 0 };
}

static void put_names(struct wl_text *text, const struct names *names, const char *separator)
{
	for (size_t i = 0; i < names->count; i++) {
		wl_put(text, i ? separator : "");
		wl_put_safe(text, names->items[i]);
	}
	if (names->has_more)
		wl_printf(text, "%s...", separator);
}

static bool list_wanted(const char *wanted, struct wl_devices *devices, struct wl_error *error)
{
	if (wanted && wanted[strspn(wanted, "0123456789")])
		return wl_list_device_at(wanted, devices, error);
	if (!wl_list_devices(devices, error))
		return false;
	if (!wanted)
		return true;
	size_t index = strtoul(wanted, NULL, 10);
	if (!wanted[0] || index >= devices->count)
		return wl_fail(error, "there is no device '%s'; `wavelint devices` lists them",
			       wanted);
	devices->items[0] = devices->items[index];
	devices->count = 1;
	return true;
}

static bool list_usable(const struct wl_arguments *arguments, struct wl_devices *devices)
{
	struct wl_error error;
	if (!list_wanted(wl_option_value(arguments, "device"), devices, &error)) {
		wl_complain("%s", error.message);
		return false;
	}
	size_t usable = 0;
	for (size_t i = 0; i < devices->count; i++)
		if (wl_is_usable(&devices->items[i]))
			devices->items[usable++] = devices->items[i];
	for (size_t i = 0; !usable && i < devices->count; i++)
		wl_complain("%s: %s", devices->items[i].path, devices->items[i].obstacle.message);
	devices->count = usable;
	return usable;
}

static void note_problem(void *context, const char *path, const char *member, const char *message)
{
	struct search *search = context;
	struct wl_text place = { 0 };
	wl_put_place(&place, path, member, NULL);
	wl_complain("%s: %s", wl_text_string(&place), message);
	wl_text_free(&place);
	search->any_problem = true;
}

static bool is_named_exactly(const struct search *search, const struct wl_function *function)
{
	const struct wl_strings *globs = &search->selection.globs;
	return globs->count == 1 && strcmp(globs->items[0], function->name) == 0;
}

/* Returns whether a kernel of the object is now the choice. */
static bool consider(struct search *search, const struct wl_object *object, size_t device,
		     unsigned fit)
{
	bool chosen = false;
	for (size_t i = 0; i < object->function_count; i++) {
		const struct wl_function *function = &object->functions[i];
		if (!function->kernel || !wl_selects(&search->selection, function->name))
			continue;
		if (device < search->device)
			clear_names(&search->kernels);
		add_name(&search->kernels, function->name);
		bool is_exact = is_named_exactly(search, function);
		bool is_better = is_exact == search->is_exact ? fit > search->fit : is_exact;
		if (device == search->device && !is_better) {
			search->choice->namesakes +=
				is_exact == search->is_exact && fit == search->fit;
			continue;
		}
		search->choice->namesakes = 0;
		search->choice->function = function;
		search->device = device;
		search->fit = fit;
		search->is_exact = is_exact;
		chosen = true;
	}
	wl_selection_remember(&search->selection, object);
	return chosen;
}

static bool visit(void *context, struct wl_found *found)
{
	struct search *search = context;
	struct wl_error error;
	struct wl_chosen_kernel candidate = { .found = found,
					      .object = wl_found_open(found, &error) };
	if (!candidate.object) {
		note_problem(search, wl_found_path(found), wl_found_member(found), error.message);
		wl_found_free(found);
		return true;
	}
	char target[WL_TARGET_NAME_SIZE];
	add_name(&search->targets, wl_target_name(&candidate.object->target, target));

	bool chosen = false;
	for (size_t i = 0; i < search->devices.count && i <= search->device; i++) {
		unsigned fit = wl_target_fit(&search->devices.items[i], &candidate.object->target);
		search->any_fits |= fit != 0;
		if (fit) {
			chosen = consider(search, candidate.object, i, fit);
			break;
		}
	}
	wl_choice_free(chosen ? search->choice : &candidate);
	if (chosen) {
		search->choice->found = candidate.found;
		search->choice->object = candidate.object;
	}
	return true;
}

static void put_wrong_target(struct wl_text *text, const struct search *search)
{
	wl_put(text, "has code for ");
	put_names(text, &search->targets, ", ");
	wl_put(text, ", but no GPU here runs that; build it for one of these:");
	for (size_t i = 0; i < search->devices.count; i++) {
		wl_put(text, "\n  ");
		wl_put_device(text, &search->devices.items[i]);
		wl_put(text, search->devices.items[i].sramecc ? ", with sramecc+" : "");
	}
}

/* Nothing if the choice stands. */
static void put_objection(struct wl_text *text, const struct search *search)
{
	const struct wl_function *function = search->choice->function;
	if (!search->any_fits) {
		put_wrong_target(text, search);
	} else if (!function && search->selection.globs.count) {
		wl_put(text, "among the kernels for this GPU, ");
		wl_put_unmatched(text, &search->selection, 0);
	} else if (!function) {
		wl_put(text, "has no kernel for this GPU; a kernel needs an .amdhsa_kernel block");
	} else if (search->kernels.count > 1 && !search->is_exact) {
		wl_put(text, "several kernels match; pick one with --kernel:\n  ");
		put_names(text, &search->kernels, "\n  ");
	} else if (!function->kernel->descriptor.size) {
		wl_put(text, "only HSA code objects of version 3 or later can be run; build it for "
			     "amdgcn-amd-amdhsa");
	}
}

static bool search_file(const struct wl_arguments *arguments, struct search *search)
{
	const char *path = arguments->operands.items[0];
	struct wl_visitor visitor = { .found = visit, .problem = note_problem, .context = search };
	wl_scan_path(path, &arguments->lint->load, &visitor);
	if (!search->targets.count && search->any_problem)
		return false;

	struct wl_text objection = { 0 };
	put_objection(&objection, search);
	bool stands = !objection.size && !objection.failed;
	if (stands)
		search->choice->device = search->devices.items[search->device];
	else
		wl_complain("%s: %s", path, wl_text_string(&objection));
	wl_text_free(&objection);
	return stands;
}

bool wl_choose_kernel(const struct wl_arguments *arguments, struct wl_chosen_kernel *choice)
{
	*choice = (struct wl_chosen_kernel){ 0 };
	struct search search = { .choice = choice, .device = SIZE_MAX };
	if (!wl_selection_init(&search.selection, arguments->lint))
		wl_out_of_memory();
	bool chosen = list_usable(arguments, &search.devices) && search_file(arguments, &search);
	clear_names(&search.kernels);
	clear_names(&search.targets);
	wl_selection_free(&search.selection);
	free(search.devices.items);
	return chosen;
}

void wl_choice_free(struct wl_chosen_kernel *choice)
{
	wl_object_close(choice->object);
	wl_found_free(choice->found);
}
