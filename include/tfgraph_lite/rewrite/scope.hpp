#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "tfgraph_lite/rewrite/reach.hpp"

namespace tfgraph_lite {

/// `x` becomes `scope/x`, `^x` becomes `^scope/x` and `loc:@x` becomes `loc:@scope/x`. The scope may end in a slash.
/// An empty one changes nothing.
inline std::string prepend_name_scope(std::string_view name, std::string_view scope) {
  if (scope.empty()) return std::string(name);
  const std::size_t mark = detail::starts_with(name, detail::kColocationPrefix) ? detail::kColocationPrefix.size()
                           : detail::starts_with(name, "^")                     ? 1
                                                                                : 0;
  return detail::concat(detail::head(name, mark), scope, scope.back() == '/' ? "" : "/", detail::tail(name, mark));
}

namespace detail {

constexpr bool is_alphanumeric(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

inline Status check_scope(std::string_view scope) {
  bool is_valid = is_alphanumeric(scope.front()) || scope.front() == '.';
  for (const char c : scope) is_valid &= is_alphanumeric(c) || contains("_.-/>", {&c, 1});
  if (is_valid) return {};
  return make_error(Errc::bad_argument, in_quotes(scope),
                    " cannot be a name scope; start with a letter, digit or dot, ", "and go on with those or _ - / >");
}

class Scoper final : NameWalker {
 public:
  Scoper(const Draft& draft, std::string_view scope, bool moves_nodes)
      : draft_(draft), scope_(scope), prefix_(prepend_name_scope({}, scope)), moves_nodes_(moves_nodes) {}

  Result<Draft> run() {
    if (scope_.empty()) return draft_;
    if (Status status = check_scope(scope_); !status) return status.error();
    name_changed_functions();
    const auto change_field = [&](Editor& meta) { walk_field(meta, MessageId::meta_graph_def); };
    Result<Draft> scoped = edit_model(
        draft_, [&](Editor& graph) { change_graph(graph); }, change_field);
    if (!scoped || new_function_names_.empty()) return scoped;
    return edit_graph(*scoped, [&](Editor& graph) { walk(graph, MessageId::graph_def); });
  }

 private:
  // TensorFlow refuses two different functions of one name, so one that changes needs a new name, as do its users.
  void name_changed_functions() {
    const Model& model = draft_.outline();
    NameReach changed;
    for_each_function_link(draft_, [&](std::string_view user, std::string_view used) { changed.link(used, user); });
    for (const FunctionView& function : model.functions()) {
      const std::string_view name = function.name();
      for (const NodeView& node : function.nodes()) {
        if (is_shared(shared_name_of(node))) changed.reach(name);
      }
    }
    std::string suffix = concat('_', head(prefix_, prefix_.size() - 1));
    for (char& c : suffix) c = is_alphanumeric(c) ? c : '_';
    std::set<std::string> given;
    for (const FunctionView& function : model.functions()) {
      const std::string_view old = function.name();
      if (!changed.has(old) || builtin_op(old) != nullptr || new_function_names_.count(old) != 0) continue;
      std::string name = concat(old, suffix);
      while (model.ops().find(name) != nullptr || !given.insert(name).second) name += '_';
      new_function_names_[old] = name;
    }
  }

  std::optional<std::string> rename(std::string_view name, NameKind kind, MessageId /*owner*/) override {
    if (kind != NameKind::function) return prepend_name_scope(name, moves_nodes_ ? scope_ : "");
    const auto found = new_function_names_.find(name);
    return found != new_function_names_.end() ? found->second : std::string(name);
  }

  void change_graph(Editor& graph) const {
    while (graph.next()) {
      if (graph.is(pb::GraphDef::node)) graph.edit([&](Editor& node) { change_node(node, moves_nodes_); });
      if (!graph.is(pb::GraphDef::library) || new_function_names_.empty()) continue;
      graph.edit([&](Editor& library) {
        library.edit_each(pb::FunctionDefLibrary::function, [&](Editor& function) {
          function.edit_each(pb::FunctionDef::node_def, [&](Editor& node) { change_node(node, false); });
        });
      });
    }
  }

  void change_node(Editor& node, bool moves) const {
    const bool is_temporary = ends_with(node.stored().text(pb::NodeDef::op), "TemporaryVariable");
    while (node.next()) {
      if (moves && node.is(pb::NodeDef::name)) node.replace(concat(prefix_, node.field().text()));
      if (moves && node.is(pb::NodeDef::input)) node.replace(prepend_name_scope(node.field().text(), scope_));
      if (!node.is(pb::NodeDef::attr)) continue;
      const std::string_view key = key_of(node.element());
      const bool follows_names = key == "frame_name" || (key == "var_name" && is_temporary);
      if (key == "shared_name" || (moves && follows_names)) node.edit([&](Editor& entry) { change_string(entry); });
      if (moves && key == "_class") node.edit([&](Editor& entry) { change_colocation(entry); });
    }
  }

  void change_string(Editor& entry) const {
    entry.edit_each(MapEntry::value, [&](Editor& value) {
      while (value.next(pb::AttrValue::s)) {
        if (is_shared(value.field().text())) value.replace(concat(prefix_, value.field().text()));
      }
    });
  }

  void change_colocation(Editor& entry) const {
    entry.edit_each(MapEntry::value, [&](Editor& value) {
      value.edit_each(pb::AttrValue::list, [&](Editor& list) {
        while (list.next(pb::AttrValueListValue::s)) {
          const std::string_view group = list.field().text();
          if (starts_with(group, kColocationPrefix)) list.replace(prepend_name_scope(group, scope_));
        }
      });
    });
  }

  const Draft& draft_;
  std::string_view scope_;
  std::string prefix_;  // The scope, ending in a slash.
  bool moves_nodes_;
  std::map<std::string_view, std::string> new_function_names_;
};

}  // namespace detail

/// Moves the whole graph under a name scope, with its resources, its loops and all that names its nodes, so that copies
/// under different scopes can share a session. An empty scope changes nothing.
inline Result<Draft> scope(const Draft& draft, std::string_view prefix) {
  return detail::Scoper(draft, prefix, true).run();
}

/// The same for the non-empty `shared_name` attrs alone, for a graph that an importer will put under the scope.
inline Result<Draft> scope_shared_names(const Draft& draft, std::string_view prefix) {
  return detail::Scoper(draft, prefix, false).run();
}

}  // namespace tfgraph_lite
