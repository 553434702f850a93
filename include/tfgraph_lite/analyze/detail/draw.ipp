#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/detail/draw/boxes.hpp"
#include "tfgraph_lite/analyze/draw.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite {
namespace detail {

/// A model's text as part of a quoted label, in which Graphviz would act on backslashes and entities. Of the characters
/// that XML forbids, and that would spoil an SVG, `printable` leaves only U+FFFE and U+FFFF.
inline std::string dot_text(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  const std::string shown =
      printable(text.size() > kLongest ? concat("...", tail(text, text.size() - kLongest)) : text);
  std::string out;
  for (std::string_view rest = shown; !rest.empty();) {
    const bool is_forbidden = starts_with(rest, "\xef\xbf\xbe") || starts_with(rest, "\xef\xbf\xbf");
    const char c = rest.front();
    if (is_forbidden) {
      out += rest[2] == '\xbe' ? R"(\\xef\\xbf\\xbe)" : R"(\\xef\\xbf\\xbf)";
    } else {
      out += c == '&' ? "&amp;" : c == '"' || c == '\\' ? concat('\\', c) : concat(c);
    }
    rest.remove_prefix(is_forbidden ? 3 : 1);
  }
  return out;
}

class Picture {
 public:
  Picture(const Model& model, const Inference& inference, const FunctionView* function)
      : inference_(inference), graph_(inference.graph()), is_input_(graph_.id_count()), is_output_(graph_.id_count()) {
    function != nullptr ? mark_function(*function) : mark_graph(model);
  }

  void shade(const Cost& cost, BodyId body) {
    shares_.resize(graph_.id_count());
    for (const NodeCost& one : cost.by_node) {
      if (one.body != body || one.totals.flops == 0) continue;
      shares_[one.node] = static_cast<double>(one.totals.flops) / static_cast<double>(cost.totals.flops);
    }
  }

  std::string draw(std::optional<std::size_t> depth) {
    std::vector<bool> is_marked = is_input_;
    for (NodeId id = 0; id < is_marked.size(); ++id) is_marked[id] = is_input_[id] || is_output_[id];
    const Folder folder(graph_, is_marked);
    folding_ = depth ? folder.fold(*depth) : folder.fold_to_fit();
    dot_ =
        "digraph model {\n"
        "  graph [nodesep=0.3, ranksep=0.3];\n"
        "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, fontsize=11];\n"
        "  edge [fontname=Helvetica, fontsize=9, color=gray40, arrowsize=0.7];\n";
    draw_boxes();
    draw_edges(depth != std::size_t{0});
    return dot_ + "}\n";
  }

 private:
  void mark_graph(const Model& model) {
    bool has_signature = false;
    const auto mark = [&](const Repeated<SignatureTensorView>& tensors, std::vector<bool>& marks) {
      for (const SignatureTensorView& tensor : unique_entries(tensors)) {
        if (const Node node = graph_.find_tensor(tensor.name()).node) marks[node.id()] = has_signature = true;
      }
    };
    for (const SignatureView& signature : model.signatures()) {
      if (signature.is_internal()) continue;
      mark(signature.inputs(), is_input_);
      mark(signature.outputs(), is_output_);
    }
    if (has_signature) return;
    for (const Node& node : input_nodes(graph_)) is_input_[node.id()] = true;
    for (const Node& node : output_nodes(graph_, {}, &model.ops())) is_output_[node.id()] = true;
  }

  // A resource argument is a captured variable, and is drawn as a weight.
  void mark_function(const FunctionView& function) {
    for (const Node& argument : graph_.arguments()) {
      is_input_[argument.id()] = inference_.type_of({argument, 0, 0, {}}).dtype != DType::resource;
    }
    for (const ReturnView& returned : function.returns()) {
      if (const Node node = graph_.find_tensor(returned.source()).node) is_output_[node.id()] = true;
    }
  }

  // The ops that say most about a box.
  std::string ops_of(const std::vector<NodeId>& members) const {
    constexpr std::size_t kMostShown = 3;
    std::vector<std::string_view> ops;
    for (const NodeId id : members) {
      const std::string_view op = graph_.node(id).op();
      if (is_among(op, "Const Identity ReadVariableOp VarHandleOp _Arg") || is_in(op, ops)) continue;
      if (ops.size() == kMostShown) return concat(members.size(), " nodes");
      ops.push_back(op);
    }
    return ops.empty() ? std::string(graph_.node(members.front()).op()) : join(ops, ", ");
  }

