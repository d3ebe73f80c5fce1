lib_sources += files(
  'assembly.c',
  'descriptor.c',
  'disasm.c',
  'labels.c',
  'listing.c',
  'metadata.c',
  'statements.c',
  'trial.c',
)
