lib_sources += files(
  'diagnostic.c',
  'gcc.c',
  'github.c',
  'json.c',
  'json_writer.c',
  'pattern_text.c',
  'sarif.c',
  'shortlist.c',
  'tally.c',
  'text.c',
  'workspace.c',
)
subdir('sched')
