/*
 * What the tool needs to know of ROCm's runtime, so that the build needs none of its headers.
 *
 * Positions and signatures are from ROCR-Runtime 6.3.3: hsa_api_trace.h, hsa.h and
 * hsa_ven_amd_loader.h. The core table is the same in 5.7.0, under major version 1.
 */
#ifndef WL_HOOK_RUNTIME_H
#define WL_HOOK_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

enum {
	WL_HSA_SUCCESS = 0,
	WL_HSA_LOADER_EXTENSION = 0x201,
	WL_HSA_NEWEST_CORE_TABLE = 2,
};

/* Places among the functions of the core table. */
enum {
	WL_HSA_GET_EXTENSION = 4,	 /* hsa_system_get_extension_table */
	WL_HSA_LOAD_CODE_OBJECT = 85,	 /* hsa_executable_load_code_object, deprecated */
	WL_HSA_GET_MAJOR_EXTENSION = 98, /* hsa_system_get_major_extension_table */
	WL_HSA_READ_FILE = 115,		 /* hsa_code_object_reader_create_from_file */
	WL_HSA_READ_MEMORY = 116,	 /* hsa_code_object_reader_create_from_memory */
	WL_HSA_DESTROY_READER = 117,	 /* hsa_code_object_reader_destroy */
};

/* In the loader extension's table, since its version 1.02. */
enum {
	WL_HSA_READ_FILE_PART = 5, /* ..._reader_create_from_file_with_offset_size */
	WL_HSA_READ_FILE_PART_MINOR = 2,
};

typedef void wl_hsa_function(void);

struct wl_hsa_version {
	uint32_t major;
	uint32_t table_bytes;
	uint32_t step, reserved;
};

struct wl_hsa_core_table {
	struct wl_hsa_version version;
	wl_hsa_function *functions[];
};

struct wl_hsa_tables {
	struct wl_hsa_version version;
	struct wl_hsa_core_table *core;
};

struct wl_hsa_handle {
	uint64_t value;
};

/* Each returns a status. */
typedef int wl_hsa_get_extension(uint16_t extension, uint16_t major, uint16_t minor, void *table);
typedef int wl_hsa_get_major_extension(uint16_t extension, uint16_t major, size_t size,
				       void *table);
typedef int wl_hsa_read_file(int file, struct wl_hsa_handle *reader);
typedef int wl_hsa_read_file_part(int file, size_t offset, size_t size,
				  struct wl_hsa_handle *reader);
typedef int wl_hsa_read_memory(const void *data, size_t size, struct wl_hsa_handle *reader);
typedef int wl_hsa_destroy_reader(struct wl_hsa_handle reader);

/* The runtime takes the handle of such a code object for the address of its ELF image. */
struct wl_hsa_code_object {
	const void *image;
};

typedef int wl_hsa_load_code_object(struct wl_hsa_handle executable, struct wl_hsa_handle agent,
				    struct wl_hsa_code_object object, const char *options);

#endif
