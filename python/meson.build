# The package is put together in the build folder, so that PYTHONPATH=build/python finds it.
# With no extension module it is pure to Meson, and one wheel serves every version of Python.
if get_option('python')
  site_packages = import('python').find_installation(pure: true).get_install_dir()
  install_data('wavelint.pth', install_dir: site_packages, install_tag: 'python-runtime')
endif
subdir('wavelint')
