core_sources += files(
  'events.c',
)
