# A user's project, with the library in subprojects/tfgraph_lite.

project('consumer', 'c', 'cpp', default_options: ['cpp_std=c++17'])

executable('consumer', 'main.cpp', 'count_nodes.cpp', dependencies: dependency('tfgraph_lite', fallback: 'tfgraph_lite'))

executable('from_c', 'from_c.c', dependencies: dependency('tfgraph_lite_c', fallback: 'tfgraph_lite'))

executable(
  'compiled_consumer',
  'main.cpp',
  'count_nodes.cpp',
  cpp_args: '-DUSE_LOAD',
  dependencies: dependency('tfgraph_lite_compiled', fallback: 'tfgraph_lite'),
  build_by_default: false,
)

executable(
  'exporter',
  'exporter.cpp',
  dependencies: dependency('tfgraph_lite_compiled', fallback: 'tfgraph_lite'),
  build_by_default: false,
)
