#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/detail/selection.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/rewrite/detail/endpoints.hpp"
#include "tfgraph_lite/rewrite/detail/prune/initializers.hpp"
#include "tfgraph_lite/rewrite/prune_options.hpp"

namespace tfgraph_lite::detail {

/// A tensor that becomes a Placeholder.
struct Cut {
  NodeId node;
  std::int32_t port;
  TensorType type;
  std::string name;  ///< Of the Placeholder.
};

/// Decides what a prune keeps.
class PrunePlan {
 public:
  PrunePlan(const Draft& draft, const PruneOptions& options)
      : draft_(draft),
        model_(draft.skeleton()),
        options_(options),
        program_(model_),
        frames_(model_.graph()),
        nodes_(program_, edges_for(options)) {}
  PrunePlan(const PrunePlan&) = delete;
  PrunePlan& operator=(const PrunePlan&) = delete;

  Status make() {
    SelectionWords words{options_.signatures, options_.outputs};
    for (const std::string& name : options_.inputs) words.inputs.push_back({name});
    words.may_mix = true;
    const Result<Selected> selected = select_tensors(model_, words);
    if (!selected) return selected.error();
    if (Status status = find_cuts(*selected); !status) return status;
    Initializers initializers(program_, model_, nodes_);
    if (options_.keep_saver) link_variables();
    if (Status status = add_roots(*selected); !status) return status;
    if (Status status = options_.keep_saver ? add_saver() : Status(); !status) return status;
    initializers.keep_needed();
    groups_ = initializers.groups();
    for (const BodyId function : keeps_object_graph() ? program_.object_functions() : std::vector<BodyId>())
      nodes_.add_function(function);
    if (Status status = check_ports(); !status) return status;
    if (Status status = check_loads(); !status) return status;
    return name_cuts();
  }

  /// By node and port.
  Span<const Cut> cuts() const { return cuts_; }
  /// The first cut that does not come before this tensor.
  const Cut* first_cut_from(NodeId id, std::int32_t port) const {
    return std::partition_point(cuts().begin(), cuts().end(),
                                [&](const Cut& cut) { return cut.node != id ? cut.node < id : cut.port < port; });
  }
  /// The cut whose Placeholder takes this node's name, or null.
  const Cut* cut_in_place_of(NodeId id) const { return keeps(id) ? nullptr : cut_at(id, 0); }
  const Cut* cut_at(NodeId id, std::int32_t port) const {
    const Cut* cut = first_cut_from(id, port);
    return cut != cuts().end() && cut->node == id && cut->port == port ? cut : nullptr;
  }

  bool keeps(NodeId id) const { return id < groups_.size() && (nodes_.has(id) || groups_[id]); }
  bool keeps_function(std::string_view name) const { return nodes_.has_function(program_.find(name)); }
  bool keeps_signature(std::string_view key) const {
    return options_.signatures.empty() || is_in(key, options_.signatures);
  }
  bool keeps_object_graph() const {
    const bool is_only_signatures = options_.outputs.empty() && options_.collections.empty() && options_.inputs.empty();
    const bool has_one = message_of(model_.meta_graph()).last(sized_tag(pb::MetaGraphDef::object_graph_def)).tag != 0;
    return options_.keep_object_graph && options_.keep_saver && is_only_signatures && has_one;
  }

 private:
  using Meta = pb::MetaGraphDef;

  // A cut is meant to leave behind what comes before it, and colocation does not change any result.
  static Follow edges_for(const PruneOptions& options) {
    Follow follow;
    follow.companions = true;
    follow.colocation = options.inputs.empty();
    return follow;
  }

  void need(const std::vector<std::string_view>& names) {
    for (const std::string_view name : names) nodes_.add(model_.graph().find_tensor(name));
  }

