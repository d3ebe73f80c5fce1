// C = alpha * A * transpose(B) on gfx942, with f16 inputs and an f32 result.
//
// A is m x k, B is n x k and C is m x n, all row-major; m, n and k are multiples of 16.
// A workgroup is one wave and computes one 16 x 16 tile, so the grid is n/16 by m/16.

	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.text
	.globl	gemm_f16
	.type	gemm_f16,@function
	.p2align 8
gemm_f16:
	s_load_dwordx4 s[4:7], s[0:1], 0	// a, b
	s_load_dwordx4 s[8:11], s[0:1], 16	// c, n, k
	s_load_dword s12, s[0:1], 32		// alpha

	// A lane feeds four neighbouring elements of one row of each matrix.
	v_and_b32 v1, 15, v0
	v_lshrrev_b32 v2, 4, v0
	v_lshlrev_b32 v2, 2, v2			// its first column
	v_lshl_add_u32 v3, s3, 4, v1		// its row of A and of C
	v_lshl_add_u32 v4, s2, 4, v1		// its row of B
	v_mov_b64 v[12:13], 0
	v_mov_b64 v[14:15], 0

	s_waitcnt lgkmcnt(0)
	v_mul_lo_u32 v5, v3, s11
	v_mul_lo_u32 v6, v4, s11
	v_mul_lo_u32 v7, v3, s10
	v_add_lshl_u32 v5, v5, v2, 1		// byte offset in A
	v_add_lshl_u32 v6, v6, v2, 1		// in B
	v_lshl_add_u32 v2, s2, 4, v2
	v_add_lshl_u32 v7, v7, v2, 2		// in C

.Lnext_16_columns:
	global_load_dwordx2 v[8:9], v5, s[4:5]
	global_load_dwordx2 v[10:11], v6, s[6:7]
	v_add_u32 v5, 32, v5
	v_add_u32 v6, 32, v6
	s_sub_u32 s11, s11, 16
	s_cmp_lg_u32 s11, 0
	s_waitcnt vmcnt(0)
	// With B first, a lane's four results are neighbours in a row of C.
	v_mfma_f32_16x16x16_f16 v[12:15], v[10:11], v[8:9], v[12:15]
	s_cbranch_scc1 .Lnext_16_columns

	// The result takes 4 passes + 3 = 7 wait states: the branch is one, and this is six.
	s_nop 5
	v_mul_f32 v8, s12, v12
	v_mul_f32 v9, s12, v13
	v_mul_f32 v10, s12, v14
	v_mul_f32 v11, s12, v15
	global_store_dwordx4 v7, v[8:11], s[8:9]
	s_endpgm
	.size	gemm_f16, .-gemm_f16

	.rodata
	.p2align 6
	.amdhsa_kernel gemm_f16
		.amdhsa_kernarg_size 36
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_next_free_vgpr 16
		.amdhsa_next_free_sgpr 13
		.amdhsa_accum_offset 16
	.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.kernels:
  - .name: gemm_f16
    .symbol: gemm_f16.kd
    .args:
      - { .name: a, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: b, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: c, .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: !str n, .offset: 24, .size: 4, .value_kind: by_value }
      - { .name: k, .offset: 28, .size: 4, .value_kind: by_value }
      - { .name: alpha, .offset: 32, .size: 4, .value_kind: by_value }
    .kernarg_segment_size: 36
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .wavefront_size: 64
    .sgpr_count: 13
    .vgpr_count: 16
.end_amdgpu_metadata
