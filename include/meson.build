exports = files('libwavelint.map')
libwavelint = shared_library(
  'wavelint',
  link_whole: product_library,
  version: meson.project_version(),
  soversion: 0,
  dependencies: lib_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'libwavelint.map', lto_link],
  link_depends: exports,
  install: true,
)
libwavelint_dep = declare_dependency(link_with: libwavelint, include_directories: '.')
meson.override_dependency('wavelint', libwavelint_dep)

install_headers('wavelint.h')
import('pkgconfig').generate(
  name: 'wavelint',
  description: 'Finds missing waits and wait states in AMD GPU code',
  libraries: ['-L${libdir}', '-lwavelint'],
)
