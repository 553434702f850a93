#pragma once

#include <optional>
#include <string>

#include "command.hpp"
#include "json.hpp"
#include "tfgraph_lite/analyze/support.hpp"

// The part of `check` that `--ops` asks for.
namespace tfgraph {

struct OpsReport {
  tfg::Support support;
  /// The same after `optimize`, unless nothing is unsupported or `refusal` says why not.
  std::optional<tfg::Support> optimized;
  std::string refusal;
};

tfg::Result<OpsReport> check_supported_ops(const tfg::Model& model, const Arguments& arguments,
                                           const tfg::Selection& selection);

/// Adds its keys to an object that is open.
void write_ops_report(Json& json, const OpsReport& report);
void print_ops_report(const OpsReport& report);

}  // namespace tfgraph
