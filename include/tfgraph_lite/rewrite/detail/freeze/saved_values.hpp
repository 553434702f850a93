#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/captures.hpp"
#include "tfgraph_lite/rewrite/freeze_options.hpp"
#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/weights/detail/object_graph.hpp"

// Which part of a checkpoint a node stands for, and its value.
namespace tfgraph_lite::detail {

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

class SavedValues {
 public:
  /// Without a checkpoint among the options, the model's own is opened when it is first needed.
  SavedValues(const Model& model, const FreezeOptions& options)
      : model_(model), checkpoint_(options.checkpoint), uses_averages_(options.uses_moving_averages) {}

  /// What an output of a restore op reads. All such ops must be of one graph.
  Result<SavedPart> part_restored_by(const TensorRef& output) {
    const NodeRef restore = output.node();
    const bool is_new = !requests_.contains(restore.id());
    auto& [keys, slices] = requests_[restore.id()];
    if (is_new) keys = strings_given(restore, 1);
    if (is_new) slices = strings_given(restore, 2);
    const auto port = static_cast<std::size_t>(output.port());
    if (port >= keys.size() || (port >= slices.size() && restore.op() != "Restore")) {
      return node_error(Errc::unsupported, restore, "the names that it restores are not constants");
    }
    std::optional<Slice> slice = parse_slice(port < slices.size() ? slices[port] : "");
    if (!slice) return node_error(Errc::bad_graph, restore, in_quotes(slices[port]), " is not a shape and a slice");
    return SavedPart{keys[port], std::move(*slice)};
  }

  /// Where a variable that no restore op fills was saved: with its object, as a partition, or under its name.
  SavedPart part_named_after(const NodeRef& variable, std::string_view name, std::uint64_t object) {
    const std::string_view key = object != Captures::kNoObject ? key_of_object(object) : "";
    if (!key.empty()) return {std::string(key), {}};
    if (!std::exchange(has_read_partitions_, true)) read_partitions();
    if (const SavedPart* partition = partitions_.find(name)) return *partition;
    SavedPart shared{std::string(text_attr(variable, "shared_name")), {}};
    return has(shared) ? shared : SavedPart{std::string(name), {}};
  }

  bool has(const SavedPart& part) { return open() && checkpoint_->find(part.key) != nullptr; }

  bool has_any() { return open() && !checkpoint_->variables().empty(); }

  /// A part's value, or its moving average's where that was asked for. Errors blame `node`.
  Result<Tensor> load(const SavedPart& part, const NodeRef& node) {
    if (Status status = open(); !status) return status.error();
    if (checkpoint_->variables().empty() && checkpoint_->path().empty()) {
      return node_error(Errc::not_found, node,
                        "this variable needs a checkpoint, and none was given or saved with the model; give one, or "
                        "load a SavedModel from its folder");
    }
    const Variable* shadow = checkpoint_->find(part.key + "/ExponentialMovingAverage");
    if (shadow != nullptr) ++shadow_count_;
    const Result<const Variable*> variable =
        shadow != nullptr && uses_averages_ ? shadow : checkpoint_->variable_named(part.key);
    if (!variable) return with_node(variable.error(), node.name());
    return checkpoint_->tensor(**variable, part.slice);
  }

  void add_warnings(Warnings& warnings) const {
    if (uses_averages_ && shadow_count_ == 0)
      warnings.emplace_back("no variable has a moving average in the checkpoint, so their own values are used");
    if (uses_averages_ || shadow_count_ == 0) return;
    warnings.push_back(concat("the checkpoint has moving averages of ", shadow_count_,
                              " of the variables, which evaluation usually takes; use ",
                              option_names().uses_moving_averages, " for those"));
  }

 private:
  using Strings = std::vector<std::string>;
  struct Request {
    Strings keys, slices;
  };

  Status open() {
    if (checkpoint_ || !opening_) return opening_;
    const Result<Checkpoint> opened = open_checkpoint(model_);
    if (!opened) return opening_ = opened.error();
    checkpoint_ = *opened;
    return {};
  }

  static Strings strings_given(const NodeRef& restore, std::size_t slot) {
    constexpr int kMostRelays = 256;
    TensorRef given = restore.input(slot);
    for (int step = 0; step < kMostRelays && relayed(given); ++step) given = relayed(given);
    const std::optional<Tensor> tensor = graph_of(restore).constant(given);
    const auto most = static_cast<std::int64_t>(std::max<std::size_t>(dtypes_attr(restore, "dtypes").size(), 1));
    const Result<Strings> strings =
        tensor && tensor->element_count() <= most ? tensor->values<std::string>() : Strings();
    return strings ? *strings : Strings();
  }

  // A checkpoint numbers its objects as its SavedModel does.
  std::string_view key_of_object(std::uint64_t object) {
    if (!object_keys_) object_keys_ = read_object_keys();
    return object < object_keys_->size() ? std::string_view((*object_keys_)[static_cast<std::size_t>(object)]) : "";
  }

  Strings read_object_keys() {
    const SavedPart part{std::string(kObjectGraphKey), {}};
    const Result<Tensor> tensor = has(part) ? load(part, {}) : Error(Errc::not_found);
    const Result<Strings> encoded = tensor ? tensor->values<std::string>() : tensor.error();
    Strings keys;
    if (!encoded || encoded->size() != 1) return keys;
    const Cursor graph(encoded->front());
    if (!verify_message(graph, MessageId::trackable_object_graph)) return keys;
    for (const TrackedObject& object : read_object_graph(graph)) keys.emplace_back(object.key);
    return keys;
  }

  void read_partitions() {
    using Info = pb::SaveSliceInfoDef;
    for (const std::string_view encoded : model_.meta_graph().collection("variables").strings()) {
      const Cursor variable(encoded);
      const Cursor info = variable.message(pb::VariableDef::save_slice_info_def);
      SavedPart part{std::string(info.text(Info::full_name)), {}};
      Numbers<std::int64_t> starts(info, Info::var_offset), lengths(info, Info::var_shape);
      for (SliceExtent extent; starts.next(extent.start) && lengths.next(extent.length);) part.slice.push_back(extent);
      if (!part.key.empty()) partitions_[parse_input(variable.text(pb::VariableDef::variable_name)).node] = part;
    }
  }

  const Model& model_;
  std::optional<Checkpoint> checkpoint_;
  bool uses_averages_, has_read_partitions_ = false;
  std::size_t shadow_count_ = 0;
  Status opening_;
  Table<Request> requests_;  // By restore op.
  Table<SavedPart> partitions_;
  std::optional<Strings> object_keys_;
};

}  // namespace tfgraph_lite::detail
