lib_sources += files(
  'json.c',
  'lines.c',
  'listing.c',
  'page.c',
  'text.c',
)
lib_sources += custom_target(
  input: ['page.html', 'page.js'],
  output: 'assets.h',
  command: [python, files('embed.py'), '@OUTPUT@', '@INPUT@'],
)
