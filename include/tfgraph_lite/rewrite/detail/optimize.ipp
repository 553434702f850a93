#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/resources.hpp"
#include "tfgraph_lite/rewrite/detail/importable.hpp"
#include "tfgraph_lite/rewrite/detail/open_frozen.hpp"
#include "tfgraph_lite/rewrite/detail/passes/depend_on_branch.hpp"
#include "tfgraph_lite/rewrite/detail/passes/dissolve_arrays.hpp"
#include "tfgraph_lite/rewrite/detail/passes/dissolve_lists.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fix_list_shapes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_attention_scales.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_batch_norms.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_constants.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_dilations.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_input_scales.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_padding.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_shapes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_tensordots.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_upsampling.hpp"
#include "tfgraph_lite/rewrite/detail/passes/keep_reduced_axes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/merge_layout_changes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/merge_nodes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/merge_weights.hpp"
#include "tfgraph_lite/rewrite/detail/passes/open_compiled_calls.hpp"
#include "tfgraph_lite/rewrite/detail/passes/pass_constants_in.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_control_edges.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_dropout.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_identities.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_neutral_arithmetic.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_no_ops.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_output_identities.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_unused_arguments.hpp"
#include "tfgraph_lite/rewrite/detail/passes/resolve_branch.hpp"
#include "tfgraph_lite/rewrite/detail/passes/resolve_switch.hpp"
#include "tfgraph_lite/rewrite/detail/passes/respell_sums.hpp"
#include "tfgraph_lite/rewrite/detail/passes/shorten_names.hpp"
#include "tfgraph_lite/rewrite/detail/passes/spell_out_constants.hpp"
#include "tfgraph_lite/rewrite/detail/passes/strip_checks.hpp"
#include "tfgraph_lite/rewrite/detail/passes/unroll_frames.hpp"
#include "tfgraph_lite/rewrite/detail/passes/unroll_loops.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

namespace tfgraph_lite {
namespace detail {

/// The library's passes, made anew for each round. A node is offered to those of a stage in the order of their lines.
struct Pipeline {
  template <class ThePass>
  struct Listed {
    template <class... Arguments>
    explicit Listed(std::vector<Pass*>& stage, Arguments&... arguments) : pass(arguments...) {
      stage.push_back(&pass);
    }
    ThePass pass;
  };

  Pipeline(const OptimizeOptions& given, const Room& budget, bool unrolled = false)
      : options(given), room(budget), has_unrolled(unrolled) {}
  Pipeline(const Pipeline&) = delete;

  const OptimizeOptions& options;
  Room room;
  bool has_unrolled;  ///< An earlier round unrolled a loop, as the options asked.
  std::vector<Pass*> simplifying;
  std::vector<Pass*> costly;     ///< They read weights, so they run once the others are done.
  std::vector<Pass*> finishing;  ///< They leave nothing new for the others to do.

  Listed<StripChecks> strip_checks{simplifying, options.strips_checks};
  Listed<RemoveControlEdges> remove_control_edges{simplifying};
  Listed<RemoveIdentities> remove_identities{simplifying};
  Listed<ResolveSwitch> resolve_switch{simplifying};
  Listed<ResolveBranch> resolve_branch{simplifying};
  Listed<OpenCompiledCalls> open_compiled_calls{simplifying};
  Listed<UnrollLoops> unroll_loops{simplifying, options.unroll, room};
  Listed<UnrollFrames> unroll_frames{simplifying, options.unroll, room};
  Listed<DissolveLists> dissolve_lists{simplifying};
  Listed<DissolveArrays> dissolve_arrays{simplifying};
  Listed<FoldConstants> fold_constants{simplifying, room};
  Listed<FoldShapes> fold_shapes{simplifying, room};
  Listed<RemoveDropout> remove_dropout{simplifying};
  Listed<RemoveNeutralArithmetic> remove_neutral_arithmetic{simplifying};
  Listed<RemoveNoOps> remove_no_ops{simplifying};
  Listed<MergeLayoutChanges> merge_layout_changes{simplifying};
  Listed<KeepReducedAxes> keep_reduced_axes{simplifying};
  Listed<FoldUpsampling> fold_upsampling{simplifying};
  Listed<FoldTensordots> fold_tensordots{simplifying};
  Listed<FoldDilations> fold_dilations{simplifying};
  Listed<FoldPadding> fold_padding{simplifying};
  Listed<FoldBatchNorms> fold_batch_norms{simplifying, room};
  Listed<FoldInputScales> fold_input_scales{simplifying, room};
  Listed<FoldAttentionScales> fold_attention_scales{simplifying, room};
  Listed<FixListShapes> fix_list_shapes{simplifying};
  Listed<MergeNodes> merge_nodes{simplifying};
  Listed<PassConstantsIn> pass_constants_in{simplifying};
  Listed<RemoveUnusedArguments> remove_unused_arguments{simplifying};
  Listed<DependOnBranch> depend_on_branch{simplifying};
  Listed<RemoveOutputIdentities> remove_output_identities{simplifying};
  Listed<MergeWeights> merge_weights{costly};
  Listed<RespellSums> respell_sums{finishing, has_unrolled};
  Listed<ShortenNames> shorten_names{finishing};
  Listed<SpellOutConstants> spell_out_constants{finishing, room};
};

/// Runs rounds of passes over a frozen graph. Each round starts from the last one's result, with fresh shapes.
class Optimizer {
 public:
  Optimizer(Frozen frozen, const OptimizeOptions& options) : result_{std::move(frozen)}, options_(options) {}

