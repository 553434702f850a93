#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/text/detail/numbers.hpp"
#include "tfgraph_lite/text/detail/strings.hpp"

namespace tfgraph_lite::detail {

/// Transcodes text to wire bytes in one pass. Fields keep their order; as libprotobuf would, it packs lists of numbers
/// and leaves out defaults. It recurses once for each level of nesting, which `Limits` bounds.
class TextParser {
 public:
  TextParser(std::string_view text, const Limits& limits, Warnings* warnings)
      : in_(text),
        largest_(static_cast<std::size_t>(std::min(limits.max_model_bytes, Limits().max_model_bytes))),
        levels_left_(std::min(limits.max_depth, Limits().max_depth)),
        out_(std::min(text.size(), largest_)),
        warnings_(warnings),
        limits_(limits) {}

  Result<std::string> run(MessageId root) {
    if (!read_fields(root, false, '\0')) return in_.error();
    return out_.take();
  }

  const char* odd_escape() const { return in_.odd_escape(); }

 private:
  // A message that is being read.
  struct Message {
    Message(MessageId type, bool is_entry) : fields(message_info(type).fields), id(type), is_map_entry(is_entry) {}

    Span<const FieldInfo> fields;
    MessageId id;
    bool is_map_entry;                  // Its key and value count as set even if they are zero.
    std::uint32_t given = 0;            // A bit for each field that is set and cannot be repeated.
    const FieldInfo* member = nullptr;  // Of its oneof.
    const FieldInfo* packed = nullptr;  // The list whose run is open, and where that starts.
    std::size_t packed_start = 0;

    std::uint32_t bit_of(const FieldInfo& field) const { return std::uint32_t{1} << (&field - fields.data()); }
  };

  // Up to and with `closer`, or to the end of the text if that is 0.
  bool read_fields(MessageId type, bool is_map_entry, char closer) {
    Message message(type, is_map_entry);
    const std::size_t start = out_.size();
    while (closer != '\0' ? !in_.take(closer) : !in_.is_at_end()) {
      const std::size_t finished = out_.size();
      if (!read_field(message, closer) || !check_size()) return blame_node(message, start, finished);
      if (in_.peek() == ';' || in_.peek() == ',') in_.take(in_.peek());
    }
    close_packed(message);
    return check_size();
  }

  [[gnu::always_inline]] bool read_field(Message& message, char closer) {
    const FieldInfo* const field = find_named(message.fields, in_.rest());
    if (field == nullptr) {
      const bool is_expanded_any = message.id == MessageId::any && in_.peek() == '[';
      return is_expanded_any ? read_expanded_any(message) : refuse_name(message, closer);
    }
    if ((message.given & message.bit_of(*field)) != 0 || (field->oneof != 0 && message.member != nullptr)) {
      return refuse_second(message, *field);
    }
    in_.step_to(in_.at() + name_of(*field).text.size());
    if (field->oneof != 0) message.member = field;
    if (field != message.packed) close_packed(message);
    if (!in_.take(':') && field->type != FieldType::message) return in_.fail_expecting("':'", field->name);
    const bool is_list = field->is_repeated() && in_.take('[');
    if (is_list && in_.take(']')) return true;
    do {
      if (!read_value(message, *field)) return false;
    } while (is_list && check_size() && in_.take(','));
    return !is_list || (check_size() && (in_.take(']') || in_.fail_expecting("',' or ']'", field->name)));
  }

  [[gnu::always_inline]] bool read_value(Message& message, const FieldInfo& field) {
    const std::size_t start = out_.size();
    bool is_zero = false;
    if (field.type == FieldType::message) {
      if (!read_message(field, field.message)) return false;
    } else if (wire_type_of(field.type) == WireType::sized) {
      if (!read_string(field, is_zero)) return false;
    } else if (!read_number(message, field, is_zero)) {
      return false;
    }
    if (is_zero && field.label == Label::implicit && !message.is_map_entry) {
      out_.cut_to(start);
    } else if (!field.is_repeated()) {
      message.given |= message.bit_of(field);
    }
    return true;
  }

  [[gnu::always_inline]] bool read_message(const FieldInfo& field, MessageId type) {
    const char closer = in_.peek() == '<' ? '>' : '}';
    if (levels_left_ == 0) return refuse_depth();
    if (!in_.take(closer == '>' ? '<' : '{')) return in_.fail_expecting("'{'", field.name);
    const std::size_t body = out_.open(field.number);
    --levels_left_;
    if (!read_fields(type, field.label == Label::map, closer)) return false;
    ++levels_left_;
    out_.close(body);
    return true;
  }

  [[gnu::always_inline]] bool read_string(const FieldInfo& field, bool& is_empty) {
    if (!StringReader::is_quote(in_.peek())) return in_.fail_expecting("a string in quotes", field.name);
    const char* const place = in_.at();
    const std::size_t body = out_.open(field.number);
    StringReader reader(in_, out_);
    if (!reader.read()) return refuse_string(field);
    if (reader.had_special() && field.type == FieldType::string && !is_utf8(out_.from(body))) {
      in_.fail(place, "this string is not UTF-8; save the file as UTF-8", Errc::bad_utf8);
      return refuse_string(field);
    }
    is_empty = out_.size() == body;
    out_.close(body);
    return true;
  }

