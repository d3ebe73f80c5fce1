/*
 * Seeded kernels with divergent regions, loops and loaded data are run on numbers. The address and
 * the active lanes of each LDS access must be among those that the values allow.
 */
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/open.h"
#include "analyzer/values/expansion.h"
#include "analyzer/values/memory.h"
#include "tests/support/assemble.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

enum {
	KERNELS = 600,
	MOST_STATEMENTS = 40,
	DEEPEST = 3,
	REGISTERS = 4, /* from v0, and from s4 */
	LANES = 64,
	WAVES = 3, /* that are run */
};

enum kind {
	VECTOR,
	SCALAR,
	LOAD,
	ACCESS,
	/* These have a body. */
	IF_LANE,
	IF_LANE_ELSE,
	IF_SCALAR,
	LOOP,
	LOOP_BY_LANE,
};

static const struct {
	enum wl_operator op;
	const char *vector, *scalar;
} operators[] = {
	{ WL_ADD, "v_add_u32", "s_add_u32" }, { WL_SUB, "v_sub_u32", "s_sub_u32" },
	{ WL_AND, "v_and_b32", "s_and_b32" }, { WL_XOR, "v_xor_b32", "s_xor_b32" },
	{ WL_MIN, "v_min_u32", "s_min_u32" }, { WL_OR, "v_or_b32", "s_or_b32" },
};

struct statement {
	enum kind kind;
	unsigned op, result, b;
	unsigned a;	      /* a vector register, then a scalar one, then a constant */
	unsigned middle, end; /* of its body; the `else` starts in the middle */
};

static struct kernel {
	struct statement statements[MOST_STATEMENTS];
	unsigned count;
} kernels[KERNELS];

static uint32_t constant_of(unsigned source)
{
	return (source - 2 * REGISTERS) * 7;
}

static void generate_body(struct kernel *kernel, uint64_t *seed, unsigned depth)
{
	for (unsigned left = depth ? 1 + random_below(seed, 3) : MOST_STATEMENTS;
	     left-- && kernel->count < MOST_STATEMENTS;) {
		struct statement *statement = &kernel->statements[kernel->count++];
		unsigned kind = random_below(seed, depth < DEEPEST ? 14 : 9);
		static const enum kind plain[] = { VECTOR, VECTOR, VECTOR, SCALAR, SCALAR,
						   LOAD,   ACCESS, ACCESS, ACCESS };
		*statement = (struct statement){
			.kind = kind < 9 ? plain[kind] : IF_LANE + kind - 9,
			.op = random_below(seed, WL_COUNT_OF(operators)),
			.result = 1 + random_below(seed, REGISTERS - 1),
			.a = random_below(seed, 2 * REGISTERS + 10),
			.b = random_below(seed, REGISTERS),
		};
		if (statement->kind == SCALAR || statement->kind == IF_SCALAR)
			statement->a += statement->a < REGISTERS ? REGISTERS : 0;
		if (statement->kind >= IF_LANE)
			generate_body(kernel, seed, depth + 1);
		statement->middle = kernel->count;
		if (statement->kind == IF_LANE_ELSE)
			generate_body(kernel, seed, depth + 1);
		statement->end = kernel->count;
	}
}

static void print_body(FILE *text, const struct kernel *kernel, unsigned first, unsigned end,
		       unsigned depth);

