#!/usr/bin/env bash
# Builds and runs consumer/ outside the checkout, by each way that a user can get the library.
#   tests/packaging/run.sh [ROUTE...]
set -euo pipefail

routes=(single_header find_package cpack fetch_content pkg_config meson_subproject meson_install
  single_header_onnx single_header_compiled find_package_compiled fetch_content_compiled pkg_config_compiled meson_compiled
  onnx_headers)
if (($# > 0)); then routes=("$@"); fi

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
version=$(sed -n 's/^  VERSION //p' "$root/CMakeLists.txt")
strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fno-exceptions -fno-rtti)

# Each route starts in its own copy of consumer/.

copy_project() {
  mkdir -p "$1"
  cp -R "$root"/{CMakeLists.txt,LICENSE,bindings,cli,cmake,examples,include,meson.build,meson_options.txt,tools} "$1"
}

build_library() {
  cmake -S "$root" -B library -DTFGRAPH_LITE_COMMAND=OFF
  cmake --build library
}

run_consumer() {
  "$1" >printed
  diff printed - <<<"$version: 2 nodes, x feeds y"
}

run_from_c() { [[ $("$1") == wrong_format ]]; }

compile_and_run() {
  "$@" main.cpp count_nodes.cpp -o consumer
  run_consumer ./consumer
}

cmake_and_run() {
  cmake -S . -B build "$@"
  cmake --build build
  run_consumer build/consumer
  run_from_c build/from_c
}

route_single_header() {
  cmake -DOUTPUT_DIR="$PWD" -P "$root/tools/amalgamate.cmake"
  local core=(-DSINGLE_HEADER='"tfgraph_lite_core.hpp"') full=(-DSINGLE_HEADER='"tfgraph_lite.hpp"' -DUSE_LOAD)
  compile_and_run g++ -std=c++17 "${strict[@]}" "${core[@]}"
  compile_and_run clang++ -std=c++20 "${strict[@]}" "${core[@]}"
  compile_and_run clang++ -std=c++17 "${strict[@]}" "${full[@]}" -include tfgraph_lite_core.hpp
  g++ -std=c++20 "${strict[@]}" "${full[@]}" -fsyntax-only main.cpp
  clang++ -std=c++17 "${strict[@]}" -DSINGLE_HEADER='"tfgraph_lite_onnx.hpp"' -fsyntax-only exporter.cpp
}

# expect_no_definitions OBJECT: it calls `load`, and leaves that to the compiled library.
expect_no_definitions() { nm --demangle "$1" | grep ' U tfgraph_lite::load('; }

# expect_no_export PROGRAM: it was linked with the compiled library, and has none of the ONNX layer.
expect_no_export() { if nm --demangle "$1" | grep -E 'tfgraph_lite::(onnx|detail::lowering)::'; then false; fi; }

run_exporter() { [[ $("$1") == "Swish became Mul Sigmoid" ]]; }

# The single headers together, in both orders.
route_single_header_onnx() {
  cmake -DOUTPUT_DIR="$PWD" -P "$root/tools/amalgamate.cmake"
  local compile=(clang++ -std=c++17 "${strict[@]}" -DTFGRAPH_LITE_COMPILED -DSINGLE_HEADER='"tfgraph_lite_onnx.hpp"')
  echo '#define TFGRAPH_LITE_IMPLEMENTATION' >library.cpp
  printf '#include "tfgraph_lite%s.hpp"\n' _core "" _onnx >>library.cpp
  "${compile[@]}" -c library.cpp exporter.cpp
  expect_no_definitions exporter.o
  clang++ library.o exporter.o -o exporter
  run_exporter ./exporter
  "${compile[@]}" -include tfgraph_lite_onnx.hpp -include tfgraph_lite.hpp -fsyntax-only exporter.cpp
}

# Header-only: the single header, the umbrella, and each of the layer's public headers alone.
route_onnx_headers() {
  local compiler header
  cmake -DOUTPUT_DIR="$PWD" -P "$root/tools/amalgamate.cmake"
  g++ -std=c++20 "${strict[@]}" -DSINGLE_HEADER='"tfgraph_lite_onnx.hpp"' exporter.cpp -o exporter
  run_exporter ./exporter
  for compiler in g++ clang++; do
    for header in "$root"/include/tfgraph_lite/onnx{,/*}.hpp; do
      "$compiler" -std=c++17 "${strict[@]}" "-I$root/include" -fsyntax-only -xc++ - <<<"#include \"$header\""
    done
  done
}

route_single_header_compiled() {
  cmake -DOUTPUT_DIR="$PWD" -P "$root/tools/amalgamate.cmake"
  if grep '^#define TFGRAPH_LITE_.*_[HI]PP$' tfgraph_lite{,_onnx}.hpp | sort | uniq -d | grep .; then false; fi # Nothing twice.
  printf '#define TFGRAPH_LITE_IMPLEMENTATION\n#include "tfgraph_lite.hpp"\n' >library.cpp
  clang++ -std=c++17 "${strict[@]}" -DTFGRAPH_LITE_COMPILED -DSINGLE_HEADER='"tfgraph_lite.hpp"' -DUSE_LOAD \
    -c library.cpp main.cpp count_nodes.cpp
  expect_no_definitions main.o
  clang++ ./*.o -o consumer
  run_consumer ./consumer
}

route_find_package() {
  build_library
  cmake --install library --prefix "$PWD/prefix"
  ls prefix/include/tfgraph_lite{_core,,_onnx}.hpp
  cmake_and_run -DCMAKE_PREFIX_PATH="$PWD/prefix" "$@"
}

route_find_package_compiled() {
  route_find_package -DCOMPILED=ON
  expect_no_definitions build/CMakeFiles/consumer.dir/main.cpp.o
  expect_no_export build/consumer
  run_exporter build/exporter
}

route_cpack() {
  build_library
  cpack --config library/CPackConfig.cmake
  mkdir unpacked
  tar -xf tfgraph_lite-*.tar.gz -C unpacked --strip-components=1
  cmake_and_run -DCMAKE_PREFIX_PATH="$PWD/unpacked"
}

route_fetch_content() {
  copy_project origin
  git -C origin init --initial-branch=main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -m Snapshot
  cmake_and_run -DGIT_URL="file://$PWD/origin" "$@"
}

route_fetch_content_compiled() {
  route_fetch_content -DCOMPILED=ON
  expect_no_definitions build/CMakeFiles/consumer.dir/main.cpp.o
  expect_no_export build/consumer
  run_exporter build/exporter
}

compile_by_pkg_config() {
  local flags
  export PKG_CONFIG_LIBDIR=$PWD/prefix/share/pkgconfig
  pkg-config --print-errors --exact-version="$version" tfgraph_lite
  read -ra flags < <(pkg-config --cflags tfgraph_lite)
  compile_and_run c++ -std=c++17 "${flags[@]}"
  read -ra flags < <(pkg-config --cflags tfgraph_lite_c)
  c++ -std=c++17 -fno-exceptions "${flags[@]}" -c "$(pkg-config --variable=source tfgraph_lite_c)"
  cc -std=c99 "${flags[@]}" from_c.c tfgraph_lite.o -o from_c
  run_from_c ./from_c
}

route_pkg_config() {
  build_library
  cmake --install library --prefix "$PWD/prefix"
  compile_by_pkg_config
}

route_pkg_config_compiled() {
  local folder
  build_library
  cmake --install library --prefix "$PWD/prefix"
  folder=$(PKG_CONFIG_LIBDIR=$PWD/prefix/share/pkgconfig pkg-config --variable=includedir tfgraph_lite)
  compile_and_run c++ -std=c++17 "-I$folder" -DTFGRAPH_LITE_COMPILED -DUSE_LOAD "$folder/tfgraph_lite/compiled.cpp"
}

route_meson_subproject() {
  copy_project subprojects/tfgraph_lite
  meson setup build --wrap-mode=forcefallback --buildtype=plain
  meson compile -C build
  run_consumer build/consumer
  run_from_c build/from_c
}

route_meson_compiled() {
  copy_project subprojects/tfgraph_lite
  meson setup build --wrap-mode=forcefallback --buildtype=plain
  meson compile -C build compiled_consumer exporter
  expect_no_definitions build/compiled_consumer.p/main.cpp.o
  expect_no_export build/compiled_consumer
  run_consumer build/compiled_consumer
  run_exporter build/exporter
}

route_meson_install() {
  meson setup library "$root" --prefix "$PWD/prefix" -Dcommand=disabled
  meson install -C library
  compile_by_pkg_config
}

failed=0
for route in "${routes[@]}"; do
  start=$SECONDS
  cp -R "$root/tests/packaging/consumer" "$scratch/$route"
  # In the background, because `set -e` does not hold inside a condition.
  (cd "$scratch/$route" && "route_$route") >"$scratch/log" 2>&1 &
  if wait $!; then
    echo "$route: ok, $((SECONDS - start)) s"
  else
    cat "$scratch/log"
    echo "$route: FAILED"
    failed=1
  fi
done
exit $failed
