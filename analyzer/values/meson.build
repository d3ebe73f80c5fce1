core_sources += files(
  'conditions.c',
  'course.c',
  'evaluator.c',
  'expansion.c',
  'facts.c',
  'forecast.c',
  'formula.c',
  'launch.c',
  'likely_size.c',
  'memory.c',
  'paths.c',
  'readings.c',
  'regions.c',
  'runs.c',
  'sampling.c',
  'slice.c',
  'terms.c',
  'trip_counts.c',
  'unfold.c',
  'value.c',
  'value_domain.c',
  'values.c',
  'variation.c',
)

# Only its header is used, inlined.
core_deps += dependency('libxxhash').partial_dependency(compile_args: true, includes: true)
