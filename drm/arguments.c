#include "drm/arguments.h"

#include <inttypes.h>

#include "drm/kernarg.h"
#include "drm/rounding.h"

enum {
	MAX_KERNARG_BYTES = 1 << 20
};

/* The values of one argument. */
struct fields {
	struct wl_call_value *first, *end;
	uint64_t size, alignment; /* as a C struct of them would have */
};

static uint64_t size_in_kernarg(const struct wl_call_value *value)
{
	switch (value->kind) {
	case WL_VALUE_BUFFER:
		return sizeof(uint64_t);
	case WL_VALUE_LDS:
		return sizeof(uint32_t);
	default:
		return value->size;
	}
}

static uint64_t alignment_of(const struct wl_call_value *value)
{
	bool is_raw = value->kind == WL_VALUE_BYTES || value->kind == WL_VALUE_ZERO;
	return is_raw ? 1 : size_in_kernarg(value);
}

/* Takes the values of the argument that starts at `first`, with offsets from its start. */
static struct fields take_fields(struct wl_call_value *first, const struct wl_call_value *end)
{
	struct fields fields = { .first = first, .end = first, .alignment = 1 };
	for (; fields.end < end && fields.end->position == first->position; fields.end++) {
		uint64_t alignment = alignment_of(fields.end);
		fields.size = wl_round_up(fields.size, alignment);
		fields.end->offset = (uint32_t)fields.size;
		fields.size += size_in_kernarg(fields.end);
		if (alignment > fields.alignment)
			fields.alignment = alignment;
	}
	fields.size = wl_round_up(fields.size, fields.alignment);
	return fields;
}

static void move_fields(const struct fields *fields, uint32_t offset)
{
	for (struct wl_call_value *value = fields->first; value < fields->end; value++)
		value->offset += offset;
}

bool wl_is_float(const struct wl_argument *argument)
{
	return !strcmp(argument->type_name, "float") || !strcmp(argument->type_name, "double");
}

static bool is_integer(const struct wl_argument *argument)
{
	const char *name = argument->type_name + (argument->type_name[0] == 'u');
	return !strcmp(name, "int") || !strcmp(name, "long");
}

/* Null if a value of `kind` may stand for the argument, or else what may. */
static const char *other_kind_wanted(const struct wl_argument *argument, enum wl_value_kind kind)
{
	if (!strcmp(argument->value_kind, "global_buffer"))
		return kind == WL_VALUE_BUFFER || kind == WL_VALUE_ZERO ? NULL : "a buffer";
	if (!strcmp(argument->value_kind, "dynamic_shared_pointer"))
		return kind == WL_VALUE_LDS ? NULL : "a size of LDS";
	if (strcmp(argument->value_kind, "by_value") != 0)
		return kind == WL_VALUE_ZERO ? NULL : "an object that only a runtime can make";
	if (kind == WL_VALUE_LDS)
		return "a value, not LDS";
	if (wl_is_float(argument) && (kind == WL_VALUE_INTEGER || kind == WL_VALUE_BUFFER))
		return "a floating-point number";
	if (is_integer(argument) && kind == WL_VALUE_FLOAT)
		return "an integer";
	return NULL;
}

static bool match(const struct wl_argument *argument, const struct fields *fields,
		  struct wl_error *error)
{
	size_t position = fields->first->position;
	bool is_struct = fields->end - fields->first > 1;
	enum wl_value_kind kind = is_struct ? WL_VALUE_BYTES : fields->first->kind;
	const char *wanted = other_kind_wanted(argument, kind);
	if (wanted)
		return wl_fail(error, "argument %zu must be %s", position, wanted);
	if (kind != WL_VALUE_ZERO && fields->size != argument->size)
		return wl_fail(error, "argument %zu has %u bytes, but was given %" PRIu64, position,
			       argument->size, fields->size);
	move_fields(fields, argument->offset);
	return true;
}

/* Puts an OpenCL local pointer's memory at the end of the LDS so far. */
static void place_lds(struct wl_call_value *value, uint32_t alignment, uint64_t *lds_bytes)
{
	*lds_bytes = wl_round_up(*lds_bytes, alignment ? alignment : 16);
	value->lds_offset = (uint32_t)*lds_bytes;
	*lds_bytes += value->size;
}

