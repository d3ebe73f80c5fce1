// Each function breaks the rule of release 0.1 that it is named for.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"

.type trans_coexec,@function
trans_coexec:
  v_exp_f32 v0, v1
  v_mov_b32 v1, 0
  s_endpgm
.size trans_coexec, .-trans_coexec

.type trans_coexec_vopd,@function
trans_coexec_vopd:
  v_exp_f32 v0, v1
  v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 0
  s_endpgm
.size trans_coexec_vopd, .-trans_coexec_vopd

.type wmma_coexec_valu,@function
wmma_coexec_valu:
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[24:31]
  v_nop
  v_nop
  v_nop
  v_mov_b32 v32, v16
  s_endpgm
.size wmma_coexec_valu, .-wmma_coexec_valu

.type wmma_coexec_trans,@function
wmma_coexec_trans:
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[24:31]
  v_nop
  v_nop
  v_nop
  v_exp_f32 v32, v16
  s_endpgm
.size wmma_coexec_trans, .-wmma_coexec_trans

.type wmma_coexec_vopd,@function
wmma_coexec_vopd:
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[24:31]
  v_nop
  v_nop
  v_nop
  v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0
  s_endpgm
.size wmma_coexec_vopd, .-wmma_coexec_vopd

.type wmma_c_overwrite,@function
wmma_c_overwrite:
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[24:31]
  v_nop
  v_nop
  v_nop
  v_mov_b32 v31, 0
  s_endpgm
.size wmma_c_overwrite, .-wmma_c_overwrite
