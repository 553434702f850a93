#include "limits.hpp"

#include <charconv>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tfgraph {
namespace {

tfg::Limits& chosen_limits() {
  static tfg::Limits chosen;
  return chosen;
}

/// Gives `take` each limit's name and field.
template <class Take>
void for_each_limit(const Take& take) {
  tfg::Limits& all = chosen_limits();
  take("max_depth", all.max_depth);
  take("max_model_bytes", all.max_model_bytes);
  take("max_window_bytes", all.max_window_bytes);
  take("max_nodes", all.max_nodes);
  take("max_inlined_nodes", all.max_inlined_nodes);
  take("max_ports", all.max_ports);
  take("max_tensors", all.max_tensors);
  take("max_tensor_bytes", all.max_tensor_bytes);
  take("max_call_depth", all.max_call_depth);
  take("max_definitions", all.max_definitions);
}

}  // namespace

tfg::Status set_limits(const Arguments& arguments) {
  for (const std::string& given : arguments.values("limit")) {
    std::vector<std::string_view> names;
    bool is_set = false;
    for_each_limit([&](std::string_view name, auto& field) {
      names.push_back(name);
      if (!starts_with(given, concat(name, '='))) return;
      const char* const last = given.data() + given.size();
      const auto [end, code] = std::from_chars(given.data() + name.size() + 1, last, field);
      is_set = code == std::errc() && end == last;
    });
    if (is_set) continue;
    return usage_error("--limit takes a name and a whole number that fits, as in max_nodes=1000, not ",
                       in_quotes(given), "; the names are ", joined(names, ", "));
  }
  return {};
}

const tfg::Limits& limits() { return chosen_limits(); }

tfg::Error with_limit_flag(const tfg::Error& error) {
  std::string flag;
  for_each_limit([&](std::string_view name, auto value) {
    const tfg::Limits most;  // Of the two limits that are protobuf's own.
    const bool is_at_most = (name == "max_depth" && value >= most.max_depth) ||
                            (name == "max_model_bytes" && value >= most.max_model_bytes);
    if (!is_at_most && contains(error.cause(), concat("Limits::", name))) flag = concat(" (--limit ", name, "=N)");
  });
  return flag.empty() ? error : tfg::with_cause(error, concat(error.cause(), flag));
}

}  // namespace tfgraph
