#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/node_writer.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"

namespace tfgraph_lite::detail {

/// Checks one body that changed, and splices its nodes into the message that holds them.
class BodyWriter {
 public:
  explicit BodyWriter(const Overlay& body) : body_(body), nodes_(body) {}

  NodeWriter& nodes() { return nodes_; }

  Status check() {
    const Reach& all = body_.whole_order();
    for (const NodeId id : all.order()) {
      if (Status status = nodes_.check(id); !status) return status;
    }
    if (all.in_cycle() != kNoNode)
      return with_node(make_error(Errc::bad_graph, "it depends on itself"), body_.nodes[all.in_cycle()].name);
    if (body_.is_sorted) order_ = all.order();
    return {};
  }

  /// At each stored node, in order. At the top level, the new nodes that it needs go just before it.
  void at_node(Splicer& owner) {
    const NodeId id = next_stored_++;
    const std::uint32_t number = owner.field().number();
    if (body_.is_sorted && id == 0) write_sorted(owner.insert(), number);
    if (body_.is_sorted || !body_.has(id)) return owner.drop();
    if (nodes_.is_as_stored(id)) return;
    if (!body_.is_function) write_new({id}, owner.insert(), number);
    owner.replace(nodes_.encode_node(id));
  }

  /// The nodes that are yet to be written.
  Patchwork rest(std::uint32_t number) {
    Patchwork out;
    if (body_.is_sorted) {
      write_sorted(out, number);
      return out;
    }
    std::vector<NodeId> added;
    for (NodeId id = body_.sink + 1; id < body_.nodes.size(); ++id) {
      if (body_.has(id)) added.push_back(id);
    }
    write_new(added, out, number);
    return out;
  }

 private:
  void write(NodeId id, Patchwork& out, std::uint32_t number) {
    const NodeState& node = body_.nodes[id];
    note_progress(id);
    if (id == body_.sink || node.is_argument) return;
    if (!node.stored.empty() && nodes_.is_as_stored(id))
      return DraftData::of(*node.origin).copy(number, node.stored, out);
    out.sized(number, nodes_.encode_node(id));
  }

  void write_sorted(Patchwork& out, std::uint32_t number) {
    constexpr std::size_t kHeaderSize = 3;
    std::size_t size = 0;
    for (const NodeId id : order_) {
      const NodeState& node = body_.nodes[id];
      if (!node.stored.empty()) size += kHeaderSize + DraftData::of(*node.origin).skeleton_size(node.stored);
    }
    out.reserve(size + size / 16);
    for (const NodeId id : std::exchange(order_, {})) write(id, out, number);
  }

  void write_new(const std::vector<NodeId>& roots, Patchwork& out, std::uint32_t number) {
    std::size_t done = written_.order().size();
    written_.add(roots, [&](NodeId id, const Reach::Next& next) { body_.lead_to_producers(id, next, body_.sink); });
    for (; done < written_.order().size(); ++done) {
      if (written_.order()[done] > body_.sink) write(written_.order()[done], out, number);
    }
  }

  const Overlay& body_;
  NodeWriter nodes_;
  std::vector<NodeId> order_;
  Reach written_;
  NodeId next_stored_ = 0;
};

/// Encodes a function that changed. What it says of its arguments follows them when some are removed or retyped.
class FunctionWriter {
 public:
  explicit FunctionWriter(const Overlay& body) : body_(body), writer_(body) {
    stored_inputs_ = body.function.inputs().count();
    places_.assign(stored_inputs_, kGone);
    for (std::size_t place = 0; place < body.arguments.size(); ++place) {
      if (!body.arguments[place].type) places_[body.arguments[place].stored_index] = place;
    }
    std::vector<bool> is_listed(body.nodes.size());
    body.for_each_producer(body.sink, [&](Port from) {
      if (from.port != kControlPort || is_listed[from.node] || body.nodes[from.node].is_argument) return;
      is_listed[from.node] = true;
      control_results_.push_back(body.nodes[from.node].name);
    });
  }

