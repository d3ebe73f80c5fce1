define amdgpu_cs void @shader() {
  ret void
}

define amdgpu_gfx void @helper() {
  ret void
}

define amdgpu_kernel void @kernel() {
  ret void
}
