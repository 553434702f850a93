#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/stream/detail/format_check.hpp"
#include "tfgraph_lite/stream/detail/large_node.hpp"
#include "tfgraph_lite/stream/detail/parts.hpp"
#include "tfgraph_lite/stream/detail/tensor_reader.hpp"
#include "tfgraph_lite/stream/detail/usual_nodes.hpp"
#include "tfgraph_lite/stream/detail/window.hpp"
#include "tfgraph_lite/stream/visitor.hpp"

namespace tfgraph_lite::detail {

/// The one state machine behind `visit` and every stream. Between chunks it is either inside a field's header, which
/// it holds, or inside a field's body, whose bytes it sends where `mode_` says. `Dispatcher` shows what a handler has.
///
/// What the handler is told depends on the input and the window, never on where the chunks end.
template <class Handler>
class Walker {
 public:
  static constexpr std::uint64_t kEndless = ~std::uint64_t{0};

  /// Nodes of up to `whole_size` bytes are delivered with their payloads.
  Walker(Format format, const Window& window, std::size_t whole_size, const Handler& handler, const Limits& limits)
      : root_(root_part(format)),
        window_(window),
        handler_(handler),
        whole_size_(whole_size),
        tensors_(handler, limits) {}

  /// For a container that was told by content, which needs no second opinion.
  void trust_format() { format_check_.pass(); }

  // These two are inlined, so that a caller pays only for as much of the `Status` as it reads.
  [[gnu::always_inline]] Status feed(Bytes chunk) {
    walk(chunk.begin(), chunk.end());
    return status();
  }

  [[gnu::always_inline]] Status finish() {
    end_input();
    return status();
  }

  bool is_done() const { return is_done_; }

 private:
  enum class Mode : std::uint8_t {
    pass,     // To the window inside a large node, and elsewhere to `Handler::other`.
    skip,     // Nowhere.
    gather,   // To the window, to be delivered as `item_`.
    payload,  // To `Handler::payload` and `tensors_`, and to the window if the tensor is small.
  };

  static constexpr unsigned kMaxDepth = 9;  // From a SavedModel down to a tensor in a function's node.

  // For the parts that a walk meets. Where the handler wants no nodes, these leave out all the code for them.
  static constexpr bool kWantsNodes = (Handler::kWanted & kAllNodes) != 0;
  static constexpr bool is_wanted_node(Part part) { return kWantsNodes && is_node(part); }
  static constexpr bool is_in_node(Part part) { return kWantsNodes && !is_container(part); }

  static constexpr bool kWantsRuns = Handler::kWantsPayloads || Handler::kWantsTensors;
  static constexpr bool kHasHotLoop = kFastPaths && kWantsNodes && !kWantsRuns;

  using Tensors = std::conditional_t<Handler::kWantsTensors, TensorReader<Handler>, NoTensorReader>;

  Part top() const { return parts_[depth_ - 1]; }
  bool in_large_node() const { return is_in_node(top()); }

  [[gnu::always_inline]] Status status() const { return Access::make<Status>(fault_); }

  [[gnu::noinline]] void walk(const std::byte* at, const std::byte* end) {
    if (depth_ == 0) open(root_, kEndless);
    while (at != end && !is_done_) {
      const Bytes rest(at, distance(at, end));
      at += left_ != 0 ? take_body(rest) : take_fields(rest);
      while (left_ == 0 && offset_ == ends_[depth_ - 1] && !is_done_) close();
    }
  }

  void end_input() {
    walk(nullptr, nullptr);  // An empty input has a root too.
    if (is_done_) return;
    if (depth_ > 1 || left_ != 0 || held_ != 0 || groups_ != 0) {
      fault_.needed = depth_ > 1 ? ends_[1] : left_ != 0 ? offset_ + left_ : 0;
      fault_.offset = offset_ + held_;
      fault_.code = Errc::truncated;
    } else if (!format_check_.is_passed()) {
      fault_.code = Errc::wrong_format;
    } else {
      handler_.end(root_, true, false);
    }
    is_done_ = true;
  }

  void fail(Errc code, std::uint64_t offset) {
    fault_.code = code;
    fault_.offset = offset;
    if (in_large_node()) fault_.node = large_.name(window_);
    is_done_ = true;
  }

  void fail_for_format() {
    fault_.code = Errc::wrong_format;
    is_done_ = true;
  }

  void fail_for_window(Part part) {
    fault_.needed = window_.size() * (has(Handler::kInParts, part) ? 2 : 1);  // A part is promised half of a window.
    fail(Errc::window_too_small, large_.offset());
    fault_.node = large_.name(window_);
  }

