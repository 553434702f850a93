#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/attr_json.hpp"
#include "tfgraph_lite/analyze/detail/diff/functions.hpp"
#include "tfgraph_lite/analyze/detail/diff/generated.hpp"
#include "tfgraph_lite/analyze/detail/diff/lists.hpp"
#include "tfgraph_lite/analyze/detail/diff/spelling.hpp"
#include "tfgraph_lite/analyze/detail/diff/values.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/model/detail/results.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"

// Compares two graphs, or two functions, whose nodes have been paired.
namespace tfgraph_lite::detail::diffing {

class BodyDiff {
 public:
  /// `body` is the first side's. `scope` is the top level's, which resources' names follow in every body.
  BodyDiff(const Side& first, const Side& second, BodyId body, const ScopeChange& scope, FunctionPairs& functions,
           TableNames& tables, std::vector<Difference>& found)
      : first_(first),
        second_(second),
        body_(body),
        other_body_(first.partners[body]),
        scope_(scope),
        matching_(first.graphs[body], first.program.ops(), second.graphs[other_body_], second.program.ops(),
                  body == kTopLevel ? scope : ScopeChange()),
        saver_(body == kTopLevel ? ObjectSaver(first.program, first.graphs[body]) : ObjectSaver()),
        functions_(functions),
        tables_(tables),
        found_(found) {}

  const Matching& matching() const { return matching_; }

  void run() {
    if (body_ != kTopLevel) compare_interfaces();
    report_renames();
    for (const Node& node : first_.graphs[body_].nodes()) {
      note_progress(node.id());
      if (const Node other = matching_.in_second(node)) {
        compare(node, other);
      } else {
        add(DifferenceKind::node_removed, node, {}, excerpt(node.op()));
      }
    }
    for (const Node& node : second_.graphs[other_body_].nodes()) {
      if (!matching_.in_first(node)) add(DifferenceKind::node_added, node, {}, excerpt(node.op()));
    }
  }

 private:
  Difference& add(DifferenceKind kind, const Node& node, const Node& other, std::string message) {
    const std::string_view new_name = other.name() == node.name() ? "" : other.name();
    found_.push_back(
        {kind, excerpt(node.name()), excerpt(new_name), excerpt(first_.names[body_]), std::move(message), {}});
    return found_.back();
  }

  // What is left of two names without the parts that they end in.
  static std::pair<std::string_view, std::string_view> scopes_of(std::string_view a, std::string_view b) {
    const auto last_part = [](std::string_view name) { return tail(name, head(name, name.size() - 1).rfind('/') + 1); };
    while (!a.empty() && !b.empty() && last_part(a) == last_part(b)) {
      const std::size_t size = last_part(a).size();
      a.remove_suffix(size);
      b.remove_suffix(size);
    }
    return {a, b};
  }

  void report_renames() {
    Table<std::size_t> counts;
    std::vector<std::string> changes;
    Array<Node> renamed;
    for (const Node& node : first_.graphs[body_].nodes()) {
      note_progress(node.id());
      const Node other = matching_.in_second(node);
      if (!other || other.name() == node.name()) continue;
      const auto [from, to] = scopes_of(node.name(), other.name());
      if (is_made_up_scope(from) && is_made_up_scope(to)) continue;
      renamed.push_back(node);
      ++counts[changes.emplace_back(concat(from.size(), ' ', from, to))];
    }
    for (std::size_t i = 0; i < renamed.size(); ++i) {
      const Node other = matching_.in_second(renamed[i]);
      const std::size_t count = std::exchange(counts[changes[i]], 0);
      if (count == 1) add(DifferenceKind::node_renamed, renamed[i], other, "now " + excerpt(other.name()));
      if (count <= 1) continue;
      const auto [from, to] = scopes_of(renamed[i].name(), other.name());
      const std::string message = concat(count, " nodes: ", became(concat(from, '*'), concat(to, '*')));
      found_.push_back(
          {DifferenceKind::scope_renamed, excerpt(from), excerpt(to), excerpt(first_.names[body_]), message, {}});
    }
  }

  // A tensor as the second model would name it. In a function, `text` tells ports apart that could not be resolved.
  std::string source_key(const Edge& edge, std::string_view text, bool is_first) const {
    if (!edge.node) {  // A name that leads nowhere still moves with the scope.
      const InputName name = parse_input(text);
      const std::string_view scope = is_first ? scope_.from : scope_.to;
      return concat('?', name.port, ':', tail(name.node, starts_with(name.node, scope) ? scope.size() : 0));
    }
    const Node node = is_first ? matching_.in_second(edge.node) : edge.node;
    if (!node) return "gone";
    return concat(node.id(), ':', edge.port, edge.port == kUnknownPort ? tail(text, edge.node.name().size()) : "");
  }

