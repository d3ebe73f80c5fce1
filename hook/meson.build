# It needs only the C library, so it cannot clash with what the user's program has loaded. The
# program carries it, and so finds it however it was installed.
hook = shared_module(
  'wavelint-hook', 'exchange.c', 'tool.c',
  include_directories: includes,
  dependencies: cc.find_library('dl', required: false),
  gnu_symbol_visibility: 'hidden',
  # A program may keep an extension's table, with a function of ours, past hsa_shut_down().
  link_args: '-Wl,-z,nodelete',
)
