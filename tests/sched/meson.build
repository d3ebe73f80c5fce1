test(
  'occupancy',
  executable('test-occupancy', 'occupancy.c', dependencies: test_support, build_by_default: false),
  suite: 'sched',
)

test(
  'risk',
  executable('test-risk', 'risk.c', dependencies: test_support, build_by_default: false),
  suite: 'sched',
)

names = ['advice', 'barriers', 'diff', 'diff_cycles', 'guards', 'model',
  'page', 'rank', 'repeats', 'source', 'views', 'workgroup']
foreach name : names
  test(
    name, python,
    args: ['-m', 'unittest', 'test_' + name],
    env: cli_test_env,
    workdir: meson.current_source_dir(),
    depends: wavelint,
    suite: 'sched',
    timeout: 300,
  )
endforeach

# Debian's Selenium is for Debian's Python, which need not be the first on PATH.
foreach candidate : [python, find_program('/usr/bin/python3', required: false)]
  if candidate.found() and run_command(candidate, '-c', 'import selenium', check: false).returncode() == 0
    test(
      'page_in_browser', candidate,
      args: ['-m', 'unittest', 'test_page_in_browser'],
      env: cli_test_env,
      workdir: meson.current_source_dir(),
      depends: wavelint,
      suite: 'sched',
      timeout: 300,
    )
    break
  endif
endforeach
