#include "threads.hpp"

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "convert.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"

namespace binding {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<unsigned long> main_thread{0};
std::atomic<int> released_calls{0};
std::atomic<bool> is_exiting{false};
thread_local PyThreadState* released_state = nullptr;

void release_gil() {
  ++released_calls;
  released_state = PyEval_SaveThread();
}

/// False if this thread held it already.
bool take_gil() {
  PyThreadState* const state = std::exchange(released_state, nullptr);
  if (state == nullptr) return false;
  --released_calls;
  or_wait_for_exit([&] { PyEval_RestoreThread(state); });
  return true;
}

void on_progress() {
  constexpr std::chrono::milliseconds kInterval(100);  // Each look may wait 5 ms for the GIL.
  if (is_exiting) throw std::runtime_error("the interpreter is exiting");
  if (PyThread_get_thread_ident() != main_thread) return;
  static Clock::time_point next_look;
  if (Clock::now() < next_look) return;
  const bool was_released = take_gil();
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();
  next_look = Clock::now() + kInterval;
  if (was_released) release_gil();
}

/// Daemon threads must be out of the library before its tables are destroyed. One that waits for a pipe is left.
void stop_calls() {
  is_exiting = true;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(3);
  while (released_calls != 0 && Clock::now() < deadline) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void after_fork() {
  main_thread = PyThread_get_thread_ident();
  released_calls = 0;
}

}  // namespace

void watch_for_signals_and_exit() {
  is_exiting = false;
  main_thread = nb::cast<unsigned long>(call(from_package("threading", "main_thread")).attr("ident"));
  const nb::object at_fork = nb::getattr(nb::module_::import_("os"), "register_at_fork", nb::none());
  if (!at_fork.is_none()) at_fork(nb::arg("after_in_child") = nb::cpp_function(after_fork));
  Py_AtExit(stop_calls);
  tfg::set_progress_hook(on_progress);
}

ReleasedGil::ReleasedGil() { release_gil(); }
ReleasedGil::~ReleasedGil() { take_gil(); }

void drop_reference(PyObject* held) {
  const bool was_released = take_gil();
  Py_DECREF(held);
  if (was_released) release_gil();
}

nb::object call_with(nb::handle function, const nb::tuple& arguments) {
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();  // Making a long list of records runs no bytecode.
  return owned(or_wait_for_exit([&] { return PyObject_Call(function.ptr(), arguments.ptr(), nullptr); }));
}

}  // namespace binding
