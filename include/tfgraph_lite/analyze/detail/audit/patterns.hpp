#pragma once

#include <cstdint>

#include "tfgraph_lite/analyze/detail/audit/paths.hpp"
#include "tfgraph_lite/analyze/detail/audit/risks.hpp"

// The file ops that TensorFlow's exporters write. Each pattern gives the op's path and all that may depend on the op.
namespace tfgraph_lite::detail::audit {

enum class Match : std::uint8_t { none, excused, dormant };

/// `init_from_checkpoint` makes a restore op a variable's initial value.
inline bool initializes_variable(const Node& restore) {
  for (const Edge& use : restore.consumers(0)) {
    const bool is_copy = use.node.op() == "Identity" && use.node.consumers().size() != 0;
    const Node reader = is_copy ? (*use.node.consumers().begin()).node : use.node;
    if (is_among(reader.op(), {"Assign", "AssignVariableOp"})) return true;
  }
  return false;
}

inline Match match_pattern(const Site& site, const Risk& risk, const Origin& path, unsigned dependents, Format format) {
  const auto has_only = [&](unsigned allowed) { return (dependents & ~allowed) == 0; };
  // Exports keep copies of a table's set-up and of a saver as functions that take their path from a caller, and have
  // none.
  if (path.kind == Origin::parameter && dependents == 0)
    return risk.use == Use::table ? Match::excused : Match::dormant;
  if (risk.use == Use::table) {
    const bool is_set_up = path.kind == Origin::asset && has_only(kSetUp | kObject | kResult | kOtherNode);
    return is_set_up ? Match::excused : Match::none;
  }
  // The model's own saver, whose caller feeds the path.
  const bool writes = risk.capability == Capability::write_files;
  const unsigned usual = writes ? 0U : unsigned{kOtherNode};
  if (path.kind == Origin::saver_path && has_only(usual)) return Match::dormant;
  if (path.kind == Origin::saver_path && has_only(writes ? unsigned{kSaving} : kSaving | kRestoring | usual))
    return Match::excused;
  // A saver that no `saver_def` names, or a variable's initializer.
  if (!path.is_fixed() || site.body != kTopLevel || !has_only(usual) || site.node.consumers().size() == 0)
    return Match::none;
  const bool is_plain =
      path.text == "model" || (writes ? format == Format::graph_def : initializes_variable(site.node));
  return is_plain ? Match::dormant : Match::none;
}

}  // namespace tfgraph_lite::detail::audit
