#include "analyzer/load/text/assemble.h"

#include <stdlib.h>
#include <unistd.h>

#include "analyzer/load/descriptor.h"
#include "analyzer/load/text/assembly.h"
#include "analyzer/load/text/messages.h"
#include "analyzer/load/text/toolchain.h"

/* What the text may rely on without saying so, since the user's build passes it as options. */
enum mode {
	WAVE64 = 1 << 0,
	BOTH_WAVE_SIZES = 1 << 1,
	NAMED_HALVES = 1 << 2, /* v1.l and v1.h */
};

struct job {
	const struct wl_source_text *text;
	const struct wl_load_options *options;
	struct wl_assembly *assembly;
	struct wl_target target; /* to assemble for */
	struct wl_tool tool;
	char directory[PATH_MAX];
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

static bool list(struct job *job, const struct wl_source_text *text, struct wl_error *error)
{
	struct wl_assembly *assembly = job->assembly;
	return restart_input(job, error) &&
	       wl_make_listing(&assembly->arena, text, job->input, &assembly->listing, error);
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

static size_t add_each(const char **argv, size_t count, const char *option,
		       struct wl_strings values)
{
	for (size_t i = 0; i < values.count; i++) {
		argv[count++] = option;
		argv[count++] = values.items[i];
	}
	return count;
}

/* Runs `command` on the job's input, with the user's -I and these -D added. */
static bool run_with_flags(const struct job *job, struct wl_strings command,
			   struct wl_strings macros, struct wl_run *run, struct wl_error *error)
{
	struct wl_strings directories = job->text->flags.directories;
	const char **argv =
		calloc(command.count + 2 * (directories.count + macros.count) + 1, sizeof(*argv));
	if (!argv) {
		wl_fail(error, "out of memory");
		return false;
	}
	memcpy(argv, command.items, command.count * sizeof(*argv));
	add_each(argv, add_each(argv, command.count, "-I", directories), "-D", macros);
	bool ran = wl_run_tool(argv, fileno(job->input), run, error);
	free(argv);
	return ran;
}

static bool list_preprocessed(struct job *job, struct wl_source_text text, struct wl_error *error)
{
	struct wl_tool clang;
	struct wl_error no_target;
	char cpu[2 * WL_TARGET_NAME_SIZE] = "-w";
	if (choose_target(job, &no_target))
		snprintf(cpu, sizeof(cpu), "-mcpu=%s", job->target.processor->name);
	if (!wl_find_preprocessor(job->options->assembler, &clang, error) ||
	    !restart_input(job, error))
		return false;
	if (fwrite(text.bytes.data, 1, text.bytes.size, job->input) != text.bytes.size ||
	    fflush(job->input) != 0)
		return wl_fail_errno(error, "pass the text to the preprocessor");

	const char *argv[] = {
		clang.path,  "-E", "-C", "-xassembler-with-cpp", "--target=amdgcn-amd-amdhsa",
		"-nogpulib", cpu,  "-I", job->directory,	 "-fno-crash-diagnostics",
		"-",
	};
	struct wl_run run;
	if (!run_with_flags(job, (struct wl_strings){ argv, WL_COUNT_OF(argv) }, text.flags.macros,
			    &run, error))
		return false;
	text.bytes = run.output->bytes;
	text.preprocessed = true;
	bool listed = run.succeeded ? list(job, &text, error)
				    : wl_fail_with_messages(error, clang.path, run.messages->bytes,
							    text.name, NULL);
	wl_run_release(&run);
	return listed;
}

static size_t choose_features(const struct job *job, unsigned mode, const char *features[5])
{
	size_t count = 0;
	if (job->target.xnack >= WL_OFF)
		features[count++] = job->target.xnack == WL_ON ? "+xnack" : "-xnack";
	if (job->target.sramecc >= WL_OFF)
		features[count++] = job->target.sramecc == WL_ON ? "+sramecc" : "-sramecc";
	if (mode & (WAVE64 | BOTH_WAVE_SIZES))
		features[count++] = "+wavefrontsize64";
	if (mode & BOTH_WAVE_SIZES)
		features[count++] = "+wavefrontsize32";
	if (mode & NAMED_HALVES)
		features[count++] = "+real-true16";
	return count;
}

/* clang's driver has no way to pass features to its assembler, so that is called directly. */
static bool run_assembler(const struct job *job, unsigned mode, struct wl_run *run,
			  struct wl_error *error)
{
	bool clang = job->tool.is_clang;
	const char *argv[32] = { job->tool.path };
	size_t count = 1;
	if (clang)
		argv[count++] = "-cc1as";
	const char *options[] = {
		"-triple",
		job->assembly->listing.triple,
		clang ? "-target-cpu" : "-mcpu",
		job->target.processor->name,
		"-filetype",
		"obj",
		"-I",
		job->directory,
		"-o",
		"-",
		"-",
	};
	for (size_t i = 0; i < WL_COUNT_OF(options); i++)
		argv[count++] = options[i];

	const char *features[5];
	size_t feature_count = choose_features(job, mode, features);
	for (size_t i = 0; i < feature_count; i++) {
		argv[count++] = clang ? "-target-feature" : "-mattr";
		argv[count++] = features[i];
	}
	return run_with_flags(job, (struct wl_strings){ argv, count }, (struct wl_strings){ 0 },
			      run, error);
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
			modes[count++] = WAVE64;
		modes[count++] = BOTH_WAVE_SIZES;
	}
	if (!wl_is(processor, WL_GFX11 | WL_GFX12))
		return count;
	for (size_t i = 0; i < count; i++)
		modes[count + i] = modes[i] | NAMED_HALVES;
	return 2 * count;
}

/* If no mode works, the one with the fewest errors is taken to be the one that the user meant. */
static bool assemble(struct job *job, struct wl_error *error)
{
	unsigned modes[6];
	size_t mode_count = choose_modes(job, modes);
	size_t fewest_errors = SIZE_MAX;

	for (size_t i = 0; i < mode_count && !job->assembly->image; i++) {
		struct wl_run run;
		if (!run_assembler(job, modes[i], &run, error))
			return false;
		struct wl_bytes messages = run.messages->bytes;
		size_t errors = wl_count_errors(messages);
		static const char unknown[] = "is not a recognized processor";

		if (memmem(messages.data, messages.size, unknown, strlen(unknown))) {
			wl_fail(error, "%s does not know %s; name a newer one with --assembler",
				job->tool.path, job->target.processor->name);
			mode_count = 0;
		} else if (run.succeeded && wl_starts_with(run.output->bytes, ELFMAG)) {
			job->assembly->image = wl_store_share(run.output);
			job->mode = modes[i];
		} else if (errors < fewest_errors) {
			fewest_errors = errors;
			wl_fail_with_messages(error, job->tool.path, messages, NULL,
					      &job->assembly->listing);
		}
		wl_run_release(&run);
	}
	return job->assembly->image;
}

static bool make_image(struct job *job, struct wl_error *error)
{
	const struct wl_source_text *text = job->text;
	int length = text->on_disk ? wl_directory_length(text->name) : 0;
	snprintf(job->directory, sizeof(job->directory), "%.*s", length ? length : 1,
		 length ? text->name : ".");

	if (!list(job, text, error) ||
	    (job->assembly->listing.needs_preprocessor && !list_preprocessed(job, *text, error)))
		return false;
	return choose_target(job, error) &&
	       wl_find_assembler(job->options->assembler, &job->tool, error) &&
	       assemble(job, error);
}

static bool finish(const struct job *job, struct wl_object_state *state, struct wl_error *error)
{
	size_t count = state->object.function_count;
	if (count == 0)
		return wl_fail(error, "the assembly holds no instructions in a code section");
	for (size_t i = 0; i < count && job->mode & WAVE64; i++)
		if (!state->functions[i].wave_size)
			state->functions[i].wave_size = 64;
	return wl_index_marks(job->assembly, state, error);
}

struct wl_object *wl_assemble(const struct wl_source_text *text, const char *path,
			      const char *member, const struct wl_load_options *options,
			      struct wl_error *error)
{
	struct job job = { .text = text,
			   .options = options,
			   .assembly = calloc(1, sizeof(*job.assembly)) };
	if (!job.assembly) {
		wl_fail(error, "out of memory");
		return NULL;
	}
	bool made = make_image(&job, error);
	if (job.input)
		fclose(job.input);

	struct wl_object *object = made ? wl_object_open(job.assembly->image->bytes, path, member,
							 options->target, error)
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
