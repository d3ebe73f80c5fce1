fs = import('fs')
llvm_bin = fs.parent(run_command('realpath', llvm_mc.full_path(), check: true).stdout().strip())
llvm_tools = {}
foreach name : ['clang', 'llc', 'llvm-objcopy', 'ld.lld', 'clang-offload-bundler']
  llvm_tools += {name: find_program(llvm_bin / name, required: get_option('tests'))}
  if not llvm_tools[name].found()
    subdir_done()
  endif
endforeach

compiled = {}
foreach name, options : {
  'dwarf4.co': ['-gdwarf-4'],
  'dwarf5.co': ['-gdwarf-5'],
  'sections.o': ['-g', '-c', '-ffunction-sections'],
  'sections-zlib.o': ['-g', '-c', '-ffunction-sections', '-gz=zlib'],
}
  compiled += {name: custom_target(
    name, input: 'inlined.cl', output: name,
    command: [llvm_tools['clang'], '--target=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-nogpulib',
              '-O2', options, '@INPUT@', '-o', '@OUTPUT@'],
  )}
endforeach
load_fixtures = [compiled['dwarf4.co'], compiled['sections.o'], compiled['sections-zlib.o']]

foreach name, option : {
  'zlib.co': '--compress-debug-sections=zlib',
  'zstd.co': '--compress-debug-sections=zstd',
  'stripped.co': '--strip-all',
  'no-sections.co': '--strip-sections',
}
  load_fixtures += custom_target(
    name, input: compiled['dwarf5.co'], output: name,
    command: [llvm_tools['llvm-objcopy'], option, '@INPUT@', '@OUTPUT@'],
  )
endforeach

foreach name, system : {'pal.o': 'amdpal', 'mesa.o': 'mesa3d'}
  load_fixtures += custom_target(
    name, input: 'shader.ll', output: name,
    command: [llvm_tools['llc'], '-mtriple=amdgcn-amd-' + system, '-mcpu=gfx1100',
              '-filetype=obj', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

foreach name : ['assembly', 'compiled', 'launch', 'object']
  test(
    name,
    executable(
      'test-' + name, 'test_@0@.c'.format(name), 'loading.c',
      c_args: '-DWL_SOURCE_DIRECTORY="@0@"'.format(meson.current_source_dir()),
      dependencies: test_support,
      build_by_default: false,
    ),
    depends: load_fixtures,
    workdir: meson.current_build_dir(),
    suite: 'load',
    timeout: 300,
  )
endforeach

foreach name : ['assemblers', 'containers', 'includes', 'limits', 'paths']
  test(
    name, python,
    args: ['-m', 'unittest', 'test_' + name],
    env: {
      'WAVELINT': wavelint.full_path(),
      'LLVM_MC': llvm_mc.full_path(),
      'LLVM_BIN': llvm_bin,
      'SANITIZED': get_option('b_sanitize') == 'none' ? '' : '1',
      'PYTHONPATH': meson.current_source_dir() + ':' + meson.project_source_root() / 'tests/support',
      'PYTHONDONTWRITEBYTECODE': '1',
    },
    depends: wavelint,
    suite: 'load',
    timeout: 300,
  )
endforeach
