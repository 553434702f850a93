#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/cut.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/give_state.hpp"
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

/// Inlines a cut graph and gives it the loaded state, until it needs no variable. Where a write stands in the way,
/// `flags` gets the inputs that might rule that out.
inline Status remove_variables(const FreezeJob& job, const MutableGraph& graph, const Boundary& boundary,
                               const LoadedState& state, SavedValues& saved, Frozen& frozen,
                               std::vector<std::string>& flags) {
  if (job.has_tpu) UnwrapTpu::run(graph);
  Inliner inliner(graph, UnclearPorts::make_do);
  Served served;
  if (Status status = served.find(graph, boundary.roots, state, inliner); !status) return status;
  Warnings of_state = state.warnings;
  GiveState given(job.model, graph, boundary, served, state, saved, of_state);
  if (Status status = given.run(boundary.roots); !status) return status;
  graph.remove_unused();

  ValueFlow values(graph, inliner, given.variables());
  Writes writes(graph, boundary, values.obstacles());
  Status status = values.run();
  if (status) status = writes.remove_dead();
  if (status && job.has_tpu) status = UnwrapTpu::check(graph);
  if (status) status = writes.remove_idle();
  if (writes.has_refused()) flags = flags_in_use(graph, given.variables());
  if (status && !given.lacks().empty()) status = remove_unread(graph);
  for (const Lack& lack : given.lacks()) {
    if (status && lack.node) status = lack.why;
  }

  for (const NodeRef& node : given.initializers()) frozen.initializers.emplace_back(node.name());
  frozen.variable_count = given.variables().count();
  saved.add_warnings(frozen.warnings);
  for (const Warnings* more : {&std::as_const(of_state), &inliner.warnings(), &writes.warnings()})
    frozen.warnings.insert(frozen.warnings.end(), more->begin(), more->end());
  return status;
}

inline Result<Frozen> freeze_graph(const Model& model, const Draft& bare, const FreezeOptions& options,
                                   std::vector<std::string>& flags) {
  Result<Selected> selected = select_to_freeze(model, options);
  if (!selected) return selected.error();
  const FreezeJob job{model, bare, options, *std::move(selected), UnwrapTpu::is_needed(model)};
  SavedValues saved(model, options);
  Result<LoadedState> state = state_after_loading(job, saved);
  if (!state) return state.error();

  const MutableGraph graph(bare, {});
  graph.promise_same_shapes();
  Boundary boundary{Captures(model, graph)};
  Frozen frozen{bare};
  Status status = Cutter(model, graph, boundary).run(job.selected, options);
  if (status) status = remove_variables(job, graph, boundary, *state, saved, frozen, flags);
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
      if (std::vector<std::string> unused; freeze_graph(model, bare, tried, unused))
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

inline Result<Frozen> freeze_model(const Draft& draft, const FreezeOptions& options) {
  const Result<Draft> bare = graph_only(draft);
  if (!bare) return bare.error();
  std::vector<std::string> flags;
  Result<Frozen> frozen = freeze_graph(draft.skeleton(), *bare, options, flags);
  if (!frozen) return suggest_setting(frozen.error(), draft.skeleton(), *bare, options, flags);
  Result<Draft> annotated = splice_graph(frozen->draft, [](Splicer& graph) {
    while (graph.next(pb::GraphDef::debug_info)) graph.drop();  // It is of the old nodes.
  });
  if (annotated && !(options.inputs.empty() && options.values.empty())) {
    if (Status status = check_shapes(annotated->skeleton()); !status) return status.error();
  }
  if (annotated) annotated = annotate_importable(*annotated, draft.skeleton());
  if (!annotated) return annotated.error();
  frozen->draft = *annotated;
  return frozen;
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Frozen> freeze(const Draft& draft, const FreezeOptions& options) {
  Result<Frozen> frozen = detail::freeze_model(draft, options);
  return frozen ? std::move(frozen) : with_path(frozen.error(), draft.skeleton().path());
}

}  // namespace tfgraph_lite
