#include "analyzer/load/stream.h"

bool wl_read_stream(struct wl_stream *stream, uint8_t *buffer, size_t size, struct wl_error *error)
{
	for (size_t filled = 0; filled < size;) {
		ssize_t got = stream->read(stream, buffer + filled, size - filled, error);
		if (got <= 0)
			return got == 0 && wl_fail(error, "the data ends early");
		filled += (size_t)got;
	}
	return true;
}
