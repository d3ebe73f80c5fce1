math = cc.find_library('m')
benchmark_tools = [
  executable(
    'stopwatch', 'stopwatch.c',
    include_directories: includes,
    dependencies: math,
    build_by_default: false,
  ),
  executable(
    'library_call', 'library_call.c',
    include_directories: includes,
    dependencies: [libwavelint_dep, math],
    build_by_default: false,
  ),
]

foreach part : ['small', 'large', 'commands', 'texts', 'threads', 'scaling', 'own']
  benchmark(
    part, python,
    args: ['-B', files('benchmark.py'), meson.project_build_root(), part],
    depends: [wavelint, python_package, benchmark_tools],
    timeout: 0,
  )
endforeach
