if get_option('fuzz')
  subdir('fuzz')
endif

cmocka = dependency('cmocka', required: get_option('tests'))
llvm_mc = find_program('llvm-mc-22', required: get_option('tests'))
if not (cmocka.found() and llvm_mc.found())
  subdir_done()
endif

core_without_lto = declare_dependency(dependencies: core, link_args: lto_link == [] ? [] : '-fno-lto')
test_support = declare_dependency(
  link_with: static_library(
    'test-support', 'support/assemble.c', 'support/checked.c',
    c_args: '-DWL_LLVM_MC="@0@"'.format(llvm_mc.full_path()),
    dependencies: [core, cmocka],
    build_by_default: false,
  ),
  dependencies: [core_without_lto, cmocka],
)

# Any folder's Python tests can import support.py under this environment.
cli_test_env = environment({
  'WAVELINT': wavelint.full_path(),
  'LLVM_MC': llvm_mc.full_path(),
  'PYTHONPATH': meson.current_source_dir() / 'support',
  'PYTHONDONTWRITEBYTECODE': '1',
})

subdir('isa')
subdir('load')
subdir('flow')
subdir('values')
subdir('hazards')
subdir('sched')
subdir('drm')
subdir('lib')
subdir('cli')
subdir('hook')
subdir('python')
subdir('project')
subdir('benchmark')
