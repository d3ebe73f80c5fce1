lib_sources += files(
  'ordered.c',
  'selection.c',
  'sweep.c',
)
