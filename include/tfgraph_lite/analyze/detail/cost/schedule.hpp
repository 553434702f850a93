#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/detail/callees.hpp"
#include "tfgraph_lite/analyze/detail/cost/rounds.hpp"
#include "tfgraph_lite/analyze/detail/cost/steps.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"

// Lays a body out as a row of steps, and notes the memory that each holds. A function is laid out once for each set of
// arguments, and a call takes over its totals and its peaks.
namespace tfgraph_lite::detail::costing {

class Schedule {
 public:
  Schedule(const Model& model, const Program& program, const InferOptions& options)
      : model_(model), program_(program), callees_(model, program, options), bodies_(program.body_count()) {}

  Status run(const SelectedEnds& boundary, const Walk& needed) {
    const Result<Inference> inference = callees_.infer_graph();
    if (!inference) return inference.error();
    Visit visit(kTopLevel, *inference, boundary.outputs, 0);
    for (const Edge& input : boundary.inputs) {
      std::size_t* buffer = visit.buffer_of(input);
      if (buffer == nullptr || *buffer != kNone) continue;
      visit.add_step(input.node);
      *buffer = add_activation(visit, input);
      if (*buffer != kNone) visit.buffers[*buffer].first = 0;
    }
    return run_body(visit, running_order(inference->graph(), needed), boundary.outputs);
  }

  Array<Run> runs;  ///< Each after those that it calls, so the graph's is the last.

 private:
  struct Body {
    bool is_running = false, has_run = false;
  };

  Status run_body(Visit& visit, const std::vector<NodeId>& order, const std::vector<Edge>& results) {
    Body& body = bodies_[visit.body];
    const Graph& graph = visit.inference.graph();
    Loops loops(visit.inference);
    body.is_running = true;
    for (const NodeId id : order) {
      note_progress(id);
      const Node node = graph.node(id);
      visit.add_step(node);
      Loops::Loop* loop = loops.around(id);
      const bool is_endless = loop != nullptr && !loop->rounds.is_known && node.op() == "LoopCond";
      if (is_endless) visit.steps.back().miss(UncountedReason::unknown_loop);
      if (Status status = run_node(visit, node, loop != nullptr ? loop->all_rounds : 1); !status) return status;
      if (loop != nullptr) loop->last_moment = visit.moments.size() - 1;
    }
    for (const Node& enter : graph.nodes_with_op("Enter")) {  // Every round reads a loop's constants.
      const Loops::Loop* loop = loops.around(enter.id());
      const std::size_t buffer = visit.read({enter, 0, 0, {}});
      if (loop == nullptr || buffer == kNone || !enter.view().attr("is_constant").as_bool().value_or(false)) continue;
      visit.buffers[buffer].last = std::max(visit.buffers[buffer].last, loop->last_moment);
    }
    for (const Edge& result : results) {
      visit.hold(result);
      visit.results.push_back(visit.read(result));
    }
    body = {false, true};
    finish(visit);
    return {};
  }

  void finish(Run& run) {
    for (const Buffer& buffer : run.buffers) {
      if (buffer.kind == Buffer::Kind::weight) count_weight(run, buffer);
      if (buffer.kind != Buffer::Kind::activation) continue;
      std::uint64_t& bytes = run.steps[buffer.step].totals.activation_bytes;
      bytes = sum(bytes, buffer.bytes - buffer.bytes_in_callee);
    }
    for (const Step& step : run.steps) (run.totals += step.totals) += step.inner;
    run.stretches = find_stretches(run);
    runs.push_back(std::move(run));
  }

  // It counts with the first node that reads it, and so with the calls that lead there.
  void count_weight(Run& owner, const Buffer& weight) {
    CostTotals totals;
    totals.parameters = elements(weight.type.shape).value;
    totals.weight_bytes = weight.bytes;
    Run* run = &owner;
    Buffer::Reader reader = weight.reader.step != kNone ? weight.reader : Buffer::Reader{weight.step};
    for (; reader.run != kNone; reader = run->buffers[reader.argument].reader) {
      run->steps[reader.step].inner += totals;
      run = &runs[reader.run];
    }
    run->steps[reader.step].totals += totals;
  }

