core_sources += files(
  'allocation.c',
  'callees.c',
  'calls.c',
  'control.c',
  'launch.c',
  'propagation.c',
  'resolver.c',
  'scratch.c',
  'setup.c',
  'survey.c',
  'taint.c',
  'unset.c',
)