  [[gnu::always_inline]] bool read_number(Message& message, const FieldInfo& field, bool& is_zero) {
    std::uint64_t bits = 0;
    if (!NumberReader(in_, field).read(bits)) return false;
    if (field.label != Label::packed) {
      out_.add_varint(make_tag(field.number, wire_type_of(field.type)));
    } else if (message.packed == nullptr) {
      message.packed = &field;
      message.packed_start = out_.open(field.number);
    }
    out_.add_number(wire_type_of(field.type), bits);
    is_zero = bits == 0;
    return true;
  }

  void close_packed(Message& message) {
    if (message.packed != nullptr) out_.close(message.packed_start);
    message.packed = nullptr;
  }

  // [type.googleapis.com/tensorflow.AssetFileDef] { ... }
  [[gnu::noinline]] bool read_expanded_any(Message& any) {
    const char* const place = in_.at();
    if (any.given != 0) return in_.fail(place, "this Any already has a value");
    std::string url;
    if (!read_type_url(url)) return false;
    in_.take(':');
    const std::size_t url_body = out_.open(pb::Any::type_url);
    out_.add(url);
    out_.close(url_body);
    any.given = any.bit_of(any.fields[0]);
    const MessageId type = message_at_url(url);
    if (type == MessageId::none) return skip_unknown_any(url, place);
    const FieldInfo& value = any.fields[1];
    const std::size_t start = out_.size();
    if (!read_message(value, type)) return false;
    const bool is_empty = out_.size() == start + 2;
    if (is_empty) out_.cut_to(start);
    if (!is_empty) any.given |= any.bit_of(value);
    return true;
  }

  bool read_type_url(std::string& url) {
    do {
      if (!url.empty()) url += in_.peek();
      in_.take(in_.peek());
      const std::string_view part = in_.take_name();
      if (part.empty()) return in_.fail_expecting("the URL of a type");
      url += part;
    } while (in_.peek() == '.' || in_.peek() == '/');
    return in_.take(']') || in_.fail_expecting("']'");
  }

  // Without the type's schema, its fields' names cannot be turned into numbers.
  bool skip_unknown_any(const std::string& url, const char* place) {
    const std::string type = concat("the type ", in_quotes(url), " is not in TensorFlow's schema");
    if (warnings_ == nullptr) return in_.fail(place, type, Errc::unsupported);
    if (in_.peek() != '{' && in_.peek() != '<') return in_.fail_expecting("'{'");
    const std::size_t kept = out_.size();
    std::string closers;
    do {
      const char c = in_.peek();
      if (StringReader::is_quote(c)) {
        if (!StringReader(in_, out_).read()) return false;
        continue;
      }
      const bool closes = c == '}' || c == '>' || c == ']';
      if (c < ' ' || c == '#' || (closes && c != closers.back()))
        return in_.fail_expecting(in_quotes({&closers.back(), 1}));
      if (closes) closers.pop_back();
      if (c == '{' || c == '<' || c == '[') closers += c == '{' ? '}' : c == '<' ? '>' : ']';
      in_.take(c);
    } while (!closers.empty());
    out_.cut_to(kept);
    const std::string warning = type + ", so each Any of that type was read without its contents";
    if (warnings_->size() < kMostWarnings && !is_in(warning, *warnings_)) warnings_->push_back(warning);
    return true;
  }

  bool check_size() { return out_.size() <= largest_ || refuse_size(); }

  [[gnu::noinline]] bool refuse_size() {
    return in_.fail(in_.at(), past_size_limit("its binary form is too large", limits_), Errc::too_large);
  }
  [[gnu::noinline]] bool refuse_depth() { return in_.fail(in_.at(), past_depth_limit(limits_), Errc::too_deep); }

  [[gnu::noinline]] bool refuse_name(const Message& message, char closer) {
    const std::string_view name = in_.take_name();
    const std::string_view type = short_name(message_info(message.id).name);
    if (!name.empty()) {
      return in_.fail_at_token(name.data(),
                               concat(type, " has no field ", in_quotes(name), nearest_named(message.fields, name)));
    }
    return in_.fail_expecting(concat("a field of ", type, closer != '\0' ? " or " + in_quotes({&closer, 1}) : ""));
  }

  [[gnu::noinline]] bool refuse_second(const Message& message, const FieldInfo& field) {
    const char* const place = in_.at();
    const std::string_view type = short_name(message_info(message.id).name);
    if (field.oneof == 0 || message.member == &field) {
      return in_.fail_at_token(place, concat(in_quotes(field.name), " is given twice in one ", type));
    }
    return in_.fail_at_token(place, concat(in_quotes(field.name), " is given with ", in_quotes(message.member->name),
                                           ", but one ", type, " can hold only one of them"));
  }

  [[gnu::noinline]] bool refuse_string(const FieldInfo& field) {
    Error& error = in_.error();
    if (error.code() != Errc::truncated)
      error = with_cause(error, concat("in ", in_quotes(field.name), ", ", error.cause()));
    return false;
  }

  // The bytes from `start` up to `finished` are the message's fields before the one at fault.
  [[gnu::noinline]] bool blame_node(const Message& message, std::size_t start, std::size_t finished) {
    if (message.id != MessageId::node_def) return false;
    in_.error() = with_node(in_.error(), Cursor(out_.from(start).subspan(0, finished - start)).text(pb::NodeDef::name));
    return false;
  }

  static constexpr std::size_t kMostWarnings = 20;

  TextScanner in_;
  std::size_t largest_;
  std::uint32_t levels_left_;
  WireBuffer out_;
  Warnings* warnings_;
  Limits limits_;
};

}  // namespace tfgraph_lite::detail
