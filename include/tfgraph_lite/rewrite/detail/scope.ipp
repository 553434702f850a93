#pragma once

#include <cstddef>
#include <optional>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"
#include "tfgraph_lite/rewrite/scope.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE std::string prepend_name_scope(std::string_view name, std::string_view scope) {
  if (scope.empty()) return std::string(name);
  const std::size_t mark = detail::starts_with(name, detail::kColocationPrefix) ? detail::kColocationPrefix.size()
                           : detail::starts_with(name, "^")                     ? 1
                                                                                : 0;
  return detail::concat(detail::head(name, mark), scope, scope.back() == '/' ? "" : "/", detail::tail(name, mark));
}

namespace detail {

inline Status check_scope(std::string_view scope) {
  if (is_valid_name(scope)) return {};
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
    const auto change_field = [&](Splicer& meta) {
      if (!walk_field(meta, MessageId::meta_graph_def)) meta.drop();
    };
    Result<Draft> scoped = splice_model(
        draft_, [&](Splicer& graph) { change_graph(graph); }, change_field);
    if (!scoped || new_function_names_.empty()) return scoped;
    return splice_graph(*scoped, [&](Splicer& graph) { walk(graph, MessageId::graph_def); });
  }

 private:
  // TensorFlow refuses two different functions of one name, so one that changes needs a new name, as do its users.
  void name_changed_functions() {
    const Model& model = draft_.skeleton();
    const Program program(model);
    Follow users;
    users.backwards = users.companions = true;
    users.data = users.control = false;
    std::optional<Walk> changed;
    for (BodyId body = 1; body < program.body_count(); ++body) {
      for (const NodeView& node : program.function(body).nodes()) {
        if (is_shared(shared_name_of(node))) (changed ? *changed : changed.emplace(program, users)).add_function(body);
      }
    }
    if (!changed) return;
    std::string suffix = concat('_', head(prefix_, prefix_.size() - 1));
    for (char& c : suffix) c = c != '.' && is_valid_name({&c, 1}) ? c : '_';
    KeyTable given;
    for (const FunctionView& function : model.functions()) {
      const std::string_view old = function.name();
      if (!changed->has_function(program.find(old)) || builtin_op(old) != nullptr || new_function_names_.contains(old))
        continue;
      std::string name = concat(old, suffix);
      while (model.ops().find(name) != nullptr || !given.insert(name)) name += '_';
      new_function_names_[old] = name;
    }
  }

  std::optional<std::string> rename(std::string_view name, NameKind kind, MessageId /*owner*/) override {
    if (kind != NameKind::function) return prepend_name_scope(name, moves_nodes_ ? scope_ : "");
    const std::string* found = new_function_names_.find(name);
    return found != nullptr ? *found : std::string(name);
  }

  void change_graph(Splicer& graph) {
    while (graph.next()) {
      if (graph.is(pb::GraphDef::node)) graph.edit([&](Splicer& node) { change_node(node, moves_nodes_); });
      // Where functions are renamed, the second pass does this.
      if (graph.is(pb::GraphDef::debug_info) && new_function_names_.empty()) walk_field(graph, MessageId::graph_def);
      if (!graph.is(pb::GraphDef::library) || new_function_names_.empty()) continue;
      graph.edit([&](Splicer& library) {
        library.edit_each(pb::FunctionDefLibrary::function, [&](Splicer& function) {
          function.edit_each(pb::FunctionDef::node_def, [&](Splicer& node) { change_node(node, false); });
        });
      });
    }
  }

  void change_node(Splicer& node, bool moves) const {
    const std::string_view op = node.stored().text(pb::NodeDef::op);
    const bool is_temporary = op == "TemporaryVariable" || op == "DestroyTemporaryVariable";
    while (node.next()) {
      if (moves && node.is(pb::NodeDef::name)) node.replace(concat(prefix_, node.field().text()));
      if (moves && node.is(pb::NodeDef::input)) node.replace(prepend_name_scope(node.field().text(), scope_));
      if (!node.is(pb::NodeDef::attr)) continue;
      const std::string_view key = key_of(node.element());
      const bool follows_names = key == "frame_name" || (key == "var_name" && is_temporary);
      if (key == "shared_name" || (moves && follows_names)) node.edit([&](Splicer& entry) { change_string(entry); });
      if (moves && key == "_class") node.edit([&](Splicer& entry) { change_colocation(entry); });
    }
  }

  void change_string(Splicer& entry) const {
    entry.edit_each(MapEntry::value, [&](Splicer& value) {
      while (value.next(pb::AttrValue::s)) {
        if (is_shared(value.field().text())) value.replace(concat(prefix_, value.field().text()));
      }
    });
  }

  void change_colocation(Splicer& entry) const {
    entry.edit_each(MapEntry::value, [&](Splicer& value) {
      value.edit_each(pb::AttrValue::list, [&](Splicer& list) {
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
  Table<std::string> new_function_names_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Draft> scope(const Draft& draft, std::string_view prefix) {
  return detail::Scoper(draft, prefix, true).run();
}

TFGRAPH_LITE_DEFINE Result<Draft> scope_shared_names(const Draft& draft, std::string_view prefix) {
  return detail::Scoper(draft, prefix, false).run();
}

}  // namespace tfgraph_lite