/* The masks and counters of a region are in registers that belong to its depth. */
static void print_region(FILE *text, const struct kernel *kernel, unsigned at, const char *a,
			 unsigned depth)
{
	const struct statement *it = &kernel->statements[at];
	char mask[16];
	snprintf(mask, sizeof(mask), "s[%u:%u]", 10 + 2 * depth, 11 + 2 * depth);
	if (it->kind == IF_SCALAR)
		fprintf(text, "s_cmp_lt_u32 %s, s%u\ns_cbranch_scc0 %uf\n", a, 4 + it->b, 100 + at);
	else if (it->kind == LOOP)
		fprintf(text, "s_mov_b32 s%u, 0\n%u:\n", 20 + depth, at);
	else if (it->kind == LOOP_BY_LANE)
		fprintf(text, "s_mov_b64 %s, 0\nv_and_b32 v%u, 3, v%u\n%u:\n", mask, 10 + depth,
			it->b, at);
	else
		fprintf(text, "v_cmp_gt_u32 vcc, %s, v%u\ns_and_saveexec_b64 %s, vcc\n", a, it->b,
			mask);
	if (it->kind == IF_LANE_ELSE)
		fprintf(text, "s_xor_b64 %s, exec, %s\n", mask, mask);
	if (it->kind <= IF_LANE_ELSE)
		fprintf(text, "s_cbranch_execz %uf\n", 100 + at);
	print_body(text, kernel, at + 1, it->middle, depth + 1);
	fprintf(text, "%u:\n", 100 + at);
	if (it->kind == IF_LANE_ELSE) {
		fprintf(text, "s_or_saveexec_b64 %s, %s\ns_xor_b64 exec, exec, %s\n", mask, mask,
			mask);
		fprintf(text, "s_cbranch_execz %uf\n", at);
		print_body(text, kernel, it->middle, it->end, depth + 1);
		fprintf(text, "%u:\n", at);
	} else if (it->kind == LOOP) {
		fprintf(text, "s_add_u32 s%u, s%u, 1\ns_and_b32 s30, s%u, 3\n", 20 + depth,
			20 + depth, 4 + it->b);
		fprintf(text, "s_cmp_lt_u32 s%u, s30\ns_cbranch_scc1 %ub\n", 20 + depth, at);
	} else if (it->kind == LOOP_BY_LANE) {
		fprintf(text, "v_cmp_eq_u32 vcc, 0, v%u\nv_add_u32 v%u, -1, v%u\n", 10 + depth,
			10 + depth, 10 + depth);
		fprintf(text, "s_or_b64 %s, vcc, %s\ns_andn2_b64 exec, exec, %s\n", mask, mask,
			mask);
		fprintf(text, "s_cbranch_execnz %ub\n", at);
	}
	if (it->kind != IF_SCALAR && it->kind != LOOP)
		fprintf(text, "s_or_b64 exec, exec, %s\n", mask);
}

static void print_body(FILE *text, const struct kernel *kernel, unsigned first, unsigned end,
		       unsigned depth)
{
	for (unsigned at = first; at < end; at = kernel->statements[at].end) {
		const struct statement *it = &kernel->statements[at];
		char a[16];
		if (it->a < 2 * REGISTERS)
			snprintf(a, sizeof(a), "%c%u", it->a < REGISTERS ? 'v' : 's', it->a);
		else
			snprintf(a, sizeof(a), "%u", constant_of(it->a));
		if (it->kind == VECTOR)
			fprintf(text, "%s v%u, %s, v%u\n", operators[it->op].vector, it->result, a,
				it->b);
		else if (it->kind == SCALAR)
			fprintf(text, "%s s%u, %s, s%u\n", operators[it->op].scalar, 4 + it->result,
				a, 4 + it->b);
		else if (it->kind == LOAD)
			fprintf(text, "global_load_dword v%u, v[8:9], off\n", it->result);
		else if (it->kind == ACCESS)
			fprintf(text, "ds_write_b32 v%u, v9 offset:%u\n", it->b, at);
		else
			print_region(text, kernel, at, a, depth);
	}
}

static char *generate(uint64_t *seed)
{
	char *source = NULL;
	size_t size = 0;
	FILE *text = open_memstream(&source, &size);
	for (unsigned k = 0; k < KERNELS; k++) {
		generate_body(&kernels[k], seed, 0);
		fprintf(text, ".text\n.p2align 8\n.type k%u,@function\nk%u:\n", k, k);
		fputs("v_lshlrev_b32 v1, 2, v0\nv_and_b32 v2, 7, v0\nv_lshrrev_b32 v3, 6, v0\n"
		      "s_mov_b32 s6, 2\nv_readfirstlane_b32 s7, v3\n",
		      text);
		print_body(text, &kernels[k], 0, kernels[k].count, 0);
		fprintf(text,
			"s_endpgm\n.size k%u, .-k%u\n.rodata\n.p2align 6\n.amdhsa_kernel k%u\n"
			".amdhsa_next_free_vgpr 16\n.amdhsa_next_free_sgpr "
			"32\n.end_amdhsa_kernel\n",
			k, k, k);
	}
	fclose(text);
	return source;
}

