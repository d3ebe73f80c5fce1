core_sources += files(
  'callers.c',
  'follow.c',
  'graph.c',
  'jumps.c',
  'loops.c',
  'modes.c',
  'trace.c',
)

# Known values, and paths that cannot run.
core_sources += files(
  'evaluator.c',
  'launch.c',
  'lds_access.c',
  'operation.c',
  'paths.c',
  'slice.c',
  'tails.c',
  'terms.c',
  'unfold.c',
  'value.c',
  'value_domain.c',
  'values.c',
)
