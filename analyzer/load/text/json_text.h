/* JSON that other tools have written. */
#ifndef WL_LOAD_TEXT_JSON_TEXT_H
#define WL_LOAD_TEXT_JSON_TEXT_H

#include <json.h>
#include <stdbool.h>

#include "analyzer/base/error.h"

/*
 * `text` is one document, of less than 2 GiB. `*root` is null for the document "null". Give it to
 * json_object_put(), even after a failure.
 */
bool wl_parse_json(const char *text, json_object **root, struct wl_error *error);

#endif
