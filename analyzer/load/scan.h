/* What a container format needs in order to hand on the things inside it. */
#ifndef WL_LOAD_SCAN_H
#define WL_LOAD_SCAN_H

#include "analyzer/load/files.h"
#include "analyzer/load/format.h"
#include "analyzer/load/visitor.h"

/* What one file on disk may still use up. It stops bombs that multiply through nesting. */
struct wl_budget {
	uint64_t objects, problems;
	uint64_t unpacked_bytes;	/* out of the file itself */
	uint64_t nested_unpacked_bytes; /* out of what was already unpacked */
	bool exhausted;
};

struct wl_scan {
	struct wl_load_options options;
	const struct wl_format *const *formats; /* ends in null */
	const struct wl_visitor *visitor;
	struct wl_budget budget;
	void *visited;	/* a tsearch() tree */
	size_t results; /* objects and problems */
	bool stopped;
};

/* Where some bytes came from. */
struct wl_place {
	struct wl_scan *scan;
	struct wl_store *store;
	const char *path;
	const char *name;	   /* of the innermost file or archive member */
	const struct stat *status; /* if the bytes are the whole of the file at `name` */
	struct wl_files files;
	unsigned depth;
	bool is_whole_file; /* on disk or in an archive, so that `name` says what to expect */
	bool required;	    /* the user or a container says that this is GPU code */
	bool unpacked;	    /* it is, or lies in, the output of a decompressor */
	char member[1024];
};

/* A place one level further in. `label` extends the member's name, unless it is null. */
struct wl_place wl_place_inside(const struct wl_place *outer, const char *label);

/* The place of the member `name` of an archive. `members` is null if they are files on disk. */
struct wl_place wl_place_of_member(const struct wl_place *archive, const char *name,
				   struct wl_members *members);

/* Whether to give up on the current file. */
static inline bool wl_scan_done(const struct wl_place *place)
{
	return place->scan->stopped || place->scan->budget.exhausted;
}

/* The first format that `data` fits, or null. */
const struct wl_format *wl_identify(const struct wl_place *place, struct wl_bytes data);

/* Finds what `data` holds, going by its content. */
void wl_scan_bytes(const struct wl_place *place, struct wl_bytes data);
/* The same for a section that holds containers end to end, with zeros between them. */
void wl_scan_sequence(const struct wl_place *place, struct wl_bytes data, unsigned *counter);
/* The same for host data, in which containers may lie anywhere among other things. */
void wl_scan_embedded(const struct wl_place *place, struct wl_bytes data, unsigned *counter);
/* Scans the regular file at place->name, unless the scan has been there. */
void wl_scan_file(const struct wl_place *place);

/* Frees what the scan has gathered. */
void wl_end_scan(struct wl_scan *scan);

/* The place of a file as a whole. Starts that file's budget. */
struct wl_place wl_start_file(struct wl_scan *scan, const char *path, bool required);
/* A larger input may unpack to more. */
void wl_earn_budget(struct wl_scan *scan, uint64_t input_bytes);
/* False if the scan has already been to this file, or to this numbered part of it. */
bool wl_first_visit(struct wl_scan *scan, const struct stat *status, uint64_t part);

/* Hands the visitor a binary, or if `text` is not null, assembly. */
void wl_report_found(const struct wl_place *place, struct wl_bytes image,
		     const struct wl_source_text *text);
void wl_report_passed_over(const struct wl_place *place, const char *reason);
/* Returns 0, which is what a format's scan() returns when it fails. */
__attribute__((format(printf, 2, 3))) size_t wl_report_problem(const struct wl_place *place,
							       const char *format, ...);
/* "holds no AMD GPU code" and `detail`, or what to do instead if the name is that of source. */
void wl_report_no_code(const struct wl_place *place, const char *detail);

#endif
