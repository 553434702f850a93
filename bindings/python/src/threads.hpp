#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>
#include <utility>

// The GIL, signals, and the end of the interpreter.
namespace binding {

/// From now on, a long call on the main thread runs Python's signal handlers, and raises what they raise.
void watch_for_signals_and_exit();

/// Once the interpreter is finalizing, Python ends a thread that asks for the GIL by unwinding its stack, which C++
/// frames do not survive. Such a thread waits for the process to end instead, as it does from Python 3.14.
template <class Call>
auto or_wait_for_exit(const Call& python_api) {
  try {
    return python_api();
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

/// Lets other threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();
};

/// Lets other threads run during a call, which must touch no Python object and no `MutableGraph`.
template <class Call>
auto without_gil(const Call& work) {
  const ReleasedGil released;
  return work();
}

/// Drops a reference on any thread, whether or not it holds the GIL.
void drop_reference(PyObject* held);

nanobind::object call_with(nanobind::handle function, const nanobind::tuple& arguments);

/// Runs Python code, inside which a daemon thread may be ended.
template <class... Arguments>
nanobind::object call(nanobind::handle function, Arguments&&... arguments) {
  return call_with(
      function, nanobind::make_tuple<nanobind::rv_policy::automatic_reference>(std::forward<Arguments>(arguments)...));
}

}  // namespace binding