struct wave {
	const struct kernel *kernel;
	const struct wl_values *values;
	uint64_t seed;
	unsigned number;
	uint32_t vectors[REGISTERS][LANES], scalars[REGISTERS];
	unsigned accesses, exact_accesses;
};

static uint32_t read_source(const struct wave *wave, unsigned source, unsigned lane)
{
	return source < REGISTERS	? wave->vectors[source][lane]
	       : source < 2 * REGISTERS ? wave->scalars[source - REGISTERS]
					: constant_of(source);
}

static bool allows(const struct wave *wave, const struct wl_lds_sample *sample,
		   const uint32_t *addresses, uint64_t exec)
{
	const struct wl_workgroup *group = &wave->values->launch.group;
	for (unsigned word = 0; word < 2; word++) {
		struct wl_known_bits bits = wl_bits_at(group, sample->exec[word], wave->number, 0);
		uint32_t active = (uint32_t)(exec >> 32 * word);
		if (bits.must & ~active || active & ~bits.may)
			return false;
	}
	const struct wl_value *address = sample->address;
	bool has_base = false;
	uint32_t base = 0;
	for (unsigned lane = 0; address && lane < LANES; lane++) {
		if (!(exec >> lane & 1) || (address->symbol && address->steps))
			continue;
		uint32_t rest = addresses[lane] - wl_value_at(group, address, wave->number, lane);
		base = address->symbol && !has_base ? rest : base;
		has_base = true;
		rest -= base;
		if (address->steps
			    ? rest % address->stride || rest / address->stride > address->steps
			    : rest != 0)
			return false;
	}
	return true;
}

static void check_access(struct wave *wave, unsigned at, uint64_t exec)
{
	const struct wl_values *values = wave->values;
	const uint32_t *addresses = wave->vectors[wave->kernel->statements[at].b];
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		for (uint32_t i = 0; state->waves >> wave->number & 1 && i < state->access_count;
		     i++) {
			if (values->accesses[state->first_access + i].offsets[0] != at ||
			    !allows(wave, &state->samples[i], addresses, exec))
				continue;
			wave->accesses++;
			wave->exact_accesses += wl_is_exact(state->samples[i].address) &&
						wl_is_exact(state->samples[i].exec[0]);
			return;
		}
	}
	fail_msg("%s: nothing allows the access with offset %u in wave %u",
		 values->code->function->name, at, wave->number);
}

static void run_body(struct wave *wave, unsigned first, unsigned end, uint64_t exec);

static void run_region(struct wave *wave, unsigned at, uint64_t exec)
{
	const struct statement *it = &wave->kernel->statements[at];
	uint64_t chosen = 0;
	uint64_t with_more_trips[4] = { 0 };
	for (unsigned lane = 0; lane < LANES; lane++) {
		uint32_t b = wave->vectors[it->b][lane];
		chosen |= (uint64_t)(read_source(wave, it->a, lane) > b) << lane;
		for (unsigned trip = 0; trip <= (b & 3); trip++)
			with_more_trips[trip] |= UINT64_C(1) << lane;
	}
	if (it->kind <= IF_LANE_ELSE) {
		run_body(wave, at + 1, it->middle, exec & chosen);
		run_body(wave, it->middle, it->end, exec & ~chosen);
	} else if (it->kind == IF_SCALAR) {
		run_body(wave, at + 1, it->end,
			 read_source(wave, it->a, 0) < wave->scalars[it->b] ? exec : 0);
	} else {
		for (unsigned trip = 0; trip < 4; trip++) {
			run_body(wave, at + 1, it->end,
				 it->kind == LOOP ? exec : exec & with_more_trips[trip]);
			if (it->kind == LOOP && trip + 1 >= (wave->scalars[it->b] & 3))
				break;
		}
	}
}

