#include "lib/disasm/disasm.h"

#include "lib/disasm/assembly.h"
#include "lib/disasm/listing.h"

static void run(struct wl_request *request)
{
	size_t format = 0;
	if (wl_choose_format(request, (const char *const[]){ "text", "asm", NULL }, &format))
		(format ? wl_write_assembly : wl_write_listings)(request);
}

struct wl_lint_report *wl_disassemble(const struct wl_lint_input *inputs, size_t count,
				      const struct wl_lint_options *options, wl_lint_sink *sink,
				      void *context)
{
	return wl_serve(run, inputs, count, options, sink, context);
}
