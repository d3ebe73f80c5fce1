core_sources += files(
  'barriers.c',
  'cost.c',
  'pipeline.c',
)
