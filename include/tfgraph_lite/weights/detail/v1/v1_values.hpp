#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/view/detail/tensor_decoder.hpp"
#include "tfgraph_lite/weights/detail/v1/v1_file.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

namespace tfgraph_lite::detail {

/// A slice's elements as a bundle would hold them: for strings, their lengths as varints and then their text.
struct V1Values {
  SharedBytes lengths, data;
};

inline bool decode_v1_strings(Cursor tensor, std::uint64_t count, V1Values& values) {
  std::string lengths, text;
  for (Field field; tensor.next(field);) {
    if (field.tag != sized_tag(pb::TensorProto::string_val)) continue;
    if (count-- == 0) return false;
    append_varint(lengths, field.body.size());
    text += field.body.text();
  }
  values = {SharedBytes(std::move(lengths)), SharedBytes(std::move(text))};
  return count == 0 && !tensor.failed();
}

inline bool decode_v1_numbers(const SharedBytes& row, const Cursor& tensor, const NumberFormat& format,
                              std::uint64_t count, V1Values& values) {
  const std::uint64_t size = count * format.parts * format.size();
  const bool is_varint = format.field == PayloadField::half_val || !format.is_float();
  std::string data;
  Payloads runs{tensor};
  for (Payload run; runs.next(run);) {
    if (run.field != format.field) continue;
    if (!is_varint && run.bytes.size() == size && data.empty() && values.data.empty()) {
      values.data = part_of(row, distance(row.begin(), run.bytes.begin()), run.bytes.size());
    } else if (!is_varint) {
      data += run.bytes.text();
    }
    for (std::string_view rest = run.bytes.text(); is_varint && !rest.empty();) {
      std::uint64_t bits = 0;
      if (!take_varint(rest, bits) || data.size() >= size) return false;
      if (format.kind == NumberKind::boolean) bits = bits != 0 ? 1 : 0;
      for (unsigned i = 0; i < format.size(); ++i) data += static_cast<char>(bits >> 8 * i);
    }
  }
  if (runs.tensor.failed() || values.data.size() + data.size() != size) return false;
  if (!data.empty()) values.data = SharedBytes(std::move(data));
  return true;
}

/// Decodes the row of a slice of `count` elements. Its `TensorProto` has only the typed field, and no dtype or shape.
inline Result<V1Values> decode_v1_row(const SharedBytes& row, DType dtype, std::uint64_t count) {
  const Cursor tensor = Cursor(row).message(pb::SavedTensorSlices::data).message(pb::SavedSlice::data);
  V1Values values;
  const bool fits = dtype == DType::string ? decode_v1_strings(tensor, count, values)
                                           : decode_v1_numbers(row, tensor, number_format(dtype), count, values);
  if (!fits) return make_error(Errc::bad_checkpoint, "its values do not fit its dtype and shape");
  return values;
}

}  // namespace tfgraph_lite::detail
