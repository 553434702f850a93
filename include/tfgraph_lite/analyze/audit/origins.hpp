#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/audit/program.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

// Follows a path back to where it comes from, through the few ops and calls that savers and assets are made of.
namespace tfgraph_lite::detail::audit {

/// Whether a relative path, joined to a folder, could lead out of it on any system.
inline bool leaves_folder(std::string_view path) {
  if (starts_with(path, "/") || starts_with(path, "\\") || contains(path, ":")) return true;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view part = head(rest, rest.find_first_of("/\\"));
    if (part == "..") return true;
    rest = tail(rest, part.size() + 1);
  }
  return false;
}

/// Those in `asset_file_def`, and then those in the collection that TensorFlow 1 uses.
inline std::vector<AssetView> assets_of(const MetaGraphView& meta_graph) {
  std::vector<AssetView> assets(meta_graph.assets().begin(), meta_graph.assets().end());
  for (const AnyView& any : meta_graph.collection("saved_model_assets").anys())
    assets.emplace_back(Cursor(any.value()));
  return assets;
}

struct Origin {
  enum Kind : std::uint8_t {
    nothing,     ///< No value has been seen yet.
    constant,    ///< Strings in the file, none of which has two dots in a row.
    saver_path,  ///< The saver's filename tensor, perhaps with a harmless suffix.
    asset,       ///< The path that the loader gives to one of the model's assets.
    unknown,
  } kind = nothing;
  std::string_view text;  ///< A constant that it can be.
  bool is_only_text = false;

  /// Allows for it being `other` instead.
  void join(const Origin& other) {
    if (other.kind == nothing) return;
    is_only_text = other.is_only_text && (kind == nothing || (is_only_text && text == other.text));
    if (text.empty()) text = other.text;
    kind = kind == nothing || kind == other.kind ? other.kind : unknown;
  }
};

class Origins {
 public:
  explicit Origins(const Program& program) : program_(program), captures_(program.bodies.size()) {
    const Graph& graph = program.graph();
    for (const AssetView& asset : assets_of(program.meta_graph)) {
      const Node node = graph.find_tensor(asset.tensor()).node;
      if (node && !leaves_folder(asset.filename())) remember({0, node}) = {Origin::asset, asset.filename()};
    }
    if (const Node node = graph.find_tensor(program.meta_graph.saver().filename_tensor).node) {
      remember({0, node}) = {Origin::saver_path, {}};
    }
    for (const Body& body : program.bodies) {
      for (const Node& node : body.graph.nodes_with_op("VarHandleOp")) ++handle_counts_[shared_name(node)];
    }
    read_captures();
  }

  /// What one of a node's inputs is.
  Origin of_input(const Site& site, std::size_t slot, unsigned depth = 0) {
    constexpr unsigned kDeepest = 48;
    const Edge input = site.node.input(slot);
    if (!input.node || input.port != 0 || depth > kDeepest) return {Origin::unknown, {}};
    const Site source{site.body, input.node};
    if (remember(source).kind == Origin::nothing) {
      remember(source).kind = Origin::unknown;  // What a cycle finds.
      const Origin found = trace(source, depth + 1);
      if (found.kind != Origin::nothing) remember(source) = found;
    }
    return remember(source);
  }

 private:
  Origin& remember(const Site& site) { return known_[std::uint64_t{site.body} << 32 | site.node.id()]; }

  static std::string_view shared_name(const Node& handle) {
    return handle.view().attr("shared_name").as_string().value_or({});
  }

  Origin trace(const Site& site, unsigned depth) {
    const std::string_view op = site.node.op();
    if (site.node.is_argument()) return trace_argument(site, depth);
    if (op == "Const") return of_constant(site.node.view());
    if (op == "Identity" || op == "ReadVariableOp") return of_input(site, 0, depth);
    if (op == "VarHandleOp") return trace_variable(site, depth);
    if (op == "Select" || op == "SelectV2" || op == "Pack") return join_inputs(site, op == "Pack" ? 0 : 1, depth);
    if (op != "StringJoin" && op != "ShardedFilename" && op != "ShardedFilespec" && op != "PlaceholderWithDefault") {
      return {Origin::unknown, {}};
    }
    const Origin start = of_input(site, 0, depth);
    bool is_harmless = op != "PlaceholderWithDefault";
    if (op == "StringJoin") {  // One suffix: several could spell two dots between them.
      const bool has_third = site.node.input(2).node && !site.node.input(2).is_control();
      const Origin suffix = of_input(site, 1, depth);
      is_harmless = !has_third && suffix.kind == Origin::constant &&
                    site.node.view().attr("separator").as_string().value_or({}).empty();
    }
    return {is_harmless && start.kind == Origin::saver_path ? start.kind : Origin::unknown, start.text};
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
    const TensorView tensor = node.attr("value").as_tensor().value_or({});
    const auto strings = values<std::string_view>(tensor);
    if (!strings || strings->size() > node.bytes().size()) return {Origin::unknown, {}};
    Origin all;
    for (const std::string_view text : *strings) {
      all.join({contains(text, "..") || ends_with(text, ".") ? Origin::unknown : Origin::constant, text, true});
    }
    return all;
  }

