#include "lib/list.h"

#include <inttypes.h>

#include "analyzer/load/launch.h"
#include "analyzer/load/metadata.h"
#include "lib/names.h"
#include "lib/report/json.h"
#include "lib/sweep/sweep.h"
#include "sched/model/occupancy.h"

struct inventory {
	struct wl_request *request;
	struct wl_json json;
};

/* The descriptor rounds register counts up, so they come from the metadata where it has them. */
static struct wl_metadata usage_of(const struct wl_task *task)
{
	const struct wl_kernel *kernel = task->function->kernel;
	const struct wl_metadata *metadata = wl_metadata_of(task->object, task->function);
	struct wl_metadata usage = metadata ? *metadata : (struct wl_metadata){ 0 };
	if (!usage.vgprs) {
		usage.vgprs = kernel->vgprs;
		if (kernel->accum_offset && kernel->accum_offset < kernel->vgprs)
			usage.agprs = kernel->vgprs - kernel->accum_offset;
	}
	if (!usage.sgprs)
		usage.sgprs = kernel->sgprs;
	return usage;
}

static uint32_t lds_bytes_of(const struct wl_task *task)
{
	struct wl_stated_launch launch = wl_launch_stated(task->object, task->function);
	return wl_launch_lds_bytes(&launch);
}

static void put_row(struct wl_task *task)
{
	const struct wl_function *function = task->function;
	const struct wl_kernel *kernel = function->kernel;
	struct wl_text *text = task->result;
	if (kernel) {
		struct wl_metadata usage = usage_of(task);
		struct wl_occupancy occupancy = wl_occupancy_of(task->object, function);
		wl_printf(text, "  %5u %5u %5u %6u %7u %4u %5u %-10s", usage.vgprs, usage.agprs,
			  usage.sgprs, lds_bytes_of(task), kernel->scratch_bytes,
			  function->wave_size, occupancy.waves,
			  wl_occupancy_limit_name(occupancy.limit));
	} else {
		wl_put(text, "      -     -     -      -       -    -     - -         ");
	}
	wl_printf(text, " %7" PRIu64 "  ", function->size);
	wl_put_symbol(text, function->name);
	wl_put_char(text, '\n');
}

static void put_kernel_fields(struct wl_json *json, const struct wl_task *task)
{
	const struct wl_kernel *kernel = task->function->kernel;
	struct wl_metadata usage = usage_of(task);
	struct wl_occupancy occupancy = wl_occupancy_of(task->object, task->function);
	wl_json_uint(json, "vgprs", usage.vgprs);
	wl_json_uint(json, "agprs", usage.agprs);
	wl_json_uint(json, "sgprs", usage.sgprs);
	wl_json_uint(json, "allocated_vgprs", kernel->vgprs);
	wl_json_uint(json, "vgpr_spills", usage.vgpr_spills);
	wl_json_uint(json, "sgpr_spills", usage.sgpr_spills);
	wl_json_uint(json, "lds_bytes", lds_bytes_of(task));
	wl_json_uint(json, "scratch_bytes", kernel->scratch_bytes);
	wl_json_uint(json, "kernarg_bytes", kernel->kernarg_bytes);
	wl_json_uint(json, "waves_per_simd", occupancy.waves);
	wl_json_string(json, "limited_by", wl_occupancy_limit_name(occupancy.limit));
}

static void put_json_function(struct wl_task *task)
{
	const struct wl_function *function = task->function;
	struct wl_json json = { .text = task->result };
	wl_json_object(&json, NULL);
	wl_json_string(&json, "function", function->name);
	char name[WL_MAX_NAME_SIZE];
	wl_json_string(&json, "demangled", wl_demangle(function->name, WL_FULL_NAME, name));
	const char *other_kind = function->is_shader ? "shader" : "function";
	wl_json_string(&json, "kind", function->kernel ? "kernel" : other_kind);
	wl_json_uint(&json, "address", function->address);
	wl_json_uint(&json, "size", function->size);
	if (function->wave_size)
		wl_json_uint(&json, "wave_size", function->wave_size);
	if (function->kernel)
		put_kernel_fields(&json, task);
	wl_json_end(&json);
}

