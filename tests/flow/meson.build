
foreach name : ['calls', 'follow', 'loops', 'walk']
  test(
    name,
    executable('test-' + name, name + '.c', dependencies: test_support, build_by_default: false),
    suite: 'flow',
  )
endforeach
