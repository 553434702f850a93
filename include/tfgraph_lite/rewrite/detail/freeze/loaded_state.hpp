#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/boundary.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/startup.hpp"

namespace tfgraph_lite::detail {

/// A variable that has become a value.
struct FrozenVariable {
  std::string name;
  TensorType type;
  bool is_ref = false;
  NodeRef node;  ///< Has the value. False where the variable may be read in another way, or may be another.
};

/// Puts into a graph the state that loading would give it. Each variable that is needed becomes its value, and any
/// other resource gets the nodes that fill it.
class LoadedState {
 public:
  LoadedState(const MutableGraph& graph, Startup& startup, SavedValues& saved, FunctionEffects& effects,
              Inliner& inliner)
      : graph_(graph), startup_(startup), saved_(saved), effects_(effects), inliner_(inliner) {}

  void fix(const Boundary::FixedVariable& fixed) {
    Startup::Resource& resource = startup_.resource_of(fixed.node);
    resource.value = {std::nullopt, graph_.add_constant(fixed.value, concat(fixed.node.name(), "/value")), {}};
    resource.warning.clear();
  }

  /// Supplies all that these nodes depend on, and makes roots of the initializers.
  Status supply(const std::vector<NodeRef>& roots) {
    std::vector<NodeId> ids;
    ids.reserve(roots.size());
    for (const NodeRef& root : roots) ids.push_back(root.id());
    for (const NodeRef& node : startup_.unexplained()) add_initializer(node);
    needed_.add(ids, [&](NodeId id, const Reach::Next& next) {
      const NodeRef node = graph_.node(id);
      if (status_) status_ = supply(node);
      if (!status_) return;
      for (std::size_t slot = 0; slot < node.input_count(); ++slot) next.before(node.input(slot).node().id());
      for (const NodeRef& control : node.controls()) next.before(control.id());
      for (; initializers_walked_ < initializers_.size(); ++initializers_walked_)
        next.anywhere(initializers_[initializers_walked_].id());
    });
    if (!status_) return status_;
    order_initializers();
    return check_draws();
  }

  /// The same for a variable's node in a function, where only a saved value can stand.
  Result<const FrozenVariable*> supply_in_function(const NodeRef& node) {
    Startup::Resource& resource = startup_.resource_called(resource_key(node.view(), node.name()));
    if (resource.value.computed)
      return node_error(Errc::unsupported, node, "this variable is in a function, and its value is computed");
    if (const auto outside = values_.find(&resource); outside != values_.end()) outside->second->node = {};
    Result<FrozenVariable*> frozen = become_value(node, resource.value, std::string(node.name()));
    if (!frozen) return frozen.error();
    (*frozen)->node = {};
    return *frozen;
  }

  /// Fails if the graph still has a variable whose value could not be had, or a queue or iterator that lost its source.
  Status check_values() const {
    for (const Lack& lack : lacks_) {
      if (lack.node) return lack.why;
    }
    return {};
  }
  bool lacks_values() const { return !lacks_.empty(); }

  /// By the id of each node that was a variable's.
  const std::map<NodeId, const FrozenVariable*>& variables() const { return by_node_; }
  std::size_t variable_count() const { return values_.size(); }
  const std::vector<NodeRef>& initializers() const { return initializers_; }
  const Warnings& warnings() const { return warnings_; }

 private:
  struct Lack {
    NodeRef node;
    Error why;
  };

  Status supply(const NodeRef& node) {
    if (is_variable(node)) {
      if (Status status = supply_variable(node); !status) return status;
      return detach_from_checkpoint(node);
    }
    if (may_create(node)) {
      if (Status status = supply_resource(node); !status) return status;
    }
    for (const NodeView& inner : effects_.resources_in(node)) {  // A function can reach a table by its shared name.
      if (Status status = add_steps(startup_.resource_called(resource_key(inner, inner.name()))); !status)
        return status;
    }
    return startup_.is_own(node) ? detach_from_checkpoint(node) : Status();
  }

  Status detach_from_checkpoint(const NodeRef& node) {
    for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
      if (node.input(slot).node().traits().effect != OpEffect::restores) continue;
      const Result<SavedPart> part = saved_.part_restored_by(node.input(slot));
      const Result<Tensor> value = part ? saved_.load(*part, node) : part.error();
      if (!value) return value.error();
      const TensorRef saved = graph_.add_constant(*value, concat(node.name(), "/saved"));
      const bool takes_vectors = node.op() == "LookupTableImportV2" && slot == 1;
      node.set_input(slot, takes_vectors && value->shape().rank() != 1 ? without_shape(saved) : saved);
    }
    return {};
  }

