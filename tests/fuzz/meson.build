# Each harness is fuzz_NAME.c, listed here with what it links. See docs/fuzzing.md.
fuzzers = {
  'analyses': {},
  'assembly': {},
  'baseline': {'sources': [lib_sources, files('../../analyzer/base/text.c', '../../cli/messages.c', '../../cli/options.c', '../../cli/output.c')], 'dependencies': lib_deps},
  'configuration': {'sources': [lib_sources, files('../../analyzer/base/text.c', '../../cli/messages.c', '../../cli/options.c', '../../cli/output.c')], 'dependencies': lib_deps},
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
