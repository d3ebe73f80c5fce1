/*
 * A resident tool is started as `TOOL --version`, with a socket as its standard input. Each message
 * to it holds the arguments of one run, each with a NUL after it, and carries the files of that
 * run. It answers with the status that waitpid() gave.
 */
#ifndef WL_LOAD_TEXT_RESIDENT_PROTOCOL_H
#define WL_LOAD_TEXT_RESIDENT_PROTOCOL_H

#include <sys/socket.h>

#include "analyzer/load/text/child.h"

enum {
	WL_MAX_RESIDENT_ARGUMENTS = 64,
	WL_MAX_RESIDENT_BYTES = 8 << 10,
};

struct wl_resident_request {
	bool one_file_only;
	char arguments[WL_MAX_RESIDENT_BYTES];
};

union wl_resident_files {
	struct cmsghdr header;
	char space[CMSG_SPACE(WL_TOOL_FILES * sizeof(int))];
};

#endif
