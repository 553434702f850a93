#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "tfgraph_lite/stream/detail/item_check.hpp"
#include "tfgraph_lite/stream/detail/parts.hpp"
#include "tfgraph_lite/stream/visitor.hpp"

namespace tfgraph_lite::detail {

/// Makes a callback's result a `Flow`, whatever it returns.
template <class Call>
[[gnu::always_inline]] inline Flow flow_of(const Call& call) {
  using Returned = decltype(call());
  static_assert(std::is_void_v<Returned> || std::is_same_v<Returned, Flow> || std::is_same_v<Returned, Unwanted>,
                "a visitor's callback returns void or Flow");
  if constexpr (std::is_same_v<Returned, Flow>) {
    return call();
  } else {
    call();
    return Flow::next;
  }
}

/// A node's callback. Unlike a lambda, it can be told to be inlined.
template <class V, Part kPart, bool kAsPart>
struct NodeCall {
  V* visitor;
  const NodeView& view;

  [[gnu::always_inline]] auto operator()() const {
    if constexpr (kAsPart && kPart == Part::node) {
      return visitor->node_part(view, true);
    } else if constexpr (kAsPart) {
      return visitor->function_node_part(view, true);
    } else if constexpr (kPart == Part::node) {
      return visitor->node(view);
    } else {
      return visitor->function_node(view);
    }
  }
};

template <class Returned, class Checked = void>
inline constexpr bool kIsDeclared = !std::is_same_v<Returned, Unwanted>;

/// Gives `take` each run of values in a whole node's tensor attrs, as a stream meets them in a large one.
template <class Take>
Result<Flow> for_each_payload(Cursor message, Part part, PayloadPiece& piece, const Take& take) {
  if (part == Part::attr) piece.attr = {};
  Payloads payloads{message};
  for (Payload run; part == Part::tensor && payloads.next(run);) {
    piece = {piece.node, piece.attr, run.field, run.bytes.size(), 0, run.bytes};
    if (const Flow flow = take(piece); flow != Flow::next) return flow;
  }
  if (part == Part::tensor) message = payloads.tensor;
  for (Field field; message.next(field);) {
    if (is_node(part) && field.tag == sized_tag(pb::NodeDef::name)) piece.node = field.text();
    if (part == Part::attr && field.tag == sized_tag(MapEntry::key)) piece.attr = field.text();
    const Part inner = follow_inside_node(part, field.tag);
    if (inner == Part::none) continue;
    Result<Flow> flow = for_each_payload(message.element(field), inner, piece, take);  // At most three deep.
    if (!flow || *flow != Flow::next) return flow;
  }
  if (message.failed()) return message.error().in_node(piece.node);
  return Flow::next;
}

/// The `Walker` handler that turns parts into a visitor's callbacks.
template <class V>
class Dispatcher {
  static_assert(std::is_base_of_v<Visitor, V>, "a visitor derives from tfgraph_lite::Visitor");

  // Never defined: these only name the results of the callbacks.
  static V& v();
  template <class T>
  static const T& a();

  // A callback with the wrong parameters fails in the call. Beside `using Visitor::NAME`, it fails as an overload.
  template <class Returned>
  using Owner = std::conditional_t<kIsDeclared<Returned>, Visitor, V>;
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define TFGRAPH_LITE_CALLBACK(name, arguments) \
  kIsDeclared<decltype(v().name arguments), decltype(&Owner<decltype(v().name arguments)>::name)>
  // NOLINTEND(bugprone-macro-parentheses)

  static constexpr Parts kNodes = only(Part::node, TFGRAPH_LITE_CALLBACK(node, (a<NodeView>()))) |
                                  only(Part::function_node, TFGRAPH_LITE_CALLBACK(function_node, (a<NodeView>())));
  static constexpr Parts kNodeParts =
      only(Part::node, TFGRAPH_LITE_CALLBACK(node_part, (a<NodeView>(), true))) |
      only(Part::function_node, TFGRAPH_LITE_CALLBACK(function_node_part, (a<NodeView>(), true)));

