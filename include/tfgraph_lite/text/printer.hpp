#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/text/line_writer.hpp"
#include "tfgraph_lite/text/parser.hpp"
#include "tfgraph_lite/view/tensor.hpp"

namespace tfgraph_lite::detail {

/// Prints verified wire bytes as libprotobuf prints the message that they parse to: fields by number and maps by key,
/// without what later fields replace. It lists the fields of each open message, and never copies their contents.
class TextPrinter {
 public:
  TextPrinter(Sink& sink, bool prints_weights) : out_(sink), prints_weights_(prints_weights) {}

  Status run(Bytes message, MessageId type) {
    print_whole(message, type);
    out_.flush();
    return out_.status();
  }

  /// What text could not carry.
  std::vector<std::string> warnings() const {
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
  // One stored field, or one stretch of a list of numbers.
  struct Item {
    const FieldInfo* field;
    Bytes body;            // For a list of numbers, whole fields.
    std::uint64_t bits;    // A number's value, or a map entry's numeric key.
    std::string_view key;  // A map entry's key.
  };

  // The order of printing. Of items that are otherwise equal, the one stored later comes later.
  struct Precedes {
    bool operator()(const Item& a, const Item& b) const {
      if (a.field != b.field) return a.field < b.field;
      if (a.field->label == Label::map) {
        if (const int order = a.key.compare(b.key); order != 0) return order < 0;
        if (a.bits != b.bits) return a.bits < b.bits;
      }
      return a.body.data() < b.body.data();
    }
  };

  // What is learnt while a message's fields are listed.
  struct Listing {
    MessageId id;
    std::size_t first;  // Its first item.
    bool is_sorted = true;
    bool has_hidden_values = false;
    const FieldInfo* member = nullptr;        // Of its oneof.
    const std::byte* member_start = nullptr;  // Members before this were cleared.
  };

  void print_whole(Bytes message, MessageId type) {
    items_.push_back({nullptr, message, 0, {}});
    print_fields(type, items_.size() - 1, items_.size(), false);
    items_.pop_back();
  }

  // Prints the message whose pieces are the bodies of these items.
  void print_fields(MessageId id, std::size_t first_piece, std::size_t end_piece, bool is_map_entry) {
    Listing listing{id, items_.size()};
    for (std::size_t piece = first_piece; piece != end_piece; ++piece) list_fields(items_[piece].body, listing);
    if (is_map_entry) list_defaults(items_[first_piece].body, listing);
    if (!listing.is_sorted) std::sort(items_.data() + listing.first, items_.data() + items_.size(), Precedes());
    if (id != MessageId::any || !print_expanded_any(listing)) print_items(listing, is_map_entry);
    if (listing.has_hidden_values) out_.comment("# values not shown");
    items_.erase(items_.begin() + static_cast<std::ptrdiff_t>(listing.first), items_.end());
  }

  void list_fields(Bytes piece, Listing& listing) {
    const MessageInfo& message = message_info(listing.id);
    Cursor cursor(piece);
    for (Field stored; cursor.next(stored);) {
      const FieldInfo* const field = message.find(stored.number());
      if (field == nullptr || !fits(*field, stored.type())) {
        Unknown& unknown = unknown_[static_cast<std::size_t>(listing.id)];
        if (unknown.count++ == 0) unknown.number = stored.number();
      } else if (!prints_weights_ && listing.id == MessageId::tensor_proto && is_payload(stored.tag)) {
        listing.has_hidden_values = true;
      } else {
        list_field(*field, stored, listing);
      }
    }
  }

  static bool is_number_list(const FieldInfo& field) { return field.is_repeated() && field.type < FieldType::bytes; }
  static bool fits(const FieldInfo& field, WireType type) {
    return type == wire_type_of(field.type) || (type == WireType::sized && is_number_list(field));
  }

  void list_field(const FieldInfo& field, const Field& stored, Listing& listing) {
    Item item{&field, stored.body, 0, {}};
    const bool is_first = items_.size() == listing.first;
    if (field.label == Label::map) {
      read_key(item);
    } else if (is_number_list(field)) {
      item.body = stored.whole();
      if (Item& last = items_.back(); !is_first && last.field == &field && last.body.end() == stored.start) {
        last.body = Bytes(last.body.data(), last.body.size() + item.body.size());
        return;
      }
    } else if (stored.type() != WireType::sized) {
      item.bits = number_in(field, stored);
    }
    if (field.oneof != 0 && listing.member != &field) {
      listing.member = &field;
      listing.member_start = stored.body.data();
    }
    if (!is_first && Precedes()(item, items_.back())) listing.is_sorted = false;
    items_.push_back(item);
  }

  static void read_key(Item& entry) {
    const FieldInfo& key = message_info(entry.field->message).fields[0];
    const Field stored = Cursor(entry.body).last(make_tag(MapEntry::key, wire_type_of(key.type)));
    if (stored.type() == WireType::sized) {
      entry.key = stored.text();
    } else {
      entry.bits = number_in(key, stored);
    }
  }

  // An entry always shows its key and value. The defaults go first, so what is stored replaces them.
  void list_defaults(Bytes entry, Listing& listing) {
    if (items_.size() == listing.first + 2 && items_[listing.first].field != items_.back().field) return;
    for (const FieldInfo& field : message_info(listing.id).fields) items_.push_back({&field, {entry.data(), 0}, 0, {}});
    listing.is_sorted = false;
  }

  // The bits that count of a field that holds one number.
  static std::uint64_t number_in(const FieldInfo& field, const Field& stored) {
    if (stored.type() == WireType::fixed32) return load_little_endian<std::uint32_t>(stored.body.data());
    if (stored.type() == WireType::fixed64) return load_little_endian<std::uint64_t>(stored.body.data());
    const bool is_narrow =
        field.type == FieldType::int32 || field.type == FieldType::uint32 || field.type == FieldType::enumeration;
    return is_narrow ? stored.value & UINT32_MAX : stored.value;
  }

  // Whether the item after this one replaces it or, for a message, goes on with it.
  bool is_followed_up(std::size_t index, std::size_t end) const {
    if (index + 1 == end) return false;
    const Item& item = items_[index];
    const Item& next = items_[index + 1];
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
      const Item& item = items_[index];
      const bool hides_zero = field.label == Label::implicit && !is_map_entry;
      if (field.type == FieldType::message) {
        out_.open(name_of(field));
        print_fields(field.message, field.label == Label::map ? index : first, index + 1, field.label == Label::map);
        out_.close();
      } else if (field.type >= FieldType::bytes) {
        if (!hides_zero || !item.body.empty()) out_.string(field, item.body.text());
      } else if (field.is_repeated()) {
        print_number_list(field, item.body);
      } else if (!hides_zero || item.bits != 0) {
        print_number(field, item.bits);
      }
    }
  }

  void print_number_list(const FieldInfo& field, Bytes fields) {
    const WireType type = wire_type_of(field.type);
    Cursor cursor(fields);
    for (Field stored; cursor.next(stored);) {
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
    print_whole(value, type);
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
    TextPrinter trial(text, true);
    trial.expands_any_ = false;
    if (!trial.run(message, type)) return false;
    return TextParser(text.take(), limits, nullptr).run(type).value_or({}) == message.text();
  }

  static constexpr std::size_t kLargestExpandedAny = std::size_t{1} << 20;

  struct Unknown {
    std::size_t count = 0;
    std::uint32_t number = 0;  // Of the first.
  };

  LineWriter out_;
  bool prints_weights_;
  bool expands_any_ = true;
  std::vector<Item> items_;  // Those of each open message, outermost first.
  Unknown unknown_[kMessageCount];
  std::size_t unusual_nans_ = 0;
};

}  // namespace tfgraph_lite::detail
