#include "cli/run_service.h"

#include <inttypes.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analyzer/base/text.h"
#include "cli/run_origin.h"
#include "lib/names.h"

struct mending {
	struct wl_text result, remarks;
};

static struct wl_bytes bytes_of(const struct wl_text *text)
{
	return (struct wl_bytes){ (const uint8_t *)text->data, text->size };
}

static bool take(void *context, enum wl_lint_stream stream, const char *data, size_t size)
{
	struct mending *mending = context;
	if (stream == WL_LINT_OUTPUT)
		wl_put_bytes(&mending->result, data, size);
	else if (stream == WL_LINT_UNFIXED)
		wl_put_bytes(&mending->remarks, data, size);
	else if (stream == WL_LINT_MESSAGE || stream == WL_LINT_NOTE)
		wl_printf(&mending->remarks, "wavelint: %s\n", data);
	return !mending->result.failed;
}

static bool mend(const struct wl_service *service, const struct wl_load *load, struct wl_bytes code)
{
	struct mending mending = { 0 };
	struct wl_lint_input input = { load->origin, code.data, code.size };
	struct wl_lint_report *report = wl_lint_fix(&input, service->fix, take, &mending);
	const struct wl_lint_summary *summary = wl_lint_get_summary(report);
	bool done = !wl_lint_get_error(report) && !mending.result.failed;
	bool changed = done && summary->guarded && mending.result.size;
	if (changed) {
		done = wl_spool_put(&service->spool, load, WL_MENDED, bytes_of(&mending.result));
		changed = done;
	}
	if (changed || summary->unfixed || mending.remarks.size) {
		wl_put(&mending.remarks, "wavelint: ");
		wl_put_safe(&mending.remarks, load->origin);
		wl_put(&mending.remarks,
		       changed ? ": loaded a copy that guards " : ": loaded as it is");
		if (changed)
			wl_put_count(&mending.remarks, summary->guarded, "instruction");
		if (summary->unfixed) {
			wl_put(&mending.remarks, "; left ");
			wl_put_count(&mending.remarks, summary->unfixed, "finding");
		}
		wl_put_char(&mending.remarks, '\n');
		done &= wl_spool_put(&service->spool, load, WL_REMARKS, bytes_of(&mending.remarks));
	}
	wl_lint_report_free(report);
	wl_text_free(&mending.result);
	wl_text_free(&mending.remarks);
	return done;
}

static pid_t sender_of(int connection)
{
	struct ucred sender = { 0 };
	getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){ sizeof(sender) });
	return sender.pid;
}

static bool answer(int connection, struct wl_bytes copy)
{
	uint64_t size = copy.size;
	return wl_hook_send(connection, &size, sizeof(size)) &&
	       wl_hook_send(connection, copy.data, copy.size);
}

static bool serve_object(const struct wl_service *service, int connection,
			 const struct wl_hook_message *message, struct wl_bytes code)
{
	const struct wl_spool *spool = &service->spool;
	struct wl_load load = { .event = WL_HOOK_CODE_OBJECT };
	XXH128_hash_t hash = XXH3_128bits(code.data, code.size);
	snprintf(load.digest, sizeof(load.digest), "%016" PRIx64 "%016" PRIx64,
		 (uint64_t)hash.high64, (uint64_t)hash.low64);
	if (service->fix)
		wl_hook_send(connection, &(uint64_t){ WL_HOOK_MENDING }, sizeof(uint64_t));
	if (!wl_spool_lock(spool, &load))
		return false;

	struct wl_store *known = wl_spool_get(spool, &load, WL_ORIGINAL);
	wl_store_release(known);
	if (!known) {
		wl_find_origin(&load, sender_of(connection), message, code);
		if (!wl_spool_put(spool, &load, WL_ORIGINAL, code) || !wl_spool_log(spool, &load) ||
		    (service->fix && !mend(service, &load, code)))
			return false;
	}
	struct wl_store *mended = wl_spool_get(spool, &load, WL_MENDED);
	/* Without an answer the tool loads the original, which matters only if there is a copy. */
	bool done = answer(connection, mended ? mended->bytes : (struct wl_bytes){ 0 }) || !mended;
	wl_store_release(mended);
	return done;
}

bool wl_serve_tool(void *context, int connection)
{
	const struct wl_service *service = context;
	struct wl_hook_message message;
	if (!wl_hook_receive(connection, &message, sizeof(message)))
		return false;
	message.triton_cache[sizeof(message.triton_cache) - 1] = '\0';
	if (message.event != WL_HOOK_CODE_OBJECT)
		return wl_spool_log(&service->spool, &(struct wl_load){ .event = message.event });

	uint8_t *code = message.size ? malloc(message.size) : NULL;
	bool done = code && wl_hook_receive(connection, code, message.size) &&
		    serve_object(service, connection, &message,
				 (struct wl_bytes){ code, message.size });
	free(code);
	return done;
}
