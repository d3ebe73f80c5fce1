drm_tests = ['absent']
drm_test_env = {
  'WAVELINT': wavelint.full_path(),
  'LLVM_MC': llvm_mc.full_path(),
  'PYTHONPATH': meson.current_source_dir() + ':' + meson.current_source_dir() / '..' / 'support',
  'PYTHONDONTWRITEBYTECODE': '1',
}
drm_test_needs = [wavelint]

if libdrm.found()
  clang = find_program('clang-22', required: get_option('tests'))
  if not clang.found()
    subdir_done()
  endif
  stand_in = shared_module(
    'stand-in-driver',
    'driver/dispatch.c',
    'driver/memory.c',
    'driver/requests.c',
    'driver/ring.c',
    'driver/settings.c',
    include_directories: includes,
    dependencies: libdrm_headers,
    build_by_default: false,
  )
  drm_tests = ['calls', 'devices', 'dispatch', 'failures', 'timing']
  drm_test_env += {'CLANG': clang.full_path(), 'STAND_IN': stand_in.full_path()}
  drm_test_needs += stand_in

  test(
    'parts',
    executable('test-drm-parts', 'test_parts.c', dependencies: test_support, build_by_default: false),
    suite: 'drm',
  )
  # Skipped without a GPU. With one, it is alone on it.
  test(
    'hardware', python,
    args: files('test_hardware.py'),
    env: drm_test_env,
    depends: wavelint,
    is_parallel: false,
    suite: 'hardware',
    timeout: 300,
  )
endif

foreach name : drm_tests
  test(
    name, python,
    args: ['-m', 'unittest', 'test_' + name],
    env: drm_test_env,
    depends: drm_test_needs,
    suite: 'drm',
    timeout: 300,
  )
endforeach
