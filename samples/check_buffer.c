/*
 * Checks a code object in memory, as a JIT compiler would before it loads a kernel.
 *
 *	cc check_buffer.c $(pkg-config --cflags --libs wavelint) -o check_buffer
 *	./check_buffer gemm-early-read.hsaco
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <wavelint.h>

static enum wl_lint_verdict check(const void *code, size_t size, const char *name)
{
	struct wl_lint_report *report = wl_lint_buffer(code, size, name, NULL);

	const struct wl_finding *finding = NULL;
	for (size_t i = 0; (finding = wl_lint_get_finding(report, i)); i++)
		printf("%s+%#" PRIx64 ": %s: %s\n  %s\n", finding->function,
		       finding->address - finding->function_address, finding->rule,
		       finding->message, finding->help);

	const struct wl_lint_problem *problem = NULL;
	for (size_t i = 0; (problem = wl_lint_get_problem(report, i)); i++)
		fprintf(stderr, "%s: not checked: %s\n", problem->path, problem->message);

	enum wl_lint_verdict verdict = wl_lint_get_verdict(report, WL_ERROR);
	wl_lint_report_free(report);
	return verdict;
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fprintf(stderr, "usage: %s CODE-OBJECT\n", argv[0]);
		return WL_LINT_INCOMPLETE;
	}
	struct stat status;
	void *code = MAP_FAILED;
	int file = open(argv[1], O_RDONLY);
	if (file >= 0 && fstat(file, &status) == 0)
		code = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	if (code == MAP_FAILED) {
		perror(argv[1]);
		return WL_LINT_INCOMPLETE;
	}
	return (int)check(code, (size_t)status.st_size, argv[1]);
}
