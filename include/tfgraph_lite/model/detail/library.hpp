#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/view/meta_graph.hpp"

namespace tfgraph_lite::detail {

/// Why an index could not be built, in words that a user can act on.
inline Error index_error(const Error& error, const Limits& limits) {
  if (error.code() != Errc::too_large) return error;
  if (error.needed() >= InputRecord::kUnresolved)
    return with_cause(error, "the graph's index would pass 2 GiB, the most that one can take");
  return make_error(Errc::too_large, past_limit("the graph has too many nodes", "max_nodes", limits.max_nodes));
}

/// Holds a meta graph and its function library to `Limits::max_definitions`, before any of them is decoded.
inline Status check_definitions(const MetaGraphView& meta_graph, const Cursor& library, std::uint64_t model_size,
                                const Limits& limits) {
  constexpr std::uint64_t kBytesEach = 32;
  std::uint64_t count = meta_graph.assets().count() + meta_graph.collection("saved_model_assets").anys().count();
  const auto add = [&](Cursor op) {
    ++count;
    for (Field field; op.next(field);) count += field.number() != pb::OpDef::name ? 1U : 0U;
  };
  for (const Cursor& function : repeated<Cursor>(library, pb::FunctionDefLibrary::function)) {
    add(function.message(pb::FunctionDef::signature));
  }
  const Cursor info = meta_info_of(meta_graph);
  for (const Cursor& op : repeated<Cursor>(info.message(pb::MetaGraphDefMetaInfoDef::stripped_op_list), pb::OpList::op))
    add(op);
  if (count <= limits.max_definitions + model_size / kBytesEach) return {};
  return make_error(Errc::too_large,
                    past_limit(concat("the model declares ", count, " functions, ops, arguments and assets in ",
                                      model_size, " bytes"),
                               "max_definitions", limits.max_definitions));
}

/// Finds a model's functions by name, and keeps the index of each body that has been asked for.
class Library {
 public:
  static constexpr std::size_t kNone = ~std::size_t{0};

  /// `functions`, which are in stored order, must outlive it.
  explicit Library(Span<const FunctionView> functions) : functions_(functions), bodies_(functions.size()) {
    for (std::size_t place = 0; place < functions.size(); ++place) by_name_.emplace(functions[place].name(), place);
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    for (const std::atomic<const OwnedGraph*>& body : bodies_) delete body.load();
  }

  std::size_t place_of(std::string_view name) const {
    const std::size_t* found = by_name_.find(name);
    return found == nullptr ? kNone : *found;
  }

  std::size_t place_of(const FunctionView& function) const {
    const auto before = [](const void* a, const void* b) {
      return reinterpret_cast<std::uintptr_t>(a) < reinterpret_cast<std::uintptr_t>(b);
    };
    if (!before(&function, functions_.begin()) && before(&function, functions_.end())) {
      return distance(functions_.begin(), &function);
    }
    const std::byte* const start = function.bytes().data();
    const FunctionView* const found =
        std::partition_point(functions_.begin(), functions_.end(),
                             [&](const FunctionView& other) { return before(other.bytes().data(), start); });
    return found != functions_.end() && found->bytes().data() == start ? distance(functions_.begin(), found) : kNone;
  }

  /// Null until `keep`.
  const OwnedGraph* body(std::size_t place) const { return bodies_[place].load(); }
  /// Gives the index that was kept first, if several threads built one.
  const OwnedGraph& keep(std::size_t place, const OwnedGraph& body) {
    auto fresh = std::make_unique<const OwnedGraph>(body);
    const OwnedGraph* kept = nullptr;
    return bodies_[place].compare_exchange_strong(kept, fresh.get()) ? *fresh.release() : *kept;
  }

 private:
  Span<const FunctionView> functions_;
  Table<std::size_t> by_name_;
  std::vector<std::atomic<const OwnedGraph*>> bodies_;
};

}  // namespace tfgraph_lite::detail
