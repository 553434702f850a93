project(
  'tfgraph_lite',
  'cpp',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>=0.60',
  default_options: ['cpp_std=c++17', 'buildtype=release', 'warning_level=3', 'unity=on', 'unity_size=100'],
)

tfgraph_lite_dep = declare_dependency(include_directories: include_directories('include'))
meson.override_dependency('tfgraph_lite', tfgraph_lite_dep)

# Meson has no globs. After adding a source file, run `meson setup --reconfigure`.
list_sources = find_program('tools/list_sources.py')

# The pieces that cmake/pieces.cmake describes.
load_layers = ['base', 'view', 'stream', 'graph', 'text', 'ops', 'model', 'io', 'infer']
not_for_loading = ['assets', 'atomic_file', 'frames', 'objects', 'print', 'selection', 'walk']
includes = {}
foreach path : run_command(list_sources, 'include/**/*.ipp', check: true).stdout().split()
  parts = path.split('/')
  name = parts[-1].split('.')[0]
  is_load = (parts[2] in load_layers and name not in not_for_loading) or name in ['summary', 'tensor']
  piece = is_load ? 'load' : parts[2]
  includes += {piece: includes.get(piece, '') + '#include "@0@"\n'.format(path.substring(8))}
endforeach
pieces = []
foreach piece, lines : includes
  pieces += configure_file(input: 'cmake/piece.cpp.in', output: piece + '.cpp', configuration: {'includes': lines})
endforeach

# The hosted definitions, compiled once. It is built only for what links it.
tfgraph_lite_compiled_dep = declare_dependency(
  compile_args: '-DTFGRAPH_LITE_COMPILED',
  dependencies: tfgraph_lite_dep,
  link_with: static_library(
    'tfgraph_lite_compiled',
    pieces,
    cpp_args: '-DTFGRAPH_LITE_COMPILED',
    dependencies: tfgraph_lite_dep,
    build_by_default: false,
    override_options: ['cpp_std=c++17', 'unity=off'],
  ),
)
meson.override_dependency('tfgraph_lite_compiled', tfgraph_lite_compiled_dep)

# The C interface, likewise.
tfgraph_lite_c_dep = declare_dependency(
  include_directories: include_directories('bindings/c'),
  link_with: static_library(
    'tfgraph_lite_c',
    'bindings/c/tfgraph_lite.cpp',
    cpp_args: meson.get_compiler('cpp').get_supported_arguments('-ffunction-sections', '-fdata-sections'),
    dependencies: tfgraph_lite_dep,
    build_by_default: false,
    override_options: ['cpp_std=c++17', 'cpp_eh=none', 'cpp_rtti=false', 'unity=off'],
  ),
)
meson.override_dependency('tfgraph_lite_c', tfgraph_lite_c_dep)

top_level = not meson.is_subproject()

if get_option('tests') or get_option('command').disable_auto_if(not top_level).allowed()
  program_dep = declare_dependency(
    compile_args: meson.get_compiler('cpp').get_supported_arguments('-Wno-subobject-linkage'),
    dependencies: [tfgraph_lite_compiled_dep, dependency('threads')],
  )
  tfgraph = executable(
    'tfgraph',
    run_command(list_sources, 'cli/*.cpp', check: true).stdout().split(),
    dependencies: program_dep,
    install: top_level,
  )
  meson.override_find_program('tfgraph', tfgraph)
endif

if get_option('tests')
  test_dep = declare_dependency(
    compile_args: [
      '-DTFGRAPH_TEST_DATA="@0@"'.format(meson.current_source_dir() / 'tests/data'),
      '-DTFGRAPH_COMMAND="@0@"'.format(tfgraph.full_path()),
    ],
    include_directories: include_directories('tests'),
    dependencies: [program_dep, dependency('doctest')],
  )
  all_tests = executable(
    'all_tests',
    run_command(list_sources, 'tests/support/*.cpp', 'tests/*/*_test.cpp', check: true).stdout().split(),
    link_whole: static_library('test_main', 'tests/main.cpp', dependencies: test_dep),
    dependencies: test_dep,
  )
  test('all', all_tests, depends: tfgraph, timeout: 600)
endif

if top_level
  install_subdir('include/tfgraph_lite', install_dir: get_option('includedir'))
  import('pkgconfig').generate(
    name: 'tfgraph_lite',
    description: 'Reads, analyses and rewrites TensorFlow model files without TensorFlow or protobuf',
    install_dir: get_option('datadir') / 'pkgconfig',
  )
  install_headers('bindings/c/tfgraph_lite.h')
  install_data('bindings/c/tfgraph_lite.cpp', install_dir: get_option('datadir') / 'tfgraph_lite')
  configure_file(
    input: 'cmake/tfgraph_lite_c.pc.in',
    output: 'tfgraph_lite_c.pc',
    configuration: {'PROJECT_VERSION': meson.project_version()},
    install_dir: get_option('datadir') / 'pkgconfig',
  )
endif
