/*
 * Usage: stopwatch RUNS PROGRAM [ARGUMENT]...
 *
 * Prints the least wall and CPU seconds, the peak resident KiB and the exit status. Python cannot
 * do this itself: a child's peak memory starts from its parent's, and some runs take under 1 ms.
 */
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/benchmark/clock.h"

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

	double wall = INFINITY;
	double cpu = INFINITY;
	struct rusage usage = { 0 };
	int status = 0;
	for (long runs = strtol(argv[1], NULL, 10); runs > 0; runs--) {
		pid_t child = 0;
		double start = seconds_on(CLOCK_MONOTONIC);
		int error = posix_spawnp(&child, argv[2], &files, NULL, argv + 2, environ);
		if (error || wait4(child, &status, 0, &usage) != child) {
			fprintf(stderr, "%s: %s\n", argv[2], strerror(error));
			return 2;
		}
		wall = fmin(wall, seconds_on(CLOCK_MONOTONIC) - start);
		cpu = fmin(cpu, seconds(usage.ru_utime) + seconds(usage.ru_stime));
	}
	posix_spawn_file_actions_destroy(&files);
	printf("%.6f %.6f %ld %d\n", wall, cpu, usage.ru_maxrss,
	       WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
	return 0;
}