 public:
  static constexpr bool kChecksFormat = true;
  static constexpr bool kWantsPayloads = TFGRAPH_LITE_CALLBACK(payload, (a<PayloadPiece>()));
  static constexpr bool kWantsValues = TFGRAPH_LITE_CALLBACK(tensor_data, (a<TensorPiece>()));
  static constexpr bool kWantsTensors = TFGRAPH_LITE_CALLBACK(begin_tensor, (a<TensorHeader>())) || kWantsValues;
  /// The nodes that may come in parts: those of a visitor that opts in, or that wants only their payloads.
  static constexpr Parts kInParts = kNodeParts | (kWantsPayloads ? kAllNodes & ~kNodes : 0);
  /// The nodes of which nothing need fit the window but the name and the start of each tensor.
  static constexpr Parts kOnlyTensors = kWantsTensors ? kAllNodes & ~(kNodes | kInParts) : 0;
  static constexpr Parts kWanted = with_containers(
      kNodes | kInParts | kOnlyTensors | only(Part::meta_graph, TFGRAPH_LITE_CALLBACK(begin_meta_graph, ())) |
      only(Part::meta_graph, TFGRAPH_LITE_CALLBACK(end_meta_graph, ())) |
      only(Part::tag, TFGRAPH_LITE_CALLBACK(tag, (a<std::string_view>()))) |
      only(Part::signature, TFGRAPH_LITE_CALLBACK(signature, (a<SignatureView>()))) |
      only(Part::collection, TFGRAPH_LITE_CALLBACK(collection, (a<CollectionView>()))) |
      only(Part::versions, TFGRAPH_LITE_CALLBACK(versions, (a<Versions>()))) |
      only(Part::function, TFGRAPH_LITE_CALLBACK(begin_function, ())) |
      only(Part::function, TFGRAPH_LITE_CALLBACK(end_function, ())) |
      only(Part::function_name, TFGRAPH_LITE_CALLBACK(function_name, (a<std::string_view>()))) |
      only(Part::function_input, TFGRAPH_LITE_CALLBACK(function_input, (a<ArgumentView>()))) |
      only(Part::function_output, TFGRAPH_LITE_CALLBACK(function_output, (a<ArgumentView>()))) |
      only(Part::function_return, TFGRAPH_LITE_CALLBACK(function_return, (a<ReturnView>()))) |
      only(Part::function_control_return, TFGRAPH_LITE_CALLBACK(function_control_return, (a<ReturnView>()))));
#undef TFGRAPH_LITE_CALLBACK

  explicit Dispatcher(V& visitor) : visitor_(&visitor) {}

  Flow begin(Part part) {
    if (part == Part::meta_graph) return flow_of([&] { return visitor_->begin_meta_graph(); });
    return part == Part::function ? flow_of([&] { return visitor_->begin_function(); }) : Flow::next;
  }

  /// A graph may come in several pieces, so its versions are known only when its meta graph, or the input, ends.
  Flow end(Part part, bool is_root, [[maybe_unused]] bool was_skipped) {
    if (part == Part::function) return flow_of([&] { return visitor_->end_function(); });
    if (part != Part::meta_graph && !(part == Part::graph && is_root)) return Flow::next;
    if constexpr (has(kWanted, Part::versions)) {
      const Versions versions = std::exchange(versions_, {});
      if (!was_skipped && flow_of([&] { return visitor_->versions(versions); }) == Flow::stop) return Flow::stop;
    }
    return part == Part::meta_graph ? flow_of([&] { return visitor_->end_meta_graph(); }) : Flow::next;
  }

  template <Part kPart>
  [[gnu::always_inline]] Flow node(const NodeView& view) {
    return flow_of(NodeCall<V, kPart, !has(kNodes, kPart)>{visitor_, view});
  }

  Flow node_part(Part part, const NodeView& view, bool is_last) {
    if (part == Part::node) return flow_of([&] { return visitor_->node_part(view, is_last); });
    return flow_of([&] { return visitor_->function_node_part(view, is_last); });
  }

