#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace tfgraph {

/// While it lives, and once a second has passed, keeps a line on standard error up to date, if that is a terminal.
class Progress {
 public:
  /// `describe` is called from another thread. By default the line shows the seconds that have passed.
  explicit Progress(const std::string& activity, std::function<std::string()> describe = {});
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Erases the line.
  ~Progress();

 private:
  void show_until_done(const std::string& activity, const std::function<std::string()>& describe);

  std::mutex mutex_;
  std::condition_variable done_changed_;
  bool is_done_ = false;
  std::thread thread_;
};

/// Gives what `work()` gives, and shows `activity` meanwhile.
template <class Work>
auto with_progress(const std::string& activity, const Work& work) {
  const Progress progress(activity);
  return work();
}

}  // namespace tfgraph
