foreach name : ['launch', 'listings', 'output', 'overwrite', 'usage']
  test(
    name, python,
    args: ['-m', 'unittest', 'test_' + name],
    env: cli_test_env,
    workdir: meson.current_source_dir(),
    depends: wavelint,
    suite: 'cli',
    timeout: 300,
  )
endforeach