  Result<Optimized> run(const Model& original) {
    for (const std::string& name : optimize_pass_names()) {
      if (!is_skipped(name)) result_.passes.push_back({name});
    }
    own_count_ = result_.passes.size();
    look_over_ops();
    drop_warnings_of_calls(result_.draft.skeleton());
    for (; !is_done_; ++round_) {
      if (const Status status = run_round(); !status) return status.error();
    }
    if (has_applied("fold_dilations")) result_.warnings.emplace_back(FoldDilations::kWarning);
    Result<Draft> annotated = annotate_importable(result_.draft, original);
    if (!annotated) return annotated.error();
    result_.draft = *std::move(annotated);
    for_each_op([&](std::string_view op) { result_.ops_after += op != "Const" ? 1U : 0U; });
    return std::move(result_);
  }

 private:
  static constexpr int kMostRounds = 16;

  template <class Take>
  void for_each_op(const Take& take) const {
    const Model& model = result_.draft.skeleton();
    for (const Node& node : model.graph().nodes()) take(node.op());
    for (const FunctionView& function : model.functions()) {
      for (const NodeView& node : function.nodes()) take(node.op());
    }
  }

  // Every pass takes it for granted that a tensor never changes. One that is read from a reference shares its memory.
  void look_over_ops() {
    bool has_references = false;
    for_each_op([&](std::string_view op) {
      result_.ops_before += op != "Const" ? 1U : 0U;
      if (op == "InplaceAdd" || op == "InplaceSub" || op == "InplaceUpdate") changes_tensors_ = true;
      if (op == "TemporaryVariable" || op == "Variable" || op == "VariableV2") has_references = true;
    });
    for (const MutableGraph& body : has_references ? open_frozen(result_).bodies() : std::vector<MutableGraph>()) {
      for (const NodeRef& node : body.nodes()) {
        for (std::size_t slot = 0; slot < node.input_count(); ++slot)
          changes_tensors_ = changes_tensors_ || (is_ref(node.input(slot).dtype()) && !takes_ref(node, slot));
      }
    }
    if (changes_tensors_)
      result_.warnings.emplace_back("the graph is not simplified, since an op in it overwrites a tensor");
  }

  bool is_skipped(std::string_view name) const {
    return std::find(options_.skip.begin(), options_.skip.end(), name) != options_.skip.end();
  }

  bool has_applied(std::string_view name) const {
    const auto is_it = [&](const PassReport& report) { return report.name == name && report.changes != 0; };
    return std::any_of(result_.passes.begin(), result_.passes.end(), is_it);
  }

  // Gives whether any changed something.
  Result<bool> offer(const MutableGraph& graph, const std::vector<Pass*>& own, const std::vector<Pass*>& users = {}) {
    std::vector<Pass*> passes;
    for (Pass* pass : own) {
      if (!is_skipped(pass->name())) passes.push_back(pass);
    }
    passes.insert(passes.end(), users.begin(), users.end());
    const Result<std::vector<PassReport>> reports = run_passes(graph, passes);
    if (!reports) return reports.error();
    bool has_changed = false;
    for (const PassReport& report : *reports) {
      std::size_t index = 0;
      while (index < result_.passes.size() && result_.passes[index].name != report.name) ++index;
      if (index == result_.passes.size()) result_.passes.push_back({report.name});
      result_.passes[index].changes += report.changes;
      has_changed = has_changed || report.changes != 0;
      if (report.changes != 0 && index >= own_count_ && round_ == kMostRounds)
        return make_error(Errc::too_large, "the pass ", in_quotes(report.name), " never stops changing the graph");
    }
    return has_changed;
  }

