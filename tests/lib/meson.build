test(
  'library',
  executable(
    'test_library', 'test_library.c',
    dependencies: [libwavelint_dep, test_support],
    build_by_default: false,
  ),
  suite: 'lib',
)

foreach name : ['baseline', 'check', 'ci_formats', 'fix', 'sweep', 'waivers']
  test(
    name, python,
    args: ['-m', 'unittest', 'test_' + name],
    env: cli_test_env,
    workdir: meson.current_source_dir(),
    depends: wavelint,
    suite: 'lib',
    timeout: 300,
  )
endforeach