  Status run_node(Visit& visit, const Node& node, std::uint64_t times) {
    const OpTraits traits = op_traits(node.op());
    for (const Edge& input : node.inputs()) visit.hold(input);
    if (traits.effect == OpEffect::calls || traits.effect == OpEffect::unknown) {
      const std::vector<Call> calls = program_.calls(node.view());
      if (!calls.empty()) return run_calls(visit, node, calls, times);
    }
    if (!formulas_.contains(node.op())) formulas_[node.op()] = formula_for(node.op());
    count_arithmetic(visit, node, formulas_[node.op()], times);
    if (is_among(node.op(), "Const HostConst") || traits.resource == ResourceKind::variable) {
      visit.give(node, 0, add_weight(visit, node, traits.resource == ResourceKind::variable));
    } else if (traits.passes_on || is_among(node.op(), "ReadVariableOp CheckNumerics EnsureShape")) {
      for (std::size_t port = 0; port < visit.outputs_of(node); ++port) {
        const bool is_index = traits.flow == FlowRole::merge && port != 0;
        if (!is_index) visit.give(node, port, visit.read(node.input(node.op() == "IdentityN" ? port : 0)));
      }
    } else if (!store_in_list(visit, node, times)) {
      for (const Edge& input : node.inputs()) note_reader(visit, visit.read(input));
      add_outputs(visit, node, traits.is_placeholder);
    }
    return {};
  }

  void count_arithmetic(Visit& visit, const Node& node, const FormulaRow* row, std::uint64_t times) const {
    Step& step = visit.steps.back();
    if (row == nullptr) return step.miss(UncountedReason::unknown_op);
    const Arithmetic arithmetic(model_.ops(), visit.inference, node);
    const Count count = arithmetic.count(*row);
    if (!count.is_known) return step.miss(UncountedReason::unknown_size);
    const bool multiplies = arithmetic.multiplies(*row);
    step.totals.macs = multiplies ? product(count.value, times) : 0;
    step.totals.flops = product(product(count.value, times), multiplies ? 2 : 1);
  }

  static void note_reader(Visit& visit, std::size_t buffer, std::size_t run = kNone, std::size_t argument = 0) {
    if (buffer != kNone && visit.buffers[buffer].reader.step == kNone)
      visit.buffers[buffer].reader = {visit.steps.size() - 1, run, argument};
  }

  static Count bytes_of(const TensorType& type) {
    const std::size_t width = dtype_size(base_dtype(type.dtype));
    return elements(type.shape) * Count{width, width != 0};
  }

  // A handle takes no memory until something is stored under it.
  static std::size_t add_activation(Visit& visit, const Edge& tensor) {
    const TensorType& type = visit.inference.type_of(tensor);
    const Count bytes = type.dtype == DType::resource ? Count() : bytes_of(type);
    if (bytes.is_known) return visit.add_buffer({Buffer::Kind::activation, 0, visit.body, tensor, type, bytes.value});
    visit.steps.back().miss(UncountedReason::unknown_size);
    return kNone;
  }

  // An output beyond the first that nothing reads need not be made.
  static void add_outputs(Visit& visit, const Node& node, bool is_input) {
    std::vector<bool> is_used(visit.outputs_of(node) + 1);
    is_used[0] = true;
    for (const Edge& use : node.consumers()) {
      is_used[std::min(static_cast<std::size_t>(use.port), is_used.size() - 1)] = true;
    }
    for (std::size_t port = 0; port + 1 < is_used.size(); ++port) {
      const Edge tensor{node, static_cast<std::int32_t>(port), 0, {}};
      if ((!is_used[port] && !visit.is_result[visit.first_tensor[node.id()] + port]) || visit.read(tensor) != kNone)
        continue;
      const std::size_t buffer = add_activation(visit, tensor);
      if (is_input && buffer != kNone) visit.buffers[buffer].first = 0;
      visit.give(node, port, buffer);
    }
  }

