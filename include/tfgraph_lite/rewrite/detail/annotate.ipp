#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/infer/detail/attrs.hpp"
#include "tfgraph_lite/model/detail/node_kinds.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"

namespace tfgraph_lite {
namespace detail {

/// By node, whether TensorFlow's import must learn nothing new of it; or empty. Past a contested node the import has
/// shapes that we do not, until a Merge joins them with another branch's. So all that feeds such nodes is withheld.
inline std::vector<bool> find_withheld(const Inference& inferred) {
  const Span<const NodeId> contested = contested_nodes(inferred);
  if (contested.empty()) return {};
  const Graph& graph = inferred.graph();
  std::vector<std::size_t> inputs_left(graph.id_count(), 1);
  for (const Node& node : graph.nodes()) {
    if (node.op() != "Merge" && node.op() != "RefMerge") continue;
    inputs_left[node.id()] = 0;
    for (const Edge& input : node.inputs()) inputs_left[node.id()] += input.is_control() ? 0U : 1U;
  }
  std::vector<NodeId> reached(contested.begin(), contested.end());
  for (const NodeId id : reached) inputs_left[id] = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Edge& use : graph.node(reached[next]).consumers()) {
      std::size_t& left = inputs_left[use.node.id()];
      if (!use.is_control() && left != 0 && --left == 0) reached.push_back(use.node.id());
    }
  }
  std::vector<bool> is_withheld(graph.id_count());
  for (const NodeId id : fan_in(graph, reached)) {
    const Node node = graph.node(id);
    is_withheld[id] = node.op() != "Const" && node.op() != "Placeholder";  // These state their shapes anyway.
  }
  return is_withheld;
}

/// Records what was inferred of one body in its nodes.
class ShapeRecorder {
 public:
  ShapeRecorder(const Model& model, const Inference& inferred)
      : inferred_(inferred),
        is_known_(kinds_of(inferred), [&](std::string_view op) { return model.ops().find(op) != nullptr; }),
        is_withheld_(find_withheld(inferred)),
        records_(inferred.graph().node_count()) {}

  /// At most how many bytes all the nodes grow by.
  std::size_t growth() {
    constexpr std::size_t kLongerHeader = 1;
    std::size_t total = 0;
    for (NodeId id = 0; id < inferred_.graph().node_count(); ++id) total += record_of(id).size() + kLongerHeader;
    return total;
  }

  /// `owner` is at the node.
  void record(Splicer& owner, NodeId id) {
    if (!is_known_[inferred_.graph().node(id)]) return;
    const std::string& record = record_of(id);
    if (!record.empty() && splice_usual(owner, record)) return;
    owner.edit([&](Splicer& node) {
      while (node.next(pb::NodeDef::attr)) {
        if (key_of(node.element()) == kKey) node.drop();
      }
      if (!record.empty()) node.append().raw(record);
    });
  }

 private:
  static constexpr std::string_view kKey = "_output_shapes";

  // Tensors that are alike share their type, so its address tells them.
  struct Record {
    const TensorType* type = nullptr;
    std::string field;
  };

  static std::string encode_record(Span<const TensorType> outputs) {
    if (outputs.empty()) return {};
    Encoder shapes, entry;
    for (const TensorType& output : outputs) shapes.sized(pb::AttrValueListValue::shape, encode_shape(output.shape));
    entry.sized(MapEntry::key, kKey).message(MapEntry::value, Encoder().message(pb::AttrValue::list, shapes));
    return Encoder().message(pb::NodeDef::attr, entry).take();
  }

  // What the node's old record and the inference have in common.
  std::vector<TensorType> nothing_new(NodeId id) const {
    const SharedSpan<TensorType> outputs = inferred_.outputs(id);
    std::vector<TensorType> types(outputs.begin(), outputs.end());
    std::vector<Shape> old = inference::recorded_shapes(inferred_.graph().node(id).view().attr(kKey));
    old.resize(types.size());
    for (std::size_t port = 0; port < types.size(); ++port)
      types[port].shape = inference::either(types[port].shape, old[port]);
    return types;
  }

  // The attr's whole field, or nothing for a node with no outputs. It is valid until the next call.
  const std::string& record_of(NodeId id) {
    note_progress(id);
    if (id < is_withheld_.size() && is_withheld_[id]) return latest_ = encode_record(nothing_new(id));
    const SharedSpan<TensorType> outputs = inferred_.outputs(id);
    if (outputs.size() != 1) return latest_ = encode_record(outputs);
    const TensorType* const type = outputs.data();
    const std::uint64_t hash = mixed(0, reinterpret_cast<std::uintptr_t>(type));
    const Record* known = records_.find(hash, [&](const Record& each) { return each.type == type; });
    return (known != nullptr ? *known : records_.add(hash, {type, encode_record(outputs)})).field;
  }

  // The fast path, for a node that has no large tensor and one record at most.
  static bool splice_usual(Splicer& owner, std::string_view record) {
    const Bytes node = owner.field().body;
    Bytes old(node.end(), 0);
    std::size_t count = 0;
    std::string_view device;
    const bool is_usual = read_usual_node(node, device, [&](std::string_view key, Bytes field) {
      if (key == kKey && ++count == 1) old = field;
    });
    if (!is_usual || count > 1 || !DraftData::of(owner.draft()).splices_in(node).empty()) return false;
    owner.replace_by_runs({head(node.text(), distance(node.begin(), old.begin())),
                           tail(node.text(), distance(node.begin(), old.end())), record});
    return true;
  }

  const Inference& inferred_;
  ByOp<bool> is_known_;
  std::vector<bool> is_withheld_;
  RecentValues<Record> records_;
  std::string latest_;
};

TFGRAPH_LITE_DEFINE Result<Draft> record_shapes(const Draft& draft, const std::vector<Inference>& inferred) {
  const Model& model = draft.skeleton();
  ShapeRecorder top_level(model, inferred.front());
  NodeId next_node = 0;
  std::size_t last_function = 0;
  const auto annotate_function = [&](Splicer& function) {
    ShapeRecorder body(model, inferred[++last_function]);
    const FunctionView& stored = model.functions()[last_function - 1];
    const bool is_generic = op_def_of(stored).last(sized_tag(pb::OpDef::attr)).tag != 0;
    for (NodeId id = 0; !is_generic && function.next(pb::FunctionDef::node_def); ++id) body.record(function, id);
  };
  return splice_graph(draft, [&](Splicer& graph) {
    if (model.format() == Format::graph_def) graph.reserve(top_level.growth());
    while (graph.next()) {
      if (graph.is(pb::GraphDef::node)) top_level.record(graph, next_node++);
      if (!graph.is(pb::GraphDef::library)) continue;
      graph.edit([&](Splicer& library) { library.edit_each(pb::FunctionDefLibrary::function, annotate_function); });
    }
  });
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Draft> annotate(const Draft& draft, const InferOptions& options) {
  const Result<std::vector<Inference>> inferred = infer_all(draft.skeleton(), options);
  if (!inferred) return inferred.error();
  return detail::record_shapes(draft, *inferred);
}

}  // namespace tfgraph_lite
