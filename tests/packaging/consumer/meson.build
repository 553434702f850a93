# A user's project, with the library in subprojects/tfgraph_lite.

project('consumer', 'cpp', default_options: ['cpp_std=c++17'])

executable('consumer', 'main.cpp', 'count_nodes.cpp', dependencies: dependency('tfgraph_lite', fallback: 'tfgraph_lite'))
