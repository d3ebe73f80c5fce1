lib_sources += files(
  'emitter.c',
  'item.c',
  'selection.c',
  'sweep.c',
  'threads.c',
)
