#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/cost/schedule.hpp"
#include "tfgraph_lite/analyze/draw/boxes.hpp"
#include "tfgraph_lite/base/hosted/definition.hpp"

namespace tfgraph_lite {
namespace detail::costing {

inline std::string tensor_name(const Edge& tensor) { return concat(tensor.node.name(), ':', tensor.port); }

/// Pins the unknown batch of each input that is used. A batch from a queue or an iterator becomes an input.
inline Status assume_batches(const Model& model, const Program& program, SelectedEnds& boundary, InferOptions& options,
                             Cost& cost) {
  const Result<Inference> inference = infer(model, options);
  if (!inference) return inference.error();
  if (!options.input_shapes.empty() && !inference->mismatches().empty()) {
    const ShapeMismatch mismatch = inference->mismatches()[0];
    const Error error = make_error(Errc::bad_argument, "with the shapes that are given, ", mismatch.message);
    return with_path(with_node(error, model.graph().node(mismatch.node).name()), model.path());
  }
  Follow follow;
  follow.calls = false;
  std::vector<Edge> used = boundary.outputs;
  for (const NodeId id : walk_needed(program, boundary, follow).nodes()) {
    for (const Edge& input : model.graph().node(id).inputs()) used.push_back(input);
  }
  std::map<std::string, Shape> named, given;
  for (const Edge& input : boundary.inputs) named[tensor_name(input)];
  boundary.inputs.clear();
  for (const Edge& tensor : used) {
    if (!tensor.node || tensor.is_control()) continue;
    const bool is_fed = takes_batch(tensor.node.op()) || is_among(tensor.node.op(), "Placeholder PlaceholderV2");
    if (!is_fed && (named.empty() || named.count(tensor_name(tensor)) == 0)) continue;
    const auto [pin, is_new] = given.try_emplace(tensor_name(tensor), inference->type_of(tensor).shape);
    if (is_new) boundary.inputs.push_back(tensor);
    if (pin->second.rank() < 1 || pin->second[0] != kUnknownSize) continue;
    pin->second[0] = 1;
    cost.batch_of_one.push_back(pin->first);
  }
  if (!cost.batch_of_one.empty()) options.input_shapes = given;
  return {};
}

inline void count_buffers(Schedule& schedule) {
  for (const Buffer& buffer : schedule.buffers) {
    CostTotals totals;
    (buffer.is_weight ? totals.weight_bytes : totals.activation_bytes) = buffer.bytes;
    if (buffer.is_weight) totals.parameters = elements(buffer.type.shape).value;
    schedule.steps[buffer.is_weight && buffer.reader != kNone ? buffer.reader : buffer.step].totals += totals;
  }
}

/// The order of the most arithmetic, and then of the most memory.
inline std::vector<CostGroup> group_steps(const std::vector<Step>& steps, std::size_t depth, bool by_op) {
  std::map<std::string_view, std::size_t> places;
  std::vector<CostGroup> groups;
  for (const Step& step : steps) {
    const std::string_view name = by_op ? step.node.op() : scope_of(step.node.name(), depth);
    const auto [place, is_new] = places.try_emplace(name, groups.size());
    if (is_new) groups.push_back({std::string(name), {}});
    groups[place->second].totals += step.totals;
  }
  std::sort(groups.begin(), groups.end(), [](const CostGroup& a, const CostGroup& b) {
    if (a.totals.flops != b.totals.flops) return a.totals.flops > b.totals.flops;
    const std::uint64_t a_bytes = sum(a.totals.weight_bytes, a.totals.activation_bytes);
    const std::uint64_t b_bytes = sum(b.totals.weight_bytes, b.totals.activation_bytes);
    return a_bytes != b_bytes ? a_bytes > b_bytes : a.name < b.name;
  });
  return groups;
}

/// Goes deeper while one scope has all but a tenth of the arithmetic, and a deeper one divides that.
inline std::vector<CostGroup> group_by_layer(const std::vector<Step>& steps, std::uint64_t flops) {
  constexpr std::size_t kDeepest = 6;
  for (std::size_t depth = 1; depth <= kDeepest; ++depth) {
    std::vector<CostGroup> groups = group_steps(steps, depth, false);
    if (groups.empty() || groups[0].totals.flops <= flops - flops / 10) return groups;
  }
  return group_steps(steps, 1, false);
}

inline void find_peak(const Schedule& schedule, const std::vector<std::string>& prefixes, Cost& cost) {
  constexpr std::uint64_t kLargest = std::uint64_t{1} << 62;
  std::vector<std::uint64_t> made(schedule.steps.size()), freed(made.size());
  for (const Buffer& buffer : schedule.buffers) {
    if (buffer.is_weight) continue;
    made[buffer.first] = sum(made[buffer.first], buffer.bytes);
    freed[buffer.last] = sum(freed[buffer.last], buffer.bytes);
  }
  std::size_t peak = kNone;
  std::uint64_t live = 0;
  for (std::size_t step = 0; step < made.size() && live < kLargest; live -= std::min(live, freed[step++])) {
    live = sum(live, made[step]);
    if (live > cost.peak_bytes) peak = step;
    cost.peak_bytes = std::max(cost.peak_bytes, live);
  }
  if (peak == kNone) return;
  const auto name_of = [&](const Step& step) { return concat(prefixes[step.body], head(step.node.name(), 1024)); };
  cost.peak_node = name_of(schedule.steps[peak]);
  for (const Buffer& buffer : schedule.buffers) {
    if (buffer.is_weight || buffer.bytes == 0 || buffer.first > peak || buffer.last < peak) continue;
    cost.peak_tensors.push_back(
        {concat(name_of(schedule.steps[buffer.step]), ':', buffer.port), buffer.type, buffer.bytes});
  }
  std::sort(cost.peak_tensors.begin(), cost.peak_tensors.end(), [](const LiveTensor& a, const LiveTensor& b) {
    return a.bytes != b.bytes ? a.bytes > b.bytes : a.name < b.name;
  });
}

/// A node of a function is listed once, however often it runs.
inline void list_uncounted(const Schedule& schedule, const std::vector<std::string>& prefixes, Cost& cost) {
  std::vector<std::vector<unsigned>> listed(prefixes.size());
  for (const Step& step : schedule.steps) {
    std::vector<unsigned>& faults = listed[step.body];
    if (step.faults != 0 && faults.size() <= step.node.id()) faults.resize(step.node.id() + std::size_t{1});
    for (unsigned reason = 0; step.faults >> reason != 0; ++reason) {
      if (((step.faults & ~faults[step.node.id()]) >> reason & 1) == 0) continue;
      faults[step.node.id()] |= 1U << reason;
      cost.uncounted.push_back({static_cast<UncountedReason>(reason), std::string(step.node.op()),
                                std::string(step.node.name()),
                                std::string(head(prefixes[step.body], prefixes[step.body].size() - 1))});
    }
  }
}

inline std::vector<NodeCost> sum_by_node(const std::vector<Step>& steps, std::size_t body_count) {
  std::vector<CostTotals> of_callees(steps.size());
  std::vector<std::vector<CostTotals>> by_body(body_count);
  for (std::size_t i = steps.size(); i-- > 0;) {
    const Step& step = steps[i];
    const CostTotals& totals = of_callees[i] += step.totals;
    if (step.caller != kNone) of_callees[step.caller] += totals;
    std::vector<CostTotals>& by_node = by_body[step.body];
    if (by_node.size() <= step.node.id()) by_node.resize(step.node.id() + std::size_t{1});
    by_node[step.node.id()] += totals;
  }
  std::vector<NodeCost> costs;
  for (BodyId body = 0; body < body_count; ++body) {
    for (NodeId id = 0; id < by_body[body].size(); ++id) {
      if (by_body[body][id].nodes != 0) costs.push_back({body, id, by_body[body][id]});
    }
  }
  return costs;
}

inline void sum_up(const Program& program, const Schedule& schedule, const CostOptions& options, Cost& cost) {
  for (const Step& step : schedule.steps) cost.totals += step.totals;
  cost.by_node = sum_by_node(schedule.steps, program.body_count());
  cost.by_op = group_steps(schedule.steps, 0, true);
  cost.by_scope = options.depth ? group_steps(schedule.steps, *options.depth, false)
                                : group_by_layer(schedule.steps, cost.totals.flops);
  std::vector<std::string> prefixes(1);
  for (BodyId body = 1; body < program.body_count(); ++body) {
    prefixes.push_back(concat(head(program.function(body).name(), 1024), ':'));
  }
  find_peak(schedule, prefixes, cost);
  list_uncounted(schedule, prefixes, cost);
}

}  // namespace detail::costing

TFGRAPH_LITE_DEFINE CostTotals& CostTotals::operator+=(const CostTotals& other) {
  for (std::uint64_t CostTotals::*const member :
       {&CostTotals::nodes, &CostTotals::macs, &CostTotals::flops, &CostTotals::parameters, &CostTotals::weight_bytes,
        &CostTotals::activation_bytes}) {
    this->*member = detail::costing::sum(this->*member, other.*member);
  }
  return *this;
}

TFGRAPH_LITE_DEFINE Result<Cost> cost(const Model& model, const CostOptions& options) {
  namespace costing = detail::costing;
  const Program program(model);
  Result<detail::SelectedEnds> boundary = detail::find_boundary(model, program, options.selection);
  if (!boundary) return boundary.error();
  Cost found;
  for (const Edge& output : boundary->outputs) found.outputs.push_back(costing::tensor_name(output));
  InferOptions pins = options.selection.inference;
  if (const Status status = costing::assume_batches(model, program, *boundary, pins, found); !status)
    return status.error();
  detail::CallInference calls(model, pins);
  const Result<Inference> inference = calls.of_graph();
  if (!inference) return inference.error();
  costing::Schedule schedule(model, program, calls);
  if (const Status status = schedule.run(*inference, *boundary); !status) return status.error();
  costing::count_buffers(schedule);
  costing::sum_up(program, schedule, options, found);
  return found;
}

}  // namespace tfgraph_lite