  // The error outlives the chunk, so a stream keeps the name in its window.
  void fail_in_node(Errc code, std::uint64_t offset, std::string_view name) {
    fail(code, offset);
    fault_.node = name;
    if (window_.limit() == 0) return;
    window_.clear();
    window_.append(name);
    fault_.node = window_.bytes().text();
  }

  std::size_t take_fields(Bytes rest) {
    if constexpr (kHasHotLoop) {
      if (held_ == 0 && groups_ == 0 && format_check_.is_passed() &&
          (top() == Part::graph || top() == Part::function)) {
        UsualNodes nodes(rest.subspan(0, at_most(ends_[depth_ - 1] - offset_, rest)), offset_, whole_size_);
        const Flow flow = deliver_nodes(top() == Part::graph ? Part::node : Part::function_node, nullptr, nodes);
        const std::size_t taken = distance(rest.begin(), nodes.at());
        offset_ += taken;
        obey(flow);
        if (taken != 0) return taken;
      }
    }
    return take_header(rest);
  }

  // Delivers `first`, if there is one, and then `others`.
  Flow deliver_nodes(Part part, const NodeView* first, UsualNodes& others) {
    if constexpr (has(Handler::kWanted, Part::node)) {
      if (part == Part::node) return hot_loop<Part::node, pb::GraphDef::node>(first, others);
    }
    if constexpr (has(Handler::kWanted, Part::function_node)) {
      if (part == Part::function_node) return hot_loop<Part::function_node, pb::FunctionDef::node_def>(first, others);
    }
    return Flow::next;
  }

  // Every whole node goes through here, since compilers are readiest to inline a callback that has one caller.
  template <Part kPart, std::uint32_t kNumber>
  [[gnu::noinline]] Flow hot_loop(const NodeView* first, UsualNodes& others) {
    Handler handler = handler_;  // Copies stay in registers.
    UsualNodes nodes = others;
    NodeView node = first != nullptr ? *first : NodeView();
    Flow flow = Flow::next;
    bool is_read = first != nullptr;
    while (flow == Flow::next && (is_read || nodes.next(kNumber, node))) {
      flow = handler.template node<kPart>(node);
      is_read = false;
    }
    others = nodes;
    return flow;
  }

  Flow deliver_node(Part part, const NodeView& node) {
    if constexpr (kHasHotLoop) {
      UsualNodes none;
      return deliver_nodes(part, &node, none);
    } else {
      return part == Part::node ? handler_.template node<Part::node>(node)
                                : handler_.template node<Part::function_node>(node);
    }
  }

  static std::size_t at_most(std::uint64_t count, Bytes rest) {
    return count < rest.size() ? static_cast<std::size_t>(count) : rest.size();
  }

  std::size_t take_header(Bytes rest) {
    const std::size_t before = held_;
    const std::size_t copied = at_most(kMaxHeaderSize - before, rest);
    copy_down(header_ + before, rest.data(), copied);
    const std::byte* header_end = header_;
    Header header;
    const Errc code = read_header(header_end, header_ + before + copied, header);
    const Bytes encoded(header_, distance<std::byte>(header_, header_end));
    held_ = static_cast<std::uint8_t>(code == Errc::truncated ? encoded.size() : 0);
    if (code == Errc::truncated) return copied;

    const std::size_t taken = encoded.size() - before;
    const bool fits = encoded.size() + header.body_size <= ends_[depth_ - 1] - offset_;
    if (code != Errc::ok || !fits) {
      fail(code != Errc::ok ? code : Errc::bad_length, offset_);
      return taken;
    }
    offset_ += encoded.size();
    left_ = header.body_size;
    mode_ = Mode::pass;
    if (in_large_node()) {
      begin_field_in_node(header, encoded);
    } else {
      begin_field(header, encoded);
    }
    return taken;
  }

  // Counts the nesting of groups, which are all unknown fields. True for a field that is one or is inside one.
  bool track_groups(const Header& header, Bytes encoded) {
    const bool was_inside = groups_ != 0;
    if (header.type() == WireType::start_group) ++groups_;
    if (header.type() == WireType::end_group && groups_-- == 0) fail(Errc::bad_group, offset_ - encoded.size());
    return was_inside || groups_ != 0;
  }

  void begin_field(const Header& header, Bytes encoded) {
    if (depth_ == 1 && !format_check_.take_field(root_, header.tag, has(Handler::kWanted, Part::node))) {
      return fail_for_format();
    }
    const Part part = track_groups(header, encoded) ? Part::none : follow<Handler::kWanted>(top(), header.tag);
    if (part == Part::none) {
      handler_.other(encoded, offset_ - encoded.size());
    } else if (is_container(part)) {
      open(part, offset_ + left_);
    } else {
      begin_item(part);
    }
  }

