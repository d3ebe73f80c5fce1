project(
  'wavelint', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
python = find_program('python3')
embed = [python, files('scripts/embed.py'), '@OUTPUT@', '@INPUT@']
add_project_arguments(
  '-D_GNU_SOURCE', '-DWL_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all', language: 'c')
endif
# Without it, counting bits is a library call. Every x86-64 processor since 2008 has it.
if host_machine.cpu_family() == 'x86_64'
  add_project_arguments('-mpopcnt', language: 'c')
endif
# Packing small fields into vectors makes loads wait for the narrow stores before them.
add_project_arguments(cc.get_supported_arguments('-fno-tree-slp-vectorize'), language: 'c')
includes = include_directories('.', 'include')

# Each folder adds to these. Generated headers are listed apart so that every user waits for them.
core_sources = []
core_headers = []
core_deps = [dependency('threads')]
subdir('analyzer/base')
subdir('analyzer/isa')
subdir('analyzer/load')
subdir('analyzer/flow')
subdir('analyzer/values')
subdir('hazards')
subdir('sched')
subdir('drm')

# Link-time optimization makes `check` about 6% faster. Test programs link the ordinary code that
# lies beside it in each object, because every one of them would take half a minute longer.
lto_compile = []
lto_link = []
if cc.get_id() == 'gcc' and get_option('optimization') == '3' and not get_option('b_lto')
  lto_compile = ['-flto', '-ffat-lto-objects']
  lto_link = ['-flto=auto']
  # `rep stos` is slow to start, and most of what is cleared is a few hundred bytes.
  lto_compile += cc.get_supported_arguments('-mstringop-strategy=libcall')
endif

core_library = static_library(
  'wavelint-core', core_sources, core_headers,
  c_args: lto_compile,
  include_directories: includes,
  dependencies: core_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core = declare_dependency(
  link_with: core_library,
  sources: core_headers,
  include_directories: includes,
  dependencies: core_deps,
)

subdir('lib')
product_library = static_library(
  'wavelint-product', lib_sources,
  c_args: lto_compile,
  dependencies: lib_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
product = declare_dependency(link_with: product_library, dependencies: lib_deps)

subdir('include')
subdir('hook')
subdir('cli')
# Defined here so that it lands at the top of the build directory.
wavelint = executable(
  'wavelint', cli_sources,
  c_args: lto_compile,
  link_args: lto_link,
  dependencies: product,
  install: true,
  install_tag: 'bin',
)
subdir('python')
subdir('samples')
subdir('docs')
subdir('tests')
