# Only the headers: the library is loaded when `time` or `devices` first needs it.
libdrm = dependency('libdrm_amdgpu', version: '>=2.4.110', required: get_option('drm'))
if not libdrm.found()
  subdir_done()
endif

libdrm_headers = libdrm.partial_dependency(compile_args: true, includes: true)
core_deps += libdrm_headers
core_sources += files(
  'arguments.c',
  'call.c',
  'chips.c',
  'device.c',
  'fill.c',
  'fp8.c',
  'gpu.c',
  'image.c',
  'kernarg.c',
  'launch.c',
  'node.c',
  'pm4.c',
  'scratch.c',
  'timing.c',
)
