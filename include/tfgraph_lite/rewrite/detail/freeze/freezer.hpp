#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/io/assets.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/stripped_defaults.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/tidy.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/uncut.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/unwrap_tpu.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/value_flow.hpp"
#include "tfgraph_lite/rewrite/detail/passes/pass_constants_in.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_unused_arguments.hpp"
#include "tfgraph_lite/rewrite/detail/passes/resolve_branch.hpp"
#include "tfgraph_lite/rewrite/detail/passes/resolve_switch.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// One attempt to freeze a model. It takes every variable to keep its loaded value, but for those that it is told are
/// written; if it then meets a write to another, the attempt must be made again.
class Freezer {
 public:
  /// `bare` is the draft's GraphDef alone. `written` has the names of variables.
  Freezer(const Draft& draft, const Draft& bare, const FreezeOptions& options,
          std::map<std::string, std::size_t>& written)
      : model_(draft.skeleton()),
        options_(options),
        written_(written),
        graph_(bare, {}),
        program_(bare.skeleton()),
        tpu_(model_, graph_),
        inliner_(graph_, UnclearPorts::make_do),
        effects_(program_),
        captures_(model_, graph_),
        boundary_(model_, graph_, captures_),
        saved_(model_, graph_, captures_, options),
        startup_(model_, graph_, saved_, effects_),
        state_(graph_, startup_, saved_, effects_, inliner_),
        values_(graph_, inliner_, state_, effects_) {}

  Result<Frozen> run() {
    graph_.promise_same_shapes();
    Status status = load_state();
    if (status) status = values_.run();
    for (const auto& [id, variable] : state_.variables()) {
      if (status && written_.count(variable->name) != 0 && variable->node) graph_.mark_fed(variable->node);
    }
    if (status) status = drop_dead_branches();
    if (status) status = tpu_.check();
    if (status) status = drop_idle_writes();
    if (status && state_.lacks_values()) status = remove_unread();
    if (status) status = state_.check_values();
    return status ? finish() : status.error();
  }

  /// Whether a failed attempt learned of more written variables, and has to be made again.
  bool must_retry() const { return must_retry_; }
  /// Whether it failed for a write, and if so the boolean inputs that might rule that out.
  const std::vector<std::string>& flags() const { return flags_; }

 private:
  Status load_state() {
    LoaderOps loader(model_, program_, graph_);
    if (Status status = boundary_.draw(options_); !status) return status;
    tpu_.run();
    std::vector<NodeRef> served = graph_.fan_in(boundary_.roots());
    if (Status status = keep_feeds_from(loader, served); !status) return status;
    if (Status status = may_have_op(graph_, may_call) ? inliner_.inline_among(graph_, served) : Status(); !status)
      return status;
    if (inliner_.call_count() != 0) served = graph_.fan_in(boundary_.roots());
    if (Status status = startup_.play(loader, served, inliner_); !status) return status;
    for (const Boundary::FixedVariable& fixed : boundary_.fixed_variables()) state_.fix(fixed);
    if (Status status = state_.supply(boundary_.roots()); !status) return status;
    graph_.remove_unused();
    settle_defaults(loader);
    return {};
  }

  Status keep_feeds_from(LoaderOps& loader, const std::vector<NodeRef>& served) {
    std::vector<NodeRef> runs = loader.left_to_user(graph_, served);
    if (!runs.empty()) {
      boundary_.cut_before(runs);
      runs.insert(runs.end(), boundary_.roots().begin(), boundary_.roots().end());
      runs = graph_.fan_in(runs);
    }
    Uncut uncut(graph_, effects_, loader, runs.empty() ? served : runs);
    const auto& cuts = boundary_.cuts();
    const Status status =
        cuts.empty() ? Status() : uncut.hide_cuts(cuts, loader.out_of_reach(model_, program_, graph_));
    return !status || init_op_names(model_).empty() ? status : uncut.hide_defaults();
  }

