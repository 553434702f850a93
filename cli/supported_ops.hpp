#pragma once

#include "command.hpp"
#include "json.hpp"
#include "tfgraph_lite/analyze/support.hpp"

// The part of `check` that `--ops` asks for.
namespace tfgraph {

tfg::Result<tfg::Support> check_supported_ops(const tfg::Model& model, const Arguments& arguments,
                                              const tfg::Selection& selection);

/// Adds its keys to an object that is open.
void write_support(Json& json, const tfg::Support& support);
void print_support(const tfg::Support& support);

}  // namespace tfgraph
