/* The forms that GPU code comes in. To add one, write formats/NAME.c and list it in formats.c. */
#ifndef WL_LOAD_FORMAT_H
#define WL_LOAD_FORMAT_H

#include "analyzer/base/bytes.h"

struct wl_place;

#define WL_MAGIC(text)                                                                             \
	{                                                                                          \
		(const uint8_t *)(text), sizeof(text) - 1                                          \
	}

struct wl_format {
	struct wl_bytes magic;
	/* A further test, or null. It may be given only the first WL_SNIFF_BYTES. */
	bool (*recognise)(struct wl_bytes data);
	/* Optional: whether a name is reason enough to try it, where `recognise` says no. */
	bool (*fits_name)(const char *name);

	/*
	 * Reports what the container at the start of `data` holds. Returns the container's size, or
	 * 0 once it has reported that the container is damaged.
	 */
	size_t (*scan)(const struct wl_place *place, struct wl_bytes data);

	/*
	 * Optional, to cut bombs short: how many bytes the headers in `start` account for. Padding
	 * is honest up to there. `start` has WL_SNIFF_BYTES.
	 */
	uint64_t (*accounted)(struct wl_bytes start);
	uint64_t largest; /* the limit of its size, where that is lower than for any stream */

	/* For a format that occurs within host files: what to call one, as in "bundle 3". */
	const char *noun;
	/* With `noun`: tells a real header from the magic as a mere string. */
	bool (*is_plausible)(struct wl_bytes data);

	/* Instead of `scan`: why it cannot be read. */
	const char *refusal;
	/* With `refusal`: it is no machine code, so a sweep passes over it. */
	bool only_if_required;
};

enum {
	WL_SNIFF_BYTES = 64 << 10,
	WL_MAX_FORMATS = 32,
};

extern const struct wl_format wl_code_object_format, wl_host_elf_format, wl_pe_format,
	wl_coff_format, wl_bundle_format, wl_compressed_bundle_format, wl_offload_format,
	wl_ar_format, wl_thin_ar_format, wl_zip_format, wl_tar_format, wl_gzip_format,
	wl_zstd_format, wl_xz_format, wl_bzip2_format, wl_kpack_format, wl_lfs_pointer_format,
	wl_assembly_format, wl_utf16_format, wl_disassembly_format;

#endif
