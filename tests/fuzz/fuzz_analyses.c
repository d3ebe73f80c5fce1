/*
 * Any bytes as a kernel's code: through the decoder, the flow, every rule, the wording, the issue
 * model and the advice. The first two bytes choose the processor, the wave size and XNACK. The
 * filters that spare the search must lose no finding.
 */
#include <elf.h>
#include <stdlib.h>

#include "analyzer/load/open.h"
#include "hazards/check.h"
#include "sched/advice/advice.h"
#include "sched/risk/risk.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/findings.h"

enum {
	OSABI_HSA = 64,
	CODE_OBJECT_V6 = 4,
	XNACK_SHIFT = 8
};

struct headers {
	Elf64_Ehdr file;
	Elf64_Shdr sections[2];
};

/* One executable section and no symbols, which the loader takes as one function. */
static struct wl_bytes wrap(const uint8_t *code, size_t size, uint32_t flags)
{
	const struct headers headers = {
		.file.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				  EV_CURRENT, OSABI_HSA, CODE_OBJECT_V6 },
		.file.e_type = ET_REL,
		.file.e_machine = EM_AMDGPU,
		.file.e_version = EV_CURRENT,
		.file.e_flags = flags,
		.file.e_shoff = sizeof(Elf64_Ehdr),
		.file.e_shentsize = sizeof(Elf64_Shdr),
		.file.e_shnum = 2,
		.sections[1].sh_type = SHT_PROGBITS,
		.sections[1].sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sections[1].sh_offset = sizeof(headers),
		.sections[1].sh_size = size,
	};
	uint8_t *image = malloc(sizeof(headers) + size);
	memcpy(mempcpy(image, &headers, sizeof(headers)), code, size);
	return (struct wl_bytes){ image, sizeof(headers) + size };
}

static size_t count_findings(const struct wl_object *object, uint8_t choices, bool unfiltered)
{
	const struct wl_kernel kernel = { .vgprs = 8U << (choices >> 5),
					  .sgprs = 96,
					  .lds_bytes = 4096,
					  .workitem_id_dimensions = 1 };
	struct wl_function *function = (struct wl_function *)object->functions;
	if (choices & 16) {
		function->wave_size = choices & 4 ? 32 : 64;
		function->kernel = &kernel;
	}
	struct wl_checker *checker = wl_checker_new(
		&(struct wl_check_options){ .severity = choices & 8 ? WL_WARNING : WL_NOTE,
					    .unfiltered = unfiltered,
					    .risk = &wl_risk_in_cycles,
					    .more_rules = wl_add_advice });
	size_t total = wl_check_function(checker, object, function).finding_count;
	size_t count = total;
	for (const struct wl_finding *finding = NULL; (finding = next_finding(checker)); count--)
		REQUIRE(finding->message[0] && finding->instruction[0]);
	REQUIRE(count == 0);
	wl_checker_free(checker);
	return total;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return 0;
	uint32_t flags = wl_processors[data[0] % wl_processor_count].mach | (data[1] & 3U)
										    << XNACK_SHIFT;
	struct wl_bytes image = wrap(data + 2, size - 2, flags);
	struct wl_error error;
	struct wl_object *object = wl_object_open(image, "input", "", NULL, &error);
	if (object && object->function_count)
		REQUIRE(count_findings(object, data[1], false) ==
			count_findings(object, data[1], true));
	wl_object_close(object);
	free((void *)image.data);
	return 0;
}
