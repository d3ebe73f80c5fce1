#include "analyzer/load/text/json_text.h"

#include <string.h>

bool wl_parse_json(const char *text, json_object **root, struct wl_error *error)
{
	*root = NULL;
	json_tokener *tokener = json_tokener_new();
	if (!tokener)
		return wl_fail(error, "out of memory");
	size_t size = strlen(text);
	*root = json_tokener_parse_ex(tokener, text, (int)size);
	enum json_tokener_error status = json_tokener_get_error(tokener);
	size_t end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);

	if (status == json_tokener_continue)
		return wl_fail(error, "malformed JSON: it ends early");
	if (status == json_tokener_success && end < size)
		status = json_tokener_error_parse_unexpected;
	return status == json_tokener_success || wl_fail(error, "malformed JSON: %s at byte %zu",
							 json_tokener_error_desc(status), end);
}