  // A default that the outputs need only through a loaded value was taken, and can be fed no more.
  void settle_defaults(const LoaderOps& loader) const {
    const auto is_loaders = [&](const NodeRef& node) {
      return !startup_.is_served(node) && loader.takes_default(node);
    };
    const std::vector<NodeRef> defaults = graph_.nodes_with_op("PlaceholderWithDefault");
    if (std::none_of(defaults.begin(), defaults.end(), is_loaders)) return;
    for (const NodeRef& node : graph_.fan_in(boundary_.roots())) {
      if (is_loaders(node)) become_relay(node, node.inputs(), {node.output().dtype()});
    }
  }

  Result<bool> run_to_rest(Span<Pass* const> passes) const {
    bool has_changed = false;
    for (std::uint32_t round = 0; round <= model_.limits().max_call_depth; ++round) {
      const Result<std::vector<PassReport>> reports = run_passes(graph_, passes);
      if (!reports) return reports.error();
      if (std::all_of(reports->begin(), reports->end(), [](const PassReport& report) { return report.changes == 0; }))
        break;
      has_changed = true;
    }
    return has_changed;
  }

  Status drop_dead_branches() {
    const auto branches_or_calls = [](const OpTraits& op) {
      return op.flow == FlowRole::branch || op.effect == OpEffect::calls;
    };
    if (!may_have_op(graph_, branches_or_calls)) return {};
    const std::vector<NodeRef> nodes = graph_.nodes();
    const auto may_branch = [&](const NodeRef& node) { return branches_or_calls(node.traits()); };
    if (std::none_of(nodes.begin(), nodes.end(), may_branch)) return {};
    ResolveSwitch switches;
    ResolveBranch branches;
    PassConstantsIn constants(true);
    Pass* const passes[] = {&switches, &branches, &constants};
    const Result<bool> has_changed = run_to_rest(passes);
    if (!has_changed) return has_changed.error();
    has_dropped_branches_ = *has_changed;
    warnings_ = branches.warnings();
    return branches.status();
  }

  // A write can go if, without it, nothing needs its variable.
  Status drop_idle_writes() {
    if (values_.obstacles().empty()) return {};
    std::vector<bool> is_asked_for(graph_.id_count());
    for (const NodeRef& node : graph_.fan_in(boundary_.targets())) is_asked_for[node.id()] = true;
    const bool has_targets = !boundary_.targets().empty();
    std::vector<std::pair<const FrozenVariable*, Error>> dropped;
    for (const MutableGraph& body : graph_.bodies()) {
      for (const NodeRef& node : body.sorted_nodes()) {
        const auto place = static_cast<std::size_t>(node.stated_attr(Obstacle::kAttr).as_int().value_or(-1));
        if (place >= values_.obstacles().size()) continue;
        const Obstacle& obstacle = values_.obstacles()[place];
        const bool is_wanted = body.name().empty() ? is_asked_for[node.id()] : has_targets;
        if (!obstacle.is_only_write || !obstacle.variable->node || is_wanted || !node.outputs_in_use().empty())
          return refuse(obstacle.error(node));
        dropped.emplace_back(obstacle.variable, obstacle.error(node));
        for (const TensorRef& input : node.inputs()) node.add_control(body.control_for(input));
        node.become("NoOp");
      }
    }
    if (dropped.empty()) return {};
    if (Status status = remove_unread(); !status) return status;
    for (const auto& [variable, error] : dropped) {
      if (variable->node) return refuse(error);
    }
    std::map<std::string_view, std::size_t> names;
    for (const auto& [variable, error] : dropped) {
      must_retry_ = (written_[variable->name]++ == 0 && has_dropped_branches_) || must_retry_;
      if (names[variable->name]++ == 0)
        warnings_.push_back(concat("the write to ", in_quotes(variable->name),
                                   " is left out, since no output depends on that variable"));
    }
    return must_retry_ ? dropped.front().second : Status();
  }

