core_sources += files(
  'claims.c',
  'inflight.c',
  'waits.c',
)
