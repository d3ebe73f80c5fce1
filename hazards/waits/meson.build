core_sources += files(
  'claims.c',
  'conflicts.c',
  'edges.c',
  'inflight.c',
  'lanes.c',
  'waits.c',
)
