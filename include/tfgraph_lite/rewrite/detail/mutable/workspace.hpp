#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/ops/traits.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/draft_data.hpp"

namespace tfgraph_lite::detail {

class EffectFinder;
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
  Array<std::shared_ptr<Overlay>> bodies;
  KeyTable added_functions;      ///< Their names, in that order.
  std::vector<bool> is_removed;  ///< By body. Those past its end are not.

  std::vector<BodyId> grown;  ///< Each body that was opened or gained nodes, as often as it did.

  /// A new edge or, if both ends are the same, a node that is new or has changed.
  struct Edit {
    BodyId body;
    NodeId from, to;
  };
  std::shared_ptr<EffectFinder> effects;  ///< See `shared_effects`.
  Array<Edit> edits;                      ///< Those that it has yet to see.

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
    if (!kept.splices().empty()) unshared_[reinterpret_cast<std::uintptr_t>(&kept)] = &kept;
    return &kept;
  }
  /// Says that a second node has a value.
  void share(const Patchwork* value) { take_unshared(value); }
  /// Says that a node no longer has a value. Its large tensors are freed; views see only their stand-ins, which stay.
  void let_go(const Patchwork* value) {
    if (Patchwork* unshared = take_unshared(value)) unshared->forget_splices();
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
    const std::size_t found = keys_.find(text);
    return keys_.text(found != KeyTable::kAbsent ? found : keys_.add(std::string(text)));
  }

  const OpInfo* op(std::string_view name) {
    if (const OpInfo* found = ops_.find(name)) return found;
    const std::string_view kept = keep(std::string(name));
    OpInfo& info = ops_[kept];
    info.name = kept;
    info.def = model().ops().find(name);
    info.traits = op_traits(name);
    info.is_function = model().ops().origin(name) == OpOrigin::function;
    if (info.def != nullptr) {
      info.traits.is_stateful = info.def->is_stateful;
      for (const ArgumentDef& output : info.def->outputs)
        info.has_list_output = info.has_list_output || output.is_list();
      if (model().ops().origin(name) != OpOrigin::custom && is_too_elaborate(*info.def)) info.def = nullptr;
    }
    return &info;
  }

  /// Whether any node of a body that was opened has, or ever had, an op whose traits pass a test.
  template <class Test>
  bool has_met_op(const Test& is_such) const {
    for (std::size_t index = 0; index < ops_.size(); ++index) {
      if (is_such(ops_.value(index).traits)) return true;
    }
    return false;
  }

  BodyId find_function(std::string_view name) const {
    const std::size_t added = added_functions.find(name);
    const BodyId body =
        added != KeyTable::kAbsent ? static_cast<BodyId>(program.body_count() + added) : program.find(name);
    return has_function(body) ? body : kNoBody;
  }
  bool has_function(BodyId body) const { return body >= is_removed.size() || !is_removed[body]; }

  /// In a function, an output that only its spelling, such as `:values:0`, tells from the others.
  std::int32_t unknown_port(std::string_view spelling) {
    return kUnknownPort - static_cast<std::int32_t>(port_spellings_.add(spelling));
  }
  std::string_view spelling_of(std::int32_t port) const {
    const auto index = static_cast<std::size_t>(std::int64_t{kUnknownPort} - port);
    return index < port_spellings_.size() ? port_spellings_.text(index) : "";
  }

 private:
  Patchwork* take_unshared(const Patchwork* value) {
    Patchwork** found = unshared_.find(reinterpret_cast<std::uintptr_t>(value));
    return found != nullptr ? std::exchange(*found, nullptr) : nullptr;
  }

  Pool<std::string> texts_;
  Pool<Patchwork> values_;
  Table<Patchwork*> unshared_;  // By address, the values with large tensors that only one node has.
  Array<std::pair<DType, const Patchwork*>> dtypes_;
  Pool<Draft> drafts_;
  Table<OpInfo> ops_;
  KeyTable keys_, port_spellings_;
};

}  // namespace tfgraph_lite::detail
