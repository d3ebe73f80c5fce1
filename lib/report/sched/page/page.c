/* sched --format html: the data of the JSON report, between a fixed page and its script. */
#include "lib/report/sched/page/page.h"

#include <string.h>

#include "lib/report/sched/page/assets.h"

#define PUT_ASSET(text, asset) wl_put_bytes(text, asset, sizeof(asset))

void wl_put_page_head(struct wl_text *text)
{
	PUT_ASSET(text, head_html);
	wl_put(text, "<style>\n");
	PUT_ASSET(text, style_css);
	wl_put(text, "</style>\n");
	PUT_ASSET(text, body_html);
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
	PUT_ASSET(text, data_js);
	PUT_ASSET(text, place_js);
	PUT_ASSET(text, words_js);
	PUT_ASSET(text, panes_js);
	PUT_ASSET(text, timeline_js);
	PUT_ASSET(text, summary_js);
	PUT_ASSET(text, main_js);
	wl_put(text, "</script>\n</body>\n</html>\n");
}
