core_sources += files(
  'codec.c',
  'debug.c',
  'debug_image.c',
  'descriptor.c',
  'directory.c',
  'elf_file.c',
  'formats.c',
  'formats/ar.c',
  'formats/bundle.c',
  'formats/code_object.c',
  'formats/compressed.c',
  'formats/compressed_bundle.c',
  'formats/host.c',
  'formats/kpack.c',
  'formats/lfs_pointer.c',
  'formats/libarchive.c',
  'formats/offload.c',
  'found.c',
  'functions.c',
  'import.c',
  'input.c',
  'metadata.c',
  'object.c',
  'packed.c',
  'relocations.c',
  'source.c',
  'store.c',
  'stream.c',
  'unnamed.c',
  'walk.c',
)

core_deps += [
  dependency('libelf'),
  dependency('zlib'),
  dependency('msgpack', 'msgpack-c'),
  cc.find_library('dl', required: false),
]
# These are loaded on first use (see import.h), so only their headers are needed here.
foreach name : ['libarchive', 'libdw', 'libzstd']
  core_deps += dependency(name).partial_dependency(compile_args: true, includes: true)
endforeach
