/* Usage: library_call RUNS < FILE. Prints the least CPU seconds of checking it in memory. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <wavelint.h>

#include "tests/benchmark/clock.h"

int main(int argc, char **argv)
{
	size_t size = (size_t)lseek(STDIN_FILENO, 0, SEEK_END);
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
	if (argc != 2 || data == MAP_FAILED)
		return 2;

	double least = INFINITY;
	for (long runs = strtol(argv[1], NULL, 10); runs > 0; runs--) {
		double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
		struct wl_lint_report *report = wl_lint_buffer(data, size, NULL, NULL);
		enum wl_lint_verdict verdict = wl_lint_get_verdict(report, WL_ERROR);
		wl_lint_report_free(report);
		least = fmin(least, seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start);
		if (verdict == WL_LINT_INCOMPLETE)
			return 2;
	}
	printf("%.9f\n", least);
	return 0;
}
