lib_sources += files(
  'changes.c',
  'cycles.c',
  'diff.c',
  'loops.c',
  'versions.c',
)
