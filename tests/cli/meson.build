# Any folder's Python tests can import support.py under this environment.
cli_test_env = environment({
  'WAVELINT': wavelint.full_path(),
  'LLVM_MC': llvm_mc.full_path(),
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
})

foreach name : [
  'baseline',
  'check',
  'ci_formats',
  'fix',
  'listings',
  'output',
  'sweep',
  'usage',
  'waivers',
]
  test(
    name, python,
    args: ['-m', 'unittest', 'test_' + name],
    env: cli_test_env,
    depends: wavelint,
    suite: 'cli',
    timeout: 300,
  )
endforeach
