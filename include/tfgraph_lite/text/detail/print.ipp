#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/text/detail/line_writer.hpp"
#include "tfgraph_lite/text/detail/parser.hpp"
#include "tfgraph_lite/text/detail/stored_item.hpp"
#include "tfgraph_lite/text/print.hpp"
#include "tfgraph_lite/view/tensor.hpp"

namespace tfgraph_lite {

namespace detail {

/// Prints verified wire bytes as libprotobuf prints the message that they parse to: fields by number and maps by key,
/// without what later fields replace. It lists the fields of each open message, and never copies their contents.
class TextPrinter {
 public:
  TextPrinter(Bytes message, Sink& sink, bool prints_weights)
      : message_(message), out_(sink, message), prints_weights_(prints_weights) {}

  Status run(MessageId type) {
    print_message(type, message_, false);
    out_.flush();
    return out_.status();
  }

  /// What text could not carry.
  Warnings warnings() const {
    std::vector<std::string> lines;
    for (std::size_t id = 0; id < kMessageCount; ++id) {
      const auto [count, number] = unknown_[id];
      if (count == 0) continue;
      lines.push_back(concat("dropped ", count, count == 1 ? " unknown field of " : " unknown fields of ",
                             short_name(kMessages[id].name), count == 1 ? " (number " : " (such as number ", number,
                             "), which text cannot carry"));
    }
    if (unusual_nans_ != 0) {
      lines.push_back(concat("dropped the sign or payload of ", unusual_nans_, unusual_nans_ == 1 ? " NaN" : " NaNs",
                             ", which text cannot carry"));
    }
    return lines;
  }

 private:
  // What is learnt while a message's fields are listed.
  struct Listing {
    MessageId id;
    std::size_t first;  // Its first item.
    bool is_sorted = true;
    bool has_hidden_values = false;
    const FieldInfo* member = nullptr;        // Of its oneof.
    const std::byte* member_start = nullptr;  // Members before this were cleared.
  };

  // Most messages are a map's entry or hold one field, and so have nothing to put in order.
  void print_message(MessageId id, Bytes message, bool is_map_entry) {
    const MessageInfo& info = message_info(id);
    const std::byte* at = message.begin();
    if (is_map_entry) {
      Bytes key;
      Bytes value;
      if (info.fields[0].type >= FieldType::bytes && info.fields[1].type == FieldType::message &&
          take_short_field(at, message.end(), sized_tag(MapEntry::key), key) &&
          take_short_field(at, message.end(), sized_tag(MapEntry::value), value) && at == message.end()) {
        out_.string(info.fields[0], key.text());
        return print_sub_message(info.fields[1], value);
      }
    } else if (message.empty()) {
      return;
    } else if (const Field stored = take_field(at, message.end());
               at == message.end() && id != MessageId::tensor_proto) {
      if (const FieldInfo* const field = field_for(info, stored)) return print_item(item_for(*field, stored), false);
    }
    items_.push_back({nullptr, message, 0, {}});
    print_pieces(id, items_.size() - 1, items_.size(), is_map_entry);
    items_.pop_back();
  }

  [[gnu::always_inline]] void print_sub_message(const FieldInfo& field, Bytes message) {
    out_.open(field);
    print_message(field.message, message, field.label == Label::map);
    out_.close();
  }

  // Prints the message whose pieces are the bodies of these items.
  [[gnu::noinline]] void print_pieces(MessageId id, std::size_t first_piece, std::size_t end_piece, bool is_map_entry) {
    Listing listing{id, items_.size()};
    for (std::size_t piece = first_piece; piece != end_piece; ++piece) list_fields(items_[piece].body, listing);
    if (is_map_entry) list_defaults(items_[first_piece].body, listing);
    if (!listing.is_sorted) std::sort(items_.data() + listing.first, items_.data() + items_.size(), PrintOrder());
    if (id != MessageId::any || !print_expanded_any(listing)) print_items(listing, is_map_entry);
    if (listing.has_hidden_values) out_.comment("# values not shown");
    while (items_.size() > listing.first) items_.pop_back();
  }

  void list_fields(Bytes piece, Listing& listing) {
    const MessageInfo& message = message_info(listing.id);
    for (const std::byte* at = piece.begin(); at != piece.end();) {
      const Field stored = take_field(at, piece.end());
      const FieldInfo* const field = field_for(message, stored);
      if (field == nullptr) {
        Unknown& unknown = unknown_[static_cast<std::size_t>(listing.id)];
        if (unknown.count++ == 0) unknown.number = stored.number();
      } else if (!prints_weights_ && listing.id == MessageId::tensor_proto && is_payload(stored.tag)) {
        listing.has_hidden_values = true;
      } else {
        list_item(item_for(*field, stored), listing);
      }
    }
  }

  [[gnu::always_inline]] void list_item(StoredItem item, Listing& listing) {
    const FieldInfo& field = *item.field;
    if (field.label == Label::map) read_key(item);
    if (field.oneof != 0 && listing.member != &field) {
      listing.member = &field;
      listing.member_start = item.body.data();
    }
    if (items_.size() != listing.first) {
      StoredItem& last = items_.back();
      if (last.field == &field && is_number_list(field) && last.body.end() == item.body.begin()) {
        last.body = Bytes(last.body.data(), last.body.size() + item.body.size());
        return;
      }
      if (listing.is_sorted && PrintOrder()(item, last)) listing.is_sorted = false;
    }
    items_.push_back(item);
  }

