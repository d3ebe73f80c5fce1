/* wavelint disasm */
#include "lib/disasm/disasm.h"
#include "cli/client.h"
#include "cli/command.h"

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct wl_client client;
	bool is_assembly = wl_format_is(arguments, "asm");
	wl_client_open(&client, arguments, is_assembly ? WL_WRITES_ASSEMBLY : WL_WRITES_REPORT);
	return wl_client_close(&client, wl_disassemble(arguments->inputs, arguments->operands.count,
						       arguments->lint, wl_client_sink, &client));
}

const struct wl_command wl_disasm_command = {
	.name = "disasm",
	.operands = "PATH...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "print the instructions of each function",
	.details =
		"Each line has the address in hexadecimal and the instruction as llvm-objdump "
		"spells it. A comment gives a branch's target and, on gfx12.5, the registers "
		"that s_set_vgpr_msb selects. With --format asm, it writes one code object as text "
		"that LLVM assembles and links back to the same code, descriptors and metadata.",
	.shared_options = WL_SWEEP_OPTIONS,
	.formats = (const char *const[]){ "text", "asm", NULL },
	.passes_options = true,
	.run = run,
};
