core_sources += files(
  'filter.c',
  'openings.c',
  'plan.c',
  'spacing.c',
)
