lib_sources += files(
  'json.c',
  'lines.c',
  'listing.c',
  'text.c',
)
subdir('page')
