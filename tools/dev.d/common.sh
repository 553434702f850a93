# shellcheck disable=SC2034
# What every task of tools/dev may use.

cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/tfgraph_lite
shared_dir=../shared # Optional: the model corpus and the conformance checks.
export TFGRAPH_MODELS=${TFGRAPH_MODELS:-$cache_dir/models}
jobs=${TFGRAPH_JOBS:-$(getconf _NPROCESSORS_ONLN)}

if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi

note() { echo "tools/dev: $*" >&2; }

fail() {
  note "$@"
  exit 2
}

# have_shared FILE [PART]: is this in ../shared? If not, says that the task, or this PART of it, is skipped.
# .ci/run and tools/dev release repeat those words in their summaries.
have_shared() {
  [[ ! -f $shared_dir/$1 ]] || return 0
  note "skipped${2:+ $2}: there is no $shared_dir/$1"
  return 1
}

# from_caller PATH: PATH as the user meant it, since tasks run from the project's root.
from_caller() {
  if [[ $1 == /* ]]; then echo "$1"; else echo "$caller_dir/$1"; fi
}

# locked NAME COMMAND...: runs COMMAND while no other task holds the lock NAME.
locked() {
  mkdir -p "$cache_dir"
  (
    flock 9
    "${@:2}" 9>&-
  ) 9>"$cache_dir/$1.lock"
}

# have THING: is this absolute path (or glob), C++ header or command here?
have() {
  case $1 in
    /*) compgen -G "$1" >/dev/null ;;
    *.h | *.hpp) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - &>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
  "${as_root[@]}" apt-get -qq update &&
    "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@" >/dev/null
}

install_missing() {
  local item missing=()
  for item in "$@"; do
    have "${item%%:*}" || missing+=("${item##*:}")
  done
  ((${#missing[@]} > 0)) || return 0
  if have apt-get; then
    note "installing ${missing[*]}"
    apt_install "${missing[@]}" && return 0
  fi
  note "please install these packages (the names are Debian's): ${missing[*]}"
  return 1
}

# try_need THING[:PACKAGE]...: installs the Debian package of each THING that is missing, or names them and returns 1.
# Even looking takes the lock, so that no task starts to use what another has half installed.
try_need() {
  if have apt-get; then locked apt install_missing "$@"; else install_missing "$@"; fi
}

# need THING[:PACKAGE]...: as try_need, but ends the task when it cannot.
need() { try_need "$@" || exit 2; }

conda_install() {
  local action=create
  if [[ -d $1/conda-meta ]]; then action=install; fi
  [[ -x $1/bin/$2 ]] || micromamba "$action" -y -q -p "$1" -c conda-forge "${@:3}" >&2
}

# try_need_conda PREFIX PROGRAM PACKAGE...: installs conda-forge's PACKAGEs in PREFIX unless it has bin/PROGRAM.
try_need_conda() {
  if have micromamba; then
    locked "conda-$2" conda_install "$@"
  elif [[ ! -x $1/bin/$2 ]]; then
    note "please install micromamba, or put these conda-forge packages in $1: ${*:3}"
    return 1
  fi
}

# Exports TFGRAPH_TF_PREFIX, which holds TensorFlow with its .proto files, libprotobuf and upb; or returns 1.
try_need_tensorflow() {
  export TFGRAPH_TF_PREFIX=${TFGRAPH_TF_PREFIX:-$cache_dir/tensorflow}
  try_need_conda "$TFGRAPH_TF_PREFIX" saved_model_cli tensorflow-cpu=2.19.1 python=3.11
}

# Sets $python_prefix, which holds a Python with all that building and testing the package takes.
# The program that it looks for is that of the package added last, so that an older prefix gets it too.
need_python() {
  python_prefix=$cache_dir/python
  try_need_conda "$python_prefix" dask python=3.11 pip nanobind=2.12 scikit-build-core numpy pytest dask-core || exit 2
}

# Has the full-size models written to $TFGRAPH_MODELS unless they are there; or returns 1.
try_need_large_models() {
  [[ ! -f $TFGRAPH_MODELS/train_lstm.pb ]] || return 0
  [[ -f $shared_dir/tools/make_large_models.py ]] || return 1
  note "writing the large models to $TFGRAPH_MODELS"
  "$shared_dir/tools/tf-python" "$shared_dir/tools/make_large_models.py" "$TFGRAPH_MODELS"
}

configure_and_build() {
  cmake --preset "$1" --log-level=NOTICE | sed '/^Preset CMake variables/d; /^  [A-Z_]*=/d; /^$/d'
  cmake --build --preset "$1" --parallel "$jobs" ${2:+--target "${@:2}"}
}

# build_preset PRESET [TARGET...]: configures and builds one of CMakePresets.json's presets. Tasks share these builds,
# so they take turns.
build_preset() {
  need c++:g++ cmake make ninja:ninja-build
  if [[ $1 == test || $1 == sanitize ]]; then need doctest/doctest.h:doctest-dev; fi
  locked "build-$1-$(cksum <<<"$PWD" | cut -d' ' -f1)" configure_and_build "$@"
}

# Sets $command to the tfgraph under test: $TFGRAPH_COMMAND, or else the test preset's, which it builds.
need_command() {
  command=$(from_caller "${TFGRAPH_COMMAND:-$PWD/build-test/tfgraph}")
  [[ -n ${TFGRAPH_COMMAND:-} ]] || build_preset test tfgraph
}

# need_library [PRESET]: sets $library to the compiled library of the test preset or of PRESET, which it builds.
need_library() {
  library=$PWD/build-${1:-test}/libtfgraph_lite_compiled.a
  build_preset "${1:-test}" tfgraph_lite_compiled
}

# run_promise PYTHON ARGUMENT...
run_promise() { PYTHONPATH=tools:tools/lint "$1" -B -u -m promise "${@:2}"; }

need_tensorflow() { try_need_tensorflow || exit 2; }

# The same, with ONNX and ONNX Runtime beside it.
need_onnx() {
  need_tensorflow
  try_need_conda "$TFGRAPH_TF_PREFIX" check-model tensorflow-cpu=2.19.1 onnx=1.20 onnxruntime=1.26 || exit 2
}

# tensorflow_python ARGUMENT...: runs the Python that has TensorFlow, quietly and with its plain CPU kernels.
tensorflow_python() { TF_CPP_MIN_LOG_LEVEL=3 TF_ENABLE_ONEDNN_OPTS=0 "$TFGRAPH_TF_PREFIX/bin/python" "$@"; }
