/*
 * Decoding for those who read much code. Nearly every instruction differs from a recent one only in
 * the numbers of its registers and in its constants. So each one that is decoded from the tables
 * leaves a template, and later ones copy that and add their register fields to it.
 */
#ifndef WL_ISA_TEMPLATES_H
#define WL_ISA_TEMPLATES_H

#include "analyzer/isa/decode.h"

/* For one thread, and any number of processors. Its size is bounded. */
struct wl_templates;

/* Null if there is no memory. It is released with free(). */
struct wl_templates *wl_templates_new(void);

/* Code that is being decoded, and where the results go. Places are counted in its words. */
struct wl_stream {
	struct wl_templates *templates; /* may be null, which only takes longer */
	const struct wl_processor *processor;
	bool wave32;
	struct wl_bytes code;

	uint64_t *starts;	     /* a bit for each place: set where an instruction starts */
	uint64_t classes;	     /* of all instructions together */
	struct wl_inst *inst;	     /* the next to be filled in */
	struct wl_operand *operands; /* likewise; each instruction needs room for WL_MAX_OPERANDS */
	struct wl_inst **branches;   /* the next in a list of those that have WL_BRANCH */
};

/*
 * Decodes what starts from `place` and before `stop`, as wl_decode() would. It ends early before an
 * instruction that is cut short, and after one that is unknown, takes the PC or changes it. But it
 * goes on past conditional branches.
 */
void wl_decode_stream(struct wl_stream *stream, size_t place, size_t stop);

#endif