static void run_body(struct wave *wave, unsigned first, unsigned end, uint64_t exec)
{
	for (unsigned at = first; exec && at < end; at = wave->kernel->statements[at].end) {
		const struct statement *it = &wave->kernel->statements[at];
		enum wl_operator op = operators[it->op].op;
		if (it->kind == SCALAR)
			wave->scalars[it->result] =
				wl_fold(op, read_source(wave, it->a, 0), wave->scalars[it->b]);
		else if (it->kind == ACCESS)
			check_access(wave, at, exec);
		else if (it->kind >= IF_LANE)
			run_region(wave, at, exec);
		for (unsigned lane = 0; (it->kind == VECTOR || it->kind == LOAD) && lane < LANES;
		     lane++)
			if (exec >> lane & 1)
				wave->vectors[it->result][lane] =
					it->kind == LOAD
						? random_below(&wave->seed, 80)
						: wl_fold(op, read_source(wave, it->a, lane),
							  wave->vectors[it->b][lane]);
	}
}

static void run_waves(struct wave *wave)
{
	for (unsigned run = 0; run < 4 * WAVES; run++) {
		wave->number = run % WAVES;
		for (unsigned lane = 0; lane < LANES; lane++) {
			uint32_t id = wave->number * LANES + lane;
			const uint32_t first[REGISTERS] = { id, id << 2, id & 7, wave->number };
			for (unsigned reg = 0; reg < REGISTERS; reg++)
				wave->vectors[reg][lane] = first[reg];
		}
		wave->scalars[0] = random_below(&wave->seed, 200);
		wave->scalars[1] = random_below(&wave->seed, 8);
		wave->scalars[2] = 2;
		wave->scalars[3] = wave->number;
		run_body(wave, 0, wave->kernel->count, UINT64_MAX);
	}
}

static void assert_same_samples(const struct wl_values *a, const struct wl_values *b)
{
	assert_int_equal(a->copy_count, b->copy_count);
	for (uint32_t c = 0; c < a->copy_count; c++) {
		const struct wl_copy_values *states[] = { a->copies[c]->state,
							  b->copies[c]->state };
		assert_int_equal(states[0]->waves, states[1]->waves);
		for (uint32_t i = 0; i < states[0]->access_count; i++)
			assert_true(wl_same_value(&a->launch.group, states[0]->samples[i].address,
						  states[1]->samples[i].address, UINT32_MAX));
	}
}

static void assert_every_edge_is_own(const struct wl_values *expanded)
{
	for (uint32_t c = 0; c < expanded->copy_count; c++) {
		const struct wl_copy *copy = expanded->copies[c];
		const struct wl_block *block = &expanded->code->blocks[copy->block];
		for (uint32_t edge = 0; edge < block->successor_count; edge++)
			assert_true(!copy->successors[edge] ||
				    copy->successors[edge]->block == block->successors[edge]);
	}
}

static bool run_all(void *context, struct wl_error *error)
{
	struct wave wave = { .seed = 1 };
	char *source = generate(&wave.seed);
	struct wl_bytes image = assemble("gfx906", source);
	struct wl_object *object = wl_object_open(image, "lanes", "", NULL, error);
	struct wl_value_memory *shared = wl_value_memory_new(context, 4096);
	for (unsigned k = 0; k < KERNELS; k++) {
		const struct wl_code *code = wl_follow(context, object, &object->functions[k]);
		wave.kernel = &kernels[k];
		wave.values = wl_find_values(context, code, WL_LDS_BLOCKS, shared);
		run_waves(&wave);
		assert_same_samples(wave.values,
				    wl_find_values(context, code, WL_LDS_BLOCKS, NULL));
		assert_every_edge_is_own(wl_expand_values(wave.values));
	}
	assert_true(wave.exact_accesses > wave.accesses / 8 && wave.accesses > 10 * KERNELS);
	wl_object_close(object);
	free_assembled(image);
	free(source);
	return true;
}

static void values_allow_what_runs_whatever_is_remembered(void **state)
{
	(void)state;
	struct wl_arena arena = { 0 };
	struct wl_error error;
	assert_true(wl_arena_run(&arena, run_all, &arena, &error));
	wl_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_allow_what_runs_whatever_is_remembered),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
