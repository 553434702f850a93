#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/audit/dependents.hpp"
#include "tfgraph_lite/analyze/detail/audit/objects.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

// Follows a path back to where it comes from, through the few ops and calls that savers and assets are made of.
namespace tfgraph_lite::detail::audit {

struct Origin {
  enum Kind : std::uint8_t {
    nothing,     ///< No value has been seen yet.
    constant,    ///< Strings in the file, none of which has two dots in a row.
    parameter,   ///< An argument of a function that has no caller, perhaps with a harmless suffix.
    fixed_path,  ///< The one constant in `text`, with a harmless suffix or as a placeholder's default.
    saver_path,  ///< The saver's filename tensor, perhaps with a harmless suffix.
    asset,       ///< The path that the loader gives to one of the model's assets.
    unknown,
  } kind = nothing;
  std::string_view text;  ///< A constant that it can be.
  bool is_only_text = false;

  bool is_fixed() const { return is_only_text || kind == fixed_path; }

  /// Allows for it being `other` instead.
  void join(const Origin& other) {
    if (other.kind == nothing) return;
    is_only_text = other.is_only_text && (kind == nothing || (is_only_text && text == other.text));
    const bool is_alike = kind == other.kind && (kind != fixed_path || text == other.text);
    if (text.empty()) text = other.text;
    kind = kind == nothing || is_alike ? other.kind : unknown;
  }
};

class Origins {
 public:
  /// `graphs` are the program's, by body, and `objects` the kinds of its objects. Only a SavedModel has a folder of
  /// assets, and a loader that feeds their paths.
  Origins(const Program& program, Span<const OwnedGraph> graphs, Dependents& dependents,
          Span<const std::uint8_t> objects, bool is_saved_model)
      : program_(program), graphs_(graphs), dependents_(dependents), callers_(graphs.size()) {
    if (is_saved_model) read_assets();
    for (const SignatureView& signature : program.meta_graph().signatures()) {
      for (const SignatureTensorView& input : signature.inputs())
        for_each_name(input, [&](std::string_view name) { feed(name, {Origin::unknown, {}}); });
    }
    feed(program.meta_graph().saver().filename_tensor, {Origin::saver_path, {}});
    for (BodyId body = 0; body < graphs.size(); ++body) {
      for (const Node& node : graphs[body].nodes()) {
        note_handle(node);
        if (graphs.size() > 1) note_calls({body, node});
      }
    }
    note_unseen_calls();
    read_captures(is_saved_model ? objects : Span<const std::uint8_t>());
  }

  /// What one of a node's inputs is.
  Origin of_input(const Site& site, std::size_t slot, unsigned depth = 0) {
    constexpr unsigned kDeepest = 48;
    const Edge input = site.node.input(slot);
    if (!input.node || (input.port != 0 && (input.port != 1 || input.node.op() != "Switch")) || depth > kDeepest)
      return {Origin::unknown, {}};
    const Site source{site.body, input.node};
    if (remember(source).kind == Origin::nothing) {
      remember(source).kind = Origin::unknown;  // What a cycle finds.
      const Origin found = trace(source, depth + 1);
      if (found.kind != Origin::nothing) remember(source) = found;
    }
    return remember(source);
  }

 private:
  Origin& remember(const Site& site) { return known_[pair_key(site.body, site.node.id())]; }

  // Whatever the file says that a fed tensor is, it is not.
  void feed(std::string_view tensor, const Origin& origin) {
    const Edge fed = graphs_[kTopLevel].find_tensor(tensor);
    if (fed.node && fed.port == 0) remember({kTopLevel, fed.node}) = origin;
  }

  // The loader ignores the collection unless `asset_file_def` is empty.
  void read_assets() {
    const Repeated<AssetView> listed = program_.meta_graph().assets();
    for (const AssetView& asset :
         listed.empty() ? assets_of(program_.meta_graph()) : std::vector<AssetView>(listed.begin(), listed.end())) {
      if (!leaves_folder(asset.filename())) feed(asset.tensor(), {Origin::asset, asset.filename()});
    }
  }

  // Empty also where it is no string, since TensorFlow then refuses the node.
  static std::string_view shared_name(const Node& handle) {
    return handle.view().attr("shared_name").as_string().value_or("");
  }

