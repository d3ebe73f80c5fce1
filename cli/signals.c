#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "analyzer/base/bytes.h"

enum {
	MAX_OPEN_OUTPUTS = 16
};

/* The temporary files that exist now, for the signal handler. */
static const char *_Atomic unfinished[MAX_OPEN_OUTPUTS];

void wl_track_temporary(const char *old, const char *path)
{
	for (size_t i = 0; i < MAX_OPEN_OUTPUTS; i++) {
		if (unfinished[i] == old) {
			unfinished[i] = path;
			return;
		}
	}
}

void wl_clean_up(void)
{
	for (size_t i = 0; i < MAX_OPEN_OUTPUTS; i++) {
		const char *path = unfinished[i];
		if (path)
			unlink(path);
	}
}

static void on_fatal_signal(int number)
{
	wl_clean_up();
	signal(number, SIG_DFL);
	raise(number);
}

void wl_handle_signals(void)
{
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	for (size_t i = 0; i < WL_COUNT_OF(fatal); i++)
		if (signal(fatal[i], on_fatal_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN); /* under nohup, or in the background */
}
