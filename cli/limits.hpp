#pragma once

#include <string>

#include "command.hpp"

namespace tfgraph {

inline constexpr Flag kLimitFlag = {"limit", "NAME=N",
                                    "Change one of the library's limits, such as max_nodes; may be repeated"};

/// Takes `--limit` from the command line.
tfg::Status set_limits(const Arguments& arguments);
/// The library's limits, as the command line changed them.
const tfg::Limits& limits();

/// An error that says to raise a limit, with the flag that does it. Any other is left as it is.
tfg::Error with_limit_flag(const tfg::Error& error);

}  // namespace tfgraph
