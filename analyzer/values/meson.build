core_sources += files(
  'conditions.c',
  'evaluator.c',
  'facts.c',
  'launch.c',
  'paths.c',
  'slice.c',
  'terms.c',
  'trip_counts.c',
  'unfold.c',
  'value.c',
  'value_domain.c',
  'values.c',
)
