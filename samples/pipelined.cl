// The inner loop of a GEMM for gfx942, which loads the next tiles while it multiplies these.
// Scheduling barriers ask the compiler for that order; `wavelint sched pipelined.s` shows what
// came of it. A and B hold `steps` + 1 steps of TILES tiles each, in the order that the lanes read.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

enum { TILES = 2, LANES = 64 };
enum { NOTHING = 0, MFMA = 0x8, VMEM_READ = 0x20 }; // the masks of the barriers

__attribute__((reqd_work_group_size(LANES, 1, 1)))
kernel void gemm_pipelined(global const half4 *a, global const half4 *b, global float4 *c,
			   uint steps)
{
	uint lane = __builtin_amdgcn_workitem_id_x();
	float4 sum[TILES][TILES] = { 0 };
	half4 left[TILES], right[TILES];
	for (int i = 0; i < TILES; i++) {
		left[i] = a[i * LANES + lane];
		right[i] = b[i * LANES + lane];
	}

#pragma nounroll
	for (uint step = 0; step < steps; step++) {
		a += TILES * LANES;
		b += TILES * LANES;
		__builtin_amdgcn_sched_barrier(NOTHING);

		half4 next_left[TILES], next_right[TILES];
		for (int i = 0; i < TILES; i++) {
			next_left[i] = a[i * LANES + lane];
			next_right[i] = b[i * LANES + lane];
		}
		for (int i = 0; i < TILES; i++)
			for (int j = 0; j < TILES; j++)
				sum[i][j] = __builtin_amdgcn_mfma_f32_16x16x16f16(
					left[i], right[j], sum[i][j], 0, 0, 0);

		// One load, then one MFMA, four times over.
		for (int i = 0; i < TILES * TILES; i++) {
			__builtin_amdgcn_sched_group_barrier(VMEM_READ, 1, 0);
			__builtin_amdgcn_sched_group_barrier(MFMA, 1, 0);
		}
		__builtin_amdgcn_sched_barrier(NOTHING);

		for (int i = 0; i < TILES; i++) {
			left[i] = next_left[i];
			right[i] = next_right[i];
		}
	}

	for (int i = 0; i < TILES; i++)
		for (int j = 0; j < TILES; j++)
			c[(i * TILES + j) * LANES + lane] = sum[i][j];
}
