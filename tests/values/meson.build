
foreach name : ['lanes', 'paths', 'regions', 'runs', 'terms', 'value']
  test(
    name,
    executable('test-' + name, name + '.c', dependencies: test_support, build_by_default: false),
    suite: 'values',
  )
endforeach
