#include "progress.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <system_error>
#include <utility>

#include "signals.hpp"
#include "tfgraph_lite/base/hosted/printable.hpp"

namespace tfgraph {

Progress::Progress(const std::string& activity, std::function<std::string()> describe) {
  constexpr std::size_t kLongest = 50;  // A line that wraps cannot be erased.
  if (isatty(fileno(stderr)) == 0) return;
  try {
    thread_ = std::thread(&Progress::show_until_done, this, tfgraph_lite::printable(activity.substr(0, kLongest)),
                          std::move(describe));
  } catch (const std::system_error&) {  // The work can do without it.
    return;
  }
}

Progress::~Progress() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    is_done_ = true;
  }
  done_changed_.notify_one();
  thread_.join();
}

void Progress::show_until_done(const std::string& activity, const std::function<std::string()>& describe) {
  leave_signals_to_main_thread();
  std::unique_lock<std::mutex> lock(mutex_);
  int seconds = 0;
  while (!done_changed_.wait_for(lock, std::chrono::seconds(1), [&] { return is_done_; })) {
    const std::string state = describe ? describe() : std::to_string(seconds + 1) + " s";
    static_cast<void>(std::fprintf(stderr, "\r%s: %s\x1b[K", activity.c_str(), state.c_str()));
    ++seconds;
  }
  if (seconds != 0) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

}  // namespace tfgraph
