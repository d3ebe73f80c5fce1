#include "drm/fp8.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"

static const char *find_fp8(const struct wl_object *object, const struct wl_function *function,
			    bool *may_call)
{
	const struct wl_section *section = function->section;
	const uint8_t *code = section->code.data + (function->address - section->address);
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	for (uint64_t at = 0; wl_decode(object->target.processor, false, code + at,
					function->size - at, &inst, operands);
	     at += inst.size) {
		const char *name = wl_op_name(inst.op);
		if (strstr(name, "_fp8") || strstr(name, "_bf8"))
			return name;
		*may_call |= inst.op == WL_OP_S_SWAPPC_B64 || inst.op == WL_OP_S_CALL_B64 ||
			     inst.op == WL_OP_S_SETPC_B64;
	}
	return NULL;
}

const char *wl_miscomputed_instruction(const struct wl_device *device,
				       const struct wl_call_plan *plan)
{
	if (!wl_is(device->processor, WL_GFX942))
		return NULL;
	const struct wl_object *object = plan->object;
	bool may_call = false;
	const char *name = find_fp8(object, plan->function, &may_call);
	for (size_t i = 0; !name && may_call && i < object->function_count; i++)
		if (!object->functions[i].kernel)
			name = find_fp8(object, &object->functions[i], &may_call);
	return name;
}
