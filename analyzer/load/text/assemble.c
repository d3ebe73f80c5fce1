#include "analyzer/load/text/assemble.h"

#include <stdlib.h>
#include <unistd.h>

#include "analyzer/load/descriptor.h"
#include "analyzer/load/limits.h"
#include "analyzer/load/text/assemblers.h"
#include "analyzer/load/text/assembly.h"
#include "analyzer/load/text/messages.h"
#include "analyzer/load/text/preprocess.h"

struct job {
	struct wl_source_text text;
	struct wl_store *preprocessed;
	WL_LIST(struct wl_requested_file) requested;
	struct wl_bytes messages; /* of the last run */
	const struct wl_load_options *options;
	struct wl_assembly *assembly;
	struct wl_target target; /* to assemble for */
	bool uses_stand_in;	 /* the assembler knows only the processor's `same_as` */
	struct wl_tool tool;
	FILE *input;
	unsigned mode;
};

static bool restart_input(struct job *job, struct wl_error *error)
{
	if (job->input)
		fclose(job->input);
	int file = wl_memory_file(error);
	job->input = file < 0 ? NULL : fdopen(file, "w");
	if (job->input || file < 0)
		return job->input;
	close(file);
	return wl_fail(error, "out of memory");
}

static bool list(struct job *job, struct wl_error *error)
{
	struct wl_assembly *assembly = job->assembly;
	return restart_input(job, error) &&
	       wl_make_listing(&assembly->arena, &job->text, job->input, &assembly->listing, error);
}

/* Code object v3 wrote "gfx906+xnack+sram-ecc" where later ones have "gfx906:sramecc+:xnack+". */
static bool parse_target_id(const char *id, struct wl_target *target, struct wl_error *error)
{
	char modern[2 * WL_TARGET_NAME_SIZE];
	if (strchr(id, ':') || !strchr(id, '+'))
		return wl_parse_target(id, target, error);
	snprintf(modern, sizeof(modern), "%.*s%s%s", (int)strcspn(id, "+"), id,
		 strstr(id, "+sram-ecc") ? ":sramecc+" : "", strstr(id, "+xnack") ? ":xnack+" : "");
	return wl_parse_target(modern, target, error);
}

/* Text that names its target is assembled for that, and only then read as the user's. */
static bool choose_target(struct job *job, struct wl_error *error)
{
	const struct wl_listing *listing = &job->assembly->listing;
	if (listing->target_id && !listing->several_targets)
		return parse_target_id(listing->target_id, &job->target, error);
	if (job->options->target)
		job->target = *job->options->target;
	return job->options->target ||
	       wl_fail(error, "the assembly %s; choose one with --target, as in --target gfx942",
		       listing->several_targets ? "names several targets"
						: "names no target in an .amdgcn_target line");
}

static bool list_preprocessed(struct job *job, struct wl_error *error)
{
	struct wl_error no_target;
	const struct wl_processor *processor =
		choose_target(job, &no_target) ? job->target.processor : NULL;
	job->preprocessed = wl_preprocess(&job->text, processor, job->options->assembler, error);
	if (!job->preprocessed)
		return false;
	job->text.bytes = job->preprocessed->bytes;
	job->text.preprocessed = true;
	return list(job, error);
}

static bool run_assembler(const struct job *job, unsigned mode, struct wl_run *run,
			  struct wl_error *error)
{
	const struct wl_processor *processor = job->target.processor;
	const struct wl_assembler_job request = {
		.tool = &job->tool,
		.triple = job->assembly->listing.triple,
		.processor = job->uses_stand_in ? processor->same_as : processor->name,
		.target = &job->target,
		.mode = mode,
		.input = fileno(job->input),
		.is_confined = !job->text.files.on_disk,
	};
	return wl_run_assembler(job->options->assemblers, &request, run, error);
}

/* The modes to try, the likeliest first. */
static size_t choose_modes(const struct job *job, unsigned modes[6])
{
	const struct wl_listing *listing = &job->assembly->listing;
	const struct wl_processor *processor = job->target.processor;
	size_t count = 0;

	if (wl_fixed_wave_size(processor) || !listing->has_wave64_kernel)
		modes[count++] = 0;
	if (!wl_fixed_wave_size(processor)) {
		if (!listing->has_wave32_kernel)
			modes[count++] = WL_WAVE64_MODE;
		modes[count++] = WL_BOTH_WAVE_SIZES_MODE;
	}
	if (!wl_is(processor, WL_GFX11 | WL_GFX12))
		return count;
	for (size_t i = 0; i < count; i++)
		modes[count + i] = modes[i] | WL_NAMED_HALVES_MODE;
	return 2 * count;
}

static bool lacks_processor(struct wl_bytes messages)
{
	return wl_find_text(messages, "is not a recognized processor");
}

static bool is_requested(const struct job *job, const struct wl_requested_file *request)
{
	for (size_t i = 0; i < job->requested.count; i++)
		if (job->requested.items[i].is_binary == request->is_binary &&
		    strcmp(job->requested.items[i].name, request->name) == 0)
			return true;
	return false;
}

