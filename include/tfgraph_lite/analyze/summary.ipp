#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/view/conventions.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite {
namespace detail {

inline NamedTensor describe_tensor(const TensorInfoView& info, std::string_view key) {
  NamedTensor tensor{std::string(info.name()), std::string(key), {info.dtype(), Shape(info.shape())}, {}};
  if (info.kind() == TensorInfoKind::sparse) {
    const SparseNames names = info.sparse_names();
    const std::int64_t rank = info.shape().rank();
    tensor.components = {{std::string(names.indices), "indices", {DType::int64, {kUnknownSize, rank}}, {}},
                         {std::string(names.values), "values", {info.dtype(), {kUnknownSize}}, {}},
                         {std::string(names.dense_shape), "dense_shape", {DType::int64, {rank}}, {}}};
  }
  // `verify` has bounded this nesting.
  for (const TensorInfoView& component : info.components()) tensor.components.push_back(describe_tensor(component, {}));
  return tensor;
}

TFGRAPH_LITE_DEFINE std::vector<NamedTensor> describe_tensors(const Repeated<SignatureTensorView>& entries) {
  std::vector<NamedTensor> tensors;
  for (const SignatureTensorView& entry : unique_entries(entries))
    tensors.push_back(describe_tensor(entry, entry.key()));
  return tensors;
}

inline void add_tensor(TensorTotals& totals, DType dtype, const ShapeView& shape) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::uint64_t>::max();
  const auto elements = static_cast<std::uint64_t>(std::max<std::int64_t>(shape.element_count(), 0));
  const std::uint64_t size = dtype_size(dtype);
  ++totals.tensors;
  totals.elements += std::min(elements, kMost - totals.elements);
  totals.bytes += std::min(size != 0 && elements > kMost / size ? kMost : elements * size, kMost - totals.bytes);
}

inline void count_nodes(const Model& model, Summary& summary) {
  std::map<std::string_view, std::size_t> counts;
  const auto count = [&](const NodeView& node) {
    ++counts[node.op()];
    if (node.op() == "Const") {
      const Result<TensorView> value = node.attr("value").as_tensor();
      add_tensor(summary.constants, value ? value->dtype() : DType::invalid, value ? value->shape() : ShapeView());
    } else if (is_variable_op(node.op())) {
      add_tensor(summary.variables, node.attr("dtype").as_dtype().value_or(DType::invalid),
                 node.attr("shape").as_shape().value_or(ShapeView()));
    }
  };
  for (const NodeView& node : model.meta_graph().graph().nodes()) count(node);
  for (const FunctionView& function : model.functions()) {
    for (const NodeView& node : function.nodes()) count(node);
  }
  for (const auto& [op, total] : counts) summary.op_counts.push_back({std::string(op), total});
  std::sort(summary.op_counts.begin(), summary.op_counts.end(),
            [](const OpCount& a, const OpCount& b) { return a.count != b.count ? a.count > b.count : a.op < b.op; });
}

inline void use_inferred_shapes(const Inference& inference, std::vector<NamedTensor>& tensors) {
  for (NamedTensor& tensor : tensors) {
    const Shape& shape = inference.type_of(inference.graph().find_tensor(tensor.name)).shape;
    if (shape.has_rank()) tensor.type.shape = shape;
    use_inferred_shapes(inference, tensor.components);
  }
}

/// False if the names, which repeat for each port, would be larger than a model may be.
inline bool find_inputs_and_outputs(const Model& model, const Inference& inference, const IoOptions& options,
                                    Summary& summary) {
  std::uint64_t bytes = 0;
  const auto add = [&](const Node& node, std::int32_t ports, std::vector<NamedTensor>& to) {
    bytes += (std::uint64_t{node.name().size()} + sizeof(NamedTensor)) * static_cast<std::uint32_t>(ports);
    for (std::int32_t port = 0; port < ports && bytes <= model.limits().max_model_bytes; ++port) {
      to.push_back({concat(node.name(), ':', port), {}, inference.type_of({node, port, 0, {}}), {}});
    }
  };
  for (const Node& node : model.graph().nodes()) {
    if (is_input_op(node.op(), options.rule)) add(node, 1, summary.inputs);
    if (const std::int32_t ports = output_port_count(node, options, &model.ops())) add(node, ports, summary.outputs);
  }
  for (std::size_t i = 0; options.rule == IoRule::nnef && i < summary.outputs.size(); ++i) {
    summary.outputs[i].key = summary.outputs.size() == 1 ? "output" : concat("output", i);
  }
  return bytes <= model.limits().max_model_bytes;
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Summary> summarize(const Model& model, const SummaryOptions& options) {
  const Result<Inference> inference = infer(model, options.inference);
  if (!inference) return inference.error();
  Summary summary;
  for (const SignatureView& signature : model.signatures()) {
    summary.signatures.push_back({std::string(signature.key()), std::string(signature.method_name()),
                                  signature.is_internal(), detail::describe_tensors(signature.inputs()),
                                  detail::describe_tensors(signature.outputs())});
    if (options.inference.input_shapes.empty()) continue;
    detail::use_inferred_shapes(*inference, summary.signatures.back().inputs);
    detail::use_inferred_shapes(*inference, summary.signatures.back().outputs);
  }
  if (!detail::find_inputs_and_outputs(model, *inference, options.io, summary)) {
    return with_path(Error(Errc::too_large), model.path());
  }
  summary.mismatches.assign(inference->mismatches().begin(), inference->mismatches().end());
  detail::count_nodes(model, summary);
  summary.inference = *inference;
  return summary;
}

}  // namespace tfgraph_lite
