lib_sources += files(
  'builds.c',
  'rank.c',
  'table.c',
)
