/* libwavelint: finds missing waits and wait states in AMD GPU code. */
#ifndef WAVELINT_H
#define WAVELINT_H

#include <stddef.h>
#include <stdint.h>

enum wl_severity {
	WL_NOTE,
	WL_WARNING,
	WL_ERROR
};

struct wl_location {
	const char *file;
	const char *function; /* the inlined function that the line is in, or null */
	uint32_t line;
};

/* One missing guard. Only the library makes these, and later versions may add fields at the end. */
struct wl_finding {
	const char *rule;
	const char *group;
	enum wl_severity severity;
	const char *path;
	const char *member; /* the code object's place inside containers, or "" */
	const char *target;
	const char *function; /* the symbol as stored */
	uint64_t function_address;

	uint64_t address; /* of the instruction before which the guard belongs */
	const char *instruction;
	const char *label; /* what that instruction needs, in a few words */
	const char *message;
	const char *fix; /* instructions to insert, a newline between them; null if none cures it */
	const char *help; /* the cure in words */

	const char *cause_instruction; /* null where one instruction is wrong by itself */
	uint64_t cause_address;
	const char *cause_label;
	const char *between; /* what lies between cause and use, in words, or null */
	/* For a wait counter: the fewest instructions between issue and use. Otherwise -1. */
	int32_t distance;

	const struct wl_location *source; /* the line, then the calls that it was inlined at */
	size_t source_count;
	char fingerprint[17]; /* stays the same when the code moves or other functions change */
};

#endif
