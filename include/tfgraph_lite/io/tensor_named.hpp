#pragma once

#include <string_view>

#include "tfgraph_lite/io/model.hpp"

namespace tfgraph_lite {

/// Looks up a tensor that a person named: a node for its first output, `node:1`, or a key of one of the signatures,
/// `serving_default` first. The error for an unknown name offers the nearest real ones. The port is not checked.
inline Result<Edge> tensor_named(const Model& model, std::string_view name) {
  Edge found = model.graph().find_tensor(name);
  if (found.node && !found.is_control()) return found;
  found = {};
  detail::Suggestions nearest(parse_input(name).node);
  for (const SignatureView& signature : model.meta_graph().signatures()) {
    const bool is_preferred = !found.node || signature.key() == "serving_default";
    for (const Repeated<SignatureTensorView>& tensors : {signature.outputs(), signature.inputs()}) {
      for (const SignatureTensorView& tensor : tensors) {
        if (is_preferred && tensor.key() == name) found = model.graph().find_tensor(tensor.name());
        if (tensor.key() != name) nearest.offer(tensor.key());
      }
    }
  }
  if (found.node) return found;
  for (const Node& node : model.graph().nodes()) nearest.offer(node.name());
  const Error error = detail::make_error(Errc::not_found, "there is no node ", detail::in_quotes(name), nearest.hint());
  return detail::with_path(error, model.path());
}

}  // namespace tfgraph_lite
