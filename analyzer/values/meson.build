core_sources += files(
  'evaluator.c',
  'launch.c',
  'paths.c',
  'slice.c',
  'tails.c',
  'terms.c',
  'unfold.c',
  'value.c',
  'value_domain.c',
  'values.c',
)