static bool add_requested_files(void *context, struct wl_error *error)
{
	struct job *job = context;
	struct wl_arena *arena = &job->assembly->arena;
	struct wl_requested_file request;
	struct wl_bytes name;
	(void)error;
	while (job->requested.count < WL_MAX_INCLUDES &&
	       wl_next_requested_file(&job->messages, &name, &request.is_binary)) {
		request.name = wl_copy_text(arena, name);
		if (!strpbrk(request.name, "\"\\") && !is_requested(job, &request))
			*WL_APPEND(arena, &job->requested) = request;
	}
	job->text.requested = job->requested.items;
	job->text.requested_count = job->requested.count;
	return true;
}

/* Runs it again for as long as its messages show what it lacked. */
static bool run_until_settled(struct job *job, unsigned mode, struct wl_run *run,
			      struct wl_error *error)
{
	for (unsigned round = 0; run_assembler(job, mode, run, error); round++) {
		if (!job->uses_stand_in && job->target.processor->same_as[0] &&
		    lacks_processor(run->messages->bytes)) {
			job->uses_stand_in = true;
			wl_run_release(run);
			continue;
		}
		if (run->succeeded || round >= WL_MAX_INCLUDE_DEPTH)
			return true;
		size_t known = job->requested.count;
		job->messages = run->messages->bytes;
		/* A descriptor that reserves no XNACK_MASK says that it is built for xnack-. */
		bool needs_xnack_off =
			job->target.xnack == WL_ANY &&
			wl_find_text(job->messages,
				     ".amdhsa_reserve_xnack_mask does not match target id");
		bool sound = wl_arena_run(&job->assembly->arena, add_requested_files, job, error);
		bool needs_files = job->requested.count > known;
		if (sound && !needs_xnack_off && !needs_files)
			return true;

		wl_run_release(run);
		if (needs_xnack_off)
			job->target.xnack = WL_OFF;
		if (!sound || (needs_files && !list(job, error)))
			return false;
	}
	return false;
}

static void explain_refusal(const struct job *job, struct wl_bytes messages, struct wl_error *error)
{
	const struct wl_listing *listing = &job->assembly->listing;
	struct wl_error refusal;
	wl_fail_with_messages(&refusal, job->tool.path, messages, NULL, listing);
	if (job->tool.version && listing->compiler_version > job->tool.version)
		wl_fail(error,
			"clang %ld wrote this text, so name a newer assembler with --assembler, "
			"or check the binary; %s",
			listing->compiler_version, refusal.message);
	else if (wl_find_text(messages, "instprefsize"))
		wl_fail(error,
			"instprefsize is from LLVM 23, so name a newer assembler with --assembler, "
			"or check the binary; %s",
			refusal.message);
	else
		*error = refusal;
}

/* If no mode works, the one with the fewest errors is taken to be the one that the user meant. */
static bool assemble(struct job *job, struct wl_error *error)
{
	unsigned modes[6];
	size_t mode_count = choose_modes(job, modes);
	size_t fewest_errors = SIZE_MAX;

	for (size_t i = 0; i < mode_count && !job->assembly->image; i++) {
		struct wl_run run;
		if (!run_until_settled(job, modes[i], &run, error))
			return false;
		struct wl_bytes messages = run.messages->bytes;
		size_t errors = wl_count_errors(messages);

		if (lacks_processor(messages)) {
			wl_fail(error, "%s does not know %s; name a newer one with --assembler",
				job->tool.path, job->target.processor->name);
			mode_count = 0;
		} else if (run.succeeded && wl_starts_with(run.output->bytes, ELFMAG)) {
			job->assembly->image = wl_store_share(run.output);
			job->mode = modes[i];
		} else if (errors < fewest_errors) {
			fewest_errors = errors;
			explain_refusal(job, messages, error);
		}
		wl_run_release(&run);
	}
	return job->assembly->image;
}

static bool make_image(struct job *job, struct wl_error *error)
{
	if (!list(job, error) ||
	    (job->assembly->listing.needs_preprocessor && !list_preprocessed(job, error)))
		return false;
	return choose_target(job, error) &&
	       wl_choose_assembler(job->options->assemblers, job->options->assembler, &job->tool,
				   error) &&
	       assemble(job, error);
}

static bool finish(const struct job *job, struct wl_object_state *state, struct wl_error *error)
{
	size_t count = state->object.function_count;
	if (count == 0)
		return wl_fail(error, "the assembly holds no instructions in a code section");
	for (size_t i = 0; i < count && job->mode & WL_WAVE64_MODE; i++)
		if (!state->functions[i].wave_size)
			state->functions[i].wave_size = 64;
	return wl_index_marks(job->assembly, state, error);
}

struct wl_object *wl_assemble(const struct wl_source_text *text, const char *path,
			      const char *member, const struct wl_load_options *options,
			      struct wl_error *error)
{
	struct job job = { .text = *text,
			   .options = options,
			   .assembly = calloc(1, sizeof(*job.assembly)) };
	if (!job.assembly) {
		wl_fail(error, "out of memory");
		return NULL;
	}
	bool made = make_image(&job, error);
	if (job.input)
		fclose(job.input);
	wl_store_release(job.preprocessed);

	const struct wl_target *target =
		job.uses_stand_in && !options->target ? &job.target : options->target;
	struct wl_object *object =
		made ? wl_object_open(job.assembly->image->bytes, path, member, target, error)
		     : NULL;
	if (!object) {
		wl_assembly_free(job.assembly);
		return NULL;
	}
	object->assembly = job.assembly;
	if (finish(&job, object->state, error))
		return object;
	wl_object_close(object);
	return NULL;
}