  Status simplify(const MutableGraph& graph) {
    const std::uint64_t most = std::min(options_.max_grown_bytes, result_.draft.skeleton().limits().max_model_bytes);
    Pipeline pipeline(options_, Room(options_.max_constant_growth, most - std::min(most, result_.draft.size())),
                      options_.unroll > 1 && (has_applied("unroll_loops") || has_applied("unroll_frames")));
    Result<bool> has_changed =
        offer(graph, changes_tensors_ ? std::vector<Pass*>() : pipeline.simplifying, options_.passes);
    if (has_changed && !*has_changed && !changes_tensors_) has_changed = offer(graph, pipeline.costly);
    if (!has_changed) return has_changed.error();
    for (const std::string& warning : pipeline.resolve_branch.pass.warnings()) result_.warnings.emplace_back(warning);
    is_done_ = round_ == kMostRounds || !*has_changed;
    if (is_done_) {
      if (const Result<bool> finished = offer(graph, pipeline.finishing); !finished) return finished.error();
      graph.sort();
      warn_of_what_stays(graph, pipeline);
      if (!is_skipped(pipeline.fold_constants.pass.name()) && !changes_tensors_)
        list_unfolded(graph, pipeline.fold_constants.pass);
    }
    return {};
  }

  // The passes are gone by the time of the commit, which needs the room.
  Status run_round() {
    const MutableGraph graph = open_frozen(result_);
    graph.promise_same_shapes();
    if (Status status = simplify(graph); !status) return status;
    graph.remove_unused_functions();
    Result<Draft> committed = options_.passes.empty() ? commit_trusted(graph) : graph.commit();
    if (!committed) return committed.error();
    result_.draft = *std::move(committed);
    return {};
  }

  // Freezing has warned of each compiled call, and most of those go.
  void drop_warnings_of_calls(const Model& frozen) {
    KeyTable outdated;
    for (const Node& node : frozen.graph().nodes()) {
      if (node.view().attr("_XlaMustCompile").exists()) outdated.add(compiled_call_warning(node.name()));
    }
    const auto is_outdated = [&](std::string_view warning) { return outdated.contains(warning); };
    Warnings& warnings = result_.warnings;
    warnings.erase(std::remove_if(warnings.begin(), warnings.end(), is_outdated), warnings.end());
  }

  void warn_of_what_stays(const MutableGraph& graph, const Pipeline& pipeline) {
    const bool unrolls = options_.unroll > 1 && !is_skipped(pipeline.unroll_loops.pass.name()) && !changes_tensors_;
    for (const MutableGraph& body : unrolls ? graph.bodies() : std::vector<MutableGraph>{graph}) {
      for (const NodeRef& node : body.nodes()) {
        if (body.name().empty() && node.traits().effect == OpEffect::calls && must_compile(node)) {
          const std::string_view op = OpenCompiledCalls::obstacle(body, node);
          result_.warnings.push_back(
              concat(compiled_call_warning(node.name()), op.empty() ? "" : ", which is needed for its ", op));
        } else if (unrolls && (UnrollLoops::is_loop(node) || node.traits().flow == FlowRole::loop_condition)) {
          result_.warnings.push_back(concat("the loop ", in_quotes(node.name()), " stays, since ",
                                            UnrollLoops::is_loop(node)
                                                ? pipeline.unroll_loops.pass.obstacle(body, node)
                                                : pipeline.unroll_frames.pass.obstacle(body, node)));
        }
      }
    }
  }

  void list_unfolded(const MutableGraph& graph, FoldConstants& folder) {
    for (const MutableGraph& body : graph.bodies()) {
      for (const NodeRef& node : body.sorted_nodes()) {
        std::string reason = folder.obstacle(body, node);
        if (reason.empty()) continue;
        result_.unfolded.push_back(
            {std::string(body.name()), std::string(node.name()), std::string(node.op()), std::move(reason)});
      }
    }
  }

  Optimized result_;
  const OptimizeOptions& options_;
  std::size_t own_count_ = 0;  // Of the reports, which go on with those of the user's passes.
  int round_ = 1;
  bool changes_tensors_ = false, is_done_ = false;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE std::vector<std::string> optimize_pass_names() {
  const OptimizeOptions options;
  const detail::Pipeline pipeline(options, detail::Room(0, 0));
  std::vector<std::string> names;
  for (const std::vector<Pass*>& stage : {pipeline.simplifying, pipeline.costly, pipeline.finishing}) {
    for (const Pass* pass : stage) names.emplace_back(pass->name());
  }
  return names;
}

TFGRAPH_LITE_DEFINE Result<Optimized> optimize(const Draft& draft, const OptimizeOptions& options) {
  const std::vector<std::string> names = optimize_pass_names();
  for (const std::string& name : options.skip) {
    if (std::find(names.begin(), names.end(), name) != names.end()) continue;
    Suggestions nearest(name);
    for (const std::string& real : names) nearest.offer(real);
    return detail::make_error(Errc::not_found, "there is no pass ", detail::in_quotes(name), nearest.hint());
  }
  Result<Frozen> frozen = detail::freeze_unannotated(draft, options);
  if (!frozen) return with_path(frozen.error(), draft.skeleton().path());
  detail::Optimizer optimizer(*std::move(frozen), options);
  Result<Optimized> optimized = optimizer.run(draft.skeleton());
  return optimized ? std::move(optimized) : with_path(optimized.error(), draft.skeleton().path());
}

}  // namespace tfgraph_lite
