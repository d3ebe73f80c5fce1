lib_sources += files(
  'fix.c',
  'guard.c',
  'lines.c',
  'offsets.c',
  'patch.c',
  'rounds.c',
)
