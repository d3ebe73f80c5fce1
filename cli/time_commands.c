/* How `time` and `devices` are used. A build without libdrm has this too, for --help. */
#include "cli/time_commands.h"

#include "cli/command.h"

#define NEVER_RUN                                                                                  \
	"This has not yet run on a real GPU, only against a stand-in driver and an emulator."

static const char *const formats[] = { "text", "json", NULL };

static const struct wl_option time_options[] = {
	{ "grid", "X[,Y[,Z]]", "workgroups to dispatch", 0 },
	{ "block", "X[,Y[,Z]]", "work-items in a workgroup (default: what the kernel requires)",
	  0 },
	{ "arg", "VALUE",
	  "the next argument: i8, u8 ... i64, u64, f32 or f64, then :NUMBER; buf:SIZE[:FILL]; "
	  "file:PATH; lds:SIZE; hex:BYTES; zero; or struct:VALUE,VALUE,... FILL is zero, random, "
	  "random-f16, random-bf16, random-f32 or random-f64. SIZE may end in K, M or G",
	  'a' },
	{ "save", "ARG=FILE",
	  "write a buffer to FILE after one dispatch. ARG is a name or a position from 0, with "
	  ".N after it for a struct's field",
	  0 },
	{ "lds", "SIZE", "dynamic LDS for each workgroup", 0 },
	{ "stack", "SIZE", "stack for each work-item, if it has no fixed size (default: 1K)", 0 },
	{ "device", "N|PATH", "as `wavelint devices` lists it (default: the first with code)", 0 },
	{ "warmup", "N", "dispatches before timing (default: 0.1 s of them, at most 2000)", 0 },
	{ "repeat", "N", "timed dispatches (default: 1 s of them, from 5 to 100)", 0 },
	{ "cold", NULL, "empty L2 and the instruction caches before each dispatch", 0 },
	{ "clock", "MODE", "auto (the default), or hold the whole GPU at standard or peak", 0 },
	{ "timeout", "SECONDS", "how long to wait for one submission (default: 15)", 0 },
	{ "force", NULL,
	  "run a kernel that has hazard errors, may need a runtime or takes over a second", 0 },
	{ 0 },
};

const struct wl_command wl_time_command = {
	.name = "time",
	.operands = "FILE",
	.min_operands = 1,
	.max_operands = 1,
	.summary = "run a kernel on an installed GPU and time it (untried on hardware)",
	.details =
		"Dispatches one kernel through libdrm_amdgpu, with no ROCm, and reports the GPU's "
		"timestamps. " NEVER_RUN " Wrong arguments can hang the GPU, and the reset that "
		"follows can end every program that uses it.\n\n"
		"wavelint time k.hsaco -k gemm --grid 64,64 --block 256 -a buf:64M -a u32:4096",
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_TARGET | WL_OPTION_ASSEMBLER |
			  WL_OPTION_KERNEL | WL_OPTION_DISABLE | WL_OPTION_COLOR,
	.formats = formats,
	.options = time_options,
	.run = wl_run_time,
};

const struct wl_command wl_devices_command = {
	.name = "devices",
	.summary = "list the installed AMD GPUs and their targets",
	.details = "Lists the GPUs that `wavelint time` can use, and why it cannot use the "
		   "others. " NEVER_RUN,
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_COLOR,
	.formats = formats,
	.run = wl_run_devices,
};
