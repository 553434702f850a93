#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/cost/rounds.hpp"
#include "tfgraph_lite/analyze/cost/steps.hpp"
#include "tfgraph_lite/analyze/needed.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"

// Lays one run of a model out as a row of steps, with each call opened, and notes the memory that each step holds.
namespace tfgraph_lite::detail::costing {

class Schedule {
 public:
  Schedule(const Model& model, const Program& program, CallInference& calls)
      : model_(model), program_(program), calls_(calls), bodies_(program.body_count()) {}

  Status run(const Inference& inference, const SelectedEnds& boundary) {
    Follow follow;
    follow.calls = false;
    std::vector<bool> is_needed(inference.graph().id_count());
    for (const NodeId id : walk_needed(program_, boundary, follow).nodes()) is_needed[id] = true;
    prepare(kTopLevel, inference.graph(), is_needed);
    if (repeated_nodes(program_, inference.graph(), bodies_[kTopLevel].order) > model_.limits().max_inlined_nodes)
      return too_many_calls();
    Visit visit(kTopLevel, inference, boundary.outputs, 1, 0);
    for (const Edge& input : boundary.inputs) {
      std::size_t* buffer = visit.buffer_of(input);
      if (buffer == nullptr || *buffer != kNone) continue;
      steps.push_back({kTopLevel, input.node, kNone, {1}, 0});
      *buffer = add_activation(inference.type_of(input), input.port);
      if (*buffer != kNone) buffers[*buffer].first = 0;
    }
    if (Status status = run_body(visit); !status) return status;
    for (const Edge& output : boundary.outputs) hold(visit, output);
    return {};
  }

  std::vector<Step> steps;
  std::vector<Buffer> buffers;

 private:
  struct Body {
    bool is_prepared = false, is_running = false, has_run = false;
    std::vector<NodeId> order;  // Of the nodes that run.
    std::vector<Edge> results;
  };

  void prepare(BodyId id, const Graph& graph, const std::vector<bool>& is_needed) {
    bodies_[id].is_prepared = true;
    for (const NodeId node : topological_order(graph)) {
      if (is_needed[node] && node < graph.node_count()) bodies_[id].order.push_back(node);
    }
  }

  Error too_many_calls() const {
    return with_path(make_error(Errc::too_large, "its calls come to over ", model_.limits().max_inlined_nodes,
                                " nodes, which is the limit max_inlined_nodes; count a part of it, or raise the limit"),
                     model_.path());
  }

  // Keeps a tensor until the latest step is done.
  void hold(Visit& visit, const Edge& tensor) {
    if (const std::size_t buffer = visit.read(tensor); buffer != kNone) buffers[buffer].last = steps.size() - 1;
  }

  Status run_body(Visit& visit) {
    Body& body = bodies_[visit.body];
    const Graph& graph = visit.inference.graph();
    if (visit.body != kTopLevel && body.has_run) opened_ += graph.id_count() + graph.edge_count() / 4;
    if (opened_ > model_.limits().max_inlined_nodes) return too_many_calls();
    Loops loops(visit.inference);
    body.is_running = true;
    for (const NodeId id : body.order) {
      const Node node = graph.node(id);
      steps.push_back({visit.body, node, visit.caller, {1}, 0});
      Loops::Loop* loop = loops.visit(node);
      const bool is_endless = loop != nullptr && !loop->rounds.is_known && node.op() == "LoopCond";
      if (is_endless) steps.back().miss(UncountedReason::unknown_loop);
      const std::uint64_t times = product(visit.times, loop != nullptr ? loop->all_rounds : 1);
      if (Status status = run_node(visit, node, times); !status) return status;
      if (loop != nullptr) loop->last_step = steps.size() - 1;
    }
    for (const Node& enter : graph.nodes_with_op("Enter")) {  // Every round reads a loop's constants.
      const Loops::Loop* loop = loops.around(enter.id());
      const std::size_t buffer = visit.read({enter, 0, 0, {}});
      if (loop == nullptr || buffer == kNone || !enter.view().attr("is_constant").as_bool().value_or(false)) continue;
      buffers[buffer].last = std::max(buffers[buffer].last, loop->last_step);
    }
    body.is_running = false;
    body.has_run = true;
    return {};
  }

  Status run_node(Visit& visit, const Node& node, std::uint64_t times) {
    const OpTraits traits = op_traits(node.op());
    for (const Edge& input : node.inputs()) hold(visit, input);
    if (traits.effect == OpEffect::calls || traits.effect == OpEffect::unknown) {
      const std::vector<Call> calls = program_.calls(node.view());
      if (!calls.empty()) return run_calls(visit, node, calls, times);
    }
    const auto [known, is_new] = formula_places_.try_emplace(node.op(), formulas_.size());
    if (is_new) formulas_.push_back(formula_for(node.op()));
    count_arithmetic(visit.inference, node, formulas_[known->second], times);
    if (is_among(node.op(), "Const HostConst") || traits.resource == ResourceKind::variable) {
      visit.give(node, 0, add_weight(visit, node, traits.resource == ResourceKind::variable));
    } else if (traits.passes_on || is_among(node.op(), "ReadVariableOp CheckNumerics EnsureShape")) {
      for (std::size_t port = 0; port < visit.outputs_of(node); ++port) {
        const bool is_index = traits.flow == FlowRole::merge && port != 0;
        if (!is_index) visit.give(node, port, visit.read(node.input(node.op() == "IdentityN" ? port : 0)));
      }
    } else if (!store_in_list(visit, node, times)) {
      note_reader(visit, node);
      add_outputs(visit, node, traits.is_placeholder);
    }
    return {};
  }