  // Data inputs in order, then the set of control inputs.
  std::vector<std::string> input_keys(const Node& node, const NodeView& view, bool is_first) const {
    std::vector<std::string> keys, controls;
    std::size_t slot = 0;
    for (const std::string_view text : view.inputs()) {
      const Edge input = node.input(slot++);
      const bool is_unordered = input.is_control() || saver_.is_call(is_first ? node : matching_.in_first(node));
      (is_unordered ? controls : keys).push_back(source_key(input, text, is_first));
    }
    sort_ascending(controls);
    keys.insert(keys.end(), controls.begin(), std::unique(controls.begin(), controls.end()));
    return keys;
  }

  void compare(const Node& a, const Node& b) {
    const NodeView first = a.view(), second = b.view();
    if (input_keys(a, first, true) != input_keys(b, second, false)) {
      add(DifferenceKind::node_rewired, a, b,
          became(concat('(', join(first.inputs(), ", "), ')'), concat('(', join(second.inputs(), ", "), ')')));
    }
    const bool are_calls = first_.program.ops().origin(a.op()) == OpOrigin::function &&
                           second_.program.ops().origin(b.op()) == OpOrigin::function;
    if (are_calls ? !functions_.agree(a.op(), b.op()) : a.op() != b.op()) {
      add(DifferenceKind::op_changed, a, b, became(a.op(), b.op()));
    }
    compare_calls(a, b);
    if (first.bytes().text() == second.bytes().text() && !contains(a.op(), "HashTable")) return;
    if (first.device() != second.device()) {
      add(DifferenceKind::attr_changed, a, b,
          "device: " + became(in_quotes(first.device()), in_quotes(second.device())));
    }
    const std::vector<AttrView> attrs = telling_attrs(first, first_.program.ops());
    const std::vector<AttrView> other_attrs = telling_attrs(second, second_.program.ops());
    for_each_key(attrs, other_attrs, [&](const AttrView* x, const AttrView* y) {
      const std::string_view key = x != nullptr ? x->key() : y->key();
      compare_attr(a, b, key, x != nullptr ? *x : first_.program.ops().attr(first, key),
                   y != nullptr ? *y : second_.program.ops().attr(second, key));
    });
  }

  // Where the two name different numbers of functions, their attrs differ anyway.
  void compare_calls(const Node& a, const Node& b) {
    const std::vector<Call> calls = first_.program.calls(a.view()), others = second_.program.calls(b.view());
    for (std::size_t i = 0; i < calls.size() && calls.size() == others.size(); ++i) {
      if (calls[i].function == a.op() || functions_.agree(calls[i].function, others[i].function)) continue;
      add(DifferenceKind::attr_changed, a, b,
          concat(excerpt(calls[i].key), ": ", became(calls[i].function, others[i].function)));
    }
  }

  static std::string attr_change(std::string_view key, const AttrView& x, const AttrView& y) {
    const auto text = [](const AttrView& attr) { return attr.exists() ? to_json(attr).value_or("?") : "absent"; };
    return concat(excerpt(key), ": ", became(text(x), text(y)));
  }

  void compare_attr(const Node& a, const Node& b, std::string_view key, const AttrView& x, const AttrView& y) {
    if (is_weight_attr(a.op(), x) && is_weight_attr(b.op(), y))
      return compare_weights(a, b, *x.as_tensor(), *y.as_tensor());
    if (holds_names(key) && have_same_names(a.op(), x, y)) return;
    if (comparable(x) != comparable(y)) add(DifferenceKind::attr_changed, a, b, attr_change(key, x, y));
  }

  std::vector<std::string> colocation_keys(const Repeated<std::string_view>& groups, bool is_first) const {
    const Graph& graph = is_first ? first_.graphs[body_] : second_.graphs[other_body_];
    std::vector<std::string> keys;
    for (const std::string_view group : groups) {
      const bool is_colocation = starts_with(group, kColocationPrefix);
      const std::string_view name = tail(group, is_colocation ? kColocationPrefix.size() : 0);
      keys.push_back(source_key({is_colocation ? graph.find(name) : Node(), 0, 0, {}}, name, is_first));
    }
    sort_ascending(keys);
    return keys;
  }

  bool have_same_names(std::string_view op, const AttrView& x, const AttrView& y) const {
    const Result<std::string_view> name = x.as_string(), other_name = y.as_string();
    if (name && other_name) {
      const bool are_made_up = TableNames::is_made_up(op, *name) && TableNames::is_made_up(op, *other_name);
      return are_made_up ? tables_.agree(*name, *other_name) : scope_.apply(*name) == *other_name;
    }
    const Result<Repeated<std::string_view>> groups = x.as_strings(), other_groups = y.as_strings();
    return groups && other_groups && colocation_keys(*groups, true) == colocation_keys(*other_groups, false);
  }

