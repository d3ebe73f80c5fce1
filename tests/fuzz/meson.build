# Each harness is fuzz_NAME.c, listed here with what it links. See docs/fuzzing.md.
fuzzers = {
  'analyses': core,
  'assembly': core,
  'baseline': product,
  'check': product,
  'configuration': product,
  'containers': core,
  'disassembly': core,
  'object': core,
  'rewriter': product,
  'trace': product,
  'triton': core,
}

foreach name, library : fuzzers
  executable(
    'fuzz-' + name, 'fuzz_@0@.c'.format(name),
    name in ['check', 'rewriter'] ? ['mutate_code.c'] : [],
    dependencies: library,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