  // A function's constant is one weight, however often the function is called.
  std::size_t add_weight(Visit& visit, const Node& node, bool is_variable) const {
    constexpr std::uint64_t kLongestSetting = 16;
    const SharedSpan<TensorType> held = visit.inference.held_types(node.id());
    const TensorType type = is_variable && !held.empty() ? held[0] : visit.inference.type_of({node, 0, 0, {}});
    const Count count = elements(type.shape);
    const bool is_integer = type.dtype == DType::int32 || type.dtype == DType::int64;
    const bool is_setting = type.shape.is_scalar() || (is_integer && count.value <= kLongestSetting);
    if (bodies_[visit.body].has_run || (!is_variable && is_setting)) return kNone;
    Count bytes = bytes_of(type);
    if (const Result<TensorView> value = node.view().attr("value").as_tensor(); value && type.dtype == DType::string) {
      const Result<std::uint64_t> size = content_size(*value, model_.limits());
      bytes = {size.value_or(0), static_cast<bool>(size)};
    }
    if (bytes.is_known) return visit.add_buffer({Buffer::Kind::weight, 0, visit.body, {}, type, bytes.value});
    visit.steps.back().miss(UncountedReason::unknown_size);
    return kNone;
  }

  // A list or a TensorArray is one buffer.
  static bool store_in_list(Visit& visit, const Node& node, std::uint64_t times) {
    const std::string_view op = node.op();
    const Inference& inference = visit.inference;
    if (is_among(op, "EmptyTensorList TensorListReserve TensorListFromTensor TensorArrayV3")) {
      const Count bytes = op == "TensorListFromTensor" ? bytes_of(inference.type_of(node.input(0))) : Count();
      if (!bytes.is_known) visit.steps.back().miss(UncountedReason::unknown_size);
      const Edge tensor{node, 0, 0, {}};
      Buffer list{Buffer::Kind::activation, 0, visit.body, tensor, inference.type_of(tensor), bytes.value};
      const MaybeNumber length = op == "TensorListReserve" ? scalar_on(inference, node.input(1)) : std::nullopt;
      if (length && *length >= 0) list.most_items = static_cast<std::uint64_t>(*length);
      if (op == "TensorListFromTensor") list.most_items = 0;
      visit.give(node, 0, visit.add_buffer(std::move(list)));
      return true;
    }
    if (!is_among(op, "TensorListPushBack TensorListSetItem TensorArrayWriteV3 TensorArrayScatterV3")) return false;
    const std::size_t list = visit.read(node.input(0));
    visit.store(list, times, bytes_of(inference.type_of(node.input(op == "TensorListPushBack" ? 1 : 2))));
    visit.give(node, 0, list);
    return true;
  }

  // Null for a call that cannot be followed.
  Result<const Callee*> open(const Visit& visit, const Node& node, const Call& call) {
    const BodyId id = program_.find(call.function);
    if (id == kNoBody || bodies_[id].is_running || visit.depth >= model_.limits().max_call_depth)
      return static_cast<const Callee*>(nullptr);
    return callees_.open(visit.inference, node, call);
  }

  // Gives the callee's run. The weights that a new one owns count with the latest step.
  Result<std::size_t> run_of(Visit& caller, const Callee& callee) {
    if (const std::size_t* known = run_of_callee_.find(callee.number)) return *known;
    Visit visit(callee.body, callee.inference, *callee.results, caller.depth + 1);
    visit.moments.emplace_back();
    for (const Node& argument : callee.inference.graph().arguments())
      visit.give(argument, 0, visit.add_buffer({Buffer::Kind::argument}));
    if (Status status = run_body(visit, *callee.order, *callee.results); !status) return status.error();
    caller.steps.back().inner += repeated_totals(runs.back().totals, 0, 0);
    return run_of_callee_[callee.number] = runs.size() - 1;
  }

