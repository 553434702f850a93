#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/detail/cost/schedule.hpp"
#include "tfgraph_lite/analyze/detail/draw/boxes.hpp"
#include "tfgraph_lite/analyze/detail/new_shapes.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"

namespace tfgraph_lite {
namespace detail::costing {

/// Pins the unknown batch of each input that is used. A batch from a queue or an iterator becomes an input.
inline Status assume_batches(const Model& model, const std::vector<NodeId>& needed, SelectedEnds& ends, Cost& cost) {
  const Result<Inference> inference = infer(model, ends.inference);
  if (!inference) return inference.error();
  if (!ends.shaped.empty() && !inference->mismatches().empty()) {
    const ShapeMismatch mismatch = inference->mismatches()[0];
    const Error error = make_error(Errc::bad_argument, "with the shapes that are given, ", mismatch.message);
    return with_node(error, model.graph().node(mismatch.node).name());
  }
  std::vector<Edge> used = ends.outputs;
  for (const NodeId id : needed) {
    for (const Edge& input : model.graph().node(id).inputs()) used.push_back(input);
  }
  KeyTable named;
  std::map<std::string, Shape> given;
  for (const Edge& input : ends.inputs) named.add(name_of_tensor(input));
  ends.inputs.clear();
  for (const Edge& tensor : used) {
    if (!tensor.node || tensor.is_control()) continue;
    const bool is_fed = takes_batch(tensor.node.op()) || is_among(tensor.node.op(), "Placeholder PlaceholderV2");
    if (!is_fed && (named.empty() || !named.contains(name_of_tensor(tensor)))) continue;
    const auto [pin, is_new] = given.try_emplace(name_of_tensor(tensor), inference->type_of(tensor).shape);
    if (is_new) ends.inputs.push_back(tensor);
    if (pin->second.rank() < 1 || pin->second[0] != kUnknownSize) continue;
    pin->second[0] = 1;
    cost.batch_of_one.push_back(pin->first);
  }
  if (!cost.batch_of_one.empty()) ends.inference.input_shapes = given;
  return {};
}

/// Holds the shapes that were given against those that the model declares.
inline Status check_given_shapes(const Model& model, const std::vector<NodeId>& needed, const SelectedEnds& ends) {
  if (ends.shaped.empty()) return {};
  InferOptions unpinned = ends.inference;
  unpinned.input_shapes.clear();
  const Result<Inference> declared = infer(model, unpinned);
  if (!declared) return declared.error();
  std::vector<NewShape> shapes;
  for (const SelectedTensor& input : ends.shaped) {
    const Shape& old = input.type.shape.has_rank() ? input.type.shape : declared->type_of(input.tensor).shape;
    Shape given = input.shape && input.shape->has_rank() ? *input.shape : old;
    for (std::size_t axis = 0; given.rank() == old.rank() && axis < given.sizes().size(); ++axis) {
      if (given[axis] == kUnknownSize) given[axis] = old[axis];  // To inference, it leaves the size as it is.
    }
    shapes.push_back({input.called(), name_of_tensor(input.tensor), old, std::move(given)});
  }
  return check_new_shapes(model, needed, shapes, ends.inference);
}

/// Each step of each run, the graph's first, with what it comes to over all calls.
inline Array<Step> all_steps(const Array<Run>& runs) {
  std::vector<std::uint64_t> copies(runs.size()), times(runs.size());
  copies.back() = times.back() = 1;
  Array<Step> steps;
  for (std::size_t run = runs.size(); run-- > 0;) {
    for (const Run::Call& call : runs[run].calls) {
      copies[call.run] = sum(copies[call.run], copies[run]);
      times[call.run] = sum(times[call.run], product(times[run], call.times));
    }
    for (Step step : runs[run].steps) {
      step.totals = repeated_totals(step.totals, copies[run], times[run]);
      step.inner = repeated_totals(step.inner, copies[run], times[run]);
      steps.push_back(step);
    }
  }
  return steps;
}

/// The order of the most arithmetic, and then of the most memory.
inline std::vector<CostGroup> group_steps(const Array<Step>& steps, std::size_t depth, bool by_op) {
  KeyTable places;
  std::vector<CostGroup> groups;
  for (const Step& step : steps) {
    const std::string_view name = by_op ? step.node.op() : scope_of(step.node.name(), depth);
    const std::size_t place = places.add(name);
    if (place == groups.size()) groups.push_back({std::string(name), {}});
    groups[place].totals += step.totals;
  }
  sort_by(groups, [](const CostGroup& a, const CostGroup& b) {
    if (a.totals.flops != b.totals.flops) return a.totals.flops > b.totals.flops;
    const std::uint64_t a_bytes = sum(a.totals.weight_bytes, a.totals.activation_bytes);
    const std::uint64_t b_bytes = sum(b.totals.weight_bytes, b.totals.activation_bytes);
    return a_bytes != b_bytes ? a_bytes > b_bytes : a.name < b.name;
  });
  return groups;
}

/// Goes deeper while one scope has all but a tenth of the arithmetic, and a deeper one divides that.
inline std::vector<CostGroup> group_by_layer(const Array<Step>& steps, std::uint64_t flops) {
  constexpr std::size_t kDeepest = 6;
  for (std::size_t depth = 1; depth <= kDeepest; ++depth) {
    std::vector<CostGroup> groups = group_steps(steps, depth, false);
    if (groups.empty() || groups[0].totals.flops <= flops - flops / 10) return groups;
  }
  return group_steps(steps, 1, false);
}

inline void find_peak(const Array<Run>& runs, const std::vector<std::string>& prefixes, Cost& cost) {
  if (runs.back().stretches.empty() || runs.back().stretches[0].bytes == 0) return;
  const Stretch& whole = runs.back().stretches[0];
  cost.peak_bytes = whole.bytes;
  const auto name_of = [&](BodyId body, const Node& node) { return concat(prefixes[body], head(node.name(), 1024)); };
  for (Moment at{kNone, runs.size() - 1, whole.peak}; at.run != kNone; at = runs[at.run].moments[at.moment]) {
    const Run& run = runs[at.run];
    if (const std::size_t step = run.moments[at.moment].step; step != kNone)
      cost.peak_node = name_of(run.steps[step].body, run.steps[step].node);
    for (const Buffer& buffer : run.buffers) {
      const bool is_alive = buffer.first <= at.moment && at.moment <= buffer.last;
      if (buffer.kind != Buffer::Kind::activation || buffer.bytes == 0 || !is_alive) continue;
      cost.peak_tensors.push_back(
          {concat(name_of(buffer.body, buffer.tensor.node), ':', buffer.tensor.port), buffer.type, buffer.bytes});
    }
  }
  sort_by(cost.peak_tensors, [](const LiveTensor& a, const LiveTensor& b) {
    return a.bytes != b.bytes ? a.bytes > b.bytes : a.name < b.name;
  });
}

/// A node of a function is listed once, however often it runs.
inline void list_uncounted(const Array<Step>& steps, const std::vector<std::string>& prefixes, Cost& cost) {
  KeyTable listed;
  for (const Step& step : steps) {
    for (unsigned reason = 0; step.faults >> reason != 0; ++reason) {
      if ((step.faults >> reason & 1) == 0) continue;
      if (!listed.insert(
              {pair_key(step.body, step.node.id()), uncounted_reason_name(static_cast<UncountedReason>(reason))}))
        continue;
      cost.uncounted.push_back({static_cast<UncountedReason>(reason), std::string(step.node.op()),
                                std::string(step.node.name()),
                                std::string(head(prefixes[step.body], prefixes[step.body].size() - 1))});
    }
  }
}

inline std::vector<NodeCost> sum_by_node(const Array<Step>& steps, std::size_t body_count) {
  Array<Array<CostTotals>> by_body(body_count);
  for (const Step& step : steps) {
    Array<CostTotals>& by_node = by_body[step.body];
    if (by_node.size() <= step.node.id()) by_node.resize(step.node.id() + std::size_t{1});
    (by_node[step.node.id()] += step.totals) += step.inner;
  }
  std::vector<NodeCost> costs;
  for (BodyId body = 0; body < body_count; ++body) {
    for (NodeId id = 0; id < by_body[body].size(); ++id) {
      if (by_body[body][id].nodes != 0) costs.push_back({body, id, by_body[body][id]});
    }
  }
  return costs;
}

inline void sum_up(const Program& program, const Array<Run>& runs, const CostOptions& options, Cost& cost) {
  const Array<Step> steps = all_steps(runs);
  for (const Step& step : steps) cost.totals += step.totals;
  cost.by_node = sum_by_node(steps, program.body_count());
  cost.by_op = group_steps(steps, 0, true);
  cost.by_scope = options.depth ? group_steps(steps, *options.depth, false) : group_by_layer(steps, cost.totals.flops);
  std::vector<std::string> prefixes(1);
  for (BodyId body = 1; body < program.body_count(); ++body) {
    prefixes.push_back(concat(head(program.function(body).name(), 1024), ':'));
  }
  find_peak(runs, prefixes, cost);
  list_uncounted(steps, prefixes, cost);
}

inline Result<Cost> count_selected(const Model& model, const CostOptions& options) {
  const Program program(model);
  Result<SelectedEnds> ends = find_boundary(model, program, options.selection);
  if (!ends) return ends.error();
  Cost found;
  for (const Edge& output : ends->outputs) found.outputs.push_back(name_of_tensor(output));
  const Walk walk = walk_needed(program, *ends);
  const std::vector<NodeId> needed = walk.nodes();
  found.warnings = idle_shapes(*ends, walk);
  Status status = assume_batches(model, needed, *ends, found);
  if (status && !options.selection.forces_shapes) status = check_given_shapes(model, needed, *ends);
  if (!status) return status.error();
  Schedule schedule(model, program, ends->inference);
  if (status = schedule.run(*ends, walk_needed(program, *ends)); !status) return status.error();
  sum_up(program, schedule.runs, options, found);
  return found;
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
  CostOptions own = options;
  const Result<Model> counted = detail::model_for(model, own.selection);
  if (!counted) return counted.error();
  Result<Cost> found = detail::costing::count_selected(*counted, own);
  if (!found) return with_path(found.error(), model.path());
  std::vector<NodeCost>& nodes = found->by_node;
  const auto is_inner = [](const NodeCost& node) { return node.body != kTopLevel; };
  if (!options.selection.function.empty())  // The graph's nodes are then not the model's.
    nodes.erase(nodes.begin(), std::find_if(nodes.begin(), nodes.end(), is_inner));
  return found;
}

}  // namespace tfgraph_lite
