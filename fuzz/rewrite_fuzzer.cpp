// Applies a few rewrites in a row. Each result must verify, have the size that was promised, and be what the same
// rewrite gives on a model that is held whole; a prune must leave no edge or name dangling that was not before.
// Random edits to a MutableGraph, mistakes included, must be refused or leave the nodes that it showed.
// seeds: tests/data/odd/graphdef/* tests/data/odd/saved_model/*/saved_model.pb examples/models/*.pb
#include <string>
#include <vector>

#include "support/fuzz.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"
#include "tfgraph_lite/rewrite/prune.hpp"
#include "tfgraph_lite/rewrite/scope.hpp"

namespace rewrite_fuzzer {

tfg::Node any_node(const tfg::Model& model, fuzz::Input& input) {
  return model.graph().node(static_cast<tfg::NodeId>(input.below(model.graph().node_count() + 1)));
}

tfg::PruneOptions any_prune(const tfg::Model& model, fuzz::Input& input) {
  tfg::PruneOptions options;
  for (const tfg::SignatureView& signature : model.signatures()) {
    if (input.flip()) options.signatures.emplace_back(signature.key());
  }
  for (const tfg::CollectionView& collection : model.meta_graph().collections()) {
    if (input.below(4) == 0) options.collections.emplace_back(collection.key());
  }
  if (options.signatures.empty() || input.flip()) options.outputs.emplace_back(any_node(model, input).name());
  for (std::size_t count = input.below(6); count > 3; --count) {
    options.inputs.emplace_back(any_node(model, input).name()) += input.below(4) == 0 ? ":1" : "";
  }
  options.keep_variable_handles = input.flip();
  options.keep_saver = input.flip();
  options.keep_object_graph = input.flip();
  return options;
}

void check_nothing_dangles(const tfg::Model& before, const tfg::Model& after) {
  for (const tfg::Node& node : after.graph().nodes()) {
    for (const tfg::Edge& edge : node.inputs()) {
      fuzz::require(edge.node || !before.graph().find_tensor(edge.unresolved).node, "a prune keeps every input");
    }
  }
  for (const tfg::CollectionView& collection : after.meta_graph().collections()) {
    for (const std::string_view name : collection.nodes()) {
      fuzz::require(name.empty() || after.graph().find_tensor(name).node, "a collection names only nodes");
    }
  }
}

tfg::Result<tfg::Draft> checked_prune(const tfg::Draft& draft, const tfg::PruneOptions& options) {
  tfg::Result<tfg::Draft> once = tfg::prune(draft, options);
  if (once) check_nothing_dangles(draft.skeleton(), once->skeleton());
  // A name that is no node's may be a signature's key, and mean another tensor once that signature is gone.
  const bool names_a_key = !options.outputs.empty() && !draft.skeleton().graph().find(options.outputs.front());
  const bool can_repeat = once && options.inputs.empty() && !names_a_key;
  const tfg::Result<tfg::Draft> twice = can_repeat ? tfg::prune(*once, options) : tfg::Error();
  if (twice) {
    fuzz::require_same(once->to_bytes().value_or({}), twice->to_bytes().value_or({}), "pruning twice equals once");
  }
  return once;
}

tfg::Result<tfg::Draft> copy_a_node_into_a_function(const tfg::Draft& draft, fuzz::Input& input) {
  const tfg::MutableGraph graph(draft);
  const tfg::NodeRef old = graph.node(any_node(draft.skeleton(), input).id());
  const tfg::Result<tfg::MutableGraph> body = graph.add_function(old.name());
  if (!body) return body.error();
  std::vector<tfg::TensorRef> arguments;
  for (const tfg::TensorRef& tensor : old.inputs()) arguments.push_back(body->add_argument("x", tensor.dtype()));
  const tfg::NodeRef node = body->add_copy("copy", old).set_inputs(arguments);
  for (const tfg::AttrView& attr : old.attrs()) {
    if (input.flip()) node.set_attr(attr.key(), tfg::AttrValue(draft, attr));
  }
  input.flip() ? body->add_result("y", node.output()) : body->keep(node);
  return graph.commit();
}

void edit_once(const tfg::MutableGraph& body, fuzz::Input& input) {
  const auto any = [&] { return body.node(static_cast<tfg::NodeId>(input.below(body.id_count() + 1))); };
  const tfg::NodeRef node = any();
  const tfg::NodeRef other = any();
  const tfg::TensorRef tensor = other.output(input.below(4) == 0 ? 1 : 0);
  const std::size_t kind = input.below(12);
  if (kind == 0) body.keep(body.add(node.name(), "Identity", {tensor}).set_attr("T", tensor.dtype()));
  if (kind == 1) body.add_copy(other.name(), node).set_inputs(node.inputs()).set_controls(node.controls());
  if (kind == 2) node.set_input(input.below(node.input_count() + 1), tensor);
  if (kind == 3) node.add_control(body.control_for(tensor));
  if (kind == 4) node.set_controls({});
  if (kind == 5) node.become("Neg", {tensor}).set_attr("T", tfg::DType::float32);
  if (kind == 6) node.rename(std::string(other.name()));
  if (kind == 7) body.replace_uses(node.output(), tensor);
  if (kind == 8) body.replace_uses(tensor, body.add_constant(tfg::Tensor::of<float>(tfg::Shape::scalar(), {1})));
  if (kind == 9) body.erase(node);
  if (kind == 10) body.remove_unused();
  if (kind == 11) body.sort();
}

tfg::Result<tfg::Draft> edit(const tfg::Draft& draft, fuzz::Input& input) {
  const tfg::MutableGraph graph(draft);
  const std::vector<tfg::MutableGraph> bodies = graph.bodies();
  for (std::size_t count = input.below(8); count != 0; --count) edit_once(bodies[input.below(bodies.size())], input);
  if (input.flip()) graph.remove_unused_functions();
  tfg::Result<tfg::Draft> edited = graph.commit();
  if (!edited) return edited;
  const std::vector<tfg::NodeRef> nodes = graph.nodes();
  const tfg::Graph& written = edited->skeleton().graph();
  fuzz::require(written.node_count() == nodes.size(), "a commit writes each node once");
  for (const tfg::NodeRef& node : written.duplicate_nodes().empty() ? nodes : std::vector<tfg::NodeRef>()) {
    fuzz::require(node.name().empty() || written.find(node.name()).op() == node.op(), "a commit keeps names and ops");
  }
  return edited;
}

tfg::Result<tfg::Draft> rewrite(const tfg::Draft& draft, std::size_t kind, fuzz::Input& input) {
  if (kind == 0) return tfg::annotate(draft);
  if (kind == 1) return tfg::scope(draft, "a/b");
  if (kind == 2) return tfg::scope_shared_names(draft, "c");
  if (kind == 3) return input.flip() ? tfg::graph_only(draft) : tfg::keep_collections(draft, {"variables"});
  if (kind == 4) return copy_a_node_into_a_function(draft, input);
  if (kind >= 8) return edit(draft, input);
  return checked_prune(draft, any_prune(draft.skeleton(), input));
}

}  // namespace rewrite_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  tfg::LoadOptions options;
  options.limits = fuzz::small_limits();
  tfg::Result<tfg::Model> whole = tfg::load(tfg::SharedBytes(input.bytes()), options);
  if (!whole) return 0;
  tfg::Draft draft(*whole);
  fuzz::require_same(draft.to_bytes().value_or({}), whole->view().bytes().text(), "no edit changes no byte");
  for (int step = 0; step < 3; ++step) {
    const std::size_t kind = input.below(11);
    fuzz::Input same_choices = input;
    const tfg::Result<tfg::Draft> next = rewrite_fuzzer::rewrite(draft, kind, input);
    const tfg::Result<std::string> bytes = next ? next->to_bytes() : next.error();
    if (!bytes) continue;
    options.format = next->skeleton().format();
    fuzz::require(bytes->size() == next->size(), "a draft knows its size");
    fuzz::require(static_cast<bool>(tfg::verify(*bytes, *options.format)), "a result verifies");
    if (kind > 0 && kind < 5 && !draft.is_whole()) {  // The others infer, which knows more with the weights.
      const tfg::Result<tfg::Draft> direct = rewrite_fuzzer::rewrite(*whole, kind, same_choices);
      if (direct) fuzz::require_same(*bytes, direct->to_bytes().value_or({}), "an outline loses nothing");
    }
    draft = *next;
    whole = tfg::load(tfg::SharedBytes(*bytes), options);
    if (!whole) return 0;
  }
  return 0;
}
