/* What the loader accepts. Each limit is far above any known real file; see docs/inputs.md. */
#ifndef WL_LOAD_LIMITS_H
#define WL_LOAD_LIMITS_H

#include <stdint.h>

#define WL_MIB ((uint64_t)1 << 20)
#define WL_GIB ((uint64_t)1 << 30)

#define WL_MAX_NESTING 8
#define WL_MAX_OBJECTS_PER_FILE 1000000
#define WL_MAX_PROBLEMS_PER_FILE 10000

/* For one compressed stream, and the start of the allowance for all those of a file. */
#define WL_MAX_UNPACKED_BYTES (16 * WL_GIB)
/* The start of the allowance for streams that lie within other streams. */
#define WL_MAX_NESTED_UNPACKED_BYTES (256 * WL_MIB)
/* What each byte of the file adds to both allowances: about the most that deflate can reach. */
#define WL_UNPACKED_BYTES_PER_BYTE 1024
/* A run of one byte in unpacked data, beyond what its headers account for. */
#define WL_MAX_FILLER_BYTES (64 * WL_MIB)

#define WL_MAX_OBJECT_BYTES (4 * WL_GIB)
#define WL_MAX_FUNCTIONS 1000000
#define WL_MAX_FUNCTION_BYTES (256 * WL_MIB)
#define WL_MAX_NAME_BYTES WL_MIB

#define WL_MAX_ASSEMBLY_BYTES (256 * WL_MIB)
#define WL_MAX_STATEMENTS 16000000
#define WL_MAX_INCLUDES 10000
#define WL_MAX_INCLUDE_DEPTH 32
/* Of what lies in an archive: the headers of one text, one .incbin, and all that is included. */
#define WL_MAX_ARCHIVED_HEADERS 256
#define WL_MAX_ARCHIVED_INCBIN_BYTES (4 * WL_MIB)
#define WL_MAX_INCLUDED_MEMBER_BYTES (2 * WL_GIB)
#define WL_MAX_LAUNCH_FILE_BYTES (16 * WL_MIB)
#define WL_MAX_ASSEMBLER_SECONDS 300
#define WL_MAX_ASSEMBLER_MEMORY (8 * WL_GIB)

#endif
