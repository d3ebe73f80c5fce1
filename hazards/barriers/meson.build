core_sources += files(
  'counts.c',
  'races.c',
  'routes.c',
  'split.c',
  'suspects.c',
  'touches.c',
)
