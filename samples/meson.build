check_buffer_sample = executable('check_buffer', 'check_buffer.c', dependencies: libwavelint_dep)