  void compare_weights(const Node& a, const Node& b, const TensorView& x, const TensorView& y) {
    const TensorType type{x.dtype(), Shape(x.shape())}, other_type{y.dtype(), Shape(y.shape())};
    if (type == other_type && type.dtype == DType::string && saver_.is_listing(a)) return;
    ValueChange change;
    if (type == other_type && !compare_constants(x, y, change)) return;
    Difference& difference = add(DifferenceKind::weight_changed, a, b,
                                 type == other_type ? to_string(type) : became(to_string(type), to_string(other_type)));
    if (change.changed != 0) difference.values = change;
  }

  static std::string types_of(const FunctionView& function) {
    std::string text;
    for (const Repeated<ArgumentView>& arguments : {function.inputs(), function.outputs()}) {
      std::vector<std::string> types;
      for (const ArgumentView& one : arguments) {
        types.push_back(concat(one.number_attr(), one.type_attr(), one.type_list_attr(), dtype_name(one.dtype())));
      }
      text += concat(text.empty() ? "(" : " giving (", join(types, ", "), ')');
    }
    return text;
  }

  // The results in order, then the set of nodes that must run.
  std::vector<std::string> result_keys(const Side& side, BodyId body, bool is_first) const {
    const FunctionView function = side.program.function(body);
    std::vector<std::string> keys, controls;
    for (const Edge& result : results_of(function, side.program.ops(), side.graphs[body])) {
      keys.push_back(source_key(result, result.unresolved, is_first));
    }
    for (const ReturnView& control : unique_entries(function.control_returns())) {
      const Node node = side.graphs[body].find(control.source());
      controls.push_back(source_key({node, kControlPort, 0, {}}, control.source(), is_first));
    }
    sort_ascending(controls);
    keys.insert(keys.end(), controls.begin(), controls.end());
    return keys;
  }

  // All else that a function says of itself and its arguments, but for their names and recorded shapes.
  static std::string properties_of(const FunctionView& function) {
    const Cursor& message = message_of(function);
    std::string text = Spelling(op_def_of(function), MessageId::op_def).text() +
                       Spelling(message, MessageId::function_def, pb::FunctionDef::resource_arg_unique_id).text();
    Table<Cursor> arguments;
    for (const Cursor& entry : repeated<Cursor>(message, pb::FunctionDef::arg_attr))
      arguments[entry.varint(MapEntry::key)] = entry.message(MapEntry::value);
    for (const std::size_t i : arguments.keys().sorted()) {
      for (const AttrView& attr :
           unique_entries(repeated<AttrView>(arguments.value(i), pb::FunctionDefArgAttrs::attr))) {
        if (attr.key() == "_output_shapes" || attr.key() == "_user_specified_name") continue;
        text +=
            concat("argument ", arguments.keys().number(i), ' ', attr.key(), ": ", to_json(attr).value_or("?"), ' ');
      }
    }
    return text;
  }

  void compare_interfaces() {
    const std::string_view name = first_.names[body_], other_name = second_.names[other_body_];
    const auto report = [&](DifferenceKind kind, const std::string& message) {
      found_.push_back({kind, excerpt(name), excerpt(name == other_name ? "" : other_name), {}, message, {}});
    };
    // Scoping gives a suffix to each function whose resources it renames.
    const bool is_scoped = scope_.from != scope_.to &&
                           (starts_with(other_name, concat(name, '_')) || starts_with(name, concat(other_name, '_')));
    if (first_.stems[body_] != second_.stems[other_body_] && !is_scoped) {
      report(DifferenceKind::function_renamed, "now " + excerpt(other_name));
    }
    const FunctionView a = first_.program.function(body_), b = second_.program.function(other_body_);
    if (types_of(a) != types_of(b)) {
      report(DifferenceKind::function_changed, became(types_of(a), types_of(b)));
    } else if (result_keys(first_, body_, true) != result_keys(second_, other_body_, false)) {
      report(DifferenceKind::function_changed, "it returns other tensors, or must run other nodes");
    } else if (const std::string change = first_change(properties_of(a), properties_of(b)); !change.empty()) {
      report(DifferenceKind::function_changed, change);
    }
    const std::vector<AttrView> attrs = unique_entries(a.attrs()), other_attrs = unique_entries(b.attrs());
    for_each_key(attrs, other_attrs, [&](const AttrView* x, const AttrView* y) {
      const AttrView before = x != nullptr ? *x : AttrView(), after = y != nullptr ? *y : AttrView();
      if (comparable(before) == comparable(after)) return;
      report(DifferenceKind::function_changed, attr_change((x != nullptr ? before : after).key(), before, after));
    });
  }

  const Side& first_;
  const Side& second_;
  BodyId body_, other_body_;
  ScopeChange scope_;
  Matching matching_;
  ObjectSaver saver_;
  FunctionPairs& functions_;
  TableNames& tables_;
  std::vector<Difference>& found_;
};

}  // namespace tfgraph_lite::detail::diffing