/* The file that the object went to, or null. */
static const char *take_object(const struct inventory *inventory, const struct wl_object *object)
{
	const struct wl_extractor *extractor = inventory->request->options->extractor;
	return extractor ? extractor->extract(extractor->context, object) : NULL;
}

static void begin_text_object(void *context, const struct wl_object *object, size_t function_count)
{
	struct inventory *inventory = context;
	struct wl_text *text = &inventory->request->text;
	const char *file = take_object(inventory, object);
	wl_style(text, WL_BOLD);
	wl_put_object(text, object);
	wl_style(text, WL_PLAIN);
	wl_put(text, ": ");
	if (object->version)
		wl_printf(text, "code object v%u, ", object->version);
	wl_put_count(text, function_count, "function");
	if (file) {
		wl_put(text, ", written to ");
		wl_put_safe(text, file);
	}
	wl_put_char(text, '\n');
	if (function_count)
		wl_put_styled(text, WL_DIM,
			      "  VGPRs AGPRs SGPRs    LDS scratch wave waves limited by    code  "
			      "name\n");
}

static void end_text_object(void *context, const struct wl_object *object)
{
	(void)object;
	struct inventory *inventory = context;
	wl_put_char(&inventory->request->text, '\n');
}

static void list_as_text(struct inventory *inventory)
{
	const struct wl_job job = {
		.context = inventory,
		.work = put_row,
		.begin_object = begin_text_object,
		.end_object = end_text_object,
	};
	bool complete = wl_sweep(inventory->request, &job);
	struct wl_text *text = &inventory->request->text;
	const struct wl_lint_summary *summary = &inventory->request->report->summary;
	wl_put_count(text, summary->functions, "function");
	wl_put(text, " in ");
	wl_put_count(text, summary->objects, "code object");
	wl_put(text, complete ? "\n" : "; not everything could be read\n");
}

static void begin_json_object(void *context, const struct wl_object *object, size_t function_count)
{
	(void)function_count;
	struct inventory *inventory = context;
	struct wl_json *json = &inventory->json;
	const char *file = take_object(inventory, object);
	wl_json_object(json, NULL);
	wl_json_place(json, object);
	if (object->version)
		wl_json_uint(json, "version", object->version);
	wl_json_uint(json, "size", object->image.size);
	if (file)
		wl_json_string(json, "extracted", file);
	wl_json_array(json, "functions");
}

static void emit_json_function(void *context, struct wl_bytes result)
{
	struct inventory *inventory = context;
	wl_json_raw(&inventory->json, NULL, result.data, result.size);
}

static void end_json_object(void *context, const struct wl_object *object)
{
	(void)object;
	struct inventory *inventory = context;
	wl_json_end(&inventory->json);
	wl_json_end(&inventory->json);
}

static void list_as_json(struct inventory *inventory)
{
	struct wl_json *json = &inventory->json;
	*json = wl_start_json(inventory->request, 4);
	wl_json_array(json, "objects");
	const struct wl_job job = {
		.context = inventory,
		.work = put_json_function,
		.begin_object = begin_json_object,
		.emit = emit_json_function,
		.end_object = end_json_object,
	};
	wl_sweep(inventory->request, &job);
	wl_json_end(json);
	wl_put_json_problems(inventory->request, json);
	wl_json_end(json);
}

static void run(struct wl_request *request)
{
	struct inventory inventory = { .request = request };
	size_t format = 0;
	if (wl_choose_format(request, (const char *const[]){ "text", "json", NULL }, &format))
		(format ? list_as_json : list_as_text)(&inventory);
}

struct wl_lint_report *wl_list(const struct wl_lint_input *inputs, size_t count,
			       const struct wl_lint_options *options,
			       const struct wl_extractor *extractor, wl_lint_sink *sink,
			       void *context)
{
	struct wl_lint_options own = *options;
	own.extractor = extractor;
	return wl_serve(run, inputs, count, &own, sink, context);
}
