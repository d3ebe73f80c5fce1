core_sources += files(
  'events.c',
  'footprint.c',
  'lanes.c',
  'lds.c',
  'map.c',
  'meetings.c',
  'search.c',
  'severity.c',
)
