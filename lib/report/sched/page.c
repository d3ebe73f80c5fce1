/* sched --format html: the data of the JSON report, between a fixed page and its script. */
#include "lib/report/sched/assets.h"
#include "lib/report/sched/study.h"

void wl_put_page_head(struct wl_text *text)
{
	wl_put_bytes(text, page_html, sizeof(page_html));
}

void wl_put_page_data(struct wl_text *text, const char *kind, const struct wl_text *json)
{
	if (json->failed) {
		text->failed = true;
		return;
	}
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
	wl_put_bytes(text, page_js, sizeof(page_js));
	wl_put(text, "</script>\n</body>\n</html>\n");
}