  // A DenseHashTable's keys are saved as a matrix. The kernel needs that, and the importer refuses it if it can tell.
  TensorRef without_shape(const TensorRef& tensor) const {
    const std::string_view name = tensor.node().name();
    const NodeRef bytes = graph_.add(concat(name, "/bytes"), "SerializeTensor", {tensor}).set_attr("T", tensor.dtype());
    return graph_.add(concat(name, "/any_shape"), "ParseTensor", {bytes.output()})
        .set_attr("out_type", tensor.dtype())
        .output();
  }

  Status supply_variable(const NodeRef& node) {
    const std::string name(startup_.stored_name(node));
    if (const VariableValue* earlier = startup_.earlier_value(node)) {
      const Result<FrozenVariable*> frozen = become_value_or_lack(node, *earlier, name);
      if (frozen) by_node_[node.id()] = *frozen;
      return frozen ? Status() : frozen.error();
    }
    Startup::Resource& resource = startup_.resource_of(node);
    FrozenVariable*& first = values_[&resource];
    if (first != nullptr) {
      become_relay(node, {first->node.output()}, {first->type.dtype});
    } else {
      const Result<FrozenVariable*> frozen = become_value_or_lack(node, resource.value, name);
      if (!frozen) return frozen.error();
      first = *frozen;
      if (!resource.warning.empty()) warnings_.push_back(resource.warning);
    }
    by_node_[node.id()] = first;
    return {};
  }

  // A variable with no value does no harm if it is only written, or read in a branch that turns out to be dead.
  Result<FrozenVariable*> become_value_or_lack(const NodeRef& node, const VariableValue& value,
                                               const std::string& name) {
    Result<FrozenVariable*> frozen = become_value(node, value, name);
    const bool is_unsaved = !frozen && frozen.error().code() == Errc::not_found && saved_.has_any();
    if (value.known && !is_unsaved) return frozen;
    const Error& error = frozen.error();
    const std::string_view joint = ends_with(error.cause(), "?") ? " If" : "; if";
    lacks_.push_back({node, value.known ? with_cause(error, concat(error.cause(), joint,
                                                                   " it was never saved, give it a value with --set"))
                                        : error});
    const FrozenVariable variable{name, variable_type(node), node.op() != "VarHandleOp", node};
    node.become("Placeholder").set_attr("dtype", variable.type.dtype);
    return &frozen_.emplace_back(variable);
  }

  Result<FrozenVariable*> become_value(const NodeRef& node, const VariableValue& value, const std::string& name) {
    if (!value.known) return value.known.error();
    FrozenVariable& frozen =
        frozen_.emplace_back(FrozenVariable{name, variable_type(node), node.op() != "VarHandleOp", node});
    if (value.computed) {
      become_relay(node, {value.computed}, {frozen.type.dtype});
      return &frozen;
    }
    const SavedPart part = value.part ? *value.part : saved_.part_named_after(node, name);
    const Result<Tensor> saved = saved_.load(part, node);
    if (!saved) return saved.error();
    if (saved->dtype() != frozen.type.dtype ||
        !(value.may_change_shape || is_within(saved->shape(), frozen.type.shape))) {
      return node_error(Errc::bad_checkpoint, node, "this variable is ", to_string(frozen.type), ", but ",
                        in_quotes(part.key), " in the checkpoint is ", to_string(saved->type()));
    }
    const AttrValue encoded(*saved);
    if (const Status status = encode(encoded).status(); !status) return status.error();
    node.become("Const").set_attr("dtype", saved->dtype()).set_attr("value", encoded);
    frozen.type = saved->type();
    return &frozen;
  }

  Status supply_resource(const NodeRef& node) {
    Startup::Resource& resource = startup_.resource_of(node);
    const OpTraits traits = node.traits();
    if (resource.steps.empty())
      return traits.is_anonymous || !startup_.is_served(node) ? Status() : supply_unfilled(node);
    if (traits.is_anonymous && traits.resource == ResourceKind::table) give_name(node);
    if (traits.is_anonymous && traits.resource != ResourceKind::table) {
      if (!startup_.is_served(node)) return {};  // Such as a TensorArray, which data edges keep in order.
      return node_error(Errc::unsupported, node, "the model is set up with what this ", node.op(),
                        " makes, but each run makes another; cut the graph after it with --input");
    }
    return add_steps(resource);
  }

  // Python keeps an anonymous table for as long as its object; a graph must find it again by a name.
  static void give_name(const NodeRef& table) {
    const std::vector<AttrView> attrs = table.attrs();
    table.become(concat(tail(table.op(), std::string_view("Anonymous").size()), "V2"), table.inputs());
    for (const AttrView& attr : attrs) table.set_attr(attr.key(), attr);
    table.set_attr("shared_name", concat(table.name(), "/anonymous"));
  }

