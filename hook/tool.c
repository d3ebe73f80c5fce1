/*
 * What ROCm's runtime loads under `wavelint run`: it stands before each function that takes a code
 * object, and sends the object off. Nothing is analysed here, in the user's process.
 *
 * The runtime sees the program's own arguments first, so a call that is wrong fails as it always
 * did.
 */
#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hook/exchange.h"
#include "hook/runtime.h"

/* The runtime's own functions, or those of the tool that came before. */
static struct {
	wl_hsa_get_extension *get_extension;
	wl_hsa_get_major_extension *get_major_extension;
	wl_hsa_load_code_object *load_code_object;
	wl_hsa_read_file *read_file;
	wl_hsa_read_file_part *_Atomic read_file_part;
	wl_hsa_read_memory *read_memory;
	wl_hsa_destroy_reader *destroy_reader;
} next;

static void offer(const void *code, size_t size, struct wl_hsa_handle *reader)
{
	const struct wl_mended *mended = wl_submit(code, size);
	struct wl_hsa_handle other;
	if (mended && next.read_memory(mended->data, mended->size, &other) == WL_HSA_SUCCESS) {
		next.destroy_reader(*reader);
		*reader = other;
	}
}

/* Mapping it leaves the file's position alone, and its name shows among the process's maps. */
static void offer_file(int file, size_t offset, size_t size, struct wl_hsa_handle *reader)
{
	int saved_errno = errno;
	size_t lead = offset % (size_t)sysconf(_SC_PAGESIZE);
	char *mapping =
		mmap(NULL, lead + size, PROT_READ, MAP_PRIVATE, file, (off_t)(offset - lead));
	if (mapping == MAP_FAILED) {
		wl_announce(WL_HOOK_CODE_OBJECT); /* with no bytes, it is reported as not checked */
	} else {
		offer(mapping + lead, size, reader);
		munmap(mapping, lead + size);
	}
	errno = saved_errno;
}

static int read_memory(const void *data, size_t size, struct wl_hsa_handle *reader)
{
	int status = next.read_memory(data, size, reader);
	if (status == WL_HSA_SUCCESS)
		offer(data, size, reader);
	return status;
}

static int read_file(int file, struct wl_hsa_handle *reader)
{
	int status = next.read_file(file, reader);
	struct stat about;
	if (status == WL_HSA_SUCCESS)
		offer_file(file, 0, fstat(file, &about) == 0 ? (size_t)about.st_size : 0, reader);
	return status;
}

static int read_file_part(int file, size_t offset, size_t size, struct wl_hsa_handle *reader)
{
	int status = next.read_file_part(file, offset, size, reader);
	if (status == WL_HSA_SUCCESS)
		offer_file(file, offset, size, reader);
	return status;
}

/* The deprecated call gives no size. The runtime reads these same headers to find it. */
static size_t elf_size(const unsigned char *image)
{
	Elf64_Ehdr header;
	if (!image || memcmp(image, ELFMAG, SELFMAG) != 0)
		return 0;
	memcpy(&header, image, sizeof(header));
	size_t size = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
	for (size_t i = 0; i < header.e_shnum; i++) {
		Elf64_Shdr section;
		memcpy(&section, image + header.e_shoff + i * sizeof(section), sizeof(section));
		if (section.sh_type != SHT_NOBITS && section.sh_offset + section.sh_size > size)
			size = section.sh_offset + section.sh_size;
	}
	return size;
}

static int load_code_object(struct wl_hsa_handle executable, struct wl_hsa_handle agent,
			    struct wl_hsa_code_object object, const char *options)
{
	size_t size = elf_size(object.image);
	const struct wl_mended *mended = size ? wl_submit(object.image, size) : NULL;
	if (mended)
		object.image = mended->data;
	return next.load_code_object(executable, agent, object, options);
}

/* Puts `ours` into the table, and returns what was there. */
static wl_hsa_function *replace(wl_hsa_function **table, size_t place, wl_hsa_function *ours)
{
	wl_hsa_function *before = table[place];
	table[place] = ours;
	return before;
}

#define STAND_BEFORE(table, place, name)                                                           \
	(next.name = (wl_hsa_##name *)replace(table, place, (wl_hsa_function *)(name)))

static int get_extension(uint16_t extension, uint16_t major, uint16_t minor, void *table)
{
	int status = next.get_extension(extension, major, minor, table);
	if (status == WL_HSA_SUCCESS && extension == WL_HSA_LOADER_EXTENSION && major == 1 &&
	    minor >= WL_HSA_READ_FILE_PART_MINOR)
		STAND_BEFORE(table, WL_HSA_READ_FILE_PART, read_file_part);
	return status;
}

static int get_major_extension(uint16_t extension, uint16_t major, size_t size, void *table)
{
	int status = next.get_major_extension(extension, major, size, table);
	if (status == WL_HSA_SUCCESS && extension == WL_HSA_LOADER_EXTENSION && major == 1 &&
	    size / sizeof(wl_hsa_function *) > WL_HSA_READ_FILE_PART)
		STAND_BEFORE(table, WL_HSA_READ_FILE_PART, read_file_part);
	return status;
}

/* The runtime calls it by this name from each hsa_init() that starts it, with fresh tables. */
__attribute__((visibility("default"))) bool OnLoad(struct wl_hsa_tables *tables, uint64_t version,
						   uint64_t failures, const char *const *failed);

bool OnLoad(struct wl_hsa_tables *tables, uint64_t version, uint64_t failures,
	    const char *const *failed)
{
	(void)version, (void)failures, (void)failed;
	struct wl_hsa_core_table *core = tables->core;
	size_t needed = sizeof(*core) + (WL_HSA_DESTROY_READER + 1) * sizeof(core->functions[0]);
	if (core->version.major > WL_HSA_NEWEST_CORE_TABLE || core->version.table_bytes < needed) {
		wl_announce(WL_HOOK_UNKNOWN_RUNTIME);
		return false;
	}
	STAND_BEFORE(core->functions, WL_HSA_GET_EXTENSION, get_extension);
	STAND_BEFORE(core->functions, WL_HSA_GET_MAJOR_EXTENSION, get_major_extension);
	STAND_BEFORE(core->functions, WL_HSA_LOAD_CODE_OBJECT, load_code_object);
	STAND_BEFORE(core->functions, WL_HSA_READ_FILE, read_file);
	STAND_BEFORE(core->functions, WL_HSA_READ_MEMORY, read_memory);
	next.destroy_reader = (wl_hsa_destroy_reader *)core->functions[WL_HSA_DESTROY_READER];
	wl_announce(WL_HOOK_STARTED);
	return true;
}
