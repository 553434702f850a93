#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/onnx/detail/build/shapes.hpp"

// ONNX's If and Loop. Their bodies are built by lambdas, which may read any value from outside.
namespace tfgraph_lite::detail::lowering {

/// Each body is three messages deeper in the file, and protobuf reads only a hundred.
inline constexpr std::size_t kMostNestedBodies = 30;

/// A value of the same kind that no node makes yet, of which only this shape is known.
inline Value stand_in(Value like, const Shape& shape) {
  const Value made = like->builder->new_value({like.dtype(), like->is_sequence ? Shape() : shape});
  made->is_sequence = like->is_sequence;
  made->is_doubtful = like->is_doubtful;
  return made;
}

inline Contents contents_of(Value list) { return list && list->contents != nullptr ? *list->contents : Contents(); }

/// An Identity, for an output that must be a value of its own.
inline Value copy_of(Value x) {
  OnnxNode& node = x->builder->emit("Identity", {x}, {}, {x.type()});
  node.outputs[0]->is_sequence = x->is_sequence;
  node.outputs[0]->is_doubtful = x->is_doubtful;
  node.outputs[0]->contents = x->is_sequence ? x->contents : nullptr;
  x->builder->require_opset(node, x->is_sequence ? 14 : 0);
  return node.outputs[0];
}

/// Null if it could not be built.
inline Body* build_body(Builder& builder, FunctionRef<Values()> build) {
  if (builder.body->depth >= kMostNestedBodies) builder.refuse("its loops and branches are nested too deeply for ONNX");
  if (!builder.obstacle.empty()) return nullptr;
  Body& body = builder.new_body();
  builder.body = &body;
  KeyTable taken;
  for (const Value result : build()) {
    if (result && result.dtype() == DType::resource) refuse(result, "it picks or changes a table's handle");
    const bool is_own = result && result->producer != nullptr && result->body == &body;
    const bool is_free = is_own && taken.insert(reinterpret_cast<std::uintptr_t>(result.operator->()));
    body.outputs.push_back(is_free || !result ? result : copy_of(result));
  }
  builder.body = body.outer;
  return is_in(Value(), body.outputs) ? nullptr : &body;
}

/// Gives a node an output like each of these.
inline Values add_outputs(OnnxNode& node, const Values& likes) {
  for (const Value like : likes) {
    node.outputs.emplace_back(stand_in(like, {}))->producer = &node;
    if (like.dtype() == DType::bfloat16) like->builder->require_opset(node, 16);
  }
  return node.outputs;
}

/// What follows a refused node passes, so that the report names that node and not the loop or branch around it.
inline bool are_alike(const Values& a, const Values& b) {
  const auto is_alike = [](Value x, Value y) {
    return x->is_doubtful || y->is_doubtful || (x.dtype() == y.dtype() && x->is_sequence == y->is_sequence);
  };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), is_alike);
}

/// The results of `then` or of `otherwise`, by a bool scalar. None if they could not be built.
inline Values branch(Value condition, FunctionRef<Values()> then, FunctionRef<Values()> otherwise) {
  if (!condition) return {};
  Builder& builder = *condition->builder;
  Body* const first = build_body(builder, then);
  Body* const second = build_body(builder, otherwise);
  if (first == nullptr || second == nullptr) return {};
  if (!are_alike(first->outputs, second->outputs)) {
    builder.refuse("its branches give different types");
    return {};
  }
  OnnxNode& node = builder.emit("If", {condition}, {}, {});
  node.subgraphs = {{"then_branch", first}, {"else_branch", second}};
  Values results = add_outputs(node, first->outputs);
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Value a = first->outputs[index], b = second->outputs[index];
    results[index]->is_doubtful = a->is_doubtful || b->is_doubtful;
    if (!a->is_sequence) continue;
    Contents& common = *(results[index]->contents = &builder.new_contents({}));
    common.grows = contents_of(a).grows || contents_of(b).grows;
    if (contents_of(a).element_shape == contents_of(b).element_shape)
      common.element_shape = contents_of(a).element_shape;
  }
  return results;
}

/// What one round of a loop gives.
struct Round {
  Values carried;
  Values rows{};    ///< Each is stacked with those of the other rounds.
  Value goes_on{};  ///< A bool scalar, if the loop has a condition.
};

struct Loop {
  Value count{}, goes_on{};     ///< The most rounds and the first condition, as scalars. One may be false.
  Values carried{};             ///< As they start.
  std::vector<Shape> shapes{};  ///< What holds of each of those in every round, if anything.
  std::size_t row_count = 0;

  /// Gives the last carried values and then the stacked rows. `round` takes the number of its round, as int64.
  Values build(FunctionRef<Round(Value, const Values&)> round) const {
    Values failed(carried.size() + row_count);
    if ((!count && !goes_on) || is_in(Value(), carried)) return failed;
    Builder& builder = *(count ? count : goes_on)->builder;
    const auto shape = [&](std::size_t index) { return index < shapes.size() ? shapes[index] : Shape(); };
    Body* const body = build_body(builder, [&] {
      Values& inputs = builder.body->inputs;
      for (const DType dtype : {DType::int64, DType::boolean})
        inputs.push_back(builder.new_value({dtype, Shape::scalar()}));
      for (const Value start : carried) inputs.push_back(stand_in(start, shape(inputs.size() - 2)));
      Round next = round(inputs[0], Values(inputs.begin() + 2, inputs.end()));
      if (next.carried.size() != carried.size() || next.rows.size() != row_count) return Values(1);
      if (!is_in(Value(), next.carried) && !are_alike(next.carried, carried))
        return Values{builder.refuse("a variable of the loop changes its type")};
      next.carried.insert(next.carried.begin(), goes_on ? next.goes_on : inputs[1]);
      next.carried.insert(next.carried.end(), next.rows.begin(), next.rows.end());
      return next.carried;
    });
    if (body == nullptr) return failed;
    Values inputs = {int64(count), goes_on ? goes_on : scalar(count, DType::boolean, 1)};
    inputs.insert(inputs.end(), carried.begin(), carried.end());
    OnnxNode& node = builder.emit("Loop", inputs, {}, {});
    node.subgraphs = {{"body", body}};
    const Index rounds = goes_on ? -1 : std::max<Index>(number_of(count).value_or(-1), -1);
    Values results = add_outputs(node, Values(body->outputs.begin() + 1, body->outputs.end()));
    for (std::size_t index = 0; index < results.size(); ++index) {
      const Value last = body->outputs[index + 1];
      if (last->is_doubtful) continue;
      if (index < carried.size()) {
        shaped(results[index], shape(index));
      } else if (rank_of(last) >= 0) {
        shaped(results[index], Ints{rounds} + last.shape().sizes());
      }
    }
    return results;
  }
};

}  // namespace tfgraph_lite::detail::lowering
