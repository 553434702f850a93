#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/boundary.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/loaded_state.hpp"

namespace tfgraph_lite::detail {

/// Gives the served graph nodes that repeat steps of loading, as they are asked for. Where a node of its own computes
/// just what a step did, that one serves. Any other step is copied, as `NAME/at_load` if its name is in use.
class Replay {
 public:
  /// `runs` has the nodes that the user will run.
  Replay(const Model& model, const MutableGraph& graph, const Boundary& boundary, const LoadedState& state,
         SavedValues& saved, const Reach& runs)
      : model_(model), graph_(graph), boundary_(boundary), state_(state), saved_(saved), runs_(runs) {
    trace_dependencies();
  }

  /// The first refusal.
  const Status& status() const { return status_; }

  /// A new one has no inputs until it is given to `connect`.
  NodeRef node_for(StepId id) {
    const LoadStep& step = state_.steps[id];
    NodeRef& node = nodes_[key_of(id)];
    if (node) return node;
    const bool is_leaf = step.is_fed || step.inputs.empty();
    const bool is_same = !step.is_inlined && !is_apart(id) && (is_leaf || runs_.has(step.stored));
    return node = is_same ? graph_.node(step.stored) : copy(id);
  }

  /// The loader sees no cut, but for one whose tensor needs a Placeholder and so has no other value.
  TensorRef tensor_for(Port tensor, const NodeRef& reader) {
    const NodeRef& producer = state_.steps[tensor.node].node;
    if (!producer) {
      fail(node_error(Errc::bad_graph, reader, "one of its inputs names no node, or depends on it"));
      return reader.output();
    }
    if (const TensorRef fresh = cut_at(tensor); fresh && has(tensor.node, kUnfed))
      return fresh.node().output(tensor.port == kControlPort ? kControlPort : 0);
    if (producer.traits().effect == OpEffect::restores && tensor.port != kControlPort)
      return saved_tensor(producer.output(tensor.port), reader);
    return node_for(tensor.node).output(tensor.port);
  }

  /// Gives a copy its inputs, which may add further copies. The order is settled, so of the control dependencies only
  /// those stay that hold it in its branch or loop.
  void connect(const NodeRef& node) {
    const LoadStep* step = step_copied_to(node);
    if (step == nullptr || is_variable(node)) return;
    std::vector<TensorRef> inputs;
    for (const Port input : step->inputs) {
      if (input.port != kControlPort) inputs.push_back(tensor_for(input, node));
      if (input.port == kControlPort && state_.steps[input.node].node.is_in_flow())
        node.add_control(tensor_for(input, node).node());
    }
    if (node.op() == "LookupTableImportV2" && inputs.size() > 1 && step->inputs[1].node != kNoStep &&
        state_.steps[step->inputs[1].node].node.traits().effect == OpEffect::restores &&
        graph_.type_of(inputs[1]).shape.rank() != 1) {
      inputs[1] = without_shape(inputs[1]);
      for (std::size_t slot = 1; slot < inputs.size(); ++slot) inputs[slot] = own_copy(inputs[slot]);
    }
    node.set_inputs(inputs);
    if (takes_default(*step) && node.name() != step->node.name()) become_relay(node, inputs, {node.output().dtype()});
  }

  /// What a variable is computed from runs with the outputs, and must give the same each time. So a default can be fed
  /// no more, and a draw gets a seed, which makes the graph one possible load.
  void settle(const std::vector<NodeRef>& outputs) const {
    for (const NodeRef& node : copied_.empty() ? std::vector<NodeRef>() : graph_.fan_in(outputs)) {
      const LoadStep* step = step_copied_to(node);
      if (step == nullptr) continue;
      if (takes_default(*step)) become_relay(node, node.inputs(), {node.output().dtype()});
      const std::string_view twin = step->has_state ? stateless_twin(node) : "";
      if (twin.empty()) continue;
      const AttrView dtype = node.attr("dtype"), size_dtype = node.attr("T");
      const Tensor seed = Tensor::of<std::int64_t>({2}, {std::int64_t{step->group}, 0});
      node.become(twin, {node.input(0), graph_.add_constant(seed, concat(node.name(), "/seed"))});
      node.set_attr("dtype", dtype).set_attr("T", size_dtype).set_attr("Tseed", DType::int64);
    }
  }

