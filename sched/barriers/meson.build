core_sources += files(
  'barriers.c',
  'cost.c',
  'mask.c',
  'pipeline.c',
)
