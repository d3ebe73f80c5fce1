lib_sources += files(
  'excerpts.c',
  'page.c',
)
lib_sources += custom_target(
  input: [
    'head.html', 'style.css', 'body.html',
    'data.js', 'place.js', 'words.js', 'panes.js', 'timeline.js', 'summary.js', 'main.js',
  ],
  output: 'assets.h',
  command: embed,
)
