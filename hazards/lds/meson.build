core_sources += files(
  'events.c',
  'footprint.c',
  'lds.c',
  'meetings.c',
  'search.c',
  'severity.c',
)
