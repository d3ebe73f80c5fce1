foreach name : ['any_bytes', 'newer', 'operands', 'properties', 'target']
  test(
    name,
    executable(
      'test-' + name, name + '.c', 'decoded.c',
      dependencies: test_support,
      build_by_default: false,
    ),
    suite: 'isa',
    timeout: 120,
  )
endforeach

decode_lines = executable(
  'decode-lines', 'decode_lines.c',
  dependencies: core_without_lto,
  build_by_default: false,
)
isa_source = meson.project_source_root() / 'analyzer/isa'
foreach name : ['generator', 'rows']
  test(
    name,
    python,
    args: ['-B', files('test_' + name + '.py')],
    env: {
      'DECODE_LINES': decode_lines.full_path(),
      'LLVM_MC': llvm_mc.full_path(),
      'PYTHONPATH': isa_source / 'generator' + ':' + isa_source / 'import',
    },
    depends: decode_lines,
    suite: 'isa',
    timeout: 300,
  )
endforeach
