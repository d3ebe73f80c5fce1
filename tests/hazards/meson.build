foreach name : [
  'barrier_counts',
  'cases',
  'counters',
  'cures',
  'distances',
  'examples',
  'former_names',
  'lds',
  'lds_bounds',
  'lds_calls',
  'ordering',
  'properties',
  'races',
  'setup',
  'severities',
]
  test(
    name,
    executable('test-' + name, name + '.c', dependencies: test_support, build_by_default: false),
    workdir: meson.current_source_dir(),
    suite: 'hazards',
    timeout: 300,
  )
endforeach