  bool has_dropped_shapes() { return writer_.nodes().has_dropped_shapes(); }

  Patchwork run() {
    using Fields = pb::FunctionDef;
    if (const Status status = writer_.check(); !status) {
      return Patchwork(in_function(status.error(), body_.name));
    }
    Splicer function(*body_.origin, body_.function.bytes());
    while (function.next()) {
      if (function.is(Fields::node_def)) writer_.at_node(function);
      if (function.is(Fields::signature) || function.is(Fields::ret) || function.is(Fields::control_ret))
        function.drop();
      if (function.is(Fields::arg_attr) || function.is(Fields::resource_arg_unique_id)) renumber(function);
      if (function.is(Fields::attr) && key_of(function.element()) == "_input_shapes") restate_shapes(function);
    }
    Patchwork out;
    out.sized(Fields::signature, signature()).raw(function.finish()).raw(writer_.rest(Fields::node_def));
    for (const AttrEdit& attr : body_.function_attrs) out.entry(Fields::attr, attr.key, *attr.value);
    for (std::size_t slot = 0; slot < body_.results.size(); ++slot) {
      const Parameter& result = body_.results[slot];
      if (result.type && result.type->dtype == DType::invalid)
        return Patchwork(
            function_error(Errc::bad_graph, body_.name, " has no dtype for its result ", in_quotes(result.name)));
      out.entry(Fields::ret, result.name, writer_.nodes().spell(body_.input(body_.sink, slot)));
    }
    for (const std::string_view name : control_results_) out.entry(Fields::control_ret, name, name);
    return out;
  }

 private:
  static constexpr std::size_t kGone = ~std::size_t{0};

  std::string signature() const {
    using Fields = pb::OpDef;
    Encoder out;
    out.sized(Fields::name, body_.name);
    add_parameters(Fields::input_arg, body_.arguments, out);
    add_parameters(Fields::output_arg, body_.results, out);
    Cursor stored = op_def_of(body_.function);
    for (Field field; stored.next(field);) {
      if (field.number() > Fields::output_arg && field.number() != Fields::control_output)
        out.raw(field.whole().text());
    }
    const auto is_stateful = [&](NodeId id) { return body_.nodes[id].op->traits.is_stateful; };
    const std::vector<NodeId>& ids = body_.whole_order().order();
    const bool is_new = body_.index.id_count() == 0;
    if (is_new && std::any_of(ids.begin(), ids.end(), is_stateful)) out.varint(Fields::is_stateful, 1);
    for (const std::string_view name : control_results_) out.sized(Fields::control_output, name);
    return out.take();
  }

  void add_parameters(std::uint32_t number, const std::vector<Parameter>& parameters, Encoder& out) const {
    const Repeated<std::string_view> encoded = repeated<std::string_view>(op_def_of(body_.function), number);
    const std::vector<std::string_view> stored(encoded.begin(), encoded.end());
    for (const Parameter& each : parameters)
      out.sized(number,
                each.type ? encode_argument(each.name, each.type->dtype) : std::string(stored[each.stored_index]));
  }

  // An entry of a map whose key is an argument's place.
  void renumber(Splicer& function) const {
    const std::uint64_t old = function.element().varint(MapEntry::key);
    if (old >= places_.size() || places_[static_cast<std::size_t>(old)] == kGone) return function.drop();
    function.edit([&](Splicer& entry) {
      while (entry.next() && places_[static_cast<std::size_t>(old)] != old) {
        if (entry.field().tag != varint_tag(MapEntry::key)) continue;
        entry.insert().raw(Encoder().varint(MapEntry::key, places_[static_cast<std::size_t>(old)]).bytes());
        entry.drop();
      }
    });
  }

  void restate_shapes(Splicer& function) const {
    std::vector<Shape> stored, shapes;
    if (const Result<Repeated<ShapeView>> views = make_view<AttrView>(function.element()).as_shapes()) {
      for (const ShapeView& view : *views) stored.emplace_back(view);
    }
    stored.resize(stored_inputs_);
    for (const Parameter& argument : body_.arguments)
      shapes.push_back(argument.type ? argument.type->shape : stored[argument.stored_index]);
    function.insert().entry(pb::FunctionDef::attr, "_input_shapes", encode(AttrValue::list(shapes)));
    function.drop();
  }

