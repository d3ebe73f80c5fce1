/* Barriers that do not match, and the idioms that only look so. */
#include "tests/hazards/launched.h"

/* s4 is the wave's first work-item, and s5 a number that is not known. */
#define START "v_readfirstlane_b32 s4, v0\ns_mov_b32 s5, s0\n"
#define IF(test, code) test "\ns_cbranch_scc0 1f\n" code "1:\n"
#define LOW(code) IF("s_cmp_lt_u32 s4, 128", code)
#define HIGH(code) IF("s_cmp_ge_u32 s4, 128", code)
#define MAYBE(code) IF("s_cmp_eq_u32 s1, 0", code)
#define LOOP(code) "2:\n" code "s_sub_u32 s5, s5, 1\ns_cmp_lg_u32 s5, 0\ns_cbranch_scc1 2b\n"
#define EITHER(low, high)                                                                          \
	"s_cmp_lt_u32 s4, 128\ns_cbranch_scc0 3f\n" low "s_branch 4f\n3:\n" high "4:\n"
#define STRIDED(end)                                                                               \
	"2:\nv_mov_b32 v1, s4\nds_read_u8 v2, v1\ns_waitcnt lgkmcnt(0)\n"                          \
	"s_barrier\ns_add_u32 s4, s4, 256\ns_cmp_lt_u32 s4, " #end "\ns_cbranch_scc1 2b\n"
#define BARRIER "s_barrier\n"
#define SIGNAL "s_barrier_signal -1\n"
#define WAIT "s_barrier_wait -1\n"
#define CLUSTER IF("s_cmp_eq_u32 s4, 0", "s_barrier_signal -3\n") "s_barrier_wait -3\n"

static const struct launched kernels[] = {
	{ "an extra barrier on each trip", "gfx900", EXACTLY(256), START LOOP(BARRIER LOW(BARRIER)),
	  "barrier-count", WL_ERROR, .words = "wave 0 passes 2 barriers and wave 2 passes 1" },
	{ "the same beside a barrier that may be skipped", "gfx900", EXACTLY(256),
	  START LOOP(MAYBE(BARRIER) LOW(BARRIER)), "barrier-count", WL_ERROR,
	  .words = "each trip" },
	{ "the same with no wave that skips it", "gfx900", EXACTLY(128),
	  .code = START LOOP(BARRIER LOW(BARRIER)) },
	{ "the same where no size is stated", "gfx900", ANY_SIZE,
	  .code = START LOOP(BARRIER LOW(BARRIER)) },
	{ "a barrier that some waves skip", "gfx900", EXACTLY(256), START HIGH(BARRIER) BARRIER,
	  "barrier-count", WL_WARNING, .words = "wave 2 passes more barriers than wave 0" },
	{ "a trip more for one wave", "gfx900", EXACTLY(256), START STRIDED(320) BARRIER,
	  "barrier-count", WL_WARNING, .words = "wave 0 goes round the loop more often" },
	{ "as many trips for all", "gfx900", EXACTLY(256), .code = START STRIDED(512) BARRIER },
	{ "a trip more after the others have ended", "gfx900", EXACTLY(256),
	  .code = START STRIDED(320) },
	{ "waves that end early", "gfx900", EXACTLY(256),
	  .code = START BARRIER HIGH("s_endpgm\n") LOOP(BARRIER) },
	{ "a barrier in each arm", "gfx900", EXACTLY(256),
	  .code = START LOOP(EITHER(BARRIER, BARRIER)) BARRIER },
	{ "ping-pong", "gfx900", EXACTLY(256),
	  .code = START HIGH(BARRIER) LOOP(BARRIER BARRIER) LOW(BARRIER) BARRIER },
	{ "ping-pong that is never undone", "gfx900", EXACTLY(256),
	  .code = START HIGH(BARRIER) LOOP(BARRIER BARRIER) },
	{ "unrolled ping-pong", "gfx900", EXACTLY(256),
	  .code = START HIGH(BARRIER) BARRIER BARRIER LOW(BARRIER) },
	{ "a loop for each role", "gfx900", EXACTLY(256),
	  .code = START EITHER(LOOP(BARRIER), LOOP(BARRIER BARRIER)) BARRIER },

	{ "a wait without a signal", "gfx1200", EXACTLY(256), START LOW(SIGNAL) WAIT,
	  "split-barrier", WL_ERROR, .words = "wave 4 waits" },
	{ "signals in a loop, and one wait", "gfx1200", EXACTLY(256), START LOOP(SIGNAL) WAIT,
	  "split-barrier", WL_ERROR, .words = "signals the workgroup's barrier again" },
	{ "one signal, and waits in a loop", "gfx1200", EXACTLY(256), START SIGNAL LOOP(WAIT),
	  "split-barrier", WL_ERROR, .words = "without having signalled" },
	{ "a wait for the last trip's signal", "gfx1200", EXACTLY(256),
	  .code = START SIGNAL LOOP(WAIT SIGNAL) WAIT },
	{ "both halves under one condition", "gfx1200", EXACTLY(256),
	  .code = START LOOP(MAYBE(SIGNAL) MAYBE(WAIT)) },
	{ "a cluster barrier alone in a loop", "gfx1250", EXACTLY(128), START LOOP(CLUSTER),
	  "cluster-barrier", WL_ERROR, .words = "before another wave has waited" },
	{ "the same with one wave", "gfx1250", EXACTLY(32), .code = START LOOP(CLUSTER) },
	{ "the same with a workgroup barrier", "gfx1250", EXACTLY(128),
	  .code = START LOOP(SIGNAL WAIT CLUSTER) },
};

int main(void)
{
	return judge_kernels("barrier counts", kernels, WL_COUNT_OF(kernels));
}
