#pragma once

#include <map>
#include <string>
#include <vector>

#include "rewrite/wiring.hpp"
#include "support/bundle.hpp"
#include "tfgraph_lite/rewrite/freeze.hpp"

// What the tests of freezing share.
namespace freezing {

using namespace proto;
using namespace testing;
using Floats = std::vector<float>;

inline tfg::FreezeOptions output(const char* name) { return {"", {name}, {}}; }

inline Floats floats_of(const tfg::Frozen& result, const std::string& constant) {
  const tfg::Model model = drafts::reload(result.draft);
  return collect<float>(
      must(tfg::values<float>(must(must(model.node_named(constant)).view().attr("value").as_tensor()))));
}
inline tfg::Node node_of(const tfg::Frozen& result, const std::string& tensor) {
  return must(result.draft.skeleton().node_named(tfg::parse_input(tensor).node));
}
inline std::size_t count_op(const tfg::Frozen& result, const char* op) {
  return result.draft.skeleton().graph().nodes_with_op(op).count();
}

/// A checkpoint of float32 vectors.
inline tfg::Checkpoint checkpoint_of(const std::map<std::string, Floats>& variables) {
  bundle::Writer writer;
  for (const auto& [key, values] : variables) {
    writer.rows[key] = tensor(1, {static_cast<std::int64_t>(values.size())}, writer.store(floats(values)));
  }
  return must(tfg::checkpoint_from_bytes(bundle::index(writer.rows), {tfg::SharedBytes(std::move(writer.shard))}));
}
inline std::string variable(const std::string& name, std::int64_t size, const char* op = "VariableV2") {
  return node(name, op, {}, type_attr("dtype", 1) + shape_attr("shape", {size}));
}

/// Freezes `y` of a MetaGraphDef whose init op is `init`.
inline tfg::Result<tfg::Frozen> freeze_loaded(const std::string& graph, tfg::FreezeOptions options = output("y")) {
  const std::string init = sized(4, sized(1, "saved_model_main_op") + sized(2, sized(1, sized(1, "init"))));
  options.checkpoint = checkpoint_of({{"w", {3}}});
  return tfg::freeze(model_from(meta_graph({}, graph + versions(27), init)), options);
}

}  // namespace freezing
