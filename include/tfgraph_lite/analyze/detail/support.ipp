#pragma once

#include <algorithm>

#include "tfgraph_lite/analyze/detail/support/largest_part.hpp"
#include "tfgraph_lite/analyze/support.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/io/detail/lookalikes.hpp"
#include "tfgraph_lite/model/detail/reach.hpp"
#include "tfgraph_lite/schema/verify.hpp"

namespace tfgraph_lite {
namespace detail::supporting {

/// By Python's name, or by the schema's.
inline Result<DType> dtype_named(std::string_view name) {
  Suggestions nearest(name);
  for (const EnumValueInfo& value : enum_info(EnumId::data_type).values) {
    const auto dtype = static_cast<DType>(value.number);
    if (dtype_name(dtype).empty() || is_ref(dtype)) continue;
    if (dtype_name(dtype) == name || value.name == name) return dtype;
    nearest.offer(dtype_name(dtype));
  }
  return make_error(Errc::bad_argument, in_quotes(name), " is not a dtype", nearest.hint());
}

inline bool is_op_name(std::string_view word) {
  return all_of(lowercase(word), [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || c == '_' || c == '>'; });
}

inline Status parse_line(std::string_view line, std::vector<SupportedOp>& ops) {
  constexpr std::string_view kSeparators = " \t,:";
  for (bool is_first = true; !(line = tail(line, line.find_first_not_of(kSeparators))).empty(); is_first = false) {
    const std::string_view word = head(line, line.find_first_of(kSeparators));
    line = tail(line, word.size());
    if (is_first) {
      if (!is_op_name(word)) return make_error(Errc::bad_argument, in_quotes(word), " is not the name of an op");
      ops.push_back({std::string(word)});
      continue;
    }
    const Result<DType> dtype = dtype_named(word);
    if (!dtype && builtin_op(word) != nullptr)
      return with_cause(dtype.error(), "a line has one op, and then its dtypes");
    if (!dtype) return dtype.error();
    ops.back().dtypes.push_back(*dtype);
  }
  return {};
}

/// Counts the nodes that a list lacks.
class Tally {
 public:
  Tally(const OpSet& ops, const std::vector<SupportedOp>& supported) : ops_(ops) {
    for (const SupportedOp& one : supported) {
      Entry& entry = entries_[std::string_view(one.op)];
      entry.takes_any = entry.takes_any || one.dtypes.empty();
      entry.dtypes.insert(entry.dtypes.end(), one.dtypes.begin(), one.dtypes.end());
    }
  }

  /// True if the list lacks it.
  bool add(const Node& node, std::string_view function) {
    Entry& entry = entries_[node.op()];
    if (entry.takes_any) return false;
    if (!entry.dtypes.empty()) {
      const DType dtype = base_dtype(dtype_of(node));
      if (dtype == DType::invalid || is_in(dtype, entry.dtypes)) return false;
      if (!is_in(dtype, entry.lack.dtypes)) entry.lack.dtypes.push_back(dtype);
    }
    if (entry.lack.count++ != 0) return true;
    entry.lack.op = node.op();
    entry.lack.example = node.name();
    entry.lack.function = head(function, 1024);
    return true;
  }

  std::vector<UnsupportedOp> sorted() const {
    std::vector<UnsupportedOp> lacks;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      if (entries_.value(index).lack.count != 0) lacks.push_back(entries_.value(index).lack);
    }
    sort_by(lacks, [](const UnsupportedOp& a, const UnsupportedOp& b) {
      return a.count != b.count ? a.count > b.count : a.op < b.op;
    });
    return lacks;
  }

 private:
  struct Entry {
    bool takes_any = false;
    std::vector<DType> dtypes;
    UnsupportedOp lack;
  };

  DType dtype_of(const Node& node) const {
    if (const Result<DType> stated = ops_.attr(node.view(), "T").as_dtype()) return *stated;
    const std::vector<DType> outputs = ops_.output_dtypes(node);
    if (!outputs.empty()) return outputs[0];
    const Result<std::vector<DType>> inputs = ops_.input_dtypes(node.view());
    return inputs && !inputs->empty() ? inputs->front() : DType::invalid;
  }

