#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/detail/access.hpp"

namespace tfgraph_lite {

/// The kind of a failure. The C interface shows these numbers, so a new one goes last.
enum class Errc : std::uint8_t {
  ok,                ///< No failure.
  truncated,         ///< The input ends inside a field.
  bad_tag,           ///< Field number 0, wire type 6 or 7, or a tag of over five bytes.
  bad_varint,        ///< A number of over ten bytes.
  bad_length,        ///< A field runs past the end of the message that holds it.
  bad_group,         ///< A group's start and end do not match.
  bad_packed,        ///< A packed run ends inside a number.
  bad_utf8,          ///< A `string` field is not UTF-8.
  bad_text,          ///< Text that breaks its grammar or the schema.
  bad_tensor,        ///< A tensor whose dtype, shape and payload disagree.
  bad_graph,         ///< A graph whose nodes do not fit together.
  bad_checkpoint,    ///< A damaged checkpoint.
  bad_argument,      ///< The caller asked for something that makes no sense.
  too_deep,          ///< Nesting past `Limits`.
  too_large,         ///< A size, count or amount of work past `Limits`.
  not_a_model,       ///< The input is no GraphDef, MetaGraphDef or SavedModel.
  not_found,         ///< Nothing has the name that was asked for.
  wrong_kind,        ///< A value is of another kind than was asked for.
  payload_left_out,  ///< A stream dropped this tensor's values.
  window_too_small,  ///< A stream's window cannot hold an item; see `Error::needed`.
  out_of_memory,     ///< An arena or buffer is too small; see `Error::needed`.
  unsupported,       ///< Valid input that this operation cannot handle.
  io,                ///< The operating system refused.
  wrong_format,      ///< The input is empty, or another container than a stream was told.
  out_of_order,      ///< A stream would have to hold a whole tensor to decode it.
};

/// A short sentence for each code.
constexpr std::string_view describe(Errc code) {
  // clang-format off
  switch (code) {
    case Errc::ok: return "no error";
    case Errc::truncated: return "the input is truncated";
    case Errc::bad_tag: return "corrupt data: not a valid field tag";
    case Errc::bad_varint: return "corrupt data: a number is too long";
    case Errc::bad_length: return "corrupt data: a field is longer than the message that holds it";
    case Errc::bad_group: return "corrupt data: a group's start and end do not match";
    case Errc::bad_packed: return "corrupt data: a list ends inside a number";
    case Errc::bad_utf8: return "corrupt data: a string is not UTF-8";
    case Errc::bad_text: return "malformed text";
    case Errc::bad_tensor: return "a tensor's dtype, shape and values disagree";
    case Errc::bad_graph: return "the graph is not well formed";
    case Errc::bad_checkpoint: return "the checkpoint is damaged";
    case Errc::bad_argument: return "invalid argument";
    case Errc::too_deep: return "nested more deeply than the limit allows";
    case Errc::too_large: return "larger than the limit allows";
    case Errc::not_a_model: return "not a TensorFlow graph";
    case Errc::not_found: return "not found";
    case Errc::wrong_kind: return "the value is of another kind";
    case Errc::payload_left_out: return "the tensor's values were left out of the stream";
    case Errc::window_too_small: return "the stream's window is too small";
    case Errc::out_of_memory: return "the memory supplied is too small";
    case Errc::unsupported: return "not supported";
    case Errc::io: return "input or output failed";
    case Errc::wrong_format: return "the input is empty, or not in the format that was stated";
    case Errc::out_of_order: return "a tensor's fields are out of order, so the window must hold its whole node";
  }
  // clang-format on
  return "unknown error";
}

namespace detail {

/// Heap text that hosted code attaches to an `Error`. The core copies and frees it without knowing how.
struct ErrorText {
  std::string_view path, node, cause;
  int os_code = 0;
  const ErrorText* (*copy)(const ErrorText&) = nullptr;
  void (*destroy)(const ErrorText*) = nullptr;
};

/// A failure in binary input as plain data, for code that would otherwise copy and destroy an `Error` at every step.
struct Fault {
  std::uint64_t offset = ~std::uint64_t{0}, needed = 0;
  std::string_view node;
  Errc code = Errc::ok;
};

}  // namespace detail

/// What went wrong, and where. `to_string` in the hosted tier makes one line of it.
class Error {
 public:
  static constexpr std::uint64_t kNoOffset = ~std::uint64_t{0};

  Error() = default;
  explicit Error(Errc code, std::uint64_t offset = kNoOffset, std::uint64_t needed = 0)
      : place_{offset, needed, {}, 0, 0, code} {}
  Error(const Error& other) : Error(other, other.text_ != nullptr ? other.text_->copy(*other.text_) : nullptr) {}
  Error(Error&& other) noexcept : Error(other, other.text_) { other.text_ = nullptr; }
  Error& operator=(Error other) noexcept {
    const detail::ErrorText* previous = text_;
    place_ = other.place_;
    text_ = other.text_;
    other.text_ = previous;
    return *this;
  }
#if defined(__OPTIMIZE_SIZE__)
  // In the core there is no text, so once inlined this vanishes, and with it most of the stores before it.
  [[gnu::always_inline]]
#endif
  ~Error() {
    if (text_ != nullptr) text_->destroy(text_);
  }

  Errc code() const { return place_.code; }
  /// The byte at which the input goes wrong, or `kNoOffset`.
  std::uint64_t offset() const { return place_.offset; }
  /// The place in a text file, counted from 1; otherwise 0.
  std::uint32_t line() const { return place_.line; }
  std::uint32_t column() const { return place_.column; }
  /// For a window, arena or input that is too short, the least number of bytes that it needs; otherwise 0.
  std::uint64_t needed() const { return place_.needed; }
  /// The node at fault, if known. From the core, this points into the input or the stream's window.
  std::string_view node() const& { return text_ != nullptr ? text_->node : place_.node; }
  detail::NameTheTemporaryFirst node() const&& = delete;
  /// The file at fault, if known.
  std::string_view path() const& { return text_ != nullptr ? text_->path : std::string_view(); }
  detail::NameTheTemporaryFirst path() const&& = delete;
  /// Where the operating system refused, its `errno`; otherwise 0.
  int os_code() const { return text_ != nullptr ? text_->os_code : 0; }
  /// The cause in words, as exact as is known. It may quote the model, so print it through `to_string`.
  std::string_view cause() const& {
    return text_ != nullptr && !text_->cause.empty() ? text_->cause : describe(code());
  }
  detail::NameTheTemporaryFirst cause() const&& = delete;

  /// This error, blaming a node whose name outlives it.
  Error in_node(std::string_view name) const {
    Error result = *this;
    result.place_.node = name;
    return result;
  }
  /// This error, at a place in a text file.
  Error at_line(std::uint32_t line_number, std::uint32_t column_number) const {
    Error result = *this;
    result.place_.line = line_number;
    result.place_.column = column_number;
    return result;
  }

 private:
  friend struct detail::Access;

  [[gnu::always_inline]] explicit Error(const detail::Fault& fault)
      : place_{fault.offset, fault.needed, fault.node, 0, 0, fault.code} {}
  // `error` with other text, which it takes over.
  Error(const Error& error, const detail::ErrorText* text) : place_(error.place_), text_(text) {}

  struct Place {
    std::uint64_t offset = kNoOffset, needed = 0;
    std::string_view node;
    std::uint32_t line = 0, column = 0;
    Errc code = Errc::ok;
  } place_;
  const detail::ErrorText* text_ = nullptr;
};

}  // namespace tfgraph_lite
