python_test_env = cli_test_env
python_test_env.append('PYTHONPATH', meson.project_build_root() / 'python')
# Python is not sanitized, so launch.py has the sanitizer's runtime loaded first.
if get_option('b_sanitize').contains('address')
  python_test_env.set(
    'WAVELINT_SANITIZER',
    run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true).stdout().strip(),
  )
endif

foreach name, suite : {'calls': 'python', 'triton': 'python', 'wheel': 'install'}
  test(
    name, python,
    args: files('launch.py', 'test_@0@.py'.format(name)),
    env: python_test_env,
    depends: [wavelint, python_package],
    suite: suite,
    timeout: 900,
    priority: name == 'wheel' ? 1 : 0,
  )
endforeach
benchmark(
  'triton', python,
  args: files('launch.py', 'triton_overhead.py'),
  env: python_test_env,
  depends: python_package,
  timeout: 600,
)
