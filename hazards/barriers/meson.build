core_sources += files(
  'counts.c',
  'routes.c',
  'split.c',
)
