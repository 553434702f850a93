#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/branches.hpp"
#include "tfgraph_lite/onnx/detail/ops/lists.hpp"

namespace tfgraph_lite::detail::lowering {

/// Lowers a While to the Loop that one would write by hand. A counter is the Loop's own, a condition on counters is its
/// number of rounds, and a list that gets an item in each round is a stacked output.
class WhileLoop {
 public:
  WhileLoop(Lowering& to, MutableGraph condition, MutableGraph body)
      : to_(to),
        condition_(std::move(condition)),
        body_(std::move(body)),
        tests_(condition_.arguments()),
        arguments_(body_.arguments()),
        results_(body_.results()) {}

  Values convert() {
    const std::size_t count = to_.inputs().size();
    if (tests_.size() != count || arguments_.size() != count || results_.size() != count ||
        condition_.results().size() != 1)
      return refuse_all(to_, "its functions do not fit its variables");
    for (std::size_t index = 0; index < count; ++index)
      variables_.push_back({origin_of(results_[index]) == arguments_[index].output() ? Role::fixed : Role::carried});
    for (std::size_t index = 0; index < count; ++index) variables_[index].counts = counts_rounds(index);
    Loop loop;
    loop.count = round_count();
    for (std::size_t index = 0; index < count; ++index) variables_[index].role = role_of(index, loop.count);
    if (!loop.count) loop.goes_on = test(to_.inputs());
    for (std::size_t index = 0; index < count; ++index) add_start(index, loop);
    const Values outputs =
        loop.build([&](Value round, const Values& carried) { return lower_round(round, carried, !loop.count); });
    Values finals = to_.inputs();
    std::size_t next = 0, next_rows = loop.carried.size();
    for (std::size_t index = 0; index < count; ++index) {
      const Role role = variables_[index].role;
      if (role == Role::fixed || role == Role::counter) continue;
      finals[index] = final_value(index, outputs[role == Role::collected ? next_rows++ : next++], loop.count);
    }
    return finals;
  }

 private:
  enum class Role : std::uint8_t {
    fixed,        ///< It never changes.
    counter,      ///< It is the number of the round, and nothing reads it after the loop.
    collected,    ///< A new list, whose item for each round is set in that round.
    overwritten,  ///< A new list of one item, which each round sets.
    carried,
  };
  struct Variable {
    Role role;
    bool counts = false;
  };

  static TensorRef origin_of(TensorRef tensor) {
    while (tensor.node().computes({"Identity"})) tensor = tensor.node().input(0);
    return tensor;
  }

  // Which of a function's arguments it is, or their number if none.
  static std::size_t index_among(const std::vector<NodeRef>& arguments, const TensorRef& tensor) {
    const NodeRef node = origin_of(tensor).node();
    return static_cast<std::size_t>(std::find(arguments.begin(), arguments.end(), node) - arguments.begin());
  }

  // The value of a constant or a fixed variable, in the condition or the body.
  Value fixed_value(const MutableGraph& function, const std::vector<NodeRef>& arguments,
                    const TensorRef& tensor) const {
    if (const std::optional<Tensor> constant = function.constant(origin_of(tensor))) return to_.constant(*constant);
    const std::size_t index = index_among(arguments, tensor);
    return index < arguments.size() && variables_[index].role == Role::fixed ? to_.input(index) : Value();
  }

  static bool is_scalar(Value x, Index wanted) {
    return rank_of(x) == 0 && is_one_of(x.dtype(), kIndices) && number_of(x) == wanted;
  }

  bool counts_rounds(std::size_t index) const {
    const NodeRef next = origin_of(results_[index]).node();
    return is_scalar(to_.input(index), 0) && next.computes({"Add", "AddV2"}) &&
           origin_of(next.input(0)) == arguments_[index].output() &&
           is_scalar(fixed_value(body_, arguments_, next.input(1)), 1);
  }

