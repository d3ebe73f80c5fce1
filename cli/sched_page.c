/* sched --format html: the data of the JSON report, between a fixed page and its script. */
#include "cli/sched_assets.h"
#include "cli/sched_report.h"

void wl_put_page_head(struct wl_text *text)
{
	wl_put_bytes(text, sched_page_html, sizeof(sched_page_html));
}

void wl_put_page_data(struct wl_text *text, const char *kind, const struct wl_text *json)
{
	wl_printf(text, "<script type=\"application/json\" class=\"%s\">", kind);
	/* Only a '<' can end the element, and JSON has one only where it can be escaped. */
	const char *rest = json->data;
	const char *end = json->data + json->size;
	for (const char *bracket; (bracket = memchr(rest, '<', (size_t)(end - rest)));
	     rest = bracket + 1) {
		wl_put_bytes(text, rest, (size_t)(bracket - rest));
		wl_put(text, "\\u003c");
	}
	wl_put_bytes(text, rest, (size_t)(end - rest));
	wl_put(text, "</script>\n");
}

void wl_put_page_tail(struct wl_text *text)
{
	wl_put(text, "<script>\n");
	wl_put_bytes(text, sched_page_js, sizeof(sched_page_js));
	wl_put(text, "</script>\n</body>\n</html>\n");
}
