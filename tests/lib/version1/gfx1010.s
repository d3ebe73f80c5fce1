// Each function breaks the rule of release 0.1 that it is named for.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1010"

.type vmem_scalar_write,@function
vmem_scalar_write:
  global_store_dword v0, v1, s[4:5]
  s_mov_b32 s4, 0
  s_endpgm
.size vmem_scalar_write, .-vmem_scalar_write

.type vmem_saveexec,@function
vmem_saveexec:
  global_store_dword v0, v1, s[4:5]
  s_and_saveexec_b32 s0, s1
  s_endpgm
.size vmem_saveexec, .-vmem_saveexec
