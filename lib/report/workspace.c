#include "lib/report/workspace.h"

#include <stdlib.h>
#include <string.h>

void wl_workspace_init(struct wl_workspace *workspace)
{
	const char *checkout = getenv("GITHUB_WORKSPACE");
	*workspace = (struct wl_workspace){ .root = checkout ? realpath(checkout, NULL) : NULL };
	if (!workspace->root)
		workspace->root = realpath(".", NULL);
}

void wl_workspace_free(struct wl_workspace *workspace, struct wl_text *report)
{
	free(workspace->root);
	wl_text_free_part(&workspace->asked, report);
	free(workspace->resolved);
}

const char *wl_workspace_path(struct wl_workspace *workspace, const char *path)
{
	/* Findings come in runs from one file. */
	if (strcmp(wl_text_string(&workspace->asked), path) != 0) {
		free(workspace->resolved);
		workspace->asked.size = 0;
		wl_put(&workspace->asked, path);
		workspace->resolved = realpath(path, NULL);
	}

	/* Debug data can name a file that is not on this machine. */
	const char *whole =
		workspace->resolved ? workspace->resolved : wl_text_string(&workspace->asked);
	const char *root = workspace->root;
	size_t length = root ? strlen(root) : 0;
	if (root && strncmp(whole, root, length) == 0 && whole[length] == '/')
		return whole + length + 1;
	return whole;
}

struct wl_location wl_workspace_location(struct wl_workspace *workspace,
					 const struct wl_finding *finding)
{
	for (size_t i = 0; i < finding->source_count; i++) {
		const char *path = wl_workspace_path(workspace, finding->source[i].file);
		if (path[0] != '/' && strncmp(path, "../", 3) != 0)
			return finding->source[i];
	}
	return finding->source_count ? finding->source[0]
				     : (struct wl_location){ .file = finding->path };
}
