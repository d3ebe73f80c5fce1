/* The symbols in an object's code, whatever their type. They are read on first use. */
#ifndef WL_LOAD_LABELS_H
#define WL_LOAD_LABELS_H

#include "analyzer/load/object.h"

struct wl_label {
	uint32_t section; /* these two are laid out as a wl_position */
	uint64_t address;
	const char *name; /* null after the last of a section */
};

/* The first at `address` or after it. The others follow it, one for each address. */
const struct wl_label *wl_label_from(const struct wl_object *object,
				     const struct wl_section *section, uint64_t address);

#endif
