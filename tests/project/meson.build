# The suite `install` links the library into programs that are not sanitized, or builds its own.
foreach name, suite : {
  'layers': 'project',
  'manual': 'project',
  'packages': 'project',
  'recipes': 'project',
  'samples': 'project',
  'install': 'install',
  'release': 'install',
}
  test(
    name, python,
    args: ['-B', files('test_@0@.py'.format(name))],
    env: {'WAVELINT_BUILD': meson.project_build_root()},
    depends: [wavelint, libwavelint, manual],
    suite: suite,
    timeout: 600,
  )
endforeach