  void draw_boxes() {
    Array<std::vector<NodeId>> members(folding_.names.size());
    for (NodeId id = 0; id < graph_.id_count(); ++id) members[folding_.box_of[id]].push_back(id);
    std::vector<double> shares(members.size());
    for (NodeId id = 0; id < shares_.size(); ++id) shares[folding_.box_of[id]] += shares_[id];
    const double largest = shares.empty() ? 0 : *std::max_element(shares.begin(), shares.end());
    for (std::size_t box = members.size(); box-- > 0;) {
      note_progress(box);
      std::string label = concat(dot_text(folding_.names[box]), "\\n", dot_text(ops_of(members[box])));
      std::string style = members[box].size() > 1 && shares_.empty() ? ", fillcolor=gray93" : "";
      if (shares[box] > 0) {
        const long permille = std::lround(1000 * shares[box]);
        label += concat("\\n", permille == 0 ? "under 0.1" : concat(permille / 10, '.', permille % 10), "% of FLOPs");
        style = concat(", fillcolor=\"/oranges9/", 1 + std::lround(5 * shares[box] / largest), '"');
      }
      for (const NodeId id : members[box]) {
        if (!is_input_[id] && !is_output_[id]) continue;
        label += concat("\\n", is_input_[id] ? "input " : "output ",
                        to_string(inference_.type_of({graph_.node(id), 0, 0, {}})));
        style = is_input_[id] ? ", fillcolor=palegreen, penwidth=2" : ", fillcolor=lightskyblue, penwidth=2";
      }
      dot_ += concat("  n", box, " [label=\"", label, '"', style, "];\n");
    }
  }

  // One edge for each pair of boxes: dashed if only control edges join them, and otherwise with the first few shapes.
  void draw_edges(bool is_folded) {
    constexpr std::size_t kMostShown = 3;
    Table<std::vector<std::string>> shapes_by_pair;
    for (const Node& node : graph_.nodes()) {
      note_progress(node.id());
      for (const Edge& input : node.inputs()) {
        if (!input.node || folding_.box_of[input.node.id()] == folding_.box_of[node.id()]) continue;
        std::vector<std::string>& shapes =
            shapes_by_pair[pair_key(folding_.box_of[input.node.id()], folding_.box_of[node.id()])];
        if (input.is_control() || shapes.size() > kMostShown) continue;
        const std::string shape = to_string(inference_.type_of(input).shape);
        if (is_in(shape, shapes)) continue;
        shapes.push_back(shapes.size() < kMostShown ? shape : "and more");
      }
    }
    // Boxes are numbered from the outputs up, so the control edges that are kept are the shortest.
    std::vector<std::size_t> control_counts(folding_.names.size());
    for (const std::size_t i : shapes_by_pair.keys().sorted()) {
      const std::uint64_t pair = shapes_by_pair.keys().number(i);
      const std::vector<std::string>& shapes = shapes_by_pair.value(i);
      const auto to = static_cast<std::uint32_t>(pair);
      if (shapes.empty() && is_folded && ++control_counts[to] > kMostShown) continue;
      const std::string look = shapes.empty() ? std::string(kDashed) : concat("label=\" ", join(shapes, "\\n "), '"');
      dot_ += concat("  n", pair >> 32, " -> n", to, " [", look, "];\n");
    }
    // A node that waits for every layer would otherwise bury the picture, and take Graphviz minutes.
    for (std::size_t box = 0; box < control_counts.size(); ++box) {
      if (control_counts[box] <= kMostShown) continue;
      dot_ +=
          concat("  more", box, " [shape=plain, style=\"\", label=\"", control_counts[box] - kMostShown, " more\"];\n");
      dot_ += concat("  more", box, " -> n", box, " [", kDashed, "];\n");
    }
  }

  static constexpr std::string_view kDashed = "style=dashed, color=gray60";

  const Inference& inference_;
  const Graph& graph_;
  std::vector<bool> is_input_, is_output_;
  std::vector<double> shares_;  // By node, if cost is shown.
  Folding folding_;
  std::string dot_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<std::string> draw(const Model& model, const DrawOptions& options) {
  const bool is_function = !options.function.empty();
  const Result<Inference> inference =
      is_function ? infer_function(model, options.function, options.inference) : infer(model, options.inference);
  if (!inference) return inference.error();
  detail::Picture picture(model, *inference, is_function ? model.find_function(options.function) : nullptr);
  if (options.shows_cost) {
    const Result<Cost> counted = cost(model, {{options.signature, {}, options.inference}});
    if (!counted) return counted.error();
    picture.shade(*counted, is_function ? Program(model).find(options.function) : kTopLevel);
  }
  return picture.draw(options.depth);
}

}  // namespace tfgraph_lite
