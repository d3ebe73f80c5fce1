cli_sources = files(
  'check.c',
  'client.c',
  'diff.c',
  'disasm.c',
  'explain.c',
  'extract.c',
  'fix.c',
  'list.c',
  'main.c',
  'messages.c',
  'options.c',
  'output.c',
  'overwrite.c',
  'rank.c',
  'rules.c',
  'run.c',
  'run_origin.c',
  'run_process.c',
  'run_report.c',
  'run_service.c',
  'run_spool.c',
  'sched.c',
  'signals.c',
  'time_commands.c',
)
if libdrm.found()
  cli_sources += files(
    'devices.c',
    'time.c',
    'time_call.c',
    'time_choice.c',
    'time_report.c',
    'time_safety.c',
  )
else
  cli_sources += files('time_absent.c')
endif
cli_sources += custom_target(input: hook, output: 'hook_image.h', command: embed)
