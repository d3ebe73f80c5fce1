/* The MessagePack note, for HSA and for PAL. Keys are from LLVM's AMDGPUUsage. */
#include "analyzer/load/metadata.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/packed.h"
#include "analyzer/load/state.h"

enum {
	PARSED_BYTES_PER_BYTE = 6,
	MOST_CHUNK_BYTES = 16 << 20,
};

struct reader {
	struct wl_object_state *state;
	void (*read)(struct reader *reader, const msgpack_object *document);
	const msgpack_object *document;
	struct wl_function **by_name;
	const struct wl_metadata **by_function;
	bool with_arguments;
};

static int compare_names(const void *left, const void *right)
{
	return strcmp((*(struct wl_function *const *)left)->name,
		      (*(struct wl_function *const *)right)->name);
}

static struct wl_function *function_named(const struct reader *reader, const char *name)
{
	struct wl_function wanted = { .name = name };
	const struct wl_function *key = &wanted;
	struct wl_function **match =
		bsearch(&key, reader->by_name, reader->state->object.function_count,
			sizeof(struct wl_function *), compare_names);
	return match ? *match : NULL;
}

static char *copy_text(struct reader *reader, const msgpack_object *value)
{
	msgpack_object_str text = wl_packed_text(value);
	char *copy = WL_NEW(&reader->state->arena, char, (size_t)text.size + 1);
	*(char *)mempcpy(copy, text.ptr, text.size) = '\0';
	return copy;
}

static uint32_t number(const msgpack_object *map, const char *key)
{
	return (uint32_t)wl_packed_number(wl_packed_get(map, key));
}

static bool read_document(void *context, struct wl_error *error)
{
	struct reader *reader = context;
	(void)error;
	reader->read(reader, reader->document);
	return true;
}

static void read_note(void *context, struct wl_bytes contents)
{
	struct reader *reader = context;
	struct wl_error ignored;
	msgpack_zone zone;
	/* malloc keeps one large block for the next note, but gives many small ones back. */
	if (!msgpack_zone_init(&zone,
			       MIN(MSGPACK_ZONE_CHUNK_SIZE + PARSED_BYTES_PER_BYTE * contents.size,
				   MOST_CHUNK_BYTES)))
		return;
	reader->document = wl_packed_parse(contents, &zone);
	wl_arena_run(&reader->state->arena, read_document, reader, &ignored);
	msgpack_zone_destroy(&zone);
}

/* An object that was linked from several has a note from each. */
static void read_notes(struct reader *reader)
{
	struct wl_object_state *state = reader->state;
	size_t count = state->object.function_count;
	if (count == 0)
		return;
	reader->by_name = WL_NEW(&state->arena, struct wl_function *, count);
	for (size_t i = 0; i < count; i++)
		reader->by_name[i] = &state->functions[i];
	qsort(reader->by_name, count, sizeof(struct wl_function *), compare_names);
	wl_elf_notes(&state->elf, "AMDGPU", WL_NT_METADATA, read_note, reader);
}

static void read_arguments(struct reader *reader, msgpack_object_array list,
			   struct wl_metadata *metadata)
{
	struct wl_argument *arguments =
		WL_NEW(&reader->state->arena, struct wl_argument, list.size);
	for (uint32_t i = 0; i < list.size; i++) {
		const msgpack_object *argument = &list.ptr[i];
		arguments[i] = (struct wl_argument){
			.name = copy_text(reader, wl_packed_get(argument, ".name")),
			.type_name = copy_text(reader, wl_packed_get(argument, ".type_name")),
			.value_kind = copy_text(reader, wl_packed_get(argument, ".value_kind")),
			.offset = number(argument, ".offset"),
			.size = number(argument, ".size"),
			.pointee_align = number(argument, ".pointee_align"),
		};
	}
	metadata->arguments = arguments;
	metadata->argument_count = list.size;
}

static bool takes_dynamic_lds(msgpack_object_array arguments)
{
	for (uint32_t i = 0; i < arguments.size; i++) {
		const msgpack_object *kind = wl_packed_get(&arguments.ptr[i], ".value_kind");
		if (wl_packed_is(kind, "hidden_dynamic_lds_size") ||
		    wl_packed_is(kind, "dynamic_shared_pointer"))
			return true;
	}
	return false;
}

