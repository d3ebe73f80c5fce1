core_sources += files(
  'reservations.c',
  'conflicts.c',
  'edges.c',
  'inflight.c',
  'lanes.c',
  'waits.c',
)
