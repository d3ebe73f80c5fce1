// Each function breaks the rule of release 0.1 that it is named for.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1251"

.type wmma_coexec_gfx1251,@function
wmma_coexec_gfx1251:
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[24:31]
  v_nop
  v_nop
  v_nop
  v_nop
  v_nop
  v_nop
  v_nop
  v_mov_b32 v32, v16
  s_endpgm
.size wmma_coexec_gfx1251, .-wmma_coexec_gfx1251
