#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"

namespace tfgraph_lite::detail {

inline bool parses_examples(std::string_view op) {
  return starts_with(op, "Parse") && is_among(op, "ParseExample ParseExampleV2 ParseSingleExample");
}

/// For each output of a parser of tf.Examples, its key and the feature's dtype and shape in one example. The parts of a
/// sparse or ragged feature are keyed as a signature's are. `constant` gives the value of an input. The list is empty
/// for any other node, and where the keys are not constants.
inline std::vector<NamedTensor> features_by_port(const NodeView& node,
                                                 FunctionRef<std::optional<Tensor>(std::size_t)> constant) {
  if (!parses_examples(node.op())) return {};
  const auto dtypes = [&](std::string_view key) {
    const Result<Repeated<DType>> list = node.attr(key).as_dtypes();
    return list ? std::vector<DType>(list->begin(), list->end()) : std::vector<DType>();
  };
  const std::vector<DType> sparse = dtypes("sparse_types"), dense = dtypes("Tdense"),
                           ragged = dtypes("ragged_value_types"), splits = dtypes("ragged_split_types");
  std::vector<std::string> keys;  // The sparse ones, the dense, and the ragged.
  for (const std::string_view attr : {"sparse_keys", "dense_keys"}) {
    for (const std::string_view key : node.attr(attr).as_strings().value_or({})) keys.emplace_back(key);
  }
  const std::size_t key_inputs = node.op() == "ParseExampleV2" ? 3 : sparse.size() + dense.size() - keys.size();
  for (std::size_t slot = 2; node.op() != "ParseSingleExample" && slot < 2 + key_inputs; ++slot) {
    const std::optional<Tensor> value = constant(slot);
    if (!value || static_cast<std::uint64_t>(value->element_count()) > sparse.size() + dense.size() + ragged.size())
      return {};
    const Result<std::vector<std::string>> more = value->values<std::string>();
    if (!more) return {};
    keys.insert(keys.end(), more->begin(), more->end());
  }
  std::vector<Shape> shapes;
  for (const ShapeView& shape : node.attr("dense_shapes").as_shapes().value_or({})) shapes.emplace_back(shape);
  if (keys.size() != sparse.size() + dense.size() + ragged.size() || shapes.size() != dense.size() ||
      splits.size() != ragged.size())
    return {};

  std::vector<NamedTensor> ports;
  const auto add = [&](std::size_t key, std::string_view part, DType dtype, const Shape& shape) {
    ports.push_back({{}, concat(keys[key], part), {dtype, shape}, {}});
  };
  const Shape list = {kUnknownSize};
  for (std::size_t i = 0; i < sparse.size(); ++i) add(i, "/indices", DType::int64, {});
  for (std::size_t i = 0; i < sparse.size(); ++i) add(i, "/values", sparse[i], list);
  for (std::size_t i = 0; i < sparse.size(); ++i) add(i, "/dense_shape", DType::int64, {});
  for (std::size_t i = 0; i < dense.size(); ++i) add(sparse.size() + i, "", dense[i], shapes[i]);
  for (std::size_t i = 0; i < ragged.size(); ++i) add(sparse.size() + dense.size() + i, "/0", ragged[i], list);
  for (std::size_t i = 0; i < ragged.size(); ++i) add(sparse.size() + dense.size() + i, "/1", splits[i], list);
  return ports;
}

}  // namespace tfgraph_lite::detail
