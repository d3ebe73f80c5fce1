#include "analyzer/load/unpack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analyzer/load/limits.h"

struct gathering {
	const struct wl_place *place;
	struct wl_stream *stream;
	uint8_t *data;
	size_t size;
	uint64_t limit;
	const char *limit_name;
	bool ended;
};

static void lower_limit(struct gathering *gathering, uint64_t limit, const char *name)
{
	if (limit < gathering->limit) {
		gathering->limit = limit;
		gathering->limit_name = name;
	}
}

static void limit_to_memory(struct gathering *gathering)
{
	struct rlimit cap;
	uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	lower_limit(gathering, installed, "that memory can hold");
	if (getrlimit(RLIMIT_AS, &cap) == 0)
		lower_limit(gathering, cap.rlim_cur, "that memory can hold");
}

static bool within_limit(const struct gathering *gathering, uint64_t size, struct wl_error *error)
{
	return size <= gathering->limit ||
	       wl_fail(error, "it unpacks to more than the %" PRIu64 " MiB %s",
		       gathering->limit / WL_MIB, gathering->limit_name);
}

/* Reads until there are `wanted` bytes or the stream ends. */
static bool gather(struct gathering *gathering, uint64_t wanted, struct wl_error *error)
{
	struct wl_stream *stream = gathering->stream;
	/* One byte more than is allowed shows whether the stream ends where it should. */
	size_t capacity = MIN(wanted, MIN(stream->size, gathering->limit) + 1);
	uint8_t *larger = realloc(gathering->data, MAX(capacity, 1));
	if (!larger)
		return wl_fail(error, "out of memory after unpacking %" PRIu64 " MiB of it",
			       gathering->size / WL_MIB);
	gathering->data = larger;

	while (gathering->size < capacity && !gathering->ended) {
		ssize_t got = stream->read(stream, larger + gathering->size,
					   MIN(capacity - gathering->size, WL_GIB), error);
		if (got < 0)
			return false;
		gathering->size += (size_t)got;
		gathering->ended = got == 0;
	}
	if (stream->size != WL_UNKNOWN_SIZE &&
	    (gathering->ended ? gathering->size != stream->size : gathering->size > stream->size))
		return wl_fail(error, "it does not unpack to the %" PRIu64 " bytes that it claims",
			       stream->size);
	return within_limit(gathering, gathering->size, error);
}

/* Padded bundles compress as well as bombs do, so the ratio says nothing. The headers do. */
static bool ends_in_filler(const struct gathering *gathering, uint64_t accounted)
{
	if (gathering->size <= accounted || gathering->size - accounted < WL_MAX_FILLER_BYTES)
		return false;
	const uint8_t *tail = gathering->data + gathering->size - WL_MAX_FILLER_BYTES;
	return memcmp(tail, tail + 1, WL_MAX_FILLER_BYTES - 1) == 0;
}

/* The buffer grows as data arrives, never to a size that a header merely claims. */
static bool gather_if_known(struct gathering *gathering, struct wl_error *error)
{
	if (!gather(gathering, WL_SNIFF_BYTES, error))
		return false;
	if (gathering->ended)
		return true;
	struct wl_bytes start = { gathering->data, gathering->size };
	const struct wl_format *format = wl_identify(gathering->place, start);
	if (!format || !format->scan)
		return true;

	limit_to_memory(gathering);
	if (format->largest)
		lower_limit(gathering, format->largest, "that is the limit");
	uint64_t claimed = gathering->stream->size;
	uint64_t accounted = format->accounted ? format->accounted(start) : 0;
	if ((claimed != WL_UNKNOWN_SIZE && !within_limit(gathering, claimed, error)) ||
	    !within_limit(gathering, accounted, error))
		return false;

	while (!gathering->ended) {
		size_t size = gathering->size;
		if (!gather(gathering, size + MIN(size, MAX(size / 8, 32 * WL_MIB)), error))
			return false;
		if (ends_in_filler(gathering, accounted))
			return wl_fail(
				error,
				"it unpacks to more than 64 MiB of one repeated byte, like a "
				"decompression bomb; if it is none, unpack it first");
	}
	return true;
}

static bool charge(const struct wl_place *place, uint64_t *allowance, uint64_t bytes)
{
	if (bytes <= *allowance) {
		*allowance -= bytes;
		return true;
	}
	wl_report_problem(place, "it unpacks to more than the limit for a file of this size");
	place->scan->budget.exhausted = true;
	return false;
}

bool wl_scan_stream(const struct wl_place *place, struct wl_stream *stream)
{
	struct wl_budget *budget = &place->scan->budget;
	uint64_t *allowance =
		place->unpacked ? &budget->nested_unpacked_bytes : &budget->unpacked_bytes;
	struct gathering gathering = {
		.place = place,
		.stream = stream,
		.limit = MIN(*allowance, WL_MAX_UNPACKED_BYTES),
		.limit_name = "that is the limit",
	};
	bool sized = stream->size != WL_UNKNOWN_SIZE;
	if (wl_scan_done(place) || (sized && !charge(place, allowance, stream->size)))
		return false;

	struct wl_error error;
	struct wl_place inner = *place;
	inner.unpacked |= !stream->uncompressed;
	inner.store = NULL;
	if (gather_if_known(&gathering, &error))
		inner.store = wl_store_adopt(gathering.data, gathering.size, &error);
	else
		free(gathering.data);
	if (!inner.store)
		wl_report_problem(place, "%s", error.message);

	/* Starting a decompressor costs as much as some output, even if it gives none. */
	uint64_t start_cost = WL_SNIFF_BYTES / 4;
	bool sound =
		charge(place, allowance, start_cost + (sized ? 0 : gathering.size)) && inner.store;
	if (sound)
		wl_scan_bytes(&inner, inner.store->bytes);
	wl_store_release(inner.store);
	return sound;
}

size_t wl_scan_compressed(const struct wl_place *place, const struct wl_compressed *packed)
{
	struct wl_error error;
	struct wl_stream *stream = wl_decompress(packed, &error);
	if (!stream)
		return wl_report_problem(place, "%s", error.message);
	bool sound = wl_scan_stream(place, stream);
	size_t taken = wl_end_decompressing(stream);
	return sound ? taken : 0;
}
