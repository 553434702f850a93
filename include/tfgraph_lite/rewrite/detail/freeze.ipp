#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/carry_state.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/cut.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/give_state.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/open_calls.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/report.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/simulate_load.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/tidy.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/writes.hpp"
#include "tfgraph_lite/rewrite/detail/importable.hpp"
#include "tfgraph_lite/rewrite/freeze.hpp"

namespace tfgraph_lite {
namespace detail {

/// A model, and what is asked of it.
struct FreezeJob {
  const Model& model;
  const Draft& bare;  ///< Its GraphDef alone.
  const FreezeOptions& options;
  Selected selected;
  bool has_tpu;
  const KeyTable& carried;  ///< The names of the variables that become inputs and outputs.
};

/// What is known of the writes that stood in the way of freezing.
struct RefusedWrites {
  std::vector<std::string> variables;
  std::vector<std::string> flags;  ///< The inputs that might rule them out.
};

inline Result<Selected> select_to_freeze(const Model& model, const FreezeOptions& options) {
  SelectionWords words{{}, options.outputs, options.function, options.trace};
  if (!options.signature.empty()) words.signatures = {options.signature};
  for (const FreezeInput& input : options.inputs) words.inputs.push_back({input.name, input.shape});
  Result<Selected> selected = select_tensors(model, words);
  if (!selected || !selected->outputs.empty()) return selected;
  return make_error(Errc::not_found, "the model has no signature; name what to freeze with ", option_names().outputs,
                    " NAME, for which ", option_names().summarize, " lists candidates");
}

inline Result<LoadedState> state_after_loading(const FreezeJob& job, SavedValues& saved) {
  const Program program(job.bare.skeleton());
  const LoaderOps ops = find_loader_ops(job.model, program, [&](Walk& served) {
    const auto cut = [&](const Edge& tensor) {
      if (tensor.node) served.cut(tensor.node.id(), tensor.port);
    };
    for (const SelectedTensor& input : job.selected.inputs) cut(input.tensor);
    for (const auto& [name, json] : job.options.values) cut(job.model.graph().find_tensor(name));
    for (const SelectedTensor& output : job.selected.outputs) served.add(output.tensor);
  });
  return simulate_load(job.model, job.bare, program, ops, job.has_tpu, saved);
}

/// The boolean inputs that a graph reads.
inline std::vector<std::string> flags_in_use(const MutableGraph& graph, const FrozenVariables& variables) {
  std::vector<std::string> flags;
  for (const NodeRef& node : graph.nodes()) {
    const Result<ShapeView> shape = node.attr("shape").as_shape();
    const bool is_flag = node.traits().is_placeholder && variables.of(node.id()) == nullptr &&
                         node.output().dtype() == DType::boolean && (!shape || shape->rank() <= 0);
    if (is_flag && graph.use_count(node) > (node.is_root() ? 1U : 0U)) flags.emplace_back(node.name());
  }
  return flags;
}

inline Status check_carried(const KeyTable& carried, const FrozenVariables& variables) {
  for (const std::size_t index : carried.sorted()) {
    const FrozenVariable* variable = variables.named(carried.text(index));
    if (variable != nullptr && variable->node) continue;
    return make_error(Errc::unsupported, "the variable ", in_quotes(carried.text(index)),
                      " cannot be carried as state: a function finds it by its name");
  }
  return {};
}

inline Status carry_state(const KeyTable& carried, const MutableGraph& graph, Inliner& inliner, GiveState& given,
                          Frozen& frozen) {
  if (Status status = check_carried(carried, given.variables()); !status) return status;
  for (const std::size_t index : carried.sorted()) {
    const Result<CarriedState> state = CarryState(graph, inliner, *given.variables().named(carried.text(index)))
                                           .run(given.variables(), given.initializers());
    if (!state) return state.error();
    frozen.state.push_back(*state);
  }
  return {};
}

/// Inlines a cut graph and gives it the loaded state, until it needs no variable.
inline Status remove_variables(const FreezeJob& job, const MutableGraph& graph, const Boundary& boundary,
                               const LoadedState& state, SavedValues& saved, Frozen& frozen, RefusedWrites& refused) {
  if (job.has_tpu) UnwrapTpu::run(graph);
  Inliner inliner(graph, UnclearPorts::make_do);
  Served served;
  if (Status status = served.find(graph, boundary.roots, state, inliner); !status) return status;
  Warnings of_state = state.warnings;
  GiveState given(job.model, graph, boundary, served, state, saved, of_state);
  if (Status status = given.run(boundary.roots); !status) return status;
  graph.remove_unused();
  if (Status status = carry_state(job.carried, graph, inliner, given, frozen); !status) return status;

  ValueFlow values(graph, inliner, given.variables());
  Writes writes(graph, boundary, values.obstacles());
  Status status = values.run();
  if (status) status = check_carried(job.carried, given.variables());
  if (status) status = writes.remove_dead();
  if (status && job.has_tpu) status = UnwrapTpu::check(graph);
  if (status) status = writes.remove_idle();
  if (writes.has_refused()) refused = {writes.written(), flags_in_use(graph, given.variables())};
  if (status && !(given.lacks().empty() && frozen.state.empty())) status = remove_unread(graph);
  for (const Lack& lack : given.lacks()) {
    if (status && lack.node) status = lack.why;
  }

  for (const NodeRef& node : given.initializers()) frozen.initializers.emplace_back(node.name());
  frozen.variable_count = given.variables().count() - frozen.state.size();
  saved.add_warnings(frozen.warnings);
  for (const Warnings* more : {&std::as_const(of_state), &inliner.warnings(), &writes.warnings()})
    frozen.warnings.insert(frozen.warnings.end(), more->begin(), more->end());
  return status;
}

inline Result<Frozen> freeze_graph(const Model& model, const Draft& bare, const FreezeOptions& options,
                                   const KeyTable& carried, RefusedWrites& refused) {
  Result<Selected> selected = select_to_freeze(model, options);
  if (!selected) return selected.error();
  const FreezeJob job{model, bare, options, *std::move(selected), UnwrapTpu::is_needed(model), carried};
  SavedValues saved(model, options);
  Result<LoadedState> state = state_after_loading(job, saved);
  if (!state) return state.error();

  const MutableGraph graph(bare, {});
  graph.promise_same_shapes();
  Boundary boundary{Captures(model, graph)};
  Frozen frozen{bare};
  if (!job.selected.signature.empty()) frozen.signature = job.selected.signature;
  Status status = Cutter(model, graph, boundary).run(job.selected, options);
  if (status) status = remove_variables(job, graph, boundary, *state, saved, frozen, refused);
  if (!status) return status.error();
  *state = {};  // The commit needs the room.
  Warnings later = std::exchange(frozen.warnings, {});
  tidy_frozen(model, graph, boundary.widens_shapes(), later);

  if (status = report_ends(model, graph, boundary, frozen); !status) return status.error();
  warn_of_idle_words(model, boundary, frozen.warnings);
  frozen.warnings.insert(frozen.warnings.end(), later.begin(), later.end());
  const Result<Draft> draft = commit_trusted(graph);
  if (!draft) return draft.error();
  frozen.draft = *draft;
  if (!options.forces_shapes) status = check_wider_shapes(draft->skeleton(), boundary);
  if (!status) return status.error();
  return frozen;
}

/// Only freezing tells which writes are neither dead nor idle, and so which variables to carry. A carried one
/// decides no branch, which may bring more writes to life.
inline Result<Frozen> freeze_with_state(const Model& model, const Draft& bare, const FreezeOptions& options,
                                        RefusedWrites& refused) {
  for (KeyTable carried;;) {
    refused = {};
    Result<Frozen> frozen = freeze_graph(model, bare, options, carried, refused);
    const std::size_t known = carried.size();
    for (const std::string& name : refused.variables) carried.add(name);
    if (!options.carries_state || carried.size() == known) return frozen;
  }
}

/// Tries the few ways to fix boolean inputs, and adds the first that would freeze to the error.
inline Error suggest_setting(const Error& error, const Model& model, const Draft& bare, const FreezeOptions& options,
                             const std::vector<std::string>& flags) {
  constexpr std::size_t kMostFlags = 3;
  const std::size_t singles = flags.size() > 1 ? std::min(flags.size(), kMostFlags) : 0;
  for (const char* value : {"false", "true"}) {
    for (std::size_t choice = 0; choice <= singles && !flags.empty(); ++choice) {  // Each alone, and then all.
      FreezeOptions tried = options;
      std::string advice;
      for (std::size_t flag = 0; flag < flags.size(); ++flag) {
        if (choice != singles && flag != choice) continue;
        tried.values[flags[flag]] = value;
        advice += concat(' ', option_names().values, ' ', flags[flag], '=', value);
      }
      if (RefusedWrites unused; freeze_with_state(model, bare, tried, unused))
        return with_cause(error, concat(error.cause(), ", or rule the write out with", advice));
    }
  }
  return error;
}

/// Refuses a graph whose shapes no longer fit, even where TensorFlow's import could not tell.
inline Status check_shapes(const Model& frozen) {
  const Result<Inference> inferred = infer(frozen);
  if (!inferred) return inferred.error();
  if (misfits_of(*inferred).empty()) return {};
  const ShapeMismatch& first = misfits_of(*inferred)[0];
  return with_node(
      make_error(Errc::bad_argument, first.message, "; the model cannot take the shapes or values that were given"),
      frozen.graph().node(first.node).name());
}

TFGRAPH_LITE_DEFINE Result<Frozen> freeze_unannotated(const Draft& draft, const FreezeOptions& options) {
  const Result<Draft> opened = open_named_calls(draft, options);
  const Result<Draft> bare = opened ? graph_only(*opened) : opened;
  if (!bare) return bare.error();
  RefusedWrites refused;
  Result<Frozen> frozen = freeze_with_state(opened->skeleton(), *bare, options, refused);
  if (!frozen) return suggest_setting(frozen.error(), opened->skeleton(), *bare, options, refused.flags);
  const Result<Draft> tidy = splice_graph(frozen->draft, [](Splicer& graph) {
    while (graph.next(pb::GraphDef::debug_info)) graph.drop();  // It is of the old nodes.
  });
  if (!tidy) return tidy.error();
  frozen->draft = *tidy;
  const Status status = options.inputs.empty() && options.values.empty() ? Status() : check_shapes(tidy->skeleton());
  return status ? std::move(frozen) : status.error();
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Frozen> freeze(const Draft& draft, const FreezeOptions& options) {
  Result<Frozen> frozen = detail::freeze_unannotated(draft, options);
  const Result<Draft> annotated =
      frozen ? detail::annotate_importable(frozen->draft, draft.skeleton()) : frozen.error();
  if (!annotated) return with_path(annotated.error(), draft.skeleton().path());
  frozen->draft = *annotated;
  return frozen;
}

}  // namespace tfgraph_lite
