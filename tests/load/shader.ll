; PAL metadata names one entry for each stage: the last.
define amdgpu_kernel void @kernel() {
  ret void
}

define amdgpu_gfx void @helper() {
  ret void
}

define amdgpu_cs void @shader() {
  ret void
}
