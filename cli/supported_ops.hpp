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

/// Says how to cut a part out with `tfgraph COMMAND`, if there is one.
void print_part(const tfg::SupportedPart& part, std::size_t node_count, const char* what, const char* command,
                const char* out);
void write_part(Json& json, const tfg::SupportedPart& part, bool is_after_optimize);

}  // namespace tfgraph
