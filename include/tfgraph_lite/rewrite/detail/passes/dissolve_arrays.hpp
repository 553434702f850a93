#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/detail/passes/dissolve_lists.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Does for a TensorArray of TensorFlow 1 what `DissolveLists` does, where each use of it has constant indices.
///
///     Scatter(0..n, x) -> Read(i)        =>   Split(x):i -> Squeeze
///     Write(i, x)... -> Read or Gather   =>   x, or Pack
class DissolveArrays final : public Pass {
 public:
  std::string_view name() const override { return "dissolve_arrays"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.computes({"TensorArraySizeV3"})) {
      const NodeRef array = node.input(0).node();
      if (!array.computes({"TensorArrayV3"}) || array.attr("dynamic_size").as_bool().value_or(true)) return false;
      if (!graph.constant(array.input(0))) return false;
      node.replace_with(array.input(0));
      return true;
    }
    if (!node.computes({"TensorArrayV3"}) || node.is_root()) return false;
    std::vector<NodeRef> readers, writers;
    for (const Use& use : node.output().uses()) {
      const bool reads = use.node.computes({"TensorArrayReadV3", "TensorArrayGatherV3"});
      if (!reads && !use.node.computes({"TensorArrayWriteV3", "TensorArrayScatterV3"})) return false;
      if (use.slot != 0 || use.node.input_count() != (reads ? 3U : 4U)) return false;
      (reads ? readers : writers).push_back(use.node);
    }
    if (!read_scattered(graph, readers, writers) && !read_written(graph, node, readers)) return false;
    for (const NodeRef& writer : writers) writer.replace_with("Identity", {writer.input(3)});
    const Tensor zero = Tensor::of<float>(Shape::scalar(), {0});
    graph.move_uses(node.output(1), graph.constant_for(node, "flow", zero, node.inputs()));
    node.replace_with("NoOp", {});
    return true;
  }

 private:
  static NodeRef last_write(TensorRef flow) {
    while (flow.node().computes({"Identity"})) flow = flow.node().input(0);
    return flow.node();
  }

  static bool read_scattered(const MutableGraph& graph, const std::vector<NodeRef>& readers,
                             const std::vector<NodeRef>& writers) {
    if (writers.size() != 1 || writers[0].op() != "TensorArrayScatterV3") return false;
    const std::optional<std::vector<std::int64_t>> indices = small_integers(graph, writers[0].input(1));
    if (!indices) return false;
    for (std::size_t place = 0; place < indices->size(); ++place) {
      if ((*indices)[place] != static_cast<std::int64_t>(place)) return false;
    }
    for (const NodeRef& reader : readers) {
      if (reader.op() != "TensorArrayReadV3" || last_write(reader.input(2)) != writers[0]) return false;
    }
    return DissolveLists::read_rows(graph, writers[0], writers[0].input(2), static_cast<std::int64_t>(indices->size()),
                                    readers);
  }

  // The items that a reader takes. Empty unless its flow shows that each was written.
  static std::vector<TensorRef> items_for(const MutableGraph& graph, const NodeRef& array, const NodeRef& reader) {
    Table<TensorRef> written;
    for (NodeRef write = last_write(reader.input(2)); write != array; write = last_write(write.input(3))) {
      if (!write.computes({"TensorArrayWriteV3"}) || write.input(0).node() != array) return {};
      const std::optional<std::vector<std::int64_t>> index = small_integers(graph, write.input(1));
      if (!index || index->size() != 1) return {};
      written[static_cast<std::uint64_t>(index->front())] = write.input(2);
    }
    std::vector<TensorRef> items;
    for (const std::int64_t index : small_integers(graph, reader.input(1)).value_or(std::vector<std::int64_t>())) {
      const TensorRef* item = written.find(static_cast<std::uint64_t>(index));
      if (item == nullptr) return {};
      items.push_back(*item);
    }
    return items;
  }

  static bool read_written(const MutableGraph& graph, const NodeRef& array, const std::vector<NodeRef>& readers) {
    const auto is_known = [&](const NodeRef& reader) { return !items_for(graph, array, reader).empty(); };
    if (readers.empty() || !std::all_of(readers.begin(), readers.end(), is_known)) return false;
    for (const NodeRef& reader : readers) {
      const std::vector<TensorRef> items = items_for(graph, array, reader);
      if (reader.op() == "TensorArrayGatherV3") {
        reader.replace_with("Pack", items).set_attr("axis", 0);
      } else {
        reader.replace_with("Identity", {items[0]});
      }
    }
    return true;
  }
};

}  // namespace tfgraph_lite::detail
