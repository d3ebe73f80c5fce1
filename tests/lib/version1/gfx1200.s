// Each function breaks the rule of release 0.1 that it is named for.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"

.type sgpr_read,@function
sgpr_read:
  v_add_nc_u32 v1, s6, v0
  s_mov_b32 s6, 9
  v_add_nc_u32 v1, s6, v1
  s_endpgm
.size sgpr_read, .-sgpr_read

.type sgpr_read_late,@function
sgpr_read_late:
  v_add_nc_u32 v1, s6, v0
  s_mov_b32 s6, 9
  .rept 11
  s_mov_b32 s0, 0
  .endr
  v_add_nc_u32 v1, s6, v1
  s_endpgm
.size sgpr_read_late, .-sgpr_read_late