static const struct wl_metadata *read_kernel(struct reader *reader, const msgpack_object *kernel)
{
	struct wl_metadata *metadata = WL_NEW(&reader->state->arena, struct wl_metadata, 1);
	msgpack_object_array arguments = wl_packed_array(wl_packed_get(kernel, ".args"));
	*metadata = (struct wl_metadata){
		.max_workgroup_size = number(kernel, ".max_flat_workgroup_size"),
		.vgprs = number(kernel, ".vgpr_count"),
		.agprs = number(kernel, ".agpr_count"),
		.sgprs = number(kernel, ".sgpr_count"),
		.vgpr_spills = number(kernel, ".vgpr_spill_count"),
		.sgpr_spills = number(kernel, ".sgpr_spill_count"),
		.kernarg_bytes = number(kernel, ".kernarg_segment_size"),
		.wave_size = number(kernel, ".wavefront_size"),
		.uses_dynamic_stack = number(kernel, ".uses_dynamic_stack"),
		.takes_dynamic_lds = takes_dynamic_lds(arguments),
	};
	msgpack_object_array sizes = wl_packed_array(wl_packed_get(kernel, ".reqd_workgroup_size"));
	for (uint32_t i = 0; i < sizes.size && i < 3; i++)
		metadata->required_workgroup_size[i] = (uint32_t)wl_packed_number(&sizes.ptr[i]);
	if (reader->with_arguments)
		read_arguments(reader, arguments, metadata);
	return metadata;
}

static void read_kernels(struct reader *reader, const msgpack_object *document)
{
	msgpack_object_array kernels = wl_packed_array(wl_packed_get(document, "amdhsa.kernels"));
	for (uint32_t i = 0; i < kernels.size; i++) {
		char *symbol = copy_text(reader, wl_packed_get(&kernels.ptr[i], ".symbol"));
		char *suffix = strrchr(symbol, '.');
		if (suffix && strcmp(suffix, ".kd") == 0)
			*suffix = '\0';
		const struct wl_function *function = function_named(reader, symbol);
		if (function)
			reader->by_function[function - reader->state->functions] =
				read_kernel(reader, &kernels.ptr[i]);
	}
}

static const struct wl_metadata **read_all(struct wl_object_state *state, bool with_arguments)
{
	struct reader reader = {
		.state = state,
		.read = read_kernels,
		.by_function = WL_ZEROED(&state->arena, const struct wl_metadata *,
					 state->object.function_count),
		.with_arguments = with_arguments,
	};
	read_notes(&reader);
	return reader.by_function;
}

static bool read_without_arguments(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_object_state *state = context;
	state->metadata.value = read_all(state, false);
	return true;
}

static bool read_with_arguments(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_object_state *state = context;
	state->metadata_with_arguments.value = read_all(state, true);
	return true;
}

const struct wl_metadata *wl_metadata_of(const struct wl_object *object,
					 const struct wl_function *function)
{
	const struct wl_metadata **by_function =
		wl_deferred_value(object->state, &object->state->metadata, read_without_arguments);
	return by_function ? by_function[function - object->functions] : NULL;
}

const struct wl_metadata *wl_metadata_with_arguments(const struct wl_object *object,
						     const struct wl_function *function)
{
	const struct wl_metadata **by_function = wl_deferred_value(
		object->state, &object->state->metadata_with_arguments, read_with_arguments);
	return by_function ? by_function[function - object->functions] : NULL;
}

/* Older PAL metadata gives the wave size of a compute shader only as a register value. */
static uint8_t compute_wave_size(const msgpack_object *pipeline)
{
	const uint64_t compute_dispatch_initiator = 0x2e00;
	const uint64_t wave32_enable = 1U << 15;
	msgpack_object_map registers = wl_packed_map(wl_packed_get(pipeline, ".registers"));
	for (uint32_t i = 0; i < registers.size; i++)
		if (wl_packed_number(&registers.ptr[i].key) == compute_dispatch_initiator &&
		    wl_packed_number(&registers.ptr[i].val) & wave32_enable)
			return 32;
	return registers.size ? 64 : 0;
}

static void read_stage(struct reader *reader, const msgpack_object_kv *stage, uint8_t compute_size)
{
	const msgpack_object *symbol = wl_packed_get(&stage->val, ".entry_point_symbol");
	if (!symbol)
		symbol = wl_packed_get(&stage->val, ".entry_point");
	struct wl_function *function = function_named(reader, copy_text(reader, symbol));
	if (!function)
		return;

	uint32_t wave_size = number(&stage->val, ".wavefront_size");
	if (!wave_size && wl_packed_is(&stage->key, ".cs"))
		wave_size = compute_size;
	function->is_shader = true;
	if (!function->wave_size && (wave_size == 32 || wave_size == 64))
		function->wave_size = (uint8_t)wave_size;
}

static void read_pipelines(struct reader *reader, const msgpack_object *document)
{
	msgpack_object_array pipelines =
		wl_packed_array(wl_packed_get(document, "amdpal.pipelines"));
	for (uint32_t i = 0; i < pipelines.size; i++) {
		const msgpack_object *pipeline = &pipelines.ptr[i];
		msgpack_object_map stages =
			wl_packed_map(wl_packed_get(pipeline, ".hardware_stages"));
		uint8_t compute_size = compute_wave_size(pipeline);
		for (uint32_t j = 0; j < stages.size; j++)
			read_stage(reader, &stages.ptr[j], compute_size);
	}
}

void wl_read_pal_stages(struct wl_object_state *state)
{
	struct reader reader = { .state = state, .read = read_pipelines };
	read_notes(&reader);
}