  void note_calls(const Site& site) {
    for (const Call& call : program_.calls(site.node.view())) {
      const BodyId callee = program_.find(call.function);
      if (callee != kNoBody) callers_[callee].calls.push_back({site, call.kind, call.first_input});
    }
  }

  void note_unseen_calls() {
    for (const BodyId body : program_.stand_ins()) callers_[body].has_unseen = true;
    for (BodyId body = 1; body < callers_.size(); ++body) {
      for (const BodyId companion : program_.companions(body)) callers_[companion].has_unseen = true;
    }
  }

  // In a function, an attr can stand for one of the caller's.
  static bool has_passed_attr(const Node& node) {
    return any_of(node.view().attrs(), [](const AttrView& attr) { return attr.kind() == AttrKind::placeholder; });
  }

  // Python's loader puts the node's name in place of an empty shared name.
  void note_handle(const Node& node) {
    const std::string_view op = node.op();
    if (op == "VarHandleOp") {
      const std::string_view name = shared_name(node);
      ++handle_counts_[name];
      if (name.empty()) ++handle_counts_[node.name()];
      has_unnamed_handles_ |= has_passed_attr(node);
    } else if (op == "Const" || op == "HostConst" || op == "ParseTensor") {
      const AttrView dtype = node.view().attr(op == "ParseTensor" ? "out_type" : "dtype");
      has_unnamed_handles_ |= dtype.as_dtype().value_or(DType::resource) == DType::resource;
    } else {
      has_unnamed_handles_ |= op == "_VarHandlesOp" || op == "_XlaAotOnlyVarHandleOp";
    }
  }

  Origin trace(const Site& site, unsigned depth) {
    const std::string_view op = site.node.op();
    if (site.node.is_argument()) return trace_argument(site, depth);
    if (has_passed_attr(site.node)) return {Origin::unknown, {}};
    if (op == "Const") return of_constant(site.node.view());
    if (is_among(op, "Identity Switch ReadVariableOp")) return of_input(site, 0, depth);
    if (op == "VarHandleOp") return trace_variable(site, depth);
    if (is_among(op, "Select SelectV2")) return join_inputs(site, 1, depth);
    if (is_among(op, "Pack Merge")) return join_inputs(site, 0, depth);
    if (!is_among(op, "StringJoin ShardedFilename ShardedFilespec PlaceholderWithDefault"))
      return {Origin::unknown, {}};
    const Origin start = of_input(site, 0, depth);
    bool is_harmless = op != "PlaceholderWithDefault" || start.is_fixed();
    if (op == "StringJoin") {  // One suffix: several could spell two dots between them.
      const bool has_third = site.node.input(2).node && !site.node.input(2).is_control();
      const Origin suffix = of_input(site, 1, depth);
      const AttrView separator = site.node.view().attr("separator");
      const Result<std::string_view> text = separator.as_string();
      is_harmless = !has_third && suffix.kind == Origin::constant && (text ? text->empty() : !separator.exists());
    }
    if (is_harmless && start.is_fixed()) return {Origin::fixed_path, start.text};
    const bool is_given = start.kind == Origin::saver_path || start.kind == Origin::parameter;
    return {is_harmless && is_given ? start.kind : Origin::unknown, start.text};
  }

  Origin join_inputs(const Site& site, std::size_t first, unsigned depth) {
    Origin all;
    for (const Edge& input : site.node.inputs()) {
      if (input.slot >= first && !input.is_control()) all.join(of_input(site, input.slot, depth));
    }
    return all;
  }

  // A suffix that ends in a dot could make two with the next.
  static Origin of_constant(const NodeView& node) {
    const Result<TensorView> tensor = node.attr("value").as_tensor();
    if (!tensor) return {Origin::unknown, {}};
    const auto strings = values<std::string_view>(*tensor);
    if (!strings || strings->size() > node.bytes().size()) return {Origin::unknown, {}};
    Origin all;
    for (const std::string_view text : *strings) {
      all.join({contains(text, "..") || ends_with(text, ".") ? Origin::unknown : Origin::constant, text, true});
    }
    return all;
  }

