#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/infer/detail/rules/sources.hpp"

namespace tfgraph_lite::detail::inference {

inline void switch_outputs(Context& c) {
  c.ranked(1, 0);
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, c.fact(0));
}

/// TensorFlow's import knows nothing of a loop's variables.
inline void enter(Context& c) {
  if (!c.is_as_imported() || c.flag("is_constant")) return c.out(0, c.fact(0));
  c.hold(0, c.fact(0).contents);
}

/// What is known of a tensor that is any one of the inputs from `first` on.
inline Fact any_input(Context& c, Index first) {
  Fact result;
  Index seen = 0;
  for (Index i = first; i < c.inputs(); ++i) {
    if (!c.is_pending(i)) result = seen++ == 0 ? c.fact(i) : either(result, c.fact(i));
  }
  if (first + seen < c.inputs()) result.values.clear();  // A loop is all but sure to change them.
  return result;
}

inline void merge(Context& c) {
  c.out(0, any_input(c, 0));
  c.out(1, Shape::scalar());
}

inline void select_reference(Context& c) { c.out(0, any_input(c, 1)); }

inline std::vector<Fact> arguments_from(Context& c, Index first) {
  std::vector<Fact> arguments;
  std::int64_t weight = 0;
  for (Index i = first; i < c.inputs(); ++i) {
    weight += extra_weight(c.fact(i));
    arguments.push_back(weight <= c.environment().room ? c.fact(i) : Fact());
  }
  return arguments;
}

/// Keeps what is true of `others` too. Nothing is known of those that are missing.
inline void widen(std::vector<Fact>& facts, const std::vector<Fact>& others) {
  for (std::size_t i = 0; i < facts.size(); ++i) {
    facts[i] = either(facts[i], i < others.size() ? others[i] : Context::nothing());
  }
}

inline void output_results(Context& c, const std::vector<Fact>& results) {
  for (Index port = 0; port < count(results); ++port) c.out(port, results[to_size(port)]);
}

/// For a node whose op is the name of a library function.
inline void call_by_op(Context& c) { output_results(c, c.call(c.op(), arguments_from(c, 0))); }

inline void call_by_attr(Context& c) {
  output_results(c, c.call(c.function("f"), arguments_from(c, c.op() == "RemoteCall" ? 1 : 0)));
}

inline void branch(Context& c) {
  const std::vector<std::string_view> branches =
      c.takes("cond") ? std::vector<std::string_view>{c.function("then_branch"), c.function("else_branch")}
                      : c.texts("branches");
  if (branches.empty()) return;
  const std::vector<Fact> arguments = arguments_from(c, 1);
  std::vector<Fact> results = c.call(branches[0], arguments);
  for (std::size_t i = 1; i < branches.size(); ++i) {
    const std::vector<Fact> others = c.call(branches[i], arguments);
    if (others.empty()) results.clear();
    widen(results, others);
  }
  output_results(c, results);
}

/// Goes round the body until nothing more changes. `For` passes its counter before the loop's variables.
inline void loop(Context& c) {
  constexpr int kMaxRounds = 16;
  const bool has_counter = c.op() == "For";
  std::vector<Fact> state = arguments_from(c, has_counter ? 3 : 0);
  for (int round = 0; round <= kMaxRounds; ++round) {
    if (round == kMaxRounds) state.assign(state.size(), Fact());
    const std::string previous = key_of(state);
    std::vector<Fact> arguments = state;
    if (has_counter) arguments.insert(arguments.begin(), Fact{{DType::int32, Shape::scalar()}, {}, {}});
    widen(state, c.call(c.function("body"), arguments));
    if (key_of(state) == previous) break;
  }
  if (!has_counter) c.call(c.function("cond"), state);  // Only so that its arguments are known.
  if (count(state) == c.outputs()) output_results(c, state);
}

/// The outputs are the gradients of the first inputs.
inline void symbolic_gradient(Context& c) {
  for (Index port = 0; port < c.outputs(); ++port) {
    c.out(port, c.fact(port).type.dtype == DType::resource ? held_shape(c.fact(port)) : c.in(port));
  }
}

inline void map_function(Context& c) {
  const std::vector<Shape> shapes = c.shapes("output_shapes");
  for (Index port = 0; port < count(shapes); ++port) c.out(port, dims({at(c.in(0), 0)}) + shapes[to_size(port)]);
}

inline constexpr Rule kControlFlowRules[] = {
    {"RefSwitch Switch _SwitchN", switch_outputs},
    {"Merge RefMerge", merge},
    {"RefSelect", select_reference},
    {"Enter RefEnter", enter},
    {"Exit NextIteration RefExit RefNextIteration", identity},
    {"LoopCond", "[] -> []"},
    {"DeviceIndex ToBool", "-> []"},
    {"PartitionedCall RemoteCall StatefulPartitionedCall", call_by_attr},
    {"Case If StatelessCase StatelessIf _If", branch},
    {"For StatelessWhile While _While", loop},
    {"SymbolicGradient", symbolic_gradient},
    {"MapDefun", map_function},
};

}  // namespace tfgraph_lite::detail::inference
