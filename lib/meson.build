# The product. Each folder adds to these.
lib_sources = files(
  'baseline.c',
  'baseline_file.c',
  'catalog.c',
  'check.c',
  'checker.c',
  'configuration.c',
  'document.c',
  'finding.c',
  'list.c',
  'matching.c',
  'names.c',
  'options.c',
  'outcome.c',
  'patterns.c',
  'request.c',
  'sched.c',
  'timing.c',
  'waivers.c',
)
lib_deps = [
  core,
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  dependency('yaml-0.1'),
]
subdir('diff')
subdir('disasm')
subdir('fix')
subdir('rank')
subdir('report')
subdir('sweep')
