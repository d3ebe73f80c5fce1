lib_sources += files(
  'changes.c',
  'versions.c',
)
