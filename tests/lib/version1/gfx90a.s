// Each function breaks the rule of release 0.1 that it is named for.
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"

.type dot_result,@function
dot_result:
  v_dot2_f32_f16 v0, v1, v2, v0
  s_nop 1
  v_mul_f32 v3, v0, v0
  s_endpgm
.size dot_result, .-dot_result