  /// Null for a node that is no copy.
  const LoadStep* step_copied_to(const NodeRef& node) const {
    const StepId* id = copied_.find(node.id());
    return id != nullptr ? &state_.steps[*id] : nullptr;
  }
  /// False unless `node_for` gave one.
  NodeRef node_given_for(StepId id) const {
    const NodeRef* node = nodes_.find(key_of(id));
    return node != nullptr ? *node : NodeRef();
  }
  /// The name that a node has in the model, whatever it is called now.
  std::string_view stored_name(const NodeRef& node) const {
    if (const LoadStep* step = step_copied_to(node)) return step->node.name();
    const Node stored = model_.graph().node(node.id());
    return stored ? stored.name() : node.name();
  }

  /// Whether a step's node may give something else in the served graph.
  bool is_apart(StepId id) const { return has(id, kState | kFedLater); }
  /// Whether a tensor depends on one that is fed anew in each run.
  bool needs_input(Port tensor) const { return (passed_by(tensor) & kInput) != 0; }

 private:
  // What a step depends on.
  enum Dependency : std::uint8_t {
    kState = 1,     // A resource, or a draw.
    kFedLater = 2,  // A cut or a default, which only the outputs see with another value.
    kUnfed = 4,     // A Placeholder that the loader does not feed.
    kInput = 8,     // The value of one that the outputs read too.
  };

  bool has(StepId id, unsigned any_of_kinds) const { return (depends_[state_.steps[id].group] & any_of_kinds) != 0; }
  static bool takes_default(const LoadStep& step) { return step.node.op() == "PlaceholderWithDefault" && !step.is_fed; }

  TensorRef cut_at(Port tensor) const {
    const LoadStep& step = state_.steps[tensor.node];
    return step.is_inlined ? TensorRef() : boundary_.cut_at(step.stored, tensor.port);
  }

  unsigned passed_by(Port tensor) const {
    const LoadStep& producer = state_.steps[tensor.node];
    unsigned kinds = depends_[producer.group];
    if (const TensorRef fresh = cut_at(tensor))
      kinds = (kinds & kUnfed) == 0 ? kinds | kFedLater : fresh.node().is_fed() ? kUnfed | kInput : unsigned{kUnfed};
    if (tensor.port == kControlPort && !producer.node.is_in_flow()) kinds &= ~unsigned{kState};
    return tensor.port == kControlPort || state_.is_dead(tensor) ? kinds & ~unsigned{kInput} : kinds;
  }

  void trace_dependencies() {
    const bool has_init_op = !init_op_names(model_).empty();  // Otherwise the user runs the steps, and may feed them.
    depends_.resize(state_.steps.size());
    const auto add = [&](const LoadStep& step, unsigned kinds) {
      depends_[step.group] |= static_cast<std::uint8_t>(kinds);
    };
    for (StepId id = 0; id < state_.steps.size(); ++id) {
      const LoadStep& step = state_.steps[id];
      if (step.has_state) add(step, kState);
      if (takes_default(step)) {
        if (has_init_op) add(step, kFedLater);
      } else if (step.node.traits().is_placeholder && !step.is_fed) {
        add(step, !step.is_inlined && runs_.has(step.stored) ? kUnfed | kInput : unsigned{kUnfed});
      }
    }
    for (StepId id = 0; id < state_.steps.size(); ++id) {
      const LoadStep& step = state_.steps[id];
      const unsigned kept = step.is_fed ? 0 : may_create(step.node) ? ~unsigned{kState} : ~0U;
      for (const Port input : step.inputs) add(step, passed_by(input) & kept);
    }
  }

