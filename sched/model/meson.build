core_sources += files(
  'banks.c',
  'cost.c',
  'model.c',
  'occupancy.c',
  'route.c',
  'schedule.c',
  'share.c',
  'summary.c',
  'wave.c',
)
