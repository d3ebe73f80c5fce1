isa_tables = files(
  'tables/dual.txt', 'tables/encodings.txt', 'tables/names.txt', 'tables/processors.txt',
  'tables/instructions/buffer.txt', 'tables/instructions/compare.txt',
  'tables/instructions/flat.txt', 'tables/instructions/image.txt', 'tables/instructions/lds.txt',
  'tables/instructions/matrix.txt', 'tables/instructions/scalar.txt',
  'tables/instructions/unlisted.txt', 'tables/instructions/vector.txt',
)
isa_generator = files(
  'generator/dual.py', 'generator/image.py', 'generator/layouts.py', 'generator/maps.py',
  'generator/matrix.py', 'generator/memory.py', 'generator/modifiers.py', 'generator/pools.py',
  'generator/processors.py', 'generator/registers.py', 'generator/rows.py', 'generator/scalar.py',
  'generator/shape.py', 'generator/templates.py', 'generator/text.py', 'generator/vector.py',
)
isa_generated = custom_target(
  'isa-tables',
  input: 'generator/generate.py',
  output: ['feature_list.h', 'ops.h', 'processors.inc', 'tables.c'],
  command: [python, '-B', '@INPUT@', meson.current_source_dir() / 'tables', '@OUTDIR@'],
  depend_files: isa_tables + isa_generator,
)

core_headers += [isa_generated[0], isa_generated[1]]
core_sources += [isa_generated[2], isa_generated[3]]
core_sources += files('counters.c', 'lds_access.c', 'operation.c', 'operator.c')
core_sources += files(
  'constants.c', 'decode.c', 'fields.c', 'image.c', 'print.c', 'spell.c',
  'target.c', 'templates.c',
)
