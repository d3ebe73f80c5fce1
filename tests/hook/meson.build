hook_loader = executable(
  'loader', 'driver.c', 'loader.c',
  include_directories: includes,
  dependencies: [dependency('threads'), cc.find_library('dl', required: false)],
  export_dynamic: true,
  build_by_default: false,
)
test(
  'command', python,
  args: files('test_command.py'),
  env: cli_test_env,
  depends: wavelint,
  suite: 'hook',
  timeout: 300,
)
test(
  'runtime', python,
  args: [files('test_runtime.py'), hook_loader],
  env: cli_test_env,
  depends: wavelint,
  suite: 'hook',
  timeout: 300,
)
