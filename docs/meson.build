# The man page and the completions are made from the program's --help, so they cannot drift from
# it. That takes running the program, which a cross build may not be able to do.
if meson.can_run_host_binaries()
  datadir = get_option('datadir')
  manual = custom_target(
    'manual',
    input: '../scripts/manual/generate.py',
    output: ['wavelint.1', 'wavelint.bash', '_wavelint', 'wavelint.fish'],
    command: [python, '-B', '@INPUT@', wavelint, '@OUTPUT@'],
    depend_files: '../scripts/manual/interface.py',
    install: true,
    install_dir: [
      get_option('mandir') / 'man1',
      datadir / 'bash-completion/completions',
      datadir / 'zsh/site-functions',
      datadir / 'fish/vendor_completions.d',
    ],
  )
endif
