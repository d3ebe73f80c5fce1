core_sources += files(
  'errata.c',
)
