core_sources += files(
  'analysis.c',
  'check.c',
  'describe.c',
  'engines.c',
  'fingerprint.c',
  'former_names.c',
  'kinds.c',
  'plan.c',
  'rule_list.c',
)
subdir('barriers')
subdir('errata')
subdir('events')
subdir('lds')
subdir('ordering')
subdir('rules')
subdir('setup')
subdir('spacing')
subdir('waits')

# Only its header is used, inlined.
core_deps += dependency('libxxhash').partial_dependency(compile_args: true, includes: true)
