core_sources += files(
  'advice.c',
  'arithmetic.c',
  'chains.c',
  'guards.c',
  'modes.c',
  'needed_waits.c',
  'needless_guards.c',
  'products.c',
  'resources.c',
  'rules.c',
)
