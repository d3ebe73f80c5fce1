core_sources += files(
  'acquire.c',
  'caches.c',
  'ordering.c',
  'origins.c',
  'polls.c',
  'protocol.c',
  'release.c',
)
