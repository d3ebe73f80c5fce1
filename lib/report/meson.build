lib_sources += files(
  'diagnostic.c',
  'github.c',
  'json.c',
  'json_writer.c',
  'sarif.c',
  'tally.c',
  'text.c',
  'workspace.c',
)
subdir('sched')
