core_sources += files(
  'banks.c',
  'cost.c',
  'model.c',
  'occupancy.c',
  'route.c',
  'schedule.c',
  'simd.c',
  'summary.c',
  'wave.c',
  'work.c',
  'workgroup.c',
)
