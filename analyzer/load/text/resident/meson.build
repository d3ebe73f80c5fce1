# It is loaded into the user's assembler, which has no sanitizer's runtime. The library carries it,
# and so finds it however it was installed.
preload = shared_module(
  'preload', 'preload.c',
  name_prefix: '',
  c_args: '-fno-sanitize=all',
  override_options: ['b_sanitize=none'],
  include_directories: includes,
  dependencies: cc.find_library('dl', required: false),
)
core_sources += files('resident.c')
core_sources += custom_target(input: preload, output: 'preload_image.h', command: embed)
