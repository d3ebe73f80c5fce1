/* The table of formats, and those that are recognised only to be refused by name. */
#include "analyzer/load/formats.h"

#include <assert.h>

static bool is_kernel_database(struct wl_bytes data)
{
	/* The schema is on the first page. */
	return memmem(data.data, data.size < WL_SNIFF_BYTES ? data.size : WL_SNIFF_BYTES, "kern_db",
		      strlen("kern_db"));
}

static const struct wl_format bitcode = {
	.magic = WL_MAGIC("BC\xc0\xde"),
	.refusal = "LLVM bitcode has no machine code to check; check the linked result",
	.only_if_required = true,
};

static const struct wl_format spirv = {
	.magic = WL_MAGIC("\x03\x02\x23\x07"),
	.refusal = "SPIR-V has no machine code to check; compile it for a processor first",
	.only_if_required = true,
};

static const struct wl_format aks2 = {
	.magic = WL_MAGIC("AKS2"),
	.refusal = "AOTriton kernel archives (aks2) are not supported",
};

static const struct wl_format miopen_database = {
	.magic = WL_MAGIC("SQLite format 3"),
	.recognise = is_kernel_database,
	.refusal = "MIOpen kernel databases (kdb) are not supported",
};

/* Formats without a magic at their start come last. */
/* clang-format off */
const struct wl_format *const wl_formats[] = {
	&wl_code_object_format,
	&wl_host_elf_format,
	&wl_bundle_format,
	&wl_compressed_bundle_format,
	&wl_offload_format,
	&wl_kpack_format,
	&wl_ar_format,
	&wl_thin_ar_format,
	&wl_zip_format,
	&wl_gzip_format,
	&wl_zstd_format,
	&wl_xz_format,
	&wl_bzip2_format,
	&wl_pe_format,
	&wl_lfs_pointer_format,
	&bitcode,
	&spirv,
	&aks2,
	&miopen_database,
	&wl_tar_format,
	&wl_coff_format,
	&wl_utf16_format,
	&wl_disassembly_format,
	&wl_assembly_format,
	NULL,
};
/* clang-format on */
static_assert(WL_COUNT_OF(wl_formats) <= WL_MAX_FORMATS, "raise WL_MAX_FORMATS");
