core_sources += files(
  'least_time.c',
  'risk.c',
)
