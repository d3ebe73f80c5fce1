lib_sources += files(
  'changes.c',
  'diff.c',
  'versions.c',
)
