# A sanitizer has its own malloc(), which test_memory.c would replace.
foreach name : ['library', 'calls'] + (get_option('b_sanitize') == 'none' ? ['memory'] : [])
  test(
    name,
    executable(
      'test_' + name, 'test_@0@.c'.format(name),
      dependencies: [libwavelint_dep, test_support],
      build_by_default: false,
    ),
    suite: 'lib',
    timeout: 120,
  )
endforeach

foreach name : [
  'baseline', 'check', 'ci_formats', 'disasm', 'fix', 'fix_binary', 'fix_distances', 'matching',
  'names', 'only_target', 'patterns', 'places', 'properties', 'sweep', 'version1', 'waivers',
]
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