  void count_arithmetic(const Inference& inference, const Node& node, const FormulaRow* row, std::uint64_t times) {
    Step& step = steps.back();
    if (row == nullptr) return step.miss(UncountedReason::unknown_op);
    const Count count = Arithmetic(model_.ops(), inference, node).count(*row);
    if (!count.is_known) return step.miss(UncountedReason::unknown_size);
    const bool multiplies = row->formula >= Formula::convolution;
    step.totals.macs = multiplies ? product(count.value, times) : 0;
    step.totals.flops = product(product(count.value, times), multiplies ? 2 : 1);
  }

  void note_reader(Visit& visit, const Node& node) {
    for (const Edge& input : node.inputs()) {
      const std::size_t buffer = visit.read(input);
      if (buffer != kNone && buffers[buffer].reader == kNone) buffers[buffer].reader = steps.size() - 1;
    }
  }

  static Count bytes_of(const TensorType& type) {
    const std::size_t width = dtype_size(base_dtype(type.dtype));
    return elements(type.shape) * Count{width, width != 0};
  }

  std::size_t add_buffer(const TensorType& type, std::int32_t port, std::uint64_t bytes) {
    buffers.push_back({steps.size() - 1, port, type, bytes, steps.size() - 1, steps.size() - 1});
    return buffers.size() - 1;
  }

  // A handle takes no memory until something is stored under it.
  std::size_t add_activation(const TensorType& type, std::int32_t port) {
    const Count bytes = type.dtype == DType::resource ? Count() : bytes_of(type);
    if (bytes.is_known) return add_buffer(type, port, bytes.value);
    steps.back().miss(UncountedReason::unknown_size);
    return kNone;
  }

  // An output beyond the first that nothing reads need not be made.
  void add_outputs(Visit& visit, const Node& node, bool is_input) {
    std::vector<bool> is_used(visit.outputs_of(node) + 1);
    is_used[0] = true;
    for (const Edge& use : node.consumers()) {
      is_used[std::min(static_cast<std::size_t>(use.port), is_used.size() - 1)] = true;
    }
    for (std::size_t port = 0; port + 1 < is_used.size(); ++port) {
      const Edge tensor{node, static_cast<std::int32_t>(port), 0, {}};
      if ((!is_used[port] && !visit.is_result[visit.first_tensor[node.id()] + port]) || visit.read(tensor) != kNone)
        continue;
      const std::size_t buffer = add_activation(visit.inference.type_of(tensor), tensor.port);
      if (is_input && buffer != kNone) buffers[buffer].first = 0;
      visit.give(node, port, buffer);
    }
  }

  // A function's constant is one weight, however often the function is called.
  std::size_t add_weight(const Visit& visit, const Node& node, bool is_variable) {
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
    if (!bytes.is_known) steps.back().miss(UncountedReason::unknown_size);
    if (!bytes.is_known) return kNone;
    const std::size_t buffer = add_buffer(type, 0, bytes.value);
    buffers[buffer].is_weight = true;
    return buffer;
  }

  // A list or a TensorArray is one buffer, as large as all that is stored in it.
  bool store_in_list(Visit& visit, const Node& node, std::uint64_t times) {
    const std::string_view op = node.op();
    const Inference& inference = visit.inference;
    if (is_among(op, "EmptyTensorList TensorListReserve TensorListFromTensor TensorArrayV3")) {
      const Count bytes = op == "TensorListFromTensor" ? bytes_of(inference.type_of(node.input(0))) : Count();
      if (!bytes.is_known) steps.back().miss(UncountedReason::unknown_size);
      const std::size_t list = add_buffer(inference.type_of({node, 0, 0, {}}), 0, bytes.value);
      const MaybeNumber length = op == "TensorListReserve" ? scalar_on(inference, node.input(1)) : std::nullopt;
      if (length && *length >= 0) buffers[list].most_items = static_cast<std::uint64_t>(*length);
      if (op == "TensorListFromTensor") buffers[list].most_items = 0;
      visit.give(node, 0, list);
      return true;
    }
    if (!is_among(op, "TensorListPushBack TensorListSetItem TensorArrayWriteV3 TensorArrayScatterV3")) return false;
    const std::size_t list = visit.read(node.input(0));
    const Count item = bytes_of(inference.type_of(node.input(op == "TensorListPushBack" ? 1 : 2)));
    if (list == kNone || !item.is_known || buffers[list].is_weight) {
      steps.back().miss(UncountedReason::unknown_size);
    } else {
      const std::uint64_t items = std::min(times, buffers[list].most_items);
      buffers[list].most_items -= items;
      buffers[list].bytes = sum(buffers[list].bytes, product(item.value, items));
    }
    visit.give(node, 0, list);
    return true;
  }

