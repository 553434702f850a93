#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/io/detail/model_parts.hpp"
#include "tfgraph_lite/schema/detect.hpp"
#include "tfgraph_lite/text/detail/scanner.hpp"

// What people mistake for a model. Each is told by its start, so a pipe needs no more than that.
namespace tfgraph_lite::detail {

/// Whether the bytes start with `prefix`, then a varint, then `rest`.
inline bool has_around_varint(std::string_view bytes, std::string_view prefix, std::string_view rest) {
  std::size_t last = prefix.size();
  while (last < bytes.size() && (bytes[last] & 0x80) != 0) ++last;
  return starts_with(bytes, prefix) && starts_with(tail(bytes, last + 1), rest);
}

/// Whether the first field is a small number, and a sized field with this number comes before any with a higher one.
inline bool has_onnx_field(std::string_view bytes, std::uint32_t number) {
  PrefixCursor cursor(bytes);
  Field field;
  if (!cursor.next(field) || field.tag != varint_tag(1)) return false;
  while (field.number() < number && cursor.next(field)) {
  }
  return field.tag == sized_tag(number);
}

/// Whether the first character that is no white space or comment is this one.
/// A graph whose first node's length is that character starts with it between two newlines, and is left alone.
inline bool opens_with(std::string_view text, char symbol) {
  const char node_start[] = {'\n', symbol, '\n'};
  return !starts_with({node_start, 3}, head(text, 3)) && TextScanner(text).peek() == symbol;
}

inline bool is_onnx_model(std::string_view bytes) { return has_onnx_field(bytes, 7); }
inline bool is_onnx_tensor(std::string_view bytes) { return has_onnx_field(bytes, 8) || has_onnx_field(bytes, 9); }
inline bool is_tflite(std::string_view bytes) { return starts_with(tail(bytes, 4), "TFL3"); }
inline bool is_tar(std::string_view bytes) { return starts_with(tail(bytes, 257), "ustar"); }
inline bool is_bzip2(std::string_view bytes) {
  return starts_with(bytes, "BZh") && starts_with(tail(bytes, 4), "1AY&SY");
}
inline bool is_html(std::string_view bytes) { return opens_with(bytes, '<'); }
inline bool is_json(std::string_view bytes) { return opens_with(bytes, '{'); }
inline bool is_zeros(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }
inline bool is_keras_metadata(std::string_view bytes) { return has_around_varint(bytes, "\n", "\x1a\x04root"); }
inline bool is_fingerprint(std::string_view bytes) {
  return has_around_varint(bytes, "\x08", "\x10") && bytes.size() > 32 && bytes.size() < 256 && (bytes[4] & 0x80) != 0;
}
inline bool is_checkpoint(std::string_view bytes) {
  return has_around_varint(bytes, {"\0\0", 2}, "\x08") || has_around_varint(bytes, {"\0\0", 2}, "\n");
}
inline constexpr std::string_view kUtf16Description = "UTF-16 text; save it as UTF-8";
inline bool is_utf16(std::string_view bytes) {
  if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")) return true;
  const std::size_t zeros_at = starts_with(bytes, {"\0", 1}) ? 0 : 1;
  for (std::size_t i = 0; i < head(bytes, 16).size(); ++i) {
    if (i % 2 == zeros_at ? bytes[i] != '\0' : bytes[i] < '\t') return false;
  }
  return bytes.size() >= 8;
}

struct Lookalike {
  std::string_view magic;             ///< What it starts with, if that tells.
  bool (*matches)(std::string_view);  ///< Otherwise, a test.
  std::string_view name_part;         ///< What its file's name holds, if that tells.
  std::string_view description;       ///< What it is, then a remedy.
};

// clang-format off
inline constexpr Lookalike kLookalikes[] = {
    {kLfsMagic, nullptr, {}, kLfsDescription},
    {"PK\x03\x04", nullptr, {}, "a zip archive; unpack it, or if it is a .keras model, export that as a SavedModel"},
    {"\x1f\x8b", nullptr, {}, "compressed with gzip; unpack it first"},
    {"\xfd" "7zXZ", nullptr, {}, "compressed with xz; unpack it first"},
    {{}, is_bzip2, {}, "compressed with bzip2; unpack it first"},
    {"\x28\xb5\x2f\xfd", nullptr, {}, "compressed with zstd; unpack it first"},
    {"7z\xbc\xaf", nullptr, {}, "a 7z archive; unpack it first"},
    {"Rar!\x1a", nullptr, {}, "a RAR archive; unpack it first"},
    {{}, is_tar, {}, "a tar archive; unpack it first"},
    {"\x89HDF", nullptr, {}, "an HDF5 file; if it is a Keras model, export that as a SavedModel"},
    {{}, is_tflite, {}, "a TFLite model; use the model that it was converted from"},
    {"\x83\xaf\x70\xd1", nullptr, ".cpb", "a chunked SavedModel (saved_model.cpb), which is another format; save it again without chunking"},
    {{}, is_utf16, {}, kUtf16Description},
    {{}, is_html, {}, "an HTML or XML page; a download may have saved the page instead of the file"},
    {{}, is_json, {}, "JSON; for a TensorFlow.js or Keras model, use the SavedModel that it was made from"},
    {"model_checkpoint_path:", nullptr, {}, "a list of checkpoints; their graph is in the .meta file beside it"},
    {{}, is_checkpoint, ".data-0", "part of a checkpoint, which holds only variables; their graph is in a .meta file or a SavedModel folder"},
    {{}, is_keras_metadata, {}, "a SavedModel's keras_metadata.pb; use the folder that holds it"},
    {{}, is_fingerprint, {}, "a SavedModel's fingerprint.pb; use the folder that holds it"},
    {{}, is_onnx_model, {}, "an ONNX model"},
    {{}, is_onnx_tensor, {}, "an ONNX tensor"},
    {{}, is_zeros, {}, "nothing but zero bytes; a download or copy may not have finished"},
};
// clang-format on

/// The description of what a file that is not empty appears to be, or nothing. A name counts only where no content
/// does.
inline std::string_view describe_lookalike(std::string_view bytes, std::string_view file_name = {}) {
  for (const Lookalike& row : kLookalikes) {
    if (row.matches != nullptr ? row.matches(bytes) : starts_with(bytes, row.magic)) return row.description;
  }
  for (const Lookalike& row : kLookalikes) {
    if (!row.name_part.empty() && contains(file_name, row.name_part)) return row.description;
  }
  return {};
}

}  // namespace tfgraph_lite::detail
