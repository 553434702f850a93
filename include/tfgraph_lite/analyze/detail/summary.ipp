#pragma once

#include <algorithm>
#include <limits>
#include <string_view>

#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/model/detail/node_kinds.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"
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

inline void add_tensors(TensorTotals& totals, DType dtype, const ShapeView& shape, std::uint64_t copies) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::uint64_t>::max();
  const auto times = [&](std::uint64_t a, std::uint64_t b) { return b != 0 && a > kMost / b ? kMost : a * b; };
  const std::uint64_t elements =
      times(static_cast<std::uint64_t>(std::max<std::int64_t>(shape.element_count(), 0)), copies);
  totals.tensors += copies;
  totals.elements += std::min(elements, kMost - totals.elements);
  totals.bytes += std::min(times(elements, dtype_size(dtype)), kMost - totals.bytes);
}

inline void count_nodes(const Model& model, const NodeKinds& kinds, Summary& summary) {
  Table<std::size_t> counts;
  const auto count = [&](const NodeView& node, std::uint32_t copies) {
    counts[node.op()] += copies;
    if (node.op() == "Const") {
      const TensorView value = node.attr("value").as_tensor().value_or({});
      add_tensors(summary.constants, value.dtype(), value.shape(), copies);
    } else if (is_variable_op(node.op())) {
      add_tensors(summary.variables, node.attr("dtype").as_dtype().value_or(DType::invalid),
                  node.attr("shape").as_shape().value_or(ShapeView()), copies);
    }
  };
  for (const NodeKinds::Kind& kind : kinds.kinds()) count(model.graph().node(kind.first).view(), kind.node_count);
  for (const FunctionView& function : model.functions()) {
    for (const NodeView& node : function.nodes()) count(node, 1);
  }
  const KeyTable& ops = counts.keys();
  const auto is_before = [&](std::size_t a, std::size_t b) {
    return counts.value(a) != counts.value(b) ? counts.value(a) > counts.value(b) : ops.text(a) < ops.text(b);
  };
  for (const std::size_t i : sorted_indices(ops.size(), is_before))
    summary.op_counts.push_back({std::string(ops.text(i)), counts.value(i)});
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
  const ByOp<bool> is_input(kinds_of(inference), [&](std::string_view op) { return is_input_op(op, options.rule); });
  for (const Node& node : model.graph().nodes()) {
    if (is_input[node]) add(node, 1, summary.inputs);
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
  detail::count_nodes(model, detail::kinds_of(*inference), summary);
  summary.inference = *inference;
  return summary;
}

}  // namespace tfgraph_lite