  // Gives the caller's buffer for each result.
  std::vector<std::size_t> take_memory(Visit& caller, const Node& node, const Call& call, std::size_t index,
                                       std::uint64_t times) const {
    const Run& run = runs[index];
    const std::size_t step = caller.steps.size() - 1, start = caller.moments.size();
    for (const Stretch& stretch : run.stretches) caller.moments.push_back({step, index, stretch.peak, stretch.bytes});
    caller.moments.push_back({step});
    Table<std::size_t> outer;  // For the callee's buffers.
    for (std::size_t place = 0; place < run.buffers.size() && run.buffers[place].kind == Buffer::Kind::argument;
         ++place) {
      const Buffer& argument = run.buffers[place];
      const bool is_given = place >= call.first_argument;
      const std::size_t given =
          is_given ? caller.read(node.input(call.first_input + place - call.first_argument)) : kNone;
      outer[place] = given;
      if (argument.items != 0) caller.store(given, product(argument.items, times), {argument.bytes / argument.items});
      if (given == kNone) continue;
      if (argument.reader.step != kNone) note_reader(caller, given, index, place);
      const auto stretch = std::partition_point(run.stretches.begin(), run.stretches.end(),
                                                [&](const Stretch& each) { return each.last < argument.last; });
      std::size_t& last = caller.buffers[given].last;
      last = std::max(last, start + static_cast<std::size_t>(stretch - run.stretches.begin()));
    }
    std::vector<std::size_t> results;
    for (const std::size_t result : run.results) {
      const bool is_new = !outer.contains(result);
      std::size_t& known = outer.emplace(result, kNone);
      if (is_new && result != kNone && run.buffers[result].kind == Buffer::Kind::activation) {
        Buffer buffer = run.buffers[result];
        buffer.bytes_in_callee = buffer.bytes;
        buffer.reader = {};
        known = caller.add_buffer(std::move(buffer));
      }
      results.push_back(known);
    }
    return results;
  }

  Count rounds_of(const Visit& visit, const Node& node, const std::vector<Call>& calls, const Callee& body) {
    for (const Call& call : calls) {
      if (call.kind != CallKind::loop_condition) continue;
      const Callee* condition = open(visit, node, call).value_or(nullptr);
      return condition != nullptr ? rounds_of_while(visit.inference, node, *condition, body) : Count{0, false};
    }
    return rounds_of_for(visit.inference, node);
  }

  // All branches take memory, but only the costliest keeps its arithmetic.
  Status run_calls(Visit& visit, const Node& node, const std::vector<Call>& calls, std::uint64_t times) {
    const std::size_t first_call = visit.calls.size();
    std::size_t costliest = kNone;
    Count rounds{1};
    std::vector<std::size_t> results;
    for (const Call& call : calls) {  // As they are sorted by key, a loop's body comes before its condition.
      const Result<const Callee*> callee = open(visit, node, call);
      if (!callee) return callee.error();
      if (*callee == nullptr) visit.steps.back().miss(UncountedReason::unfollowed_call);
      if (*callee == nullptr) continue;
      if (call.kind == CallKind::loop_body) rounds = rounds_of(visit, node, calls, **callee);
      if (!rounds.is_known) visit.steps.back().miss(UncountedReason::unknown_loop);
      const Result<std::size_t> run = run_of(visit, **callee);
      if (!run) return run.error();
      const std::uint64_t repeats = product(times, rounds.is_known ? rounds.value : 1);
      std::vector<std::size_t> given = take_memory(visit, node, call, *run, repeats);
      bool is_kept = true;
      if (call.kind == CallKind::branch) {
        is_kept = costliest == kNone || runs[*run].totals.flops > runs[visit.calls[costliest].run].totals.flops;
        if (is_kept && costliest != kNone) visit.calls[costliest].times = 0;
        if (is_kept) costliest = visit.calls.size();
      }
      visit.calls.push_back({*run, is_kept ? repeats : 0});
      if (is_kept && call.kind != CallKind::loop_condition) results = std::move(given);
      if (call.kind != CallKind::loop_body) continue;
      for (const Edge& input : node.inputs()) visit.hold(input);  // Every round may read them.
    }
    for (std::size_t place = first_call; place < visit.calls.size(); ++place) {
      CostTotals totals = repeated_totals(runs[visit.calls[place].run].totals, 1, visit.calls[place].times);
      totals.parameters = totals.weight_bytes = 0;
      visit.steps.back().inner += totals;
    }
    for (std::size_t port = 0; port < results.size(); ++port) visit.give(node, port, results[port]);
    return {};
  }

  const Model& model_;
  const Program& program_;
  Callees callees_;
  Array<Body> bodies_;
  Table<std::size_t> run_of_callee_;   // By its number.
  Table<const FormulaRow*> formulas_;  // By op.
};

}  // namespace tfgraph_lite::detail::costing