  // TensorFlow 2 keeps an asset's path in a variable that nothing else can name, and that is only set and read.
  // A saver's path cannot pass this way: the variable may have been set in a run that did not feed it.
  Origin trace_variable(const Site& handle, unsigned depth) {
    const std::string_view name = shared_name(handle.node);
    const bool is_shared = handle_counts_[name] > 1 || (name.empty() && handle_counts_[handle.node.name()] > 1);
    bool is_private =
        handle.body == kTopLevel && !is_shared && !has_unnamed_handles_ && !dependents_.is_named(handle.node);
    Origin all;
    for (const Edge& use : handle.node.consumers()) {
      const Site user{handle.body, use.node};
      const std::string_view op = use.node.op();
      if (use.is_control() || op == "ReadVariableOp" || op == "VarIsInitializedOp") continue;
      if (op == "AssignVariableOp") all.join(of_input(user, 1, depth));
      is_private &= op == "AssignVariableOp" && (dependents_.of(user) & (kNamed | kSaving | kRestoring)) == 0;
    }
    return {is_private && all.kind == Origin::asset ? Origin::asset : Origin::unknown, all.text};
  }

  Origin trace_argument(const Site& argument, unsigned depth) {
    const Callers& callers = callers_[argument.body];
    if (callers.has_list) return {Origin::unknown, {}};
    const std::size_t index = argument.node.id() - graphs_[argument.body].node_count();
    Origin all = of_capture(argument.body, index);
    if (callers.has_unseen) all.join({Origin::unknown, {}});
    for (const CallSite& call : callers.calls) {
      const std::size_t slot = call.first_input + index;
      if (!call.site.node.input(slot).node) return {Origin::unknown, all.text};
      const Origin passed = of_input(call.site, slot, depth);
      const bool is_passed = call.kind == CallKind::call || call.kind == CallKind::branch;
      // A loop's input is only the argument's first value.
      const bool is_loop = call.kind == CallKind::loop_condition || call.kind == CallKind::loop_body;
      if (passed.kind == Origin::parameter) continue;  // This caller has none itself.
      all.join(is_passed ? passed : Origin{Origin::unknown, is_loop ? passed.text : ""});
    }
    return all.kind == Origin::nothing ? Origin{Origin::parameter, {}} : all;
  }

  // The loader itself passes an object-graph function its last arguments; whoever calls it passes the rest.
  Origin of_capture(BodyId body, std::size_t index) const {
    const Callers& callers = callers_[body];
    if (!callers.is_in_object_graph) return {};
    const std::size_t from_end = graphs_[body].arguments().size() - index;
    const bool is_asset = from_end <= callers.is_asset.size() && callers.is_asset[callers.is_asset.size() - from_end];
    return {is_asset ? Origin::asset : Origin::unknown, {}};
  }

  void read_captures(Span<const std::uint8_t> objects) {
    for (BodyId body = 1; body < callers_.size(); ++body) {
      for (const ArgumentView& input : program_.function(body).inputs()) {
        callers_[body].has_list |= !input.number_attr().empty() || !input.type_list_attr().empty();
      }
    }
    for (const BodyId body : program_.object_functions()) callers_[body].is_in_object_graph = true;
    for (const Cursor& entry :
         repeated<Cursor>(object_graph_of(program_.meta_graph()), pb::SavedObjectGraph::concrete_functions)) {
      const BodyId body = program_.find(entry.text(MapEntry::key));
      if (body == kNoBody) continue;
      Callers& callers = callers_[body];
      callers.is_asset.clear();
      for (const std::int32_t id :
           repeated<std::int32_t>(entry.message(MapEntry::value), pb::SavedConcreteFunction::bound_inputs)) {
        const auto object = static_cast<std::size_t>(id);
        callers.is_asset.push_back(object < objects.size() && objects[object] == pb::SavedObject::asset);
      }
    }
  }

  struct CallSite {
    Site site;
    CallKind kind = CallKind::other;
    std::size_t first_input = 0;
  };

  // All that may give a function its arguments.
  struct Callers {
    Array<CallSite> calls;
    bool has_unseen = false;  // Whether TensorFlow itself may call it, with arguments that the file does not show.
    bool is_in_object_graph = false;
    bool has_list = false;       // Then an argument's place does not tell which of a call's inputs it is.
    std::vector<bool> is_asset;  // For each object that it captures.
  };

  const Program& program_;
  Span<const OwnedGraph> graphs_;
  Dependents& dependents_;
  Table<Origin> known_;
  Table<std::size_t> handle_counts_;  // By shared name.
  Array<Callers> callers_;            // By body.
  bool has_unnamed_handles_ = false;  // Whether some node could make a handle to any variable.
};

}  // namespace tfgraph_lite::detail::audit