static bool place_by_metadata(const struct wl_call_plan *plan, struct wl_call_value *values,
			      uint64_t *kernarg_bytes, uint64_t *lds_bytes, struct wl_error *error)
{
	const struct wl_metadata *metadata = plan->metadata;
	size_t count = plan->call->value_count;
	size_t given = count ? values[count - 1].position + 1 : 0;
	size_t wanted = 0;
	for (size_t i = 0; i < metadata->argument_count; i++)
		wanted += !wl_is_hidden(&metadata->arguments[i]);
	if (given != wanted)
		return wl_fail(error, "the kernel takes %zu argument%s, but was given %zu", wanted,
			       wanted == 1 ? "" : "s", given);

	struct wl_call_value *next = values;
	for (size_t i = 0; i < metadata->argument_count; i++) {
		const struct wl_argument *argument = &metadata->arguments[i];
		if ((uint64_t)argument->offset + argument->size > *kernarg_bytes)
			*kernarg_bytes = (uint64_t)argument->offset + argument->size;
		if (wl_is_hidden(argument))
			continue;
		struct fields fields = take_fields(next, values + count);
		if (!match(argument, &fields, error))
			return false;
		if (next->kind == WL_VALUE_LDS)
			place_lds(next, argument->pointee_align, lds_bytes);
		next = fields.end;
	}
	return true;
}

/* Without metadata, each value is aligned as in C, and only the total can be checked. */
static bool place_in_order(const struct wl_call_plan *plan, struct wl_call_value *values,
			   uint64_t *kernarg_bytes, uint64_t *lds_bytes, struct wl_error *error)
{
	uint64_t size = 0;
	for (size_t i = 0; i < plan->call->value_count;) {
		struct wl_call_value *first = &values[i];
		struct fields fields = take_fields(first, values + plan->call->value_count);
		if (first->kind == WL_VALUE_ZERO)
			return wl_fail(error,
				       "argument %zu needs a size, since there is no metadata",
				       first->position);
		if (first->kind == WL_VALUE_LDS)
			place_lds(first, 0, lds_bytes);
		size = wl_round_up(size, fields.alignment);
		move_fields(&fields, (uint32_t)size);
		size += fields.size;
		i += (size_t)(fields.end - first);
	}
	/* A size of 0 in the descriptor means that it is not stated. */
	uint64_t stated = *kernarg_bytes;
	if (stated && wl_round_up(size, 8) != wl_round_up(stated, 8))
		return wl_fail(error,
			       "the kernel takes %" PRIu64 " bytes of arguments, but was given "
			       "%" PRIu64,
			       stated, size);
	if (size > stated)
		*kernarg_bytes = size;
	return true;
}

/* Hand-written metadata often leaves out the arguments that the kernel does take. */
static bool lists_arguments(const struct wl_call_plan *plan)
{
	return plan->metadata &&
	       (plan->metadata->argument_count ||
		(!plan->metadata->kernarg_bytes && !plan->function->kernel->kernarg_bytes));
}

bool wl_place_arguments(struct wl_call_plan *plan, struct wl_call_value *values,
			struct wl_error *error)
{
	const struct wl_kernel *kernel = plan->function->kernel;
	uint64_t kernarg_bytes = kernel->kernarg_bytes;
	if (plan->metadata && plan->metadata->kernarg_bytes > kernarg_bytes)
		kernarg_bytes = plan->metadata->kernarg_bytes;
	/* The compiler expects `extern __shared__` memory right after the static LDS. */
	uint64_t lds_bytes = (uint64_t)kernel->lds_bytes + plan->call->dynamic_lds_bytes;
	if (!(lists_arguments(plan) ? place_by_metadata : place_in_order)(
		    plan, values, &kernarg_bytes, &lds_bytes, error))
		return false;

	uint32_t preloaded = kernel->preload_offset + 4U * kernel->initial[WL_SGPRS_PRELOAD].count;
	if (preloaded > kernarg_bytes)
		kernarg_bytes = preloaded;
	if (kernarg_bytes > MAX_KERNARG_BYTES)
		return wl_fail(error, "the arguments take more than 1 MiB");
	uint32_t most = plan->object->target.processor->max_lds_bytes;
	if (lds_bytes > most)
		return wl_fail(error,
			       "the call needs %" PRIu64 " bytes of LDS, and a workgroup has %u",
			       lds_bytes, most);
	plan->kernarg_bytes = (uint32_t)kernarg_bytes;
	plan->lds_bytes = (uint32_t)lds_bytes;
	return true;
}
