#include "tfgraph_lite/base/result.hpp"

#include "support/testing.hpp"

#if defined(__unix__) && !defined(__EMSCRIPTEN__) && !defined(NDEBUG)
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace result_test {

/// Runs `use` in a child process, which leaves no message and no core file.
bool aborts(void (*use)(tfg::Result<tfg::Limits>&), tfg::Result<tfg::Limits> result) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
    close(STDERR_FILENO);
    static_cast<void>(std::signal(SIGABRT, SIG_DFL));
    use(result);
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

TEST_CASE("taking the value of a failed result asserts") {
  using Result = tfg::Result<tfg::Limits>;
  void (*const uses[])(Result&) = {
      [](Result& result) { static_cast<void>(*result); },
      [](Result& result) { static_cast<void>(*std::as_const(result)); },
      [](Result& result) { static_cast<void>(*std::move(result)); },
      [](Result& result) { result->max_nodes = 1; },
      [](Result& result) { static_cast<void>(std::as_const(result)->max_nodes); },
  };
  for (const auto use : uses) {
    CHECK(aborts(use, tfg::Error(tfg::Errc::not_found)));
    CHECK_FALSE(aborts(use, tfg::Limits()));
  }
}

}  // namespace result_test
#endif