  // The error is `not_found` for a call that cannot be followed.
  Result<Called> open(const Visit& visit, const Node& node, const Call& call) {
    const BodyId id = program_.find(call.function);
    if (!call.is_bound() || id == kNoBody || bodies_[id].is_running || visit.depth >= model_.limits().max_call_depth) {
      return Error(Errc::not_found);
    }
    const Result<Inference> inference = calls_.of_call(visit.inference, node, call);
    if (!inference) return inference.error();
    if (!bodies_[id].is_prepared) {
      prepare(id, inference->graph(), needed_in_function(program_, id, inference->graph()));
      bodies_[id].results = results_of(program_, id, inference->graph());
    }
    return Called{*inference, &bodies_[id].results};
  }

  // Gives the buffers of the results.
  Result<std::vector<std::size_t>> run_call(Visit& caller, const Node& node, const Call& call, const Called& called,
                                            std::uint64_t times, std::size_t step) {
    Visit visit(program_.find(call.function), called.inference, *called.results, times, caller.depth + 1);
    visit.caller = step;
    std::size_t index = 0;
    for (const Node& argument : called.inference.graph().arguments()) {
      if (index >= call.first_argument) {
        visit.give(argument, 0, caller.read(node.input(call.first_input + index - call.first_argument)));
      }
      ++index;
    }
    if (Status status = run_body(visit); !status) return status.error();
    std::vector<std::size_t> results;
    for (const Edge& result : *called.results) {
      hold(visit, result);
      results.push_back(visit.read(result));
    }
    return results;
  }

  Count rounds_of(const Visit& visit, const Node& node, const std::vector<Call>& calls, const Called& body) {
    for (const Call& call : calls) {
      if (call.kind != CallKind::loop_condition) continue;
      const Result<Called> condition = open(visit, node, call);
      return condition ? rounds_of_while(visit.inference, node, *condition, body) : Count{0, false};
    }
    return rounds_of_for(visit.inference, node);
  }

  struct Branch {
    std::size_t first_step = 0, end = 0;
    std::uint64_t flops = 0;
  };

  // Of the branch that has just run. All take memory, but only the costliest keeps its arithmetic.
  bool keep_if_costlier(std::size_t first_step, Branch& costliest) {
    Branch branch{first_step, steps.size()};
    for (std::size_t step = first_step; step < branch.end; ++step)
      branch.flops = sum(branch.flops, steps[step].totals.flops);
    const bool is_kept = costliest.end == 0 || branch.flops > costliest.flops;
    if (is_kept) std::swap(branch, costliest);
    for (std::size_t step = branch.first_step; step < branch.end; ++step)
      steps[step].totals.macs = steps[step].totals.flops = 0;
    return is_kept;
  }

  Status run_calls(Visit& visit, const Node& node, const std::vector<Call>& calls, std::uint64_t times) {
    const std::size_t own_step = steps.size() - 1;
    Branch costliest;
    Count rounds{1};
    std::vector<std::size_t> results;
    for (const Call& call : calls) {  // As they are sorted by key, a loop's body comes before its condition.
      const Result<Called> called = open(visit, node, call);
      if (!called && called.error().code() != Errc::not_found) return called.error();
      if (!called) steps[own_step].miss(UncountedReason::unfollowed_call);
      if (!called) continue;
      if (call.kind == CallKind::loop_body) rounds = rounds_of(visit, node, calls, *called);
      if (!rounds.is_known) steps[own_step].miss(UncountedReason::unknown_loop);
      const std::size_t first_step = steps.size();
      const std::uint64_t repeats = product(times, rounds.is_known ? rounds.value : 1);
      const Result<std::vector<std::size_t>> given = run_call(visit, node, call, *called, repeats, own_step);
      if (!given) return given.error();
      const bool is_kept = call.kind == CallKind::branch ? keep_if_costlier(first_step, costliest)
                                                         : call.kind != CallKind::loop_condition;
      if (is_kept) results = *given;
      if (call.kind != CallKind::loop_body) continue;
      for (const Edge& input : node.inputs()) hold(visit, input);  // Every round may read them.
    }
    for (std::size_t port = 0; port < results.size(); ++port) visit.give(node, port, results[port]);
    return {};
  }

  const Model& model_;
  const Program& program_;
  CallInference& calls_;
  std::vector<Body> bodies_;
  std::uint64_t opened_ = 0;  // The nodes of the calls that were not a function's first.
  std::map<std::string_view, std::size_t> formula_places_;
  std::vector<const FormulaRow*> formulas_;
};

}  // namespace tfgraph_lite::detail::costing
