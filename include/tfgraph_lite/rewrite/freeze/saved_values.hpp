#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/freeze/startup.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

// Which part of a checkpoint a node stands for, and the constant that holds it.
namespace tfgraph_lite::detail::rewiring {

struct SavedPart {
  std::string key;
  Slice slice;  ///< Empty for all of it.
};

/// Reads a restore op's `6 2 0,3:-`: the whole shape, then for each axis `start,length` or `-`.
inline std::optional<Slice> parse_slice(std::string_view text) {
  Slice slice;
  if (text.empty()) return slice;
  text = tail(text, text.rfind(' ') + 1);
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view part = head(tail(text, start), tail(text, start).find(':'));
    start += part.size() + 1;
    SliceExtent& extent = slice.emplace_back();
    if (part == "-") continue;
    const char* end = part.data() + part.size();
    const std::from_chars_result first = std::from_chars(part.data(), end, extent.start);
    if (first.ec != std::errc() || first.ptr == end || *first.ptr != ',') return std::nullopt;
    const std::from_chars_result second = std::from_chars(first.ptr + 1, end, extent.length);
    if (second.ec != std::errc() || second.ptr != end) return std::nullopt;
  }
  return slice;
}

class VariableSource final : public Source {
 public:
  VariableSource(Checkpoint checkpoint, const Variable& variable, Slice slice, std::uint64_t bytes)
      : checkpoint_(std::move(checkpoint)), variable_(&variable), slice_(std::move(slice)), size_(bytes) {}

  std::uint64_t size() const override { return size_; }
  Status write(Sink& sink) const override { return checkpoint_.write_content(*variable_, sink, slice_); }

 private:
  Checkpoint checkpoint_;
  const Variable* variable_;
  Slice slice_;
  std::uint64_t size_;
};

class SavedValues {
 public:
  /// Without a checkpoint, the model's own is opened when it is first needed.
  SavedValues(const Draft& draft, const WorkGraph& graph, const Startup& startup, std::optional<Checkpoint> checkpoint)
      : draft_(draft), model_(draft.outline()), graph_(graph), startup_(startup), checkpoint_(std::move(checkpoint)) {}

  /// What an output of a restore op reads.
  Result<SavedPart> part_restored_by(const Wire& output) {
    const WorkNode& restore = graph_[output.node];
    const auto [place, is_new] = requests_.try_emplace(output.node);
    if (is_new) place->second = {strings_given(restore, 1), strings_given(restore, 2)};
    const auto& [keys, slices] = place->second;
    const auto port = static_cast<std::size_t>(output.port);
    if (port >= keys.size() || (port >= slices.size() && restore.op != "Restore")) {
      return node_error(Errc::unsupported, restore, "the names that it restores are not constants");
    }
    std::optional<Slice> slice = parse_slice(port < slices.size() ? slices[port] : "");
    if (!slice) return node_error(Errc::bad_graph, restore, in_quotes(slices[port]), " is not a shape and a slice");
    return SavedPart{std::string(keys[port]), std::move(*slice)};
  }

  /// What a saver would call a variable: its name, or for a partition its place in the whole.
  SavedPart part_named_after(const WorkNode& variable) {
    if (!partitions_) partitions_ = read_partitions();
    const std::string_view name = variable.stored().name();
    const auto found = partitions_->find(name);
    if (found != partitions_->end()) return found->second;
    SavedPart shared{std::string(variable.text_attr("shared_name")), {}};
    return has(shared) ? shared : SavedPart{std::string(name), {}};
  }

  bool has(const SavedPart& part) { return open() && checkpoint_->find(part.key) != nullptr; }