  // Nothing that the loader runs puts anything in it. An iterator that can be started in one way only gets that.
  Status supply_unfilled(const NodeRef& node) {
    const ResourceKind kind = node.traits().resource;
    if (kind != ResourceKind::iterator && kind != ResourceKind::queue) return {};
    const std::vector<NodeRef> fillers = fillers_of(node);
    for (const NodeRef& filler : fillers) {
      if (startup_.is_served(filler)) return {};
    }
    if (kind == ResourceKind::iterator && fillers.size() == 1) {
      add_initializer(fillers.front());
      return inliner_.inline_among(graph_, graph_.fan_in(fillers));
    }
    if (kind == ResourceKind::iterator && !fillers.empty()) {
      lacks_.push_back(
          {node, node_error(Errc::unsupported, node, "this iterator has ", fillers.size(), " initializers, such as ",
                            in_quotes(fillers.front().name()),
                            "; add the one to keep with --output, or cut the graph after it with --input")});
      return {};
    }
    const std::string_view what = kind == ResourceKind::queue ? "queue" : "iterator";
    if (const NodeRef filler = dropped_filler(node)) {
      lacks_.push_back(
          {node, node_error(Errc::unsupported, node, "this ", what, " is filled by ", in_quotes(filler.name()),
                            ", which the outputs do not run; make what is read from it an input with "
                            "--input, or keep that node with --output")});
    } else {
      warnings_.push_back(concat("nothing in the model fills the ", what, ' ', in_quotes(node.name()),
                                 "; make what is read from it an input with --input"));
    }
    return {};
  }

  // A node that is left out of the frozen graph, and that is given a resource and may put something in it.
  NodeRef dropped_filler(const NodeRef& resource) const {
    std::vector<TensorRef> handles = {resource.output()};
    std::set<TensorKey> seen;
    while (!handles.empty()) {
      const TensorRef handle = std::move(handles.back());
      handles.pop_back();
      for (const Use& use : seen.insert(key_of(handle)).second ? handle.uses() : std::vector<Use>()) {
        const std::string_view op = use.node.op();
        if (op == "IdentityN") {
          handles.push_back(use.node.output(static_cast<std::int32_t>(use.slot)));
        } else if (use.node.traits().passes_on) {
          for (const TensorRef& output : use.node.outputs_in_use()) handles.push_back(output);
        } else if (use.node && !startup_.is_served(use.node) &&
                   (may_call(use.node.traits()) || use.node.traits().effect == OpEffect::fills ||
                    starts_with(op, "QueueEnqueue") || op == "DeserializeIterator")) {
          return use.node;
        }
      }
    }
    return {};
  }

  Status add_steps(Startup::Resource& resource) {
    for (const NodeRef& step : std::exchange(resource.steps, {})) {
      if (startup_.nesting(step).loops != 0) {
        return node_error(Errc::unsupported, step,
                          "it sets the model up from inside a loop, which a frozen graph cannot repeat; save the model "
                          "with the result");
      }
      add_initializer(step);
    }
    return {};
  }

  void add_initializer(const NodeRef& node) {
    if (node.is_root() || startup_.is_served(node)) return;
    graph_.keep(node);
    initializers_.push_back(node);
  }

  // Each waits for the one before it, as do the nodes that read a resource on the way.
  void order_initializers() {
    NodeRef earlier;
    for (const NodeRef& node : startup_.users()) {
      if (!needed_.has(node.id()) || !startup_.is_own(node) || !startup_.nesting(node).always_runs()) continue;
      if (earlier) node.add_control(earlier);
      earlier = node;
    }
  }

  // A seeded op goes on from where the loader left it, so the initializers must draw from it as often.
  Status check_draws() const {
    if (startup_.shared_draws().empty()) return {};
    std::set<NodeId> repeated;
    for (const NodeRef& node : graph_.fan_in(initializers_)) repeated.insert(node.id());
    for (const NodeRef& node : startup_.shared_draws()) {
      if (repeated.erase(node.id()) != 0) continue;
      return node_error(Errc::unsupported, node,
                        "loading the model uses up the first of its seeded random numbers, which a frozen graph would "
                        "give to the outputs; cut the graph after it with --input");
    }
    return {};
  }

  MutableGraph graph_;
  Startup& startup_;
  SavedValues& saved_;
  FunctionEffects& effects_;
  Inliner& inliner_;
  Status status_;
  Reach needed_;
  std::vector<NodeRef> initializers_;
  std::size_t initializers_walked_ = 0;
  std::deque<FrozenVariable> frozen_;
  std::map<const Startup::Resource*, FrozenVariable*> values_;
  std::map<NodeId, const FrozenVariable*> by_node_;
  std::vector<Lack> lacks_;
  Warnings warnings_;
};

}  // namespace tfgraph_lite::detail