  Status remove_unread() const {
    for (std::uint32_t round = 0; round <= model_.limits().max_call_depth; ++round) {
      EffectFinder effects;
      for (const MutableGraph& body : graph_.bodies()) drop_idle_controls(body, effects);
      RemoveUnusedArguments arguments(round == 0);
      Pass* const passes[] = {&arguments};
      const Result<bool> has_changed = run_to_rest(passes);
      if (!has_changed || !*has_changed) return has_changed ? Status() : has_changed.error();
    }
    return {};
  }

  Status refuse(const Error& error) {
    for (const NodeRef& node : graph_.nodes()) {
      const Result<ShapeView> shape = node.attr("shape").as_shape();
      const bool is_flag = node.traits().is_placeholder && state_.variables().count(node.id()) == 0 &&
                           node.output().dtype() == DType::boolean && (!shape || shape->rank() <= 0);
      if (is_flag && graph_.use_count(node) > (node.is_root() ? 1U : 0U)) flags_.emplace_back(node.name());
    }
    return error;
  }

  // A model that was not read from its folder leaves it to the caller to find the files.
  Status check_assets(const Frozen& frozen) const {
    if (frozen.assets.empty() || model_.directory().empty()) return {};
    for (const AssetView& asset : assets_of(model_.meta_graph())) {
      const Edge tensor = model_.graph().find_tensor(asset.tensor());
      if (frozen.assets.count(concat(graph_.node(tensor.node.id()).name(), ':', tensor.port)) == 0) continue;
      if (const Result<std::vector<AssetFile>> files = open_asset(model_, asset.filename()); !files)
        return files.error();
    }
    return {};
  }

  Result<Frozen> finish() {
    EffectFinder effects;
    drop_idle_controls(graph_, effects);
    skip_relays(graph_, model_.graph());
    graph_.remove_unused();
    StrippedDefaults defaults(model_);
    for (const MutableGraph& body : graph_.bodies()) {
      if (boundary_.widens_shapes()) forget_shapes(body);
      for (const NodeRef& node : body.nodes()) {
        defaults.restore(node.set_device({}).remove_attr("_class"));
        const bool stays =
            node.traits().effect == OpEffect::calls && node.attr("_XlaMustCompile").as_bool().value_or(false);
        if (stays && body.name().empty())
          warnings_.push_back(concat(in_quotes(node.name()), " stays a call, since the model has XLA compile it"));
      }
    }
    graph_.remove_unused_functions();
    graph_.sort();

    Frozen frozen{graph_.base()};
    if (Status status = boundary_.report(frozen); !status) return status.error();
    if (Status status = check_assets(frozen); !status) return status.error();
    for (const NodeRef& node : state_.initializers()) frozen.initializers.emplace_back(node.name());
    frozen.variable_count = state_.variable_count();
    saved_.add_warnings(frozen.warnings);
    for (const Warnings* more : {&state_.warnings(), &inliner_.warnings(), &std::as_const(warnings_)})
      frozen.warnings.insert(frozen.warnings.end(), more->begin(), more->end());
    const Result<Draft> draft = commit_trusted(graph_);
    if (!draft) return draft.error();
    frozen.draft = *draft;
    return frozen;
  }

  const Model& model_;
  const FreezeOptions& options_;
  std::map<std::string, std::size_t>& written_;
  MutableGraph graph_;
  Program program_;
  UnwrapTpu tpu_;
  Inliner inliner_;
  FunctionEffects effects_;
  Captures captures_;
  Boundary boundary_;
  SavedValues saved_;
  Startup startup_;
  LoadedState state_;
  ValueFlow values_;
  bool has_dropped_branches_ = false, must_retry_ = false;
  std::vector<std::string> flags_;
  Warnings warnings_;
};

}  // namespace tfgraph_lite::detail