  /// Makes a node the constant that holds a part, and gives its type.
  Result<TensorType> load(const SavedPart& part, WorkNode& node) {
    if (Status status = open(); !status) return status.error();
    if (checkpoint_->variables().empty() && checkpoint_->path().empty()) {
      return node_error(Errc::not_found, node,
                        "this variable needs a checkpoint, and none was given or saved with the model; give one, or "
                        "load a SavedModel from its folder");
    }
    const Result<const Variable*> variable = checkpoint_->variable_named(part.key);
    if (!variable) return with_node(variable.error(), node.name);
    const Result<std::uint64_t> size = checkpoint_->content_size(**variable, part.slice);
    if (!size) return size.error();
    TensorType type = (*variable)->type;
    for (std::size_t axis = 0; axis < part.slice.size(); ++axis) {
      if (part.slice[axis].length >= 0) type.shape[axis] = part.slice[axis].length;
    }
    const std::shared_ptr<const Source> source =
        std::make_shared<VariableSource>(*checkpoint_, **variable, part.slice, *size);
    const AttrValue value = AttrValue::tensor(type, source);
    if (const Patchwork encoded = value.encode(); !encoded.status()) return encoded.status().error();
    node.become("Const").set("dtype", type.dtype).set("value", value);
    return type;
  }

 private:
  using Strings = std::vector<std::string_view>;
  using Partitions = std::map<std::string_view, SavedPart>;

  Status open() {
    if (checkpoint_ || !opening_) return opening_;
    const Result<Checkpoint> opened = open_checkpoint(model_);
    if (!opened) return opening_ = opened.error();
    checkpoint_ = *opened;
    return {};
  }

  // A Const's tensor, even if it is too large for the outline, as a long list of names is.
  Result<TensorView> whole_tensor(NodeId constant) {
    Result<TensorView> tensor = graph_[constant].attr("value").as_tensor();
    if (!tensor || !tensor->is_left_out()) return tensor;
    const auto [place, is_new] = whole_constants_.try_emplace(constant);
    if (is_new) {
      const Result<Draft> alone = draft_.successor(
          Patchwork().sized(pb::GraphDef::node, graph_[constant].build(draft_).encode()), Format::graph_def);
      if (alone) place->second = alone->to_bytes().value_or({});
    }
    return GraphView(Cursor(place->second)).nodes().front().attr("value").as_tensor();
  }

  Strings strings_given(const WorkNode& restore, std::size_t slot) {
    const NodeId given = slot < restore.inputs.size() ? startup_.origin(restore.inputs[slot]).node : kNoNode;
    if (given == kNoNode || graph_[given].op != "Const") return {};
    const Result<TensorView> tensor = whole_tensor(given);
    if (!tensor) return {};
    const std::size_t most = std::max<std::size_t>(restore.attr("dtypes").as_dtypes().value_or({}).count(), 1);
    Strings strings;
    for (const std::string_view text : values<std::string_view>(*tensor).value_or({})) {
      if (strings.size() == most) break;
      strings.push_back(text);
    }
    return strings;
  }

  Partitions read_partitions() const {
    using Info = pb::SaveSliceInfoDef;
    Partitions partitions;
    for (const std::string_view encoded : model_.meta_graph().collection("variables").strings()) {
      const Cursor variable(encoded);
      const Cursor info = variable.message(pb::VariableDef::save_slice_info_def);
      SavedPart part{std::string(info.text(Info::full_name)), {}};
      Numbers<std::int64_t> starts(info, Info::var_offset), lengths(info, Info::var_shape);
      for (SliceExtent extent; starts.next(extent.start) && lengths.next(extent.length);) part.slice.push_back(extent);
      if (!part.key.empty()) partitions[parse_input(variable.text(pb::VariableDef::variable_name)).node] = part;
    }
    return partitions;
  }

  const Draft& draft_;
  const Model& model_;
  const WorkGraph& graph_;
  const Startup& startup_;
  std::optional<Checkpoint> checkpoint_;
  Status opening_;
  std::map<NodeId, std::pair<Strings, Strings>> requests_;  // Each restore op's keys and slices.
  std::map<NodeId, std::string> whole_constants_;
  std::optional<Partitions> partitions_;
};

}  // namespace tfgraph_lite::detail::rewiring