  // The restore op and the init op have one node between them for what does not depend on its time.
  std::uint64_t key_of(StepId id) const {
    return has(id, kState) ? pair_key(1, id) : pair_key(0, state_.steps[id].node.id());
  }

  NodeRef copy(StepId id) {
    const LoadStep& step = state_.steps[id];
    const NodeRef& source = step.node;
    if (runs_.has(step.stored) && !is_variable(source) && holds_state(source, has(id, kFedLater))) {
      fail(node_error(Errc::unsupported, graph_.node(step.stored),
                      "it holds state, and runs both when the model is loaded and later, with a tensor that is fed or "
                      "fixed only then; cut the graph after it with ",
                      option_names().inputs));
    }
    const NodeRef holder = graph_.find(source.name());
    const bool is_in_use = is_variable(source) || runs_.has(holder.id()) || copied_.contains(holder.id());
    NodeRef node = graph_.add(concat(source.name(), "/at_load"), source.op());
    if (!is_in_use) node.rename(source.name());
    for (const AttrView& attr : source.attrs()) node.set_attr(attr.key(), attr_of(source, attr));
    if (source.traits().flow == FlowRole::enter && (step.is_inlined || is_apart(id)))
      node.set_attr("frame_name", concat(text_attr(source, "frame_name"), "/at_load"));
    copied_[node.id()] = id;
    return node;
  }

  // Whether a copy would be another resource, or draw the same random numbers again.
  bool holds_state(const NodeRef& node, bool is_fed_later) {
    if (node.traits().is_anonymous) return node.traits().resource == ResourceKind::table;  // Others last for one run.
    if (may_create(node)) return !is_shared(text_attr(node, "shared_name")) || node.input_count() != 0;
    const auto is_unique = [](const NodeView& maker) {
      const auto inputs = maker.inputs();
      return !is_shared(shared_name_of(maker)) || (!inputs.empty() && parse_input(inputs.front()).port != kControlPort);
    };
    const std::vector<NodeView> named = resources_named_in(node, effects_);
    return is_fed_later &&
           (effects_.of(node).has(Effects::kDrawsSeeded) || std::any_of(named.begin(), named.end(), is_unique));
  }

  TensorRef saved_tensor(const TensorRef& restored, const NodeRef& reader) {
    const Result<SavedPart> part = saved_.part_restored_by(restored);
    const Result<Tensor> value = part ? saved_.load(*part, reader) : part.error();
    if (!value) fail(value.error());
    return value ? graph_.add_constant(*value, concat(reader.name(), "/saved")) : reader.output();
  }

  // A DenseHashTable's keys are saved as a matrix. The kernel needs that, and the importer refuses it if it can tell.
  TensorRef without_shape(const TensorRef& tensor) const {
    const std::string_view name = tensor.node().name();
    const NodeRef bytes = graph_.add(concat(name, "/bytes"), "SerializeTensor", {tensor}).set_attr("T", tensor.dtype());
    return graph_.add(concat(name, "/any_shape"), "ParseTensor", {bytes.output()})
        .set_attr("out_type", tensor.dtype())
        .output();
  }

  // The table goes on to write into the tensors that it is given, and TensorFlow would merge those of two equal tables.
  TensorRef own_copy(const TensorRef& tensor) const {
    return graph_.add(concat(tensor.node().name(), "/copy"), "DeepCopy", {tensor}).output();
  }

  void fail(const Error& error) {
    if (status_) status_ = error;
  }

  const Model& model_;
  MutableGraph graph_;
  const Boundary& boundary_;
  const LoadedState& state_;
  SavedValues& saved_;
  const Reach& runs_;
  EffectFinder effects_;               // Of the simulation's graph.
  std::vector<std::uint8_t> depends_;  // By the first step of a group.
  Table<NodeRef> nodes_;
  Table<StepId> copied_;  // By the copy's id.
  Status status_;
};

}  // namespace tfgraph_lite::detail