  bool is_counter(const std::vector<NodeRef>& arguments, const TensorRef& tensor) const {
    const std::size_t index = index_among(arguments, tensor);
    return index < arguments.size() && variables_[index].counts;
  }

  // Whether one node reads it, but for any Identity on the way.
  static bool has_one_reader(TensorRef tensor) {
    for (std::vector<Use> uses; (uses = tensor.uses()).size() == 1; tensor = uses[0].node.output()) {
      if (!uses[0].node.computes({"Identity"})) return true;
    }
    return false;
  }

  NodeRef writer_of(std::size_t index) const { return origin_of(results_[index]).node(); }
  TensorRef item_of(std::size_t index) const {
    return writer_of(index).input(writer_of(index).op() == "TensorListPushBack" ? 1 : 2);
  }

  Role role_of(std::size_t index, Value rounds) const {
    if (variables_[index].counts) return is_used(to_, static_cast<std::int32_t>(index)) ? Role::carried : Role::counter;
    const Value start = to_.input(index), reserved = contents_of(start).reserved;
    const NodeRef writer = writer_of(index);
    if (!reserved || !writer.computes({"TensorListSetItem", "TensorListPushBack", "TensorArrayWriteV3"}))
      return variables_[index].role;
    const TensorRef list = writer.input(writer.op() == "TensorArrayWriteV3" ? 3 : 0);
    const bool is_private = origin_of(list) == arguments_[index].output() &&
                            has_one_reader(arguments_[index].output()) && has_one_reader(writer.output()) &&
                            tests_[index].output().uses().empty();
    if (!is_private || start.dtype() == DType::string) return Role::carried;
    const bool has_rank = body_.type_of(item_of(index)).shape.has_rank();
    const bool is_pushed = writer.op() == "TensorListPushBack";
    if (is_pushed ? number_of(reserved) == 0 : is_counter(arguments_, writer.input(1)))
      return has_even_items(index) && (has_rank || fills(rounds, start)) ? Role::collected : Role::carried;
    const bool is_single = !is_pushed && has_rank && number_of(reserved) == 1;
    return is_single && is_scalar(fixed_value(body_, arguments_, writer.input(1)), 0) ? Role::overwritten
                                                                                      : Role::carried;
  }

  // Whether a list's items have one shape, as is known, or as they must for TensorFlow not to fail.
  bool has_even_items(std::size_t index) const {
    if (body_.type_of(item_of(index)).shape.element_count() >= 0) return true;
    const Value handle = fixed_value(body_, arguments_, writer_of(index).input(0));
    const NodeRef array = contents_of(handle).table;
    if (array && array.attr("identical_element_shapes").as_bool().value_or(false)) return true;
    for (std::vector<Use> uses = to_.node().output(static_cast<std::int32_t>(index)).uses(); !uses.empty();) {
      const NodeRef reader = uses.back().node;
      uses.pop_back();
      if (reader.computes({"TensorListStack"}) || gathers_all(reader)) return true;
      if (!reader.computes({"Identity"})) continue;
      for (const Use& use : reader.output().uses()) uses.push_back(use);
    }
    return false;
  }

  // If the condition is that each of some counters is below a fixed bound, the least of those.
  Value round_count() const {
    constexpr std::size_t kMostTerms = 16;
    Value least;
    std::vector<TensorRef> terms = condition_.results();
    for (std::size_t next = 0; next < terms.size();) {
      const NodeRef term = origin_of(terms[next++]).node();
      if (term.computes({"EnsureShape"})) {
        terms.push_back(term.input(0));
        continue;
      }
      if (term.computes({"LogicalAnd"}) && terms.size() < kMostTerms) {
        terms.insert(terms.end(), {term.input(0), term.input(1)});
        continue;
      }
      if (!term.computes({"Less"}) || !is_counter(tests_, term.input(0))) return {};
      const Value limit = int64(fixed_value(condition_, tests_, term.input(1)));
      if (rank_of(limit) != 0) return {};
      least = least && least != limit ? minimum(least, limit) : limit;
    }
    return any_of(condition_.nodes(), [](const NodeRef& node) { return node.has_side_effect(); }) ? Value() : least;
  }

