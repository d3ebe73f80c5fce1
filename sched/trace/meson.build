core_sources += files(
  'measured.c',
  'rows.c',
)
