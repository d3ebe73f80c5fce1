/*
 * Stands in for /dev/kfd on a machine with one CPU node and no GPU, which is enough for ROCm's
 * runtime to start. The program exports these functions, so the runtime calls them for libc's.
 */
#undef _FILE_OFFSET_BITS /* or they would be named open64() and fopen64() */
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"

enum {
	EVENT_PAGE_BYTES = 1 << 16,
	PAUSE_MICROSECONDS = 1000,
};

/* From Linux's kfd_ioctl.h: requests, and places among the 32-bit words of their arguments. */
enum {
	GET_VERSION = 0x01,
	CREATE_EVENT = 0x08,
	WAIT_EVENTS = 0x0c,
	GET_PROCESS_APERTURES = 0x14,

	APERTURE_COUNT_WORD = 2,
	EVENT_ID_WORD = 6,
	EVENT_SLOT_WORD = 7,
	WAIT_RESULT_WORD = 5,
	TIMED_OUT = 1,
};

static int device = -1;

static const char *redirect(const char *path, char moved[PATH_MAX])
{
	if (strncmp(path, TOPOLOGY, strlen(TOPOLOGY)) != 0)
		return path;
	snprintf(moved, PATH_MAX, "%s%s", getenv("STAND_IN_TOPOLOGY"), path + strlen(TOPOLOGY));
	return moved;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

FILE *fopen(const char *path, const char *mode)
{
	char moved[PATH_MAX];
	return fopen64(redirect(path, moved), mode);
}

DIR *opendir(const char *path)
{
	char moved[PATH_MAX];
	int directory = openat(AT_FDCWD, redirect(path, moved), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return directory < 0 ? NULL : fdopendir(directory);
}

int open(const char *path, int flags, ...)
{
	if (strcmp(path, "/dev/kfd") != 0)
		return openat(AT_FDCWD, path, flags, 0600);
	device = memfd_create("kfd", MFD_CLOEXEC);
	return ftruncate(device, EVENT_PAGE_BYTES) == 0 ? device : -1;
}

/* Any other request succeeds and changes nothing. */
static int answer(unsigned long request, uint32_t *words)
{
	static _Atomic uint32_t events;
	switch (_IOC_NR(request)) {
	case GET_VERSION:
		words[0] = 1;
		words[1] = 14;
		break;
	case GET_PROCESS_APERTURES:
		words[APERTURE_COUNT_WORD] = 0;
		break;
	case CREATE_EVENT:
		words[EVENT_ID_WORD] = words[EVENT_SLOT_WORD] = ++events;
		break;
	case WAIT_EVENTS:
		usleep(PAUSE_MICROSECONDS);
		words[WAIT_RESULT_WORD] = TIMED_OUT;
		break;
	}
	return 0;
}

int ioctl(int file, unsigned long request, ...)
{
	va_list arguments;
	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	return file == device ? answer(request, argument)
			      : (int)syscall(SYS_ioctl, file, request, argument);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
