/* The processes of `wavelint run`: starting the command, waiting for it, and ending as it did. */
#ifndef WL_CLI_RUN_PROCESS_H
#define WL_CLI_RUN_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Answers each connection in a process of its own, so that a fault there costs only that one. */
struct wl_server {
	int listener;
	bool (*serve)(void *context, int connection);
	void *context;
	size_t failures;

	pid_t *workers;
	size_t worker_count;
};

/* From here on, a signal that would end the program goes to the child that it waits for. */
void wl_take_over_signals(void);
/* The command gets the signal settings that this program was started with. -1 on failure. */
pid_t wl_start_command(char *const *words);
/* A copy of this process, which signals can end. As fork(). */
pid_t wl_start_copy(void);
/* Returns the status of waitpid(). `server` may be null; it is shut down at the end. */
int wl_wait_for(pid_t child, struct wl_server *server);
/* Returns the exit status in it, or ends the program by its signal. */
int wl_end_as(int status);

#endif
