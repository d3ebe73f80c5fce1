/* A bare code object: where every scan ends. */
#include "analyzer/load/limits.h"
#include "analyzer/load/scan.h"
#include "analyzer/load/state.h"

static bool is_for_amd_gpu(struct wl_bytes data)
{
	size_t at = offsetof(Elf64_Ehdr, e_machine);
	return data.size >= at + 2 && wl_le16(data.data + at) == WL_EM_AMDGPU;
}

static bool is_plausible(struct wl_bytes data)
{
	return data.size >= sizeof(Elf64_Ehdr) && is_for_amd_gpu(data) &&
	       data.data[EI_CLASS] == ELFCLASS64 && data.data[EI_DATA] == ELFDATA2LSB &&
	       wl_le16(data.data + offsetof(Elf64_Ehdr, e_ehsize)) == sizeof(Elf64_Ehdr);
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	struct wl_elf elf;
	struct wl_error error;
	if (!wl_elf_open(&elf, data, &error))
		return wl_report_problem(place, "%s", error.message);
	data.size = elf.extent;
	wl_elf_close(&elf);
	wl_report_found(place, data, NULL);
	return data.size;
}

const struct wl_format wl_code_object_format = {
	.magic = WL_MAGIC(ELFMAG),
	.recognise = is_for_amd_gpu,
	.scan = scan,
	.accounted = wl_elf_accounted,
	.largest = WL_MAX_OBJECT_BYTES,
	.noun = "code object",
	.is_plausible = is_plausible,
};
