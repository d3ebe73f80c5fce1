# Each harness is fuzz_NAME.c, listed here with what it links. See docs/fuzzing.md.
fuzzers = {
  'analyses': {},
  'assembly': {},
  'baseline': {'sources': cli_sources, 'dependencies': cli_deps},
  'configuration': {'sources': cli_sources, 'dependencies': cli_deps},
  'containers': {},
  'object': {},
}

foreach name, extra : fuzzers
  executable(
    'fuzz-' + name, 'fuzz_@0@.c'.format(name), extra.get('sources', []),
    dependencies: [core, extra.get('dependencies', [])],
    link_args: '-fsanitize=fuzzer',
  )
endforeach
