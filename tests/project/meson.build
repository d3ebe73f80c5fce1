project_environment = {'WAVELINT_BUILD': meson.project_build_root()}
foreach name : ['layers']
  test(
    name, python,
    args: files('test_@0@.py'.format(name)),
    env: project_environment,
    suite: 'project',
    timeout: 300,
  )
endforeach
