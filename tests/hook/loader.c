/*
 * Usage: loader RUNTIME [WAY FILE]...
 * Gives each file to ROCm's runtime in one of the ways that programs do, and prints the statuses.
 * With no GPU the last step of a load fails, after the runtime has read the code.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hook/runtime.h"

enum {
	FULL_PROFILE = 1,
	PART_OFFSET = 5000, /* where the code starts in a file that has more; not at a page */
	THREADS = 8,
	INFO_BREAK = 1,
	BROKEN = 70, /* a status that no test takes for findings */
};

typedef struct wl_hsa_handle handle;

static void *runtime;
static handle agent;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the parameters bring their own */
#define CALL(name, parameters) ((int(*) parameters)dlsym(runtime, "hsa_" name))

static int take_agent(handle found, void *context)
{
	(void)context;
	agent = found;
	return INFO_BREAK;
}

static void start(void)
{
	int status = CALL("init", (void))();
	if (status != WL_HSA_SUCCESS) {
		fprintf(stderr, "hsa_init: %#x\n", status);
		exit(BROKEN);
	}
	CALL("iterate_agents", (int (*)(handle, void *), void *))(take_agent, NULL);
}

static int make_reader(const char *way, int file, const char *data, size_t size, handle *reader)
{
	wl_hsa_function *table[WL_HSA_READ_FILE_PART + 1];
	wl_hsa_read_memory *read_memory =
		CALL("code_object_reader_create_from_memory", (const void *, size_t, handle *));
	if (strcmp(way, "file") == 0)
		return CALL("code_object_reader_create_from_file", (int, handle *))(file, reader);
	if (strcmp(way, "mapped-part") == 0)
		return read_memory(data + PART_OFFSET, size - PART_OFFSET, reader);
	if (strcmp(way, "part") == 0)
		CALL("system_get_major_extension_table", (uint16_t, uint16_t, size_t, void *))
	(WL_HSA_LOADER_EXTENSION, 1, sizeof(table), table);
	else if (strcmp(way, "part-by-minor") == 0)
		CALL("system_get_extension_table", (uint16_t, uint16_t, uint16_t, void *))(
			WL_HSA_LOADER_EXTENSION, 1, WL_HSA_READ_FILE_PART_MINOR, table);
	else return read_memory(data, size, reader);
	return ((wl_hsa_read_file_part *)table[WL_HSA_READ_FILE_PART])(file, PART_OFFSET,
								       size - PART_OFFSET, reader);
}

static void *load(void *argument)
{
	char **words = argument;
	const char *way = words[0];
	int file = open(words[1], O_RDONLY | O_CLOEXEC);
	size_t size = (size_t)lseek(file, 0, SEEK_END);
	char *copy = malloc(size + 1);
	if (pread(file, copy, size, 0) != (ssize_t)size)
		exit(BROKEN);
	const char *data = strncmp(way, "mapped", strlen("mapped")) == 0
				   ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0)
				   : copy;

	handle executable = { 0 };
	handle reader = { 0 };
	CALL("executable_create_alt", (int, int, const char *, handle *))
	(FULL_PROFILE, 0, NULL, &executable);
	int status = 0;
	if (strcmp(way, "deprecated") == 0) {
		status = CALL("executable_load_code_object",
			      (handle, handle, const void *, const char *))(executable, agent, data,
									    NULL);
	} else if ((status = make_reader(way, file, data, size, &reader)) == WL_HSA_SUCCESS) {
		status = CALL("executable_load_agent_code_object",
			      (handle, handle, handle, const char *, void *))(executable, agent,
									      reader, NULL, NULL);
		CALL("code_object_reader_destroy", (handle))(reader);
	}
	printf("%s %#x\n", way, status);
	CALL("executable_destroy", (handle))(executable);
	free(copy);
	close(file);
	return NULL;
}

static void load_on_threads(char **words)
{
	pthread_t threads[THREADS];
	for (size_t i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, load, words);
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	runtime = dlopen(argv[1], RTLD_NOW); /* by handle, as HIP may */
	if (!runtime) {
		fprintf(stderr, "%s\n", dlerror());
		return BROKEN;
	}
	start();
	for (int i = 2; i + 1 < argc; i += 2) {
		if (strcmp(argv[i], "restart") == 0) {
			CALL("shut_down", (void))();
			start();
		}
		if (strcmp(argv[i], "threads") == 0)
			load_on_threads(argv + i);
		else
			load(argv + i);
	}
	fflush(stdout);
	/* The leak check would report what the runtime keeps. */
	_exit(EXIT_SUCCESS);
}
