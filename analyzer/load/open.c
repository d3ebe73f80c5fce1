#include "analyzer/load/open.h"

#include <stdlib.h>

#include "analyzer/load/debug.h"
#include "analyzer/load/functions.h"
#include "analyzer/load/limits.h"
#include "analyzer/load/metadata.h"
#include "analyzer/load/relocations.h"
#include "analyzer/load/state.h"
#include "analyzer/load/text/assembly.h"

enum {
	OLDEST_HSA_VERSION = 2,
	NEWEST_HSA_VERSION = 6,
	MAX_SEGMENTS = 64,
};

struct opening {
	struct wl_object_state *state;
	const struct wl_target *target;
};

static enum wl_setting v3_setting(uint32_t flags, uint32_t bit, enum wl_setting by_default)
{
	if (by_default == WL_UNSUPPORTED)
		return WL_UNSUPPORTED;
	return flags & bit ? WL_ON : WL_OFF;
}

static bool read_target(struct wl_object *object, const GElf_Ehdr *header, struct wl_error *error)
{
	if (header->e_machine != WL_EM_AMDGPU)
		return wl_fail(error, "not an AMD GPU code object");
	if (header->e_ident[EI_CLASS] != ELFCLASS64)
		return wl_fail(error, "R600 code is not supported, only gfx8 and later");
	if (header->e_ident[EI_DATA] != ELFDATA2LSB)
		return wl_fail(error, "damaged ELF header: a code object is little-endian");
	if (header->e_ident[EI_OSABI] == WL_OSABI_HSA)
		object->version = OLDEST_HSA_VERSION + header->e_ident[EI_ABIVERSION];
	if (object->version > NEWEST_HSA_VERSION)
		return wl_fail(error, "code object version %u is unknown; v%d to v%d are supported",
			       object->version, OLDEST_HSA_VERSION, NEWEST_HSA_VERSION);

	uint32_t flags = header->e_flags;
	struct wl_target *target = &object->target;
	const struct wl_processor *processor = wl_processor_by_mach(flags & 0xff, error);
	if (!processor || !wl_parse_target(processor->name, target, error))
		return false;
	if (object->version >= 4) {
		target->xnack = (enum wl_setting)(flags >> 8 & 3);
		target->sramecc = (enum wl_setting)(flags >> 10 & 3);
	} else {
		target->xnack = v3_setting(flags, 0x100, target->xnack);
		target->sramecc = v3_setting(flags, 0x200, target->sramecc);
	}
	return true;
}

bool wl_read_own_target(struct wl_bytes image, struct wl_target *target)
{
	Elf64_Ehdr header;
	if (image.size < sizeof(header))
		return false;
	memcpy(&header, image.data, sizeof(header));
	struct wl_object object = { 0 };
	struct wl_error error;
	bool is_known = read_target(&object, &header, &error);
	*target = object.target;
	return is_known || (header.e_machine == WL_EM_AMDGPU && header.e_flags & 0xff &&
			    header.e_ident[EI_CLASS] == ELFCLASS64 &&
			    !wl_processor_by_mach(header.e_flags & 0xff, &error));
}

/* A setting that the user's target leaves open stays as the code was built. */
static enum wl_setting overridden(enum wl_setting own, enum wl_setting asked)
{
	return asked == WL_ANY && own != WL_UNSUPPORTED ? own : asked;
}

static bool retarget(struct wl_target *own, const struct wl_target *asked, struct wl_error *error)
{
	if (!wl_same_encoding_family(own->processor, asked->processor))
		return wl_fail(error, "code for %s cannot be read as %s: the encodings differ",
			       own->processor->name, asked->processor->name);
	*own = (struct wl_target){ asked->processor, overridden(own->xnack, asked->xnack),
				   overridden(own->sramecc, asked->sramecc) };
	return true;
}

