#include "cli/run_process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/bytes.h"
#include "cli/messages.h"

/* The statuses that a shell gives. */
enum {
	CANNOT_EXECUTE = 126,
	NOT_FOUND = 127,
	BY_SIGNAL = 128,
};

/* Those whose handling main() or this file changes. */
static const int changed[] = { SIGPIPE, SIGXFSZ, SIGCHLD };
static const int taken[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD };

static struct sigaction inherited[WL_COUNT_OF(changed)];
static sigset_t inherited_mask;
static int signals = -1;

/* Before main(), which ignores SIGPIPE: the command would inherit that. */
__attribute__((constructor)) static void note_inherited_handling(void)
{
	for (size_t i = 0; i < WL_COUNT_OF(changed); i++)
		sigaction(changed[i], NULL, &inherited[i]);
}

void wl_take_over_signals(void)
{
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < WL_COUNT_OF(taken); i++)
		sigaddset(&set, taken[i]);
	signal(SIGCHLD, SIG_DFL); /* if it is ignored, no exit status is kept */
	sigprocmask(SIG_BLOCK, &set, &inherited_mask);
	signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0)
		wl_die("cannot wait for signals: %s", strerror(errno));
}

pid_t wl_start_copy(void)
{
	pid_t child = fork();
	if (child == 0)
		sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
	if (child < 0)
		wl_complain("cannot start a process: %s", strerror(errno));
	return child;
}

pid_t wl_start_command(char *const *words)
{
	pid_t child = wl_start_copy();
	if (child != 0)
		return child;
	for (size_t i = 0; i < WL_COUNT_OF(changed); i++)
		sigaction(changed[i], &inherited[i], NULL);
	execvp(words[0], words);
	int error = errno;
	wl_complain("cannot run %s: %s", words[0], strerror(error));
	_exit(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

static void accept_one(struct wl_server *server)
{
	int connection = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
	if (connection < 0)
		return;
	pid_t worker = fork();
	if (worker == 0) {
		close(server->listener);
		_exit(server->serve(server->context, connection) ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	close(connection);
	if (worker < 0) {
		server->failures++;
		return;
	}
	server->workers = wl_reallocate(server->workers, server->worker_count + 1, sizeof(worker));
	server->workers[server->worker_count++] = worker;
}

static void reap_workers(struct wl_server *server)
{
	for (size_t i = server->worker_count; i-- > 0;) {
		int status = 0;
		if (waitpid(server->workers[i], &status, WNOHANG) > 0) {
			server->failures += status != 0;
			server->workers[i] = server->workers[--server->worker_count];
		}
	}
}

/* A worker has done its work before it answers, so what is left serves no one who is waited for. */
static void shut_down(struct wl_server *server)
{
	/* One that was never accepted has given up waiting, and gone on unseen. */
	server->failures += poll(&(struct pollfd){ server->listener, POLLIN, 0 }, 1, 0) > 0;
	close(server->listener);
	for (size_t i = 0; i < server->worker_count; i++) {
		int status = 0;
		kill(server->workers[i], SIGKILL);
		waitpid(server->workers[i], &status, 0);
		server->failures += status && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
	}
	free(server->workers);
}

static void pass_on_signal(pid_t child)
{
	struct signalfd_siginfo info;
	if (read(signals, &info, sizeof(info)) != sizeof(info) || info.ssi_signo == SIGCHLD)
		return;
	/* What the terminal sends has reached the child too, but a hangup only a session's leader.
	 */
	if (info.ssi_code != SI_KERNEL || (info.ssi_signo == SIGHUP && getsid(0) == getpid()))
		kill(child, (int)info.ssi_signo);
}

int wl_wait_for(pid_t child, struct wl_server *server)
{
	int status = 0;
	while (waitpid(child, &status, WNOHANG) == 0) {
		struct pollfd events[] = { { signals, POLLIN, 0 },
					   { server ? server->listener : -1, POLLIN, 0 } };
		poll(events, WL_COUNT_OF(events), -1);
		if (events[0].revents)
			pass_on_signal(child);
		if (server && events[1].revents)
			accept_one(server);
		if (server)
			reap_workers(server);
	}
	/* One that came with the child's end was meant for that child, not for the next. */
	struct signalfd_siginfo late;
	while (read(signals, &late, sizeof(late)) > 0)
		continue;
	if (server)
		shut_down(server);
	return status;
}

int wl_end_as(int status)
{
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	int number = WTERMSIG(status);
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, number);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }); /* it would replace the command's */
	signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
	return BY_SIGNAL + number;
}
