#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/model/node_kinds.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite {
namespace detail {

/// Records what was inferred of one body in its nodes.
class ShapeRecorder {
 public:
  ShapeRecorder(const Model& model, const Inference& inferred)
      : inferred_(inferred),
        is_known_(kinds_of(inferred), [&](std::string_view op) { return model.ops().find(op) != nullptr; }),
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

  // The attr's whole field, or nothing for a node with no outputs. It is valid until the next call.
  const std::string& record_of(NodeId id) {
    note_progress(id);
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
  RecentValues<Record> records_;
  std::string latest_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Draft> annotate(const Draft& draft, const InferOptions& options) {
  namespace pb = detail::pb;
  using detail::Splicer;
  const Model& model = draft.skeleton();
  const Result<std::vector<Inference>> inferred = infer_all(model, options);
  if (!inferred) return inferred.error();
  detail::ShapeRecorder top_level(model, inferred->front());
  NodeId next_node = 0;
  std::size_t last_function = 0;
  const auto annotate_function = [&](Splicer& function) {
    detail::ShapeRecorder body(model, (*inferred)[++last_function]);
    const FunctionView& stored = model.functions()[last_function - 1];
    const bool is_generic = detail::op_def_of(stored).last(detail::sized_tag(pb::OpDef::attr)).tag != 0;
    for (NodeId id = 0; !is_generic && function.next(pb::FunctionDef::node_def); ++id) body.record(function, id);
  };
  return detail::splice_graph(draft, [&](Splicer& graph) {
    if (model.format() == Format::graph_def) graph.reserve(top_level.growth());
    while (graph.next()) {
      if (graph.is(pb::GraphDef::node)) top_level.record(graph, next_node++);
      if (!graph.is(pb::GraphDef::library)) continue;
      graph.edit([&](Splicer& library) { library.edit_each(pb::FunctionDefLibrary::function, annotate_function); });
    }
  });
}

}  // namespace tfgraph_lite
