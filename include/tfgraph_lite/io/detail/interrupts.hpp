#pragma once

#include <csignal>
#include <cstddef>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/base/hosted/sink.hpp"

namespace tfgraph_lite::detail {

#if defined(_WIN32)

class HeldInterrupts {
 public:
  explicit HeldInterrupts(bool /*holds*/) {}

  static bool has_any() { return false; }
};

#else

/// Holds back, on this thread, the signals by which a user ends a process, so that there is time to tidy up. They take
/// effect when this is destroyed. One that the program handles, ignores or blocks is left alone.
class HeldInterrupts {
 public:
  /// Without `holds` it does nothing.
  explicit HeldInterrupts(bool holds) {
    sigset_t blocked;
    sigemptyset(&held_);
    mask(SIG_BLOCK, &blocked);
    for (const int number : kSignals) {
      struct sigaction action = {};
      sigaction(number, nullptr, &action);
      if (holds && action.sa_handler == SIG_DFL && sigismember(&blocked, number) == 0) sigaddset(&held_, number);
    }
    mask(SIG_BLOCK, nullptr);
  }
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts() { mask(SIG_UNBLOCK, nullptr); }

  bool has_any() const {
    sigset_t pending;
    sigpending(&pending);
    bool is_found = false;
    for (const int number : kSignals)
      is_found |= sigismember(&held_, number) == 1 && sigismember(&pending, number) == 1;
    return is_found;
  }

 private:
  static constexpr int kSignals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

  // `pthread_sigmask` would make some users link another library.
  void mask(int how, sigset_t* before) const { sigprocmask(how, &held_, before); }  // NOLINT(concurrency-mt-unsafe)

  sigset_t held_{};
};

#endif

/// Passes bytes on until an interrupt comes, and then fails.
class InterruptibleSink final : public Sink {
 public:
  InterruptibleSink(Sink& sink, const HeldInterrupts& interrupts) : sink_(&sink), interrupts_(&interrupts) {}

  Status write(Bytes piece) override {
    for (; !piece.empty(); piece = piece.subspan(kStep)) {
      note_progress();
      const Bytes step = piece.subspan(0, kStep);
      if (Status status = sink_->write(step); !status) return status;
      unchecked_ += step.size();
      if (unchecked_ < kStep) continue;
      unchecked_ = 0;
      if (interrupts_->has_any()) return make_error(Errc::io, "interrupted");
    }
    return {};
  }

 private:
  static constexpr std::size_t kStep = std::size_t{4} << 20;

  Sink* sink_;
  const HeldInterrupts* interrupts_;
  std::size_t unchecked_ = 0;
};

}  // namespace tfgraph_lite::detail