  const Overlay& body_;
  BodyWriter writer_;
  std::size_t stored_inputs_ = 0;
  std::vector<std::size_t> places_;  // Of each stored argument that is as it was.
  std::vector<std::string_view> control_results_;
};

/// Splices all that changed in a workspace into its draft.
class Committer final : NameWalker {
 public:
  explicit Committer(const Workspace& space) : space_(space), top_(*space.bodies[kTopLevel]), writer_(top_) {}

  Result<Draft> run() {
    Status status = space_.status;
    if (status && top_.is_changed) status = writer_.check();
    if (!status) return with_path(status.error(), space_.model().path());
    pieces_left_ = graph_piece_count(space_.draft);
    const auto change_field = [&](Splicer& meta) {
      if (meta.is(pb::MetaGraphDef::meta_info_def) && !space_.is_removed.empty())
        walk_field(meta, MessageId::meta_graph_def);
    };
    Result<Draft> draft = splice_model(
        space_.draft, [&](Splicer& graph) { change_graph(graph); }, change_field);
    return draft && (has_dropped_shapes_ || writer_.nodes().has_dropped_shapes()) ? annotate(*draft) : draft;
  }

 private:
  bool is_removed(std::string_view function) const {
    const BodyId body = space_.program.find(function);
    return body != kNoBody && !space_.has_function(body);
  }

  std::optional<std::string> rename(std::string_view name, NameKind kind, MessageId /*owner*/) override {
    if (kind == NameKind::function && is_removed(name)) return std::nullopt;
    return std::string(name);
  }

  Patchwork encode_function(const Overlay& body) {
    FunctionWriter writer(body);
    Patchwork encoded = writer.run();
    has_dropped_shapes_ = has_dropped_shapes_ || writer.has_dropped_shapes();
    return encoded;
  }

  void change_graph(Splicer& graph) {
    while (graph.next()) {
      if (graph.is(pb::GraphDef::node) && top_.is_changed) writer_.at_node(graph);
      if (!graph.is(pb::GraphDef::library)) continue;
      Splicer library(space_.draft, graph.field().body);
      change_library(library);
      if (!library.is_changed()) continue;
      const Patchwork left = library.finish();
      if (!left.is_empty() || !left.status()) graph.insert().sized(pb::GraphDef::library, left);
      graph.drop();
    }
    if (--pieces_left_ != 0) return;
    Patchwork added = top_.is_changed ? writer_.rest(pb::GraphDef::node) : Patchwork(), functions;
    for (auto id = static_cast<BodyId>(space_.program.body_count()); id < space_.bodies.size(); ++id) {
      if (space_.has_function(id))
        functions.sized(pb::FunctionDefLibrary::function, encode_function(*space_.bodies[id]));
    }
    if (!functions.is_empty()) added.sized(pb::GraphDef::library, functions);
    if (!added.is_empty()) graph.append().raw(added);
  }

  void change_library(Splicer& library) {
    while (library.next()) {
      if (!library.is(pb::FunctionDefLibrary::function)) {
        if (!walk_field(library, MessageId::function_def_library)) library.drop();
        continue;
      }
      const BodyId id = ++last_function_;
      const BodyId first = space_.program.find(space_.program.function(id).name());  // A library may repeat a function.
      const Overlay* body = space_.bodies[first].get();
      const bool is_changed = body != nullptr && body->is_changed;
      if (!space_.has_function(id) || (is_changed && id != first)) {
        library.drop();
      } else if (is_changed) {
        library.replace(encode_function(*body));
      }
    }
  }

  const Workspace& space_;
  const Overlay& top_;
  BodyWriter writer_;
  std::size_t pieces_left_ = 0;
  BodyId last_function_ = kTopLevel;
  bool has_dropped_shapes_ = false;
};

}  // namespace tfgraph_lite::detail
