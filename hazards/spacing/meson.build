core_sources += files(
  'filter.c',
  'plan.c',
  'spacing.c',
)