static bool read_sections(struct wl_object_state *state, struct wl_error *error)
{
	size_t unclaimed = state->elf.image.size;
	state->region_count = state->elf.section_count;
	state->regions = WL_ZEROED(&state->arena, struct wl_load_region, state->region_count);

	for (unsigned i = 1; i < state->region_count; i++) {
		struct wl_elf_section section = wl_elf_section(&state->elf, i);
		bool executable = section.header.sh_flags & SHF_EXECINSTR;
		if (executable && section.header.sh_type == SHT_NOBITS && section.header.sh_size)
			return wl_fail(error,
				       "%s has no contents (NOBITS), as in a separate debug file",
				       section.name);
		if (!executable && !(section.header.sh_flags & SHF_ALLOC))
			continue;

		uint64_t address = state->object.relocatable ? 0 : section.header.sh_addr;
		if (section.bytes.size > unclaimed || address > INT64_MAX)
			return wl_fail(error, "damaged ELF file: section %u is misplaced", i);
		unclaimed -= section.bytes.size;
		state->regions[i] =
			(struct wl_load_region){ { section.bytes, address, i }, executable };
	}
	return true;
}

static bool read_segments(struct wl_object_state *state, struct wl_error *error)
{
	if (state->object.relocatable || !state->elf.segment_count ||
	    state->elf.segment_count > MAX_SEGMENTS)
		return wl_fail(error, "damaged ELF file: it has no usable sections or segments");

	state->region_count = state->elf.segment_count + 1;
	state->regions = WL_ZEROED(&state->arena, struct wl_load_region, state->region_count);
	for (unsigned i = 1; i < state->region_count; i++) {
		struct wl_bytes bytes;
		GElf_Phdr segment = wl_elf_segment(&state->elf, i - 1, &bytes);
		if (segment.p_type == PT_LOAD && segment.p_vaddr <= INT64_MAX)
			state->regions[i] = (struct wl_load_region){ { bytes, segment.p_vaddr, i },
								     segment.p_flags & PF_X };
	}
	return true;
}

static void sort_regions(struct wl_object_state *state)
{
	for (size_t i = 1; i < state->region_count; i++) {
		const struct wl_load_region *region = &state->regions[i];
		if (region->section.code.size)
			*WL_APPEND(&state->arena, &state->by_address) =
				(struct wl_region_start){ { 0, region->section.address }, region };
	}
	WL_SORT(&state->by_address, wl_compare_positions);
}

static bool read_object(void *context, struct wl_error *error)
{
	const struct opening *opening = context;
	struct wl_object_state *state = opening->state;
	struct wl_object *object = &state->object;

	object->path = wl_arena_printf(&state->arena, "%s", object->path);
	object->member = wl_arena_printf(&state->arena, "%s", object->member);
	if (object->image.size > WL_MAX_OBJECT_BYTES)
		return wl_fail(error, "the code object is over the limit of 4 GiB");
	if (!wl_elf_open(&state->elf, object->image, error) ||
	    !read_target(object, &state->elf.header, error))
		return false;

	object->relocatable = state->elf.header.e_type == ET_REL;
	if (!(state->elf.section_count ? read_sections : read_segments)(state, error) ||
	    !wl_elf_symbols(&state->elf, &state->symbols, error))
		return false;
	if (object->relocatable)
		wl_read_relocations(state);
	else
		sort_regions(state);
	if (!wl_read_functions(state, error))
		return false;
	if (state->elf.header.e_ident[EI_OSABI] == WL_OSABI_PAL)
		wl_read_pal_stages(state);
	/* Last, because descriptors are in the units of the processor that they were built for. */
	return !opening->target || retarget(&object->target, opening->target, error);
}

struct wl_object *wl_object_open(struct wl_bytes image, const char *path, const char *member,
				 const struct wl_target *target, struct wl_error *error)
{
	struct wl_object_state *state = calloc(1, sizeof(*state));
	if (!state) {
		wl_fail(error, "out of memory");
		return NULL;
	}
	pthread_mutex_init(&state->lock, NULL);
	state->object = (struct wl_object){
		.path = path ? path : "",
		.member = member ? member : "",
		.image = image,
		.state = state,
	};

	struct opening opening = { state, target };
	if (wl_arena_run(&state->arena, read_object, &opening, error))
		return &state->object;
	wl_object_close(&state->object);
	return NULL;
}

void wl_object_close(struct wl_object *object)
{
	if (!object)
		return;
	struct wl_object_state *state = object->state;
	wl_debug_close(state);
	wl_elf_close(&state->elf);
	wl_assembly_free((struct wl_assembly *)object->assembly);
	wl_arena_free(&state->arena);
	for (unsigned memo = 0; memo < WL_MEMO_COUNT; memo++)
		free(state->memos[memo].value);
	pthread_mutex_destroy(&state->lock);
	free(state);
}
