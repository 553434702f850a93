#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/infer/detail/pass.hpp"
#include "tfgraph_lite/model/detail/results.hpp"

namespace tfgraph_lite::detail::inference {

/// Runs passes over a model's graph and the functions that it calls. Each function is inferred once for each set of
/// arguments, and calls are followed only while the work done stays in proportion to the nodes that were met.
class Engine final : private Calls {
 public:
  Engine(const Model& model, const InferOptions& options)
      : model_(model),
        options_(options),
        environment_{model.ops(), model.versions(), *this, trusts_records(options), options.is_sound, false, 0},
        functions_(model.functions().size()) {
    grow_room(kBaseRoom);
  }

  Environment& environment() { return environment_; }
  std::int64_t& work() { return work_; }
  /// False once the work allowed is used up.
  bool can_follow() const { return work_ < work_allowed_; }
  void follow_calls(bool follows) { follows_calls_ = follows; }

  /// Plans `plan.graph`, and makes room for it. False if it has too many tensors.
  bool prepare(Plan& plan) {
    const auto nodes = static_cast<std::int64_t>(plan.graph.id_count());
    const auto edges = static_cast<std::int64_t>(plan.graph.edge_count());
    grow_room(kRoomPerNode * nodes + edges);
    work_allowed_ += kWorkPerItem * (nodes + edges);
    if (!make_plan(model_, options_, std::min(environment_.room, room_granted_ - planned_), plan)) return false;
    planned_ += count(plan.dtypes);
    return true;
  }

  /// Null if it is too large.
  const Body* body(const FunctionView& function) {
    Function& entry = entry_of(function);
    if (!std::exchange(entry.is_prepared, true)) entry.is_usable = prepare(function, entry.body);
    return entry.is_usable ? &entry.body : nullptr;
  }

  /// What holds of a prepared function's arguments in every call so far. If there was none, what it declares.
  std::vector<Fact> arguments_of(const FunctionView& function) {
    const Function& entry = entry_of(function);
    return entry.is_called && !entry.has_odd_call ? entry.arguments : entry.body.declared;
  }

  /// A function's arguments in one call. There must be as many as it takes.
  static std::vector<Fact> bind(const Body& called, Span<const Fact> given) {
    std::vector<Fact> arguments(given.begin(), given.end());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Fact& declared = called.declared[i];
      if (declared.type.dtype != DType::invalid) arguments[i].type.dtype = declared.type.dtype;
      Shape shape = refined(arguments[i].type.shape, declared.type.shape);
      const bool is_narrowed = arguments[i].doubt != Doubt::none && shape != arguments[i].type.shape;
      if (is_narrowed || contradict(shape, declared.type.shape)) arguments[i].doubt = Doubt::stale;
      if (!is_narrowed) arguments[i].type.shape = std::move(shape);
      if (arguments[i].contents.types.empty()) arguments[i].contents.types = declared.contents.types;
    }
    return arguments;
  }

 private:
  static constexpr std::int64_t kBaseRoom = 1 << 20;
  static constexpr std::int64_t kBaseWork = 1 << 17;
  static constexpr std::int64_t kRoomPerNode = 64;
  static constexpr std::int64_t kWorkPerItem = 64;  // For each node and edge.

  struct Function {
    bool is_prepared = false, is_usable = false, is_called = false, is_running = false, has_odd_call = false;
    Body body;
    std::vector<Fact> arguments;
    Table<Returned> results;  // By the key of the arguments.
  };

  static bool trusts_records(const InferOptions& options) {
    return options.trusts_recorded_shapes && !options.is_sound && options.input_shapes.empty();
  }

  Function& entry_of(const FunctionView& function) {
    return functions_[distance(model_.functions().data(), &function)];
  }

  bool prepare(const FunctionView& function, Body& made) {
    const Result<OwnedGraph> graph = model_.body(function);
    made.plan.graph = graph.value_or({});
    if (!graph || !prepare(made.plan)) return false;
    made.declared = declared_arguments(function, environment_.trusts_records);
    for (const Edge& result : results_of(function, model_.ops(), *graph))
      made.returns.push_back(made.plan.tensor_on(result));
    return true;
  }

  void grow_room(std::int64_t wanted) {
    const std::int64_t granted = std::min<std::int64_t>(wanted, model_.limits().max_tensors - room_granted_);
    room_granted_ += granted;
    environment_.room += granted;
  }

  Returned call(std::string_view name, Span<const Fact> given) override {
    const FunctionView* function = model_.find_function(name);
    work_ += weight_of(given);
    if (function == nullptr || !follows_calls_) return {};
    Function& entry = entry_of(*function);
    const Body* called = can_follow() ? body(*function) : nullptr;
    if (called == nullptr || called->declared.size() != given.size()) {
      entry.has_odd_call = true;
      return {};
    }
    const std::vector<Fact> arguments = bind(*called, given);
    if (!std::exchange(entry.is_called, true)) entry.arguments = arguments;
    widen(entry.arguments, arguments);
    if (entry.is_running || depth_ >= model_.limits().max_call_depth) return {};

    const std::size_t calls_known = entry.results.size();
    Returned& results = entry.results[key_of(arguments)];
    if (entry.results.size() != calls_known) {
      entry.is_running = true;
      results = run(*called, arguments);
      entry.is_running = false;
    }
    work_ += weight_of(arguments) + weight_of(results.facts);
    return results;
  }

  static std::int64_t weight_of(Span<const Fact> facts) {
    std::int64_t weight = 1;
    for (const Fact& fact : facts) weight += 1 + extra_weight(fact);
    return weight;
  }

  Returned run(const Body& called, Span<const Fact> arguments) {
    Pass pass(environment_, called.plan, work_);
    ++depth_;
    const bool fits = pass.run(arguments);
    --depth_;
    std::vector<Fact> results;
    for (std::size_t i = 0; i < called.returns.size() && fits; ++i) {
      results.push_back(called.returns[i] < 0 ? Fact() : pass.facts[to_size(called.returns[i])]);
      work_ += extra_weight(results.back());
      if (!can_follow()) return {};
    }
    return {std::move(results), !pass.is_contested.empty(), !pass.mismatches.empty()};
  }

  const Model& model_;
  const InferOptions& options_;
  Environment environment_;
  Array<Function> functions_;  // As in the model's library.
  std::int64_t room_granted_ = 0, planned_ = 0;
  std::int64_t work_ = 0, work_allowed_ = kBaseWork;
  std::uint32_t depth_ = 0;
  bool follows_calls_ = true;
};

}  // namespace tfgraph_lite::detail::inference