  Value test(const Values& variables) const {
    const Values results = to_->call(condition_, variables);
    return results.empty() ? Value() : truth_of(results[0]);
  }

  void add_start(std::size_t index, Loop& loop) const {
    const Role role = variables_[index].role;
    if (role == Role::collected) ++loop.row_count;
    if (role != Role::carried && role != Role::overwritten) return;
    const Shape known = body_.type_of(role == Role::carried ? arguments_[index].output() : item_of(index)).shape;
    Value start = to_.input(index);
    if (role == Role::overwritten) {
      Ints least = known.sizes();
      for (Index& size : least) size = size < 0 ? 1 : size;
      start = expand(expand(Operand(0).like(start), ints(start, least)), item_shape(start, known, {}));
    }
    loop.carried.push_back(start);
    loop.shapes.push_back(known);
  }

  Round lower_round(Value round, const Values& carried, bool has_condition) const {
    Values now = to_.inputs();
    std::size_t next = 0;
    for (std::size_t index = 0; index < now.size(); ++index) {
      const Role role = variables_[index].role;
      if (role == Role::counter) now[index] = as_sizes(round, now[index].dtype());
      if (role == Role::carried)
        now[index] = now[index]->is_sequence ? as_list(carried[next], lasting_contents(now[index])) : carried[next];
      if (role == Role::carried || role == Role::overwritten) ++next;
    }
    const Values then = to_->call(body_, now);
    Round result;
    if (then.size() != now.size()) return {Values(carried.size() + 1)};
    for (std::size_t index = 0; index < now.size(); ++index) {
      const Role role = variables_[index].role;
      if (role == Role::carried) result.carried.push_back(then[index]);
      if (role == Role::overwritten) result.carried.push_back(last_item(then[index]));
      if (role == Role::collected) result.rows.push_back(last_item(then[index]));
    }
    if (has_condition) result.goes_on = test(then);
    return result;
  }

  // What a variable is after the loop, from the Loop's output for it.
  Value final_value(std::size_t index, Value output, Value rounds) const {
    const Value start = to_.input(index);
    const Role role = variables_[index].role;
    if (!output || output->is_doubtful || !start->is_sequence) return output;
    if (role == Role::carried) return as_list(output, lasting_contents(start));
    if (role == Role::overwritten) return list_of_rows(unsqueeze(output, {0}), lasting_contents(start));
    if (known_size(output, 0) < 1) output = widened_rows(output, contents_of(start).element_shape);
    return filled_up(start, output, rounds);
  }

  // The item that has just been put in a list. If the list was refused, that marker takes its place.
  static Value last_item(Value list) {
    if (const OnnxNode* node = made_by(list, "SequenceInsert")) return node->inputs[1];
    return contents_of(list).rows ? squeeze(contents_of(list).rows, {0}) : list;
  }

  Lowering& to_;
  MutableGraph condition_, body_;
  std::vector<NodeRef> tests_, arguments_;  // The arguments of the condition and of the body.
  std::vector<TensorRef> results_;
  std::vector<Variable> variables_;
};

inline Values while_loop(Lowering& to) {
  const std::optional<MutableGraph> condition = function_attr(to, "cond"), body = function_attr(to, "body");
  return condition && body ? WhileLoop(to, *condition, *body).convert() : Values();
}

inline constexpr Row kControlFlowRows[] = {
    {"If StatelessIf", choose},
    {"Case StatelessCase", choose_by_index},
    {"StatelessWhile While", while_loop},
    {"ToBool", truth_of},
    kCallRow,
    // What needs a Switch that no Merge follows can be had only when that side is taken.
    {"Switch", [](Lowering& to) { return Values(2, to.input(0)); },
     "with Merge, Enter and Exit, as `tf.cond` and `tf.while_loop` build them"},
};

}  // namespace tfgraph_lite::detail::lowering
