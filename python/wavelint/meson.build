package_sources = files(
  '__init__.py',
  '_commands.py',
  '_errors.py',
  '_import_hook.py',
  '_inputs.py',
  '_library.py',
  '_prune.py',
  '_reports.py',
  '_watch.py',
  'py.typed',
  'pytest_plugin.py',
)

fs = import('fs')
python_package = []
foreach source : package_sources
  python_package += fs.copyfile(source)
endforeach
python_package += custom_target(
  input: libwavelint,
  output: 'libwavelint.so',
  command: ['cp', '@INPUT@', '@OUTPUT@'],
  build_by_default: true,
  install: get_option('python'),
  install_dir: get_option('python') ? site_packages / 'wavelint' : false,
  install_tag: 'python-runtime',
)
if get_option('python')
  install_data(
    package_sources,
    install_dir: site_packages / 'wavelint',
    install_tag: 'python-runtime',
  )
endif
