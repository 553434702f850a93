#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tfgraph_lite/stream/visitor.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

// Two visitors that write each tensor attr as "NODE.ATTR DTYPE SIZE,SIZE,=BYTES", each by its own route.
namespace decoded {

namespace tfg = tfgraph_lite;

template <class Sizes>
std::string heading(std::string_view node, std::string_view attr, tfg::DType dtype, const Sizes& sizes) {
  std::string text = std::string(node) + "." + std::string(attr) + " " + std::to_string(static_cast<int>(dtype)) + " ";
  for (const std::int64_t size : sizes) text += std::to_string(size) + ",";
  return text + "=";
}

struct FromStream : tfg::Visitor {
  std::vector<std::string> tensors;
  bool is_in_order = true;
  std::uint64_t size = 0, position = 0;

  void begin_tensor(const tfg::TensorHeader& tensor) {
    is_in_order &= position == size;
    tensors.push_back(heading(tensor.node, tensor.attr, tensor.dtype, tensor.shape));
    size = tensor.size;
    position = 0;
  }
  void tensor_data(const tfg::TensorPiece& piece) {
    is_in_order &= piece.position == position && position % 64 == 0 && piece.size == size && !piece.bytes.empty();
    position += piece.bytes.size();
    tensors.back() += piece.bytes.text();
  }
};

struct FromViews : tfg::Visitor {
  std::vector<std::string> tensors;
  bool has_bad_tensor = false;  // Or one of over `max_size` bytes.
  std::uint64_t max_size = std::uint64_t{1} << 32;

  void function_node(const tfg::NodeView& view) { node(view); }
  void node(const tfg::NodeView& view) {
    for (const tfg::AttrView& attr : view.attrs()) {
      const tfg::Result<tfg::TensorView> tensor = attr.as_tensor();
      if (!tensor) continue;
      const tfg::DType dtype = tensor->dtype();
      tensors.push_back(heading(view.name(), attr.key(), dtype, tfg::detail::tensor_sizes(*tensor)));
      if (dtype == tfg::DType::string || dtype == tfg::DType::resource || dtype == tfg::DType::variant) {
        has_bad_tensor |= !tfg::detail::count_elements(*tensor);
      } else {
        has_bad_tensor |= !add<std::uint8_t>(*tensor) && !add<std::uint16_t>(*tensor) && !add<std::uint32_t>(*tensor) &&
                          !add<std::uint64_t>(*tensor);
      }
    }
  }

  template <class Unsigned>
  bool add(const tfg::TensorView& tensor) {
    const auto values = tfg::values<tfg::RawBits<Unsigned>>(tensor);
    if (!values || values->size() > max_size / sizeof(Unsigned)) return false;
    for (const auto value : *values) {
      for (unsigned i = 0; i < sizeof(Unsigned); ++i) tensors.back() += static_cast<char>(value.bits >> 8 * i);
    }
    return true;
  }
};

}  // namespace decoded
