foreach name : ['examples', 'lds']
  test(
    name,
    executable('test-' + name, name + '.c', dependencies: test_support, build_by_default: false),
    suite: 'hazards',
    timeout: 300,
  )
endforeach
