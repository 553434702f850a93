#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/ops/traits.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/draft_data.hpp"

namespace tfgraph_lite::detail {

class Overlay;

/// What is known of an op, looked up once for all of its nodes.
struct OpInfo {
  std::string_view name;
  const OpDef* def = nullptr;  ///< Null for an unknown op.
  OpTraits traits;
  bool has_list_output = false;
  bool is_function = false;
};

/// What all the bodies of one `MutableGraph` share. Nothing in it moves or goes while it lives, so views stay valid.
struct Workspace {
  explicit Workspace(const Draft& base) : draft(base), program(base.skeleton()), bodies(program.body_count()) {}

  Draft draft;
  Program program;
  std::size_t holders = 0;
  Status status;  ///< The first mistake.

  /// The program's, each made on first use, and then those that were added.
  std::vector<std::shared_ptr<Overlay>> bodies;
  std::map<std::string_view, BodyId> added_functions;
  std::vector<bool> is_removed;  ///< By body. Those past its end are not.

  bool promises_same_shapes = false;
  bool are_callees_stale = false;  ///< An edit may have changed what a function is given.
  std::optional<std::vector<Inference>> inferred;

  const Model& model() const { return draft.skeleton(); }

  void fail(const Error& error) {
    if (status) status = error;
  }

  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }
  const Patchwork* keep(Patchwork value) {
    Patchwork& kept = values_.emplace_back(std::move(value));
    if (!kept.splices().empty()) unshared_.emplace(&kept, &kept);
    return &kept;
  }
  /// Says that a second node has a value.
  void share(const Patchwork* value) { unshared_.erase(value); }
  /// Says that a node no longer has a value. Its large tensors are freed; views see only their stand-ins, which stay.
  void let_go(const Patchwork* value) {
    if (const auto entry = unshared_.extract(value)) entry.mapped()->forget_splices();
  }
  const Draft* keep(const Draft& other) { return &drafts_.emplace_back(other); }

  /// An `AttrValue` that holds a dtype, kept once.
  const Patchwork* keep(DType dtype) {
    for (const auto& [known, value] : dtypes_) {
      if (known == dtype) return value;
    }
    constexpr std::size_t kMostKept = 32;
    const Patchwork* value = keep(encode(dtype));
    if (dtypes_.size() < kMostKept) dtypes_.emplace_back(dtype, value);
    return value;
  }

  /// An attr's key, kept once.
  std::string_view key(std::string_view text) {
    if (const auto found = keys_.find(text); found != keys_.end()) return found->first;
    return keys_.emplace(keep(std::string(text)), 0).first->first;
  }

  const OpInfo* op(std::string_view name) {
    if (const auto found = op_ids_.find(name); found != op_ids_.end()) return &ops_[found->second];
    OpInfo& info = ops_.emplace_back();
    info.name = keep(std::string(name));
    info.def = model().ops().find(name);
    info.traits = op_traits(name);
    info.is_function = model().ops().origin(name) == OpOrigin::function;
    if (info.def != nullptr) {
      info.traits.is_stateful = info.def->is_stateful;
      for (const ArgumentDef& output : info.def->outputs)
        info.has_list_output = info.has_list_output || output.is_list();
      if (model().ops().origin(name) != OpOrigin::custom && is_too_elaborate(*info.def)) info.def = nullptr;
    }
    op_ids_.emplace(info.name, static_cast<NodeId>(ops_.size() - 1));
    return &info;
  }

  /// Whether any node of a body that was opened has, or ever had, an op whose traits pass a test.
  template <class Test>
  bool has_met_op(const Test& is_such) const {
    return std::any_of(ops_.begin(), ops_.end(), [&](const OpInfo& info) { return is_such(info.traits); });
  }

  BodyId find_function(std::string_view name) const {
    const auto added = added_functions.find(name);
    const BodyId body = added != added_functions.end() ? added->second : program.find(name);
    return has_function(body) ? body : kNoBody;
  }
  bool has_function(BodyId body) const { return body >= is_removed.size() || !is_removed[body]; }

  /// In a function, an output that only its spelling, such as `:values:0`, tells from the others.
  std::int32_t unknown_port(std::string_view spelling) {
    const auto [place, is_new] = port_ids_.emplace(spelling, static_cast<NodeId>(port_spellings_.size()));
    if (is_new) port_spellings_.push_back(spelling);
    return kUnknownPort - static_cast<std::int32_t>(place->second);
  }
  std::string_view spelling_of(std::int32_t port) const {
    const auto index = static_cast<std::size_t>(std::int64_t{kUnknownPort} - port);
    return index < port_spellings_.size() ? port_spellings_[index] : "";
  }

 private:
  std::deque<std::string> texts_;
  std::deque<Patchwork> values_;
  std::map<const Patchwork*, Patchwork*> unshared_;
  std::vector<std::pair<DType, const Patchwork*>> dtypes_;
  std::deque<Draft> drafts_;
  std::deque<OpInfo> ops_;
  std::unordered_map<std::string_view, NodeId> op_ids_, keys_, port_ids_;
  std::vector<std::string_view> port_spellings_;
};

}  // namespace tfgraph_lite::detail