  Status find_cuts(const Selected& selected) {
    if (options_.inputs.empty()) return {};
    const Result<Inference> inferred = infer(model_);
    if (!inferred) return inferred.error();
    for (const SelectedTensor& input : selected.inputs) {
      if (!input.is_named) continue;
      const Edge& tensor = input.tensor;
      if (Status status = check_outside_loops(frames_, tensor.node, "an input"); !status) return status;
      const Result<TensorType> type = type_at_cut(model_, *inferred, tensor, input.name);
      if (!type) return type.error();
      const std::size_t place = distance(cuts().begin(), first_cut_from(tensor.node.id(), tensor.port));
      if (cut_at(tensor.node.id(), tensor.port) == nullptr)
        cuts_.insert(place, {tensor.node.id(), tensor.port, {}, {}});
      cuts_[place].type = *type;
      nodes_.cut(tensor.node.id(), tensor.port);
    }
    return {};
  }

  Status add_roots(const Selected& selected) {
    if (options_.outputs.empty() && options_.signatures.empty() && options_.collections.empty()) {
      return make_error(Errc::bad_argument, "nothing to keep; name an output, a signature or a collection");
    }
    for (const SelectedTensor& output : selected.outputs) {
      const bool may_be_in_loop = options_.allow_outputs_in_loops || !output.is_named;
      const Status placed = may_be_in_loop ? Status() : check_outside_loops(frames_, output.tensor.node, "an output");
      if (!placed)
        return with_cause(placed.error(), concat(placed.error().cause(), ", or keep it only to look at with ",
                                                 option_names().allow_outputs_in_loops));
      nodes_.add(output.tensor);
    }
    // A signature's inputs stay even if they are unused, so that callers need not change; but a cut replaces them.
    for (const SelectedTensor& input : selected.inputs) {
      if (cuts_.empty()) nodes_.add(input.tensor);
    }
    for (const std::string& key : options_.collections) {
      if (const Result<CollectionView> found = model_.collection_named(key); !found) return found.error();
      const std::vector<std::string_view> names =
          NameList::in_meta_graph(draft_, Meta::collection_def, NameKind::node, key);
      if (names.empty())
        return make_error(Errc::not_found, "the collection ", in_quotes(key), " names no node to keep");
      if (Status status = add_all("collection " + in_quotes(key), names); !status) return status;
    }
    if (options_.signatures.empty() || !options_.keep_variable_handles) return {};
    for (const Node& handle : model_.graph().nodes_with_op("VarHandleOp")) nodes_.add(Edge{handle, 0, 0, {}});
    return {};
  }

  Status add_all(std::string_view owner, const std::vector<std::string_view>& names) {
    for (const std::string_view name : names) {
      if (model_.graph().find_tensor(name).node) continue;
      return make_error(Errc::bad_graph, "the ", owner, " names ", in_quotes(name), ", which is not in the graph");
    }
    need(names);
    return {};
  }

  Status add_saver() {
    const std::vector<std::string_view> names = NameList::in_meta_graph(draft_, Meta::saver_def, NameKind::node);
    if (Status status = add_all("saver", names); !status) return status;
    if (!keeps_object_graph()) return {};
    need(NameList::in_meta_graph(draft_, Meta::object_graph_def, NameKind::node));
    need(NameList::in_meta_graph(draft_, Meta::asset_file_def, NameKind::node));  // It refers to them by place.
    return {};
  }

  void link_variables() {
    for (const CollectionView& collection : unique_entries(model_.meta_graph().collections())) {
      if (collected_message(collection.key()) != MessageId::variable_def) continue;
      for (const std::string_view variable : collection.strings()) add_variable(Cursor(variable));
    }
  }

  // A loader knows a variable only if all that its `VariableDef` names is there.
  void add_variable(const Cursor& definition) {
    const Graph& graph = model_.graph();
    const Node variable = graph.find_tensor(definition.text(pb::VariableDef::variable_name)).node;
    const auto parts = NameList::of(draft_, definition, MessageId::variable_def, NameKind::node);
    const auto is_missing = [&](std::string_view name) { return !graph.find_tensor(name).node; };
    if (!variable || any_of(parts, is_missing)) return;
    for (const std::string_view name : parts) nodes_.imply(variable.id(), graph.find_tensor(name).node.id());
  }

