# What the commands share. The fuzzers link this too.
cli_sources = files(
  'json.c',
  'messages.c',
  'names.c',
  'options.c',
  'output.c',
  'text.c',
)
cli_deps = [core, cc.find_library('iberty', has_headers: 'libiberty/demangle.h')]

command_sources = files(
  'main.c',
)
