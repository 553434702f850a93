#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "support/testing.hpp"

namespace testing {

struct Outcome {
  int exit_code = 0;
  std::string out, err;
};

/// Runs a line of shell in which `tfgraph` is the command under test and `$DATA` is tests/data.
inline Outcome shell(const std::string& line) {
  const TempFolder folder;
  const std::string script = "tfgraph() { '" TFGRAPH_COMMAND "' \"$@\"; }; DATA='" TFGRAPH_TEST_DATA "'; { " + line +
                             "\n} </dev/null >'" + folder / "out" + "' 2>'" + folder / "err" + "'";
  const int status = std::system(script.c_str());  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  return {WEXITSTATUS(status), read_file(folder / "out"), read_file(folder / "err")};
}

}  // namespace testing
