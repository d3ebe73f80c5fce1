/*
 * clang sees the files through an overlay (-ivfsoverlay) of files in memory. It puts the text into
 * the directory of its own name, so that headers are looked for there first, and an #error in the
 * place of each pipe or device. For text in an archive, it holds the members that may be included
 * and hides the disk.
 */
#include "analyzer/load/text/preprocess.h"

#include <stdlib.h>
#include <unistd.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/text/headers.h"
#include "analyzer/load/text/messages.h"
#include "analyzer/load/text/process.h"
#include "analyzer/load/text/toolchain.h"

#define TEXT_NAME "wavelint-text.S"

struct job {
	const struct wl_source_text *text;
	const struct wl_processor *processor;
	struct wl_tool clang;
	struct wl_headers headers;
	struct wl_arena *arena;
	char *working_directory; /* null in an archive, whose root is "/" */
	WL_LIST(int) files;
	WL_LIST(char) overlay;
	WL_LIST(const char *) argv;
	struct wl_run run;
};

static int add_file(struct job *job, struct wl_bytes contents, struct wl_error *error)
{
	int *file = WL_APPEND(job->arena, &job->files);
	return *file = wl_memory_file_of(contents, error);
}

static void put(struct job *job, const char *text)
{
	while (*text)
		*WL_APPEND(job->arena, &job->overlay) = *text++;
}

static void put_escaped(struct job *job, const char *text)
{
	for (; *text; text++) {
		if ((uint8_t)*text < ' ' || *text == '"' || *text == '\\')
			put(job, wl_arena_printf(job->arena, "\\x%02x", (unsigned)*text));
		else
			*WL_APPEND(job->arena, &job->overlay) = *text;
	}
}

static bool overlay_file(struct job *job, const char *path, struct wl_bytes contents,
			 struct wl_error *error)
{
	int file = add_file(job, contents, error);
	put(job, "{\"type\": \"file\", \"name\": \"");
	if (path[0] != '/') {
		put_escaped(job, job->working_directory ? job->working_directory : "");
		put(job, "/");
	}
	put_escaped(job, path);
	put(job, wl_arena_printf(job->arena,
				 "\", \"external-contents\": \"" WL_PASSED_FILE "\"},\n", file));
	return file >= 0;
}

static bool overlay_text(struct job *job, struct wl_error *error)
{
	const struct wl_source_text *text = job->text;
	struct wl_bytes body = wl_without_byte_order_mark(text->bytes);
	const char *marker =
		wl_arena_printf(job->arena, "#line %u \"<stdin>\"\n", text->first_line);
	struct wl_bytes whole = { NULL, strlen(marker) + body.size };
	uint8_t *data = WL_NEW(job->arena, uint8_t, whole.size);
	memcpy(mempcpy(data, marker, strlen(marker)), body.data, body.size);
	whole.data = data;
	return overlay_file(job, wl_include_path(job->arena, text, text->name, TEXT_NAME, 0), whole,
			    error);
}

/* Returns the overlay's file, or -1. */
static int make_overlay(struct job *job, struct wl_error *error)
{
	bool on_disk = job->text->files.on_disk;
	put(job, "{\"version\": 0, \"use-external-names\": false, \"fallthrough\": ");
	put(job, on_disk ? "true, \"roots\": [\n" : "false, \"roots\": [\n");
	bool sound = overlay_text(job, error);
	for (size_t i = 0; sound && i < job->headers.list.count; i++) {
		const struct wl_header *header = &job->headers.list.items[i];
		if (job->files.count > WL_MAX_ARCHIVED_HEADERS)
			sound = wl_fail(error, "its headers are over the limit of %d in an archive",
					WL_MAX_ARCHIVED_HEADERS);
		else if (header->file.is_special)
			sound = overlay_file(
				job, header->path,
				wl_bytes_of_text("#error a pipe or device cannot be included\n"),
				error);
		else if (!on_disk)
			sound = overlay_file(job, header->path, header->file.store->bytes, error);
	}
	put(job, "]}\n");
	struct wl_bytes overlay = { (const uint8_t *)job->overlay.items, job->overlay.count };
	return sound ? add_file(job, overlay, error) : -1;
}

static void add_argument(struct job *job, const char *argument)
{
	*WL_APPEND(job->arena, &job->argv) = argument;
}

static void add_directory(struct job *job, const char *path, int length)
{
	const char *root = job->text->files.on_disk ? "" : "/";
	if (length == 0)
		add_argument(job, *root ? "-I/" : "-I.");
	else
		add_argument(job, wl_arena_printf(job->arena, "-I%s%.*s", root, length, path));
}

static void make_command(struct job *job, int overlay)
{
	static const char *const options[] = {
		"-E",
		"-C",
		"-xassembler-with-cpp",
		"--target=amdgcn-amd-amdhsa",
		"-nogpulib",
		"-fno-crash-diagnostics",
		"-",
		"-ivfsoverlay",
	};
	const struct wl_source_text *text = job->text;
	add_argument(job, job->clang.path);
	for (size_t i = 0; i < WL_COUNT_OF(options); i++)
		add_argument(job, options[i]);
	add_argument(job, wl_arena_printf(job->arena, WL_PASSED_FILE, overlay));
	if (job->processor)
		add_argument(job, wl_arena_printf(job->arena, "-mcpu=%s", job->processor->name));

	for (size_t i = 0; i < text->flags.macros.count; i++)
		add_argument(job, wl_arena_printf(job->arena, "-D%s", text->flags.macros.items[i]));
	for (size_t i = 0; i < text->flags.directories.count; i++) {
		const char *directory = text->flags.directories.items[i];
		add_directory(job, directory, (int)strlen(directory));
	}
	add_directory(job, text->name, wl_directory_length(text->name));
	add_directory(job, "", 0);
	add_argument(job, NULL);
}

static bool run(void *context, struct wl_error *error)
{
	struct job *job = context;
	int overlay = make_overlay(job, error);
	int input = overlay < 0
			    ? -1
			    : add_file(job, wl_bytes_of_text("#include <" TEXT_NAME ">\n"), error);
	if (input < 0)
		return false;
	make_command(job, overlay);

	struct wl_tool_command command = {
		.argv = job->argv.items,
		.input = input,
		.passed_files = job->files.items,
		.passed_count = job->files.count,
	};
	return wl_run_tool(&command, &job->run, error) &&
	       (job->run.succeeded ||
		wl_fail_with_messages(error, job->clang.path, job->run.messages->bytes,
				      job->text->name, NULL));
}

struct wl_store *wl_preprocess(const struct wl_source_text *text,
			       const struct wl_processor *processor, const char *chosen_tool,
			       struct wl_error *error)
{
	struct job job = { .text = text, .processor = processor, .arena = &job.headers.arena };
	/* By $PWD where that is right, as clang does. */
	if (text->files.on_disk && !(job.working_directory = get_current_dir_name())) {
		wl_fail_errno(error, "find the working directory");
		return NULL;
	}
	struct wl_store *output = NULL;
	if (wl_find_preprocessor(chosen_tool, &job.clang, error) &&
	    wl_find_headers(text, &job.headers, error) && wl_arena_run(job.arena, run, &job, error))
		output = wl_store_share(job.run.output);

	wl_run_release(&job.run);
	wl_close_files(job.files.items, job.files.count);
	wl_headers_free(&job.headers);
	free(job.working_directory);
	return output;
}
