#include "signals.hpp"

#include <unistd.h>

#include <csignal>
#include <string_view>

#include "command.hpp"

namespace tfgraph {

#if defined(_WIN32)

// Windows has neither signal, and does not let a mapped file shrink.
void handle_signals() {}
void leave_signals_to_main_thread() {}

#else

namespace {

void exit_for_lost_page(int /*signal*/) {
  constexpr std::string_view kMessage =
      "tfgraph: error: the model or its checkpoint was cut short, or became unreadable, while it was being read\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kFailed);
}

}  // namespace

void handle_signals() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  static_cast<void>(std::signal(SIGBUS, exit_for_lost_page));
}

void leave_signals_to_main_thread() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

#endif

}  // namespace tfgraph
