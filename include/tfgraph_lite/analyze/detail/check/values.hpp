#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/view/attr.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"

// Shapes, tensors and devices that protobuf can hold but TensorFlow refuses. Each function gives the fault, or nothing.
namespace tfgraph_lite::detail {

/// `shape` is a `TensorShapeProto`, whose sizes may be no less than `least`.
inline std::string sizes_fault(const Cursor& shape, std::int64_t least) {
  Sizes sizes(shape);
  std::size_t rank = 0;
  std::int64_t product = 1;
  for (std::int64_t size = 0; sizes.next(size); ++rank) {
    if (size < least) return concat("has a size of ", size);
    if (size > 0 && product > std::numeric_limits<std::int64_t>::max() / size) return "has over 2^63 elements";
    product = size < 0 ? 0 : product * size;
  }
  if (rank > kMaxTensorRank) return concat("has rank ", rank, ", but the most is ", kMaxTensorRank);
  return least < 0 && rank != 0 && sizes.unknown_rank() ? "has an unknown rank, and yet has sizes" : "";
}

/// Of an attr that holds a shape, or of the first `count` in its list.
inline std::string shapes_fault(const AttrView& attr, std::int64_t count = std::numeric_limits<std::int64_t>::max()) {
  if (attr.kind() == AttrKind::shape) return sizes_fault(message_of(attr).message(pb::AttrValue::shape), kUnknownSize);
  const Cursor list = message_of(attr).message(pb::AttrValue::list);
  for (const Cursor& shape : repeated<Cursor>(list, pb::AttrValueListValue::shape)) {
    if (count-- == 0) break;
    if (std::string fault = sizes_fault(shape, kUnknownSize); !fault.empty()) return fault;
  }
  return {};
}

/// Typed values may be too few or too many, so only raw ones are measured.
inline std::string tensor_fault(const TensorView& tensor) {
  if (dtype_name(tensor.dtype()).empty() || is_ref(tensor.dtype())) return "has no dtype that a tensor can have";
  std::string fault = sizes_fault(message_of(tensor).message(pb::TensorProto::tensor_shape), 0);
  if (!fault.empty() || tensor.content().empty()) return fault;
  const Errc code = tensor.dtype() == DType::string ? StringDecoder::open(tensor).error().code()
                                                    : NumberDecoder::open(tensor).error().code();
  if (code != Errc::bad_tensor && code != Errc::too_large) return {};
  return concat("has ", tensor.content().size(), " bytes, which are not the values of ",
                to_string(TensorType{tensor.dtype(), Shape(tensor.shape())}));
}

inline bool is_device_number(std::string_view text) { return is_decimal(tail(text, starts_with(text, "-") ? 1 : 0)); }

/// The parts are `job:NAME`, `replica:N`, `task:N`, and one of `device:TYPE:N` and `cpu:N`.
inline std::string device_fault(std::string_view device) {
  const auto bad_part = [](std::string_view part) {
    return concat("has the part ", in_quotes(part), "; a device is written as /job:NAME/task:0/device:CPU:0");
  };
  bool has_type = false;
  std::string_view bad_replica, bad_task;  // A later part replaces an earlier one.
  while (!device.empty()) {
    const std::string_view part = next_part(device, '/');
    const auto colons = std::count(part.begin(), part.end(), ':');
    std::string_view rest = part;
    const std::string_view key = next_part(rest, ':');
    if (key.empty() || (colons == 1 && key == "job")) continue;
    if (colons == 1 && (key == "replica" || key == "task")) {
      (key == "task" ? bad_task : bad_replica) = is_device_number(rest) ? "" : part;
      continue;
    }
    if (key == "device") next_part(rest, ':');
    const bool is_type =
        key == "device" ? colons == 2 : colons <= 1 && is_among(lowercase(key), "cpu gpu tpu epu custom");
    if (!is_type || (colons != 0 && rest != "*" && !is_device_number(rest))) {
      return bad_part(part);
    }
    if (has_type) return "names two types of device";
    has_type = true;
  }
  if (bad_replica.empty() && bad_task.empty()) return {};
  return bad_part(bad_task.empty() ? bad_replica : bad_task);
}

}  // namespace tfgraph_lite::detail
