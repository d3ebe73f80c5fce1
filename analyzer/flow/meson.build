core_sources += files(
  'callers.c',
  'follow.c',
  'graph.c',
  'jumps.c',
  'loops.c',
  'modes.c',
  'trace.c',
  'walk.c',
)
