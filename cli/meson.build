# What the commands share. The fuzzers link this too.
cli_sources = files(
  'baseline.c',
  'catalog.c',
  'checking.c',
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
  'diff.c',
  'diff_read.c',
  'diff_report.c',
  'disasm.c',
  'explain.c',
  'fix.c',
  'fix_diff.c',
  'fix_guard.c',
  'fix_lines.c',
  'fix_offsets.c',
  'fix_rounds.c',
  'list.c',
  'main.c',
  'rules.c',
  'sched.c',
  'sched_json.c',
  'sched_listing.c',
  'sched_page.c',
  'sched_task.c',
  'sched_text.c',
)
command_sources += custom_target(
  input: ['sched_page.html', 'sched_page.js'],
  output: 'sched_assets.h',
  command: [python, files('sched_embed.py'), '@OUTPUT@', '@INPUT@'],
)
command_sources += files('time_commands.c')
if libdrm.found()
  command_sources += files(
    'devices.c',
    'time.c',
    'time_call.c',
    'time_choice.c',
    'time_report.c',
    'time_safety.c',
  )
else
  command_sources += files('time_absent.c')
endif
