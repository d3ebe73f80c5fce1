/* sched --format html. A page is its head, any number of data blocks, and its tail. */
#ifndef WL_LIB_REPORT_SCHED_PAGE_PAGE_H
#define WL_LIB_REPORT_SCHED_PAGE_PAGE_H

#include "analyzer/base/text.h"

void wl_put_page_head(struct wl_text *text);
/* `kind` is "function", "source" or "problem", and `json` its value. */
void wl_put_page_data(struct wl_text *text, const char *kind, const struct wl_text *json);
void wl_put_page_tail(struct wl_text *text);

#endif