  void begin_item(Part part) {
    large_.begin(window_, offset_);  // For a small item too, so that all are delivered in one way.
    item_ = part;
    if constexpr (Handler::kWantsTensors) tensors_.open(Part::node, 0);
    if (is_wanted_node(part) && left_ > whole_size_) return open(part, offset_ + left_);
    mode_ = Mode::gather;
    if (left_ == 0) deliver_window(part, true);
  }

  void begin_field_in_node(const Header& header, Bytes encoded) {
    const Part parent = top();
    if (is_node(parent) && groups_ == 0) {
      if (parent == Part::node && !format_check_.take_large_field(header, !has(Handler::kOnlyTensors, parent))) {
        return fail_for_format();
      }
      if (has(Handler::kInParts, parent) && LargeNode::is_full_before(window_, header, encoded)) {
        deliver_window(parent, false);
        if (is_done_ || mode_ == Mode::skip) return;
      }
    }
    if constexpr (Handler::kWantsTensors) {
      if (groups_ == 0 && tensors_.is_too_late_for(parent, header.tag))
        return fail(Errc::out_of_order, large_.offset());
      if (groups_ == 0 && has(Handler::kOnlyTensors, parent)) large_.keep_name(window_, header);
    }
    const bool is_unknown = track_groups(header, encoded);
    if (is_done_) return;  // The error points into the window, which must not move.
    if (const Part inner = is_unknown ? Part::none : follow_inside_node(parent, header.tag); inner != Part::none) {
      large_.open(window_, inner, header, encoded);
      if constexpr (Handler::kWantsTensors) tensors_.open(inner, window_.size());
      open(inner, offset_ + left_);
    } else if (!is_unknown && parent == Part::tensor && is_payload(header.tag)) {
      begin_payload(header, encoded);
    } else {
      large_.copy_header(window_, is_unknown ? Part::none : parent, header, encoded);
    }
  }

  void begin_payload(const Header& header, Bytes encoded) {
    if (large_.keeps_values()) {
      window_.append(encoded);
    } else {
      large_.drop_values();
    }
    mode_ = Mode::payload;
    if constexpr (kWantsRuns) {
      payload_field_ = static_cast<PayloadField>(header.number());
      const Bytes in_header = header.type() == WireType::varint ? after_tag(encoded) : Bytes();
      payload_size_ = left_ + in_header.size();
      if constexpr (Handler::kWantsTensors) {
        if (!large_.keeps_values()) begin_tensor_run();
      }
      if (left_ == 0 && !is_done_) deliver_payload(in_header);
    }
  }

  void begin_tensor_run() {
    if (!tensors_.is_begun()) {
      for (const Part part : {Part::attr, Part::attr_value, Part::tensor}) large_.write_length(window_, part);
      begin_tensor_in_window(false);
    }
    tensors_.begin_run(payload_field_, payload_size_);
  }

  void begin_tensor_in_window(bool is_attr_whole) {
    if (window_.overflowed()) return fail_for_window(item_);
    tensors_.begin(large_.name(window_), item_, window_.bytes().subspan(tensors_.attr_start()),
                   is_attr_whole ? Tensors::Seen::attr : Tensors::Seen::start_of_tensor);
    is_done_ = tensors_.is_stopped();
  }

  void end_tensor(std::string_view node) {
    const Errc code = tensors_.end();
    is_done_ = tensors_.is_stopped();
    if (code != Errc::ok) fail_in_node(code, large_.offset(), node);
  }

  void end_large_attr() {
    if (!tensors_.has_tensor()) return;
    if (!tensors_.is_begun()) begin_tensor_in_window(true);
    if (!is_done_) end_tensor(large_.name(window_));
  }

  void deliver_tensors(const NodeView& whole) {
    Cursor fields = message_of(whole);
    for (Field field; !is_done_ && fields.next_in_piece(field);) {
      if (field.tag != sized_tag(pb::NodeDef::attr)) continue;
      tensors_.begin(whole.name(), item_, field.body, Tensors::Seen::node);
      end_tensor(whole.name());
    }
  }

  std::size_t take_body(Bytes rest) {
    const Bytes piece(rest.data(), at_most(left_, rest));
    offset_ += piece.size();
    left_ -= piece.size();
    if (mode_ == Mode::gather) {
      gather(piece);
    } else if (mode_ == Mode::payload) {
      if (large_.keeps_values()) window_.append(piece);
      deliver_payload(piece);
    } else if (mode_ == Mode::pass) {
      if (in_large_node()) {
        window_.append(piece);
      } else {
        handler_.other(piece, offset_ - piece.size());
      }
    }
    return piece.size();
  }

  void gather(Bytes piece) {
    if (left_ == 0 && window_.size() == 0 && piece.size() <= whole_size_) return deliver(item_, piece, true);
    window_.append(piece);
    if (left_ == 0) deliver_window(item_, true);
  }