  Flow begin_tensor(const TensorHeader& header) {
    return flow_of([&] { return visitor_->begin_tensor(header); });
  }
  Flow tensor_data(const TensorPiece& piece) {
    return flow_of([&] { return visitor_->tensor_data(piece); });
  }

  Flow payload(const PayloadPiece& piece, std::uint64_t /*run_offset*/ = 0) {
    return flow_of([&] { return visitor_->payload(piece); });
  }

  /// Reports the payloads of a node that came whole.
  Result<Flow> payloads_of(const NodeView& view) {
    PayloadPiece piece;
    return for_each_payload(message_of(view), Part::node, piece, [&](const PayloadPiece& run) { return payload(run); });
  }

  /// Any other part that is delivered whole, from inside `depth` messages. A malformed one stops with a fault.
  Flow item(Part part, Cursor& message, [[maybe_unused]] unsigned depth, [[maybe_unused]] Fault& fault) {
    const std::string_view text = message.rest().text();
    if (is(part, Part::tag)) return flow_of([&] { return visitor_->tag(text); });
    if (is(part, Part::function_name)) return flow_of([&] { return visitor_->function_name(text); });
    if (is(part, Part::versions)) {
      if (merge_versions(message, versions_)) return Flow::next;
      fault.code = message.code();
      fault.offset = message.offset();
    } else if constexpr ((kWanted & kChecked) != 0) {
      if (check_item(message, schema_of(part), depth, fault)) return checked_item(part, message);
    }
    return Flow::stop;
  }

  /// Bytes that belong to no wanted part.
  static void other(Bytes /*bytes*/, std::uint64_t /*offset*/) {}

 private:
  // These are small, so they are checked whole and their views need no error paths.
  static constexpr Parts kArguments = only(Part::function_input) | only(Part::function_output);
  static constexpr Parts kReturns = only(Part::function_return) | only(Part::function_control_return);
  static constexpr Parts kChecked = only(Part::signature) | only(Part::collection) | kArguments | kReturns;

  // Known at compile time for an item that has no callback, whose code is then left out, and for the only one that has.
  [[gnu::always_inline]] static constexpr bool is(Part item, Part part) {
    return has(kWanted, part) && ((kWanted & kSmallItems) == only(part) || item == part);
  }

  static SchemaSubset schema_of([[maybe_unused]] Part part) {
    if constexpr (has(kWanted, Part::signature)) {
      if (is(part, Part::signature)) return subset_for<MessageId::meta_graph_def_signature_def_entry>();
    }
    if constexpr (has(kWanted, Part::collection)) {
      if (is(part, Part::collection)) return subset_for<MessageId::meta_graph_def_collection_def_entry>();
    }
    if constexpr ((kWanted & kArguments) != 0) {
      if (has(kArguments, part)) return subset_for<MessageId::op_def_arg_def>();
    }
    if constexpr ((kWanted & kReturns) != 0) return subset_for<MessageId::function_def_ret_entry>();
    return {};
  }

  Flow checked_item(Part part, const Cursor& message) {
    if (is(part, Part::signature))
      return flow_of([&] { return visitor_->signature(make_view<SignatureView>(message)); });
    if (is(part, Part::collection))
      return flow_of([&] { return visitor_->collection(make_view<CollectionView>(message)); });
    if (is(part, Part::function_input))
      return flow_of([&] { return visitor_->function_input(make_view<ArgumentView>(message)); });
    if (is(part, Part::function_output))
      return flow_of([&] { return visitor_->function_output(make_view<ArgumentView>(message)); });
    if (is(part, Part::function_return))
      return flow_of([&] { return visitor_->function_return(make_view<ReturnView>(message)); });
    return flow_of([&] { return visitor_->function_control_return(make_view<ReturnView>(message)); });
  }

  V* visitor_;
  Versions versions_;
};

}  // namespace tfgraph_lite::detail
