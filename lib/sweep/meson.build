lib_sources += files(
  'emitter.c',
  'selection.c',
  'sweep.c',
  'threads.c',
)
