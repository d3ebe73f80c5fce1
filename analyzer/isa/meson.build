isa_tables = files('tables/operations.txt', 'tables/processors.txt')
isa_generator = files('generator/processors.py', 'generator/text.py')
isa_generated = custom_target(
  'isa-tables',
  input: 'generator/generate.py',
  output: ['feature_list.h', 'ops.h', 'processors.inc'],
  command: [python, '-B', '@INPUT@', meson.current_source_dir() / 'tables', '@OUTDIR@'],
  depend_files: isa_tables + isa_generator,
)

core_headers += [isa_generated[0], isa_generated[1]]
core_sources += isa_generated[2]
core_sources += files('target.c')