  // TensorFlow 2 keeps an asset's path in a variable that nothing else can name, and that is only set and read.
  Origin trace_variable(const Site& handle, unsigned depth) {
    Origin all;
    if (handle_counts_[shared_name(handle.node)] > 1 && !shared_name(handle.node).empty()) all.kind = Origin::unknown;
    for (const Edge& use : handle.node.consumers()) {
      if (use.is_control() || use.node.op() == "ReadVariableOp" || use.node.op() == "VarIsInitializedOp") continue;
      all.join(use.node.op() == "AssignVariableOp" ? of_input({handle.body, use.node}, 1, depth)
                                                   : Origin{Origin::unknown, {}});
    }
    return all;
  }

  Origin trace_argument(const Site& argument, unsigned depth) {
    const Body& body = program_.bodies[argument.body];
    const std::size_t index = argument.node.id() - body.graph.node_count();
    Origin all = of_capture(argument.body, index);
    for (const Site& caller : body.callers) {
      const std::string_view op = caller.node.op();
      const bool is_branch = op == "If" || op == "StatelessIf" || op == "Case" || op == "StatelessCase";
      const bool is_call = op == body.name || op == "PartitionedCall" || op == "StatefulPartitionedCall";
      all.join(of_input(caller, is_branch ? index + 1 : index, depth));
      if (!is_branch && !is_call) all = {Origin::unknown, ends_with(op, "While") ? all.text : ""};
    }
    return all;
  }

  // The loader itself passes an object-graph function its last arguments; whoever calls it passes the rest.
  Origin of_capture(std::size_t body, std::size_t index) const {
    const Captures& captures = captures_[body];
    if (!captures.is_in_object_graph) return {};
    const std::size_t from_end = program_.bodies[body].graph.arguments().size() - index;
    const bool is_asset =
        from_end <= captures.is_asset.size() && captures.is_asset[captures.is_asset.size() - from_end];
    return {is_asset ? Origin::asset : Origin::unknown, {}};
  }

  void read_captures() {
    std::vector<bool> is_asset;
    for (const Cursor& object : repeated<Cursor>(program_.object_graph(), pb::SavedObjectGraph::nodes)) {
      std::uint32_t kind = 0;
      Cursor walk = object;
      for (Field field; walk.next(field);) {
        const FieldInfo* info = message_info(MessageId::saved_object).find(field.number());
        if (info != nullptr && info->oneof != 0 && field.type() == WireType::sized) kind = field.number();
      }
      is_asset.push_back(kind == pb::SavedObject::asset);
    }
    for (const Cursor& entry : repeated<Cursor>(program_.object_graph(), pb::SavedObjectGraph::concrete_functions)) {
      Captures& captures = captures_[program_.body_named(entry.text(MapEntry::key))] = {true, {}};
      for (const std::int32_t id :
           repeated<std::int32_t>(entry.message(MapEntry::value), pb::SavedConcreteFunction::bound_inputs)) {
        captures.is_asset.push_back(static_cast<std::size_t>(id) < is_asset.size() &&
                                    is_asset[static_cast<std::size_t>(id)]);
      }
    }
  }

  struct Captures {
    bool is_in_object_graph = false;
    std::vector<bool> is_asset;
  };

  const Program& program_;
  std::map<std::uint64_t, Origin> known_;
  std::map<std::string_view, std::size_t> handle_counts_;  // By shared name.
  std::vector<Captures> captures_;                         // By body.
};

}  // namespace tfgraph_lite::detail::audit