  // An entry always shows its key and value. The defaults go first, so what is stored replaces them.
  void list_defaults(Bytes entry, Listing& listing) {
    if (items_.size() == listing.first + 2 && items_[listing.first].field != items_.back().field) return;
    for (const FieldInfo& field : message_info(listing.id).fields) items_.push_back({&field, {entry.data(), 0}, 0, {}});
    listing.is_sorted = false;
  }

  // Whether the item after this one replaces it or, for a message, goes on with it.
  bool is_followed_up(std::size_t index, std::size_t end) const {
    if (index + 1 == end) return false;
    const StoredItem& item = items_[index];
    const StoredItem& next = items_[index + 1];
    if (next.field != item.field) return false;
    return !item.field->is_repeated() ||
           (item.field->label == Label::map && next.key == item.key && next.bits == item.bits);
  }

  void print_items(const Listing& listing, bool is_map_entry) {
    const std::size_t end = items_.size();
    for (std::size_t index = listing.first; index != end && out_.status(); ++index) {
      const FieldInfo& field = *items_[index].field;
      if (field.oneof != 0 && items_[index].body.data() < listing.member_start) continue;
      const std::size_t first = index;
      while (is_followed_up(index, end)) ++index;
      if (index != first && field.type == FieldType::message && field.label != Label::map) {
        out_.open(field);
        print_pieces(field.message, first, index + 1, false);
        out_.close();
      } else {
        print_item(items_[index], is_map_entry);
      }
    }
  }

  // `item` may move once a message is being printed.
  [[gnu::always_inline]] void print_item(const StoredItem& item, bool is_in_map_entry) {
    const FieldInfo& field = *item.field;
    if (field.type == FieldType::message) return print_sub_message(field, item.body);
    const bool hides_zero = field.label == Label::implicit && !is_in_map_entry;
    if (field.type >= FieldType::bytes) {
      if (!hides_zero || !item.body.empty()) out_.string(field, item.body.text());
    } else if (field.is_repeated()) {
      print_number_list(field, item.body);
    } else if (!hides_zero || item.bits != 0) {
      print_number(field, item.bits);
    }
  }

  void print_number_list(const FieldInfo& field, Bytes fields) {
    const WireType type = wire_type_of(field.type);
    for (const std::byte* next = fields.begin(); next != fields.end();) {
      const Field stored = take_field(next, fields.end());
      if (stored.type() == WireType::varint) print_number(field, stored.value);
      for (const std::byte* at = stored.body.begin(); at != stored.body.end() && out_.status();) {
        std::uint64_t bits = 0;
        if (type == WireType::varint) {
          read_varint(at, stored.body.end(), bits);
        } else {
          bits =
              type == WireType::fixed32 ? load_little_endian<std::uint32_t>(at) : load_little_endian<std::uint64_t>(at);
          at += type == WireType::fixed32 ? 4 : 8;
        }
        print_number(field, bits);
      }
    }
  }

  void print_number(const FieldInfo& field, std::uint64_t bits) {
    if (field.type == FieldType::float32 || field.type == FieldType::float64) {
      const bool is_double = field.type == FieldType::float64;
      if (is_nan(bits, is_double) && bits != plain_nan(is_double)) ++unusual_nans_;
    }
    out_.number(field, bits);
  }

  // Only where that gives the same bytes back, since whoever reads an `Any` sees its bytes.
  [[gnu::noinline]] bool print_expanded_any(const Listing& any) {
    std::string_view url;
    Bytes value;
    for (std::size_t index = any.first; index != items_.size(); ++index) {
      if (items_[index].field->number == pb::Any::type_url) url = items_[index].body.text();
      if (items_[index].field->number == pb::Any::value) value = items_[index].body;
    }
    const MessageId type = message_at_url(url);
    if (!expands_any_ || type == MessageId::none || value.empty() || !survives_text(value, type)) return false;
    out_.open(concat('[', url, ']'));
    expands_any_ = false;
    print_message(type, value, false);
    expands_any_ = true;
    out_.close();
    return true;
  }

  bool survives_text(Bytes message, MessageId type) const {
    Limits limits;
    if (out_.depth() >= limits.max_depth) return false;
    limits.max_depth -= out_.depth() + 1;
    limits.max_model_bytes = kLargestExpandedAny;
    if (!verify_message(Cursor(message), type, limits)) return false;
    StringSink text;
    TextPrinter trial(message, text, true);
    trial.expands_any_ = false;
    if (!trial.run(type)) return false;
    const Result<std::string> again = TextParser(text.take(), limits, nullptr).run(type);
    return again && *again == message.text();
  }

  static constexpr std::size_t kLargestExpandedAny = std::size_t{1} << 20;

  struct Unknown {
    std::size_t count = 0;
    std::uint32_t number = 0;  // Of the first.
  };

  Bytes message_;
  LineWriter out_;
  bool prints_weights_;
  bool expands_any_ = true;
  Array<StoredItem> items_;  // Those of each open message, outermost first.
  Unknown unknown_[kMessageCount];
  std::size_t unusual_nans_ = 0;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Warnings> print_text(const ModelView& model, Sink& sink, const TextOptions& options) {
  detail::TextPrinter printer(model.bytes(), sink, options.with_weights);
  if (Status status = printer.run(detail::root_message(model.format())); !status) return status.error();
  return printer.warnings();
}

TFGRAPH_LITE_DEFINE Result<std::string> to_text(const NodeView& node, const TextOptions& options) {
  StringSink text;
  Status status = detail::verify_message(detail::message_of(node), detail::MessageId::node_def);
  if (status) status = detail::TextPrinter(node.bytes(), text, options.with_weights).run(detail::MessageId::node_def);
  if (!status) return detail::with_node(status.error(), node.name());
  return text.take();
}

}  // namespace tfgraph_lite