  const OpSet& ops_;
  Table<Entry> entries_;
};

/// Of the functions that some nodes name, and so on, only the nodes that run.
inline Status tally_functions(const Program& program, const Graph& top, const std::vector<NodeId>& needed,
                              Tally& tally) {
  Status status;
  const auto visit = [&](BodyId body, const Reach::Next& next) {
    const auto follow = [&](const Node& node) {
      for (const Call& call : program.calls(node.view())) next.anywhere(program.find(call.function));
    };
    if (body == kTopLevel) {
      for (const NodeId id : needed) follow(top.node(id));
      return;
    }
    const Result<OwnedGraph> graph = program.graph(body);
    if (!graph) status = graph.error();
    if (!graph) return;
    const Walk runs = needed_in_function(program, body, *graph);
    const std::string_view name = program.function(body).name();
    for (const Node& node : graph->nodes()) {
      if (!runs.has(node.id())) continue;
      tally.add(node, name);
      follow(node);
    }
  };
  if (program.body_count() > 1) Reach().add({kTopLevel}, visit);
  return status;
}

}  // namespace detail::supporting

TFGRAPH_LITE_DEFINE Result<std::vector<SupportedOp>> parse_supported_ops(std::string_view text) {
  using detail::head;
  using detail::tail;
  text = detail::without_byte_order_mark(text);
  if (detail::is_utf16(text)) return detail::make_error(Errc::bad_argument, "it is ", detail::kUtf16Description);
  std::vector<SupportedOp> ops;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = head(text, text.find_first_of("\r\n"));
    text = tail(text, line.size());
    text = tail(text, detail::starts_with(text, "\r\n") ? 2 : 1);
    const Status status = detail::supporting::parse_line(head(line, line.find('#')), ops);
    if (!status) return with_cause(status.error(), detail::concat("line ", number, ": ", status.error().cause()));
  }
  return ops;
}

TFGRAPH_LITE_DEFINE Result<Support> find_unsupported(const Model& model, const std::vector<SupportedOp>& supported,
                                                     const Selection& selection) {
  Selection own = selection;
  const Result<Model> selected = detail::model_for(model, own);
  if (!selected) return selected.error();
  const Model& part = *selected;
  const Program program(part);
  const Graph& graph = part.graph();
  Result<detail::SelectedEnds> boundary = detail::find_boundary(part, program, own);
  if (!boundary) return boundary.error();
  std::vector<Edge>& cuts = boundary->inputs;  // A Placeholder stays, and is an op like any other.
  cuts.erase(std::remove_if(cuts.begin(), cuts.end(), [](const Edge& cut) { return cut.node.op() == "Placeholder"; }),
             cuts.end());
  const Walk walk = walk_needed(program, *boundary);
  detail::supporting::Tally tally(part.ops(), supported);
  std::vector<bool> is_lacking(graph.id_count());
  for (const Node& node : graph.nodes()) is_lacking[node.id()] = walk.has(node.id()) && tally.add(node, {});
  const std::vector<NodeId> needed = detail::running_order(graph, walk);
  if (const Status status = tally_functions(program, graph, needed, tally); !status) return status.error();
  for (const NodeId id : needed) {  // A cut cannot reach into a function.
    if (program.body_count() == 1) break;
    is_lacking[id] = is_lacking[id] || !program.calls(graph.node(id).view()).empty();
  }
  Support support;
  support.unsupported = tally.sorted();
  for (const Edge& output : boundary->outputs) support.outputs.push_back(detail::name_of_tensor(output));
  support.warnings = detail::idle_shapes(*boundary, walk);
  const detail::supporting::Stages stages(program, graph, *boundary, needed, is_lacking);
  support.node_count = stages.node_count();
  if (!support.unsupported.empty() && selection.function.empty()) support.largest_part = stages.largest();
  return support;
}

}  // namespace tfgraph_lite