  Status check_ports() const {
    for (const Node& node : model_.graph().nodes()) {
      Edge highest{{}, kControlPort, 0, {}};
      for (const Edge& use : nodes_.has(node.id()) ? node.consumers() : Node().consumers()) {
        if (use.port > highest.port && keeps(use.node.id())) highest = use;
      }
      if (!highest.node || is_there(node, highest.port)) continue;
      return with_node(
          make_error(Errc::bad_graph, "its input ", in_quotes(concat(node.name(), ':', highest.port)),
                     " is not there: that ", node.op(), " has fewer outputs; mend the edge, or keep other outputs"),
          highest.node.name());
    }
    return {};
  }

  // A SavedModel's loader runs the restore op and the init op, and feeds only the assets and the checkpoint's name.
  Status check_loads() const {
    if (cuts_.empty() || !options_.keep_saver || model_.format() != Format::saved_model) return {};
    const Graph& graph = model_.graph();
    const auto id_of = [&](std::string_view name) { return graph.find_tensor(name).node.id(); };
    const std::vector<bool> is_fed = fed_by_loader(model_);
    std::vector<NodeId> roots = {id_of(model_.meta_graph().saver().restore_op)};
    for (const std::string_view name : init_op_names(model_)) roots.push_back(id_of(name));
    Status status;
    Reach().add(roots, [&](NodeId id, const Reach::Next& next) {
      if (!status || !keeps(id)) return;
      for (const Edge& input : graph.node(id).inputs()) {
        if (!input.node || is_fed[input.node.id()]) continue;
        next.anywhere(input.node.id());
        if (!(input.is_control() ? cut_in_place_of(input.node.id()) : cut_at(input.node.id(), input.port))) continue;
        status = with_node(make_error(Errc::unsupported, "the loader runs this node, which would wait for the cut at ",
                                      in_quotes(input.node.name()),
                                      " to be fed, so the model would not load; cut elsewhere, or freeze the model"),
                           graph.node(id).name());
      }
    });
    return status;
  }

  // Past the limit on ports, it cannot be told.
  bool is_there(const Node& node, std::int32_t port) const {
    const OpDef* builtin = port == 0 ? builtin_op(node.op()) : nullptr;
    if (port == 0) return builtin == nullptr || !builtin->outputs.empty();
    return has_port(model_, {node, port, 0, {}}) ||
           static_cast<std::uint32_t>(model_.ops().output_count(node)) >= model_.limits().max_ports;
  }

  Status name_cuts() {
    for (Cut& cut : cuts_) {
      const Node node = model_.graph().node(cut.node);
      if (Status status = check_readers(node, cut.port); !status) return status;
      const bool is_in_place = cut_in_place_of(node.id()) == &cut;
      const std::string stem = concat(node.name(), '_', cut.port);
      std::string name = is_in_place ? std::string(node.name()) : stem;
      for (unsigned attempt = 1; !is_in_place && is_taken(name); ++attempt) name = concat(stem, '_', attempt);
      cut.name = name;
    }
    return {};
  }

  bool is_taken(const std::string& name) const {
    return model_.graph().find(name) || any_of(cuts_, [&](const Cut& other) { return other.name == name; });
  }

  Status check_readers(const Node& node, std::int32_t port) const {
    if (!is_ref(model_.ops().output_dtypes(node)[static_cast<std::size_t>(port)])) return {};
    for (const Edge& use : node.consumers(port)) {
      if (!keeps(use.node.id())) continue;
      const Result<std::vector<DType>> wanted = model_.ops().input_dtypes(use.node.view());
      if (!wanted || use.slot >= wanted->size() || !is_ref((*wanted)[use.slot])) continue;
      return with_node(make_error(Errc::unsupported, "cannot cut at the variable ", in_quotes(node.name()),
                                  ", which this node writes to; cut at a node that reads it"),
                       use.node.name());
    }
    return {};
  }

  const Draft& draft_;
  const Model& model_;
  const PruneOptions& options_;
  Array<Cut> cuts_;
  Program program_;
  Frames frames_;
  Walk nodes_;
  std::vector<bool> groups_;  // By id: the NoOps that are kept for some of their members.
};

}  // namespace tfgraph_lite::detail
