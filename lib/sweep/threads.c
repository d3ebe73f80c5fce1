#include "lib/sweep/threads.h"

#include <sched.h>
#include <sys/resource.h>

/*
 * Before it does any work, a thread reserves its stack (8 MiB) and a heap of glibc's (64 MiB, and
 * twice that while it is aligned). Under `ulimit -v` the inputs need most of the room.
 */
static const rlim_t address_space_per_thread = (rlim_t)384 << 20;

static unsigned processor_count(void)
{
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return CPU_SETSIZE; /* the machine has more than the set can hold */
	return (unsigned)CPU_COUNT(&allowed);
}

static unsigned within_limit(unsigned threads, int resource)
{
	struct rlimit limit;
	if (getrlimit(resource, &limit) != 0)
		return threads;
	rlim_t fitting = 1 + limit.rlim_cur / address_space_per_thread;
	return fitting < threads ? (unsigned)fitting : threads;
}

unsigned wl_thread_limit(unsigned wanted)
{
	unsigned threads = wanted ? wanted : processor_count();
	return within_limit(within_limit(threads, RLIMIT_AS), RLIMIT_DATA);
}