  void deliver_payload([[maybe_unused]] Bytes piece) {
    if constexpr (Handler::kWantsTensors) {
      tensors_.take(piece, left_ == 0);
      is_done_ = tensors_.is_stopped();
      if (is_done_) return;
    }
    if constexpr (Handler::kWantsPayloads) {
      if (window_.overflowed()) return;  // Its node's name may be lost, and the node is about to fail.
      const std::uint64_t position = payload_size_ - left_ - piece.size();
      const PayloadPiece whole{
          large_.name(window_), large_.key(window_), payload_field_, payload_size_, position, piece};
      obey(handler_.payload(whole, offset_ + left_ - payload_size_));
    }
  }

  void deliver_window(Part part, bool is_last) {
    window_.overflowed() ? fail_for_window(part) : deliver(part, window_.bytes(), is_last);
  }

  // Delivers an item that has just ended, or a part of a node.
  void deliver(Part part, Bytes body, bool is_last) {
    Cursor message(body, large_.offset());
    if constexpr ((Handler::kWanted & kSmallItems) != 0) {
      if (!is_wanted_node(part)) return obey(handler_.item(part, message, depth_, fault_));
    }
    NodeView node;
    if (!Access::read(node, message)) return fail_in_node(message.code(), message.offset(), node.name());
    if (part == Part::node) format_check_.take_op(node.op());
    if constexpr (Handler::kWantsTensors) {
      if (mode_ == Mode::gather) deliver_tensors(node);
      if (is_done_) return;
    }
    if constexpr (Handler::kWantsPayloads) {
      const Result<Flow> flow = mode_ == Mode::gather ? handler_.payloads_of(node) : Flow::next;
      if (!flow || *flow != Flow::next) return obey(flow);
    }
    const bool is_whole = is_last && !large_.is_in_parts();
    const Flow flow = is_whole ? deliver_node(part, node) : handler_.node_part(part, node, is_last);
    if (Handler::kInParts != 0 && !is_last) large_.keep_head(window_, node);
    obey(flow);
  }

  void open(Part part, std::uint64_t end) {
    parts_[depth_] = part;
    ends_[depth_++] = end;
    left_ = 0;
    obey(handler_.begin(part));
  }

  void close() {
    if (groups_ != 0) return fail(Errc::bad_group, offset_);
    const Part part = parts_[--depth_];
    if (!is_in_node(part)) {
      is_done_ = handler_.end(part, false, false) == Flow::stop;
    } else if (is_node(part)) {
      if (!has(Handler::kOnlyTensors, part)) deliver_window(part, true);
    } else {
      if constexpr (Handler::kOnlyTensors != kAllNodes) large_.mark_left_out(window_, part);
      large_.write_length(window_, part);
      if constexpr (Handler::kWantsTensors) {
        if (part == Part::attr) end_large_attr();
      }
    }
  }

  void obey(const Result<Flow>& flow) {
    flow ? obey(*flow) : fail_in_node(flow.error().code(), flow.error().offset(), flow.error().node());
  }
  // Inlined, so that `skip` is left out for a visitor whose callbacks all return `void`.
  [[gnu::always_inline]] void obey(Flow flow) {
    if (flow != Flow::next) flow == Flow::skip ? skip() : void(is_done_ = true);
  }

  // Leaves the innermost function, meta graph or root, and passes over what remains of it.
  void skip() {
    format_check_.pass();
    while (depth_ > 1 && top() != Part::function && top() != Part::meta_graph) --depth_;
    const bool is_root = depth_ == 1;
    is_done_ = handler_.end(top(), is_root, true) == Flow::stop || is_root;
    left_ = ends_[depth_ - 1] - offset_;
    mode_ = Mode::skip;
    if (!is_root) --depth_;
  }

  // The smallest and busiest come first, where a Cortex-M reaches them with its short instructions.
  std::uint8_t depth_ = 0, held_ = 0;
  bool is_done_ = false;
  Mode mode_ = Mode::pass;
  Part root_, item_ = Part::none;
  FormatCheck format_check_;
  PayloadField payload_field_ = PayloadField::tensor_content;
  Part parts_[kMaxDepth];  // The parts that are open, outermost first.
  LargeNode large_;
  Window window_;
  Handler handler_;
  std::size_t whole_size_;
  std::uint64_t offset_ = 0;  // Of the next byte, or of the header that is held.
  std::uint64_t left_ = 0;    // Of the current field's body.
  std::uint64_t groups_ = 0;
  std::uint64_t payload_size_ = 0;
  Fault fault_;
  std::uint64_t ends_[kMaxDepth];  // Of the parts that are open.
  std::byte header_[kMaxHeaderSize];
  Tensors tensors_;
};

}  // namespace tfgraph_lite::detail
