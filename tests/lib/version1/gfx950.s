// Each function breaks the rule of release 0.1 that it is named for.
.amdgcn_target "amdgcn-amd-amdhsa--gfx950"

.type store_data_overwrite_soffset,@function
store_data_overwrite_soffset:
  buffer_store_dwordx4 v[4:7], v0, s[4:7], s8 offen
  v_mov_b32 v4, 0
  s_endpgm
.size store_data_overwrite_soffset, .-store_data_overwrite_soffset

.type mfma_last_state,@function
mfma_last_state:
  v_mfma_f32_32x32x4_2b_f16 v[32:63], v[0:1], v[2:3], 0
  s_nop 15
  s_nop 2
  v_mov_b32 v4, v32
  s_endpgm
.size mfma_last_state, .-mfma_last_state
