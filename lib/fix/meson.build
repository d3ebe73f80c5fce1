lib_sources += files(
  'guard.c',
  'lines.c',
  'offsets.c',
  'patch.c',
  'rounds.c',
)
