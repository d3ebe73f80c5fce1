# What the commands share. The fuzzers link this too.
cli_sources = files(
  'baseline.c',
  'catalog.c',
  'configuration.c',
  'delivery.c',
  'diagnostic.c',
  'document.c',
  'extract.c',
  'json.c',
  'messages.c',
  'names.c',
  'options.c',
  'output.c',
  'parcel.c',
  'report_github.c',
  'report_json.c',
  'report_sarif.c',
  'report_text.c',
  'selection.c',
  'sweep.c',
  'tally.c',
  'text.c',
  'waivers.c',
  'workspace.c',
)
cli_deps = [
  core,
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  dependency('yaml-0.1'),
]

command_sources = files(
  'check.c',
  'disasm.c',
  'explain.c',
  'list.c',
  'main.c',
  'rules.c',
)
