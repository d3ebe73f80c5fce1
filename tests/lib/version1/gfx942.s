// Each function breaks the rule of release 0.1 that it is named for.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.type wait_raw,@function
wait_raw:
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[2:3]
  s_waitcnt vmcnt(2)
  v_mov_b32 v3, v1
  s_endpgm
.size wait_raw, .-wait_raw

.type wait_dma_miscounted,@function
wait_dma_miscounted:
  ds_bpermute_b32 v1, v0, v0
  global_load_lds_dword v0, s[0:1]
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v2, v1
  s_endpgm
.size wait_dma_miscounted, .-wait_dma_miscounted

.type store_data_overwrite,@function
store_data_overwrite:
  global_store_dwordx4 v0, v[4:7], s[0:1]
  s_nop 0
  v_mov_b32 v7, 0
  s_endpgm
.size store_data_overwrite, .-store_data_overwrite

.type dst_sel_forward,@function
dst_sel_forward:
  v_cvt_f16_f32_sdwa v0, v1 dst_sel:WORD_1
  v_or_b32 v2, v0, v2
  s_endpgm
.size dst_sel_forward, .-dst_sel_forward

.type mix_forward,@function
mix_forward:
  v_fma_mixhi_f16 v0, v1, v2, v3
  v_or_b32 v2, v0, v2
  s_endpgm
.size mix_forward, .-mix_forward

.type mfma_valu_read,@function
mfma_valu_read:
  v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]
  s_nop 5
  v_add_f32 v8, v4, v9
  s_endpgm
.size mfma_valu_read, .-mfma_valu_read

.type mfma_overlap_c,@function
mfma_overlap_c:
  v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]
  s_nop 3
  v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[6:9]
  s_endpgm
.size mfma_overlap_c, .-mfma_overlap_c

.type mfma_sgemm_overlap_c,@function
mfma_sgemm_overlap_c:
  v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, 0
  s_nop 6
  v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[6:9]
  s_endpgm
.size mfma_sgemm_overlap_c, .-mfma_sgemm_overlap_c

.type mfma_opcode_change,@function
mfma_opcode_change:
  v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]
  s_nop 3
  v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, v[4:7]
  s_endpgm
.size mfma_opcode_change, .-mfma_opcode_change

.type dot_mfma,@function
dot_mfma:
  v_dot2_f32_f16 v0, v1, v2, v0
  s_nop 1
  v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]
  s_endpgm
.size dot_mfma, .-dot_mfma

.type matrix_pipe_credit,@function
matrix_pipe_credit:
  v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]
  v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]
  v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[12:15]
  s_nop 3
  v_mov_b32 v16, v4
  s_endpgm
.size matrix_pipe_credit, .-matrix_pipe_credit

.type shift64_last_vgpr_gfx942,@function
shift64_last_vgpr_gfx942:
  // The kernel owns 128 VGPRs.
  v_lshlrev_b64 v[0:1], v127, v[2:3]
  s_endpgm
.size shift64_last_vgpr_gfx942, .-shift64_last_vgpr_gfx942
