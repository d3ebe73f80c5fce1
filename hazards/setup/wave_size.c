#include "hazards/setup/wave_size.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"
#include "analyzer/load/launch.h"
#include "analyzer/load/metadata.h"

/* The first instruction that masks EXEC by a register, with `words` words; or WL_NONE. */
static uint32_t first_masking(const struct wl_code *code, unsigned words)
{
	for (uint32_t i = 0; i < code->own_inst_count; i++) {
		const struct wl_inst *inst = &code->insts[i];
		if ((inst->classes & (WL_SALU | WL_WRITES_SGPR)) != (WL_SALU | WL_WRITES_SGPR))
			continue;
		struct wl_operation operation;
		if (wl_writes(inst, WL_EXEC, 1) && wl_operation_of(inst, false, &operation) &&
		    operation.words == words &&
		    (operation.sources[0].reg < WL_M0 || operation.sources[1].reg < WL_M0))
			return i;
	}
	return WL_NONE;
}

static bool names_upper_exec(const struct wl_code *code)
{
	for (uint32_t i = 0; i < code->own_inst_count; i++)
		if (code->insts[i].classes & WL_SALU)
			WL_FOR_OPERANDS(operand, &code->insts[i])
				if (operand->reg == WL_EXEC_HI)
					return true;
	return false;
}

static uint32_t first_upper_lane(const struct wl_setup *setup)
{
	const struct wl_inst_indexes *moves = &setup->survey.lane_moves;
	for (size_t n = 0; n < moves->count; n++) {
		uint64_t lane = 0;
		if (wl_constant(&setup->code->insts[moves->items[n]], WL_SRC1, &lane) &&
		    lane >= 32 && lane < 64)
			return moves->items[n];
	}
	return WL_NONE;
}

/* The metadata is parsed only for code that sets the upper half of EXEC. */
static uint32_t first_masking_for_wave64(const struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	if (!wl_holds(&setup->survey.written, WL_EXEC_HI))
		return WL_NONE;
	const struct wl_metadata *metadata = wl_metadata_of(code->object, code->function);
	return metadata && metadata->wave_size == 64 ? first_masking(code, 2) : WL_NONE;
}

/* Masks of 64 bits alone prove nothing: they work in wave32 too, and shipping kernels use them
 * there. */
void wl_check_wave_size(struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	if (!wl_is(code->processor, wl_setup_rules[WL_WAVE_SIZE].targets))
		return;
	uint32_t inst = code->wave32 ? first_upper_lane(setup) : first_masking(code, 1);
	bool by_metadata = code->wave32 && inst == WL_NONE;
	if (by_metadata)
		inst = first_masking_for_wave64(setup);
	if (inst == WL_NONE ||
	    (!code->wave32 && (first_masking(code, 2) != WL_NONE || names_upper_exec(code))))
		return;
	struct wl_stated_launch launch = wl_launch_stated(code->object, code->function);
	if (launch.max_size <= 32)
		return;
	struct wl_hazard *hazard = wl_report_setup(setup, WL_WAVE_SIZE, inst, WL_NONE);

	hazard->message = code->wave32
				  ? "the code is for wave64, but the descriptor asks for wave32"
				  : "the code is for wave32, but the descriptor asks for wave64";
	hazard->label = by_metadata    ? "masks 64 lanes, as the metadata says that a wave has"
			: code->wave32 ? "names a lane that the wave does not have"
				       : "masks only the lower 32 lanes";
	hazard->help = code->wave32 ? "set `.amdhsa_wavefront_size32 0`"
				    : "set `.amdhsa_wavefront_size32 1`";
}
