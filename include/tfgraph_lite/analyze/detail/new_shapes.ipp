#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "tfgraph_lite/analyze/detail/callees.hpp"
#include "tfgraph_lite/analyze/detail/new_shapes.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"

// Shapes are inferred with a large prime, the mark, as the size of each changed axis. An op that reduces, slices or
// pads that axis, or matches it against a constant, loses the mark. One that keeps it must also be known to leave it
// alone.
namespace tfgraph_lite::detail {
namespace marking {

inline constexpr std::int64_t kMark = 1'000'033;

/// Each element of the result follows from the same element of each operand, once they are broadcast.
inline constexpr std::string_view kElementwiseOps =
    "Abs Acos Acosh Add AddN AddV2 AsString Asin Asinh Atan Atan2 Atanh BitwiseAnd BitwiseOr BitwiseXor Bucketize "
    "Cast Ceil CheckNumerics ClipByValue Complex ComplexAbs Conj Cos Cosh Div DivNoNan Elu Equal Erf Erfc Exp Expm1 "
    "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars Floor FloorDiv FloorMod Greater GreaterEqual Imag Inv Invert "
    "IsFinite IsInf IsNan LeakyRelu LeftShift Less LessEqual Log Log1p LogicalAnd LogicalNot LogicalOr Maximum "
    "Minimum Mod Mul MulNoNan Neg NotEqual OnesLike PlaceholderWithDefault Pow Real RealDiv Reciprocal Relu Relu6 "
    "RightShift Rint Round Rsqrt SelectV2 Selu Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Square SquaredDifference "
    "StringLower StringToHashBucketFast StringToNumber Sub Tan Tanh TruncateDiv TruncateMod Xdivy Xlogy ZerosLike";
/// Each treats the items of a batch, its first axis, apart.
inline constexpr std::string_view kBatchOps =
    "AvgPool AvgPool3D BatchNormWithGlobalNormalization BatchToSpaceND Conv2D Conv2DBackpropInput Conv3D "
    "Conv3DBackpropInputV2 DepthToSpace DepthwiseConv2dNative Dilation2D ExtractImagePatches FusedBatchNorm "
    "FusedBatchNormV2 FusedBatchNormV3 LRN MaxPool MaxPool3D MaxPoolV2 ResizeArea ResizeBicubic ResizeBilinear "
    "ResizeNearestNeighbor SpaceToBatchND SpaceToDepth";
/// Each changes the size of any axis that it works along.
inline constexpr std::string_view kAxisOps =
    "All Any ArgMax ArgMin BatchMatMul BatchMatMulV2 BatchMatMulV3 BiasAdd ConcatV2 Einsum EnsureShape ExpandDims "
    "Gather GatherV2 LookupTableFindV2 MatMul Max Mean Min MirrorPad OneHot Pack Pad PadV2 Prod ResourceGather Select "
    "Slice Split SplitV StridedSlice Sum Tile TopKV2 Transpose Unpack";
/// These put a shape together from sizes that are read at run time, or make a tensor of such a shape.
inline constexpr std::string_view kSizeOps =
    "BroadcastTo Cast ConcatV2 Conv2DBackpropInput Conv3DBackpropInputV2 ExpandDims Fill Gather GatherV2 Mul Pack "
    "Prod RandomStandardNormal RandomUniform Reshape Slice Squeeze StridedSlice Tile TruncatedNormal Unpack";

inline bool is_mark(std::int64_t size) { return size > 0 && size % kMark == 0; }

/// Where a tensor has the mark.
struct Marks {
  Marks(const Inference& inference, const Edge& tensor) : shape(inference.type_of(tensor).shape) {
    for (std::size_t place = shape.sizes().size(); place-- > 0;) {
      if (!is_mark(shape[place])) continue;
      ++axes;
      axis = place;
    }
    for (const std::optional<std::int64_t>& element : inference.elements_of(tensor)) {
      are_values_known = true;
      in_values = in_values || is_mark(element.value_or(0));
    }
  }

  bool any() const { return axes != 0 || in_values; }
  bool survive_in(const Marks& later) const { return later.axes >= axes && (later.in_values || !in_values); }

  Shape shape;
  std::size_t axes = 0, axis = 0;  ///< How many, and the first.
  bool in_values = false, are_values_known = false;
};

/// Whether an operand has the mark wherever the result does, or is broadcast there.
inline bool broadcasts(const Shape& operand, const Shape& result) {
  if (!operand.has_rank() || operand.rank() > result.rank()) return false;
  const std::size_t skipped = result.sizes().size() - operand.sizes().size();
  for (std::size_t axis = 0; axis < operand.sizes().size(); ++axis) {
    const std::int64_t size = operand[axis], wanted = result[skipped + axis];
    if ((is_mark(size) || is_mark(wanted)) && size != wanted && size != 1) return false;
  }
  return true;
}

/// Whether an op leaves an operand's one marked axis alone.
inline bool keeps_axis(const OpSet& ops, const Node& node, const Marks& operand, const Marks& result) {
  const std::string_view op = node.op();
  if (operand.axes != 1 || result.axes != 1) return false;
  if (op == "Reshape") {  // Later axes may be folded into it.
    const auto before = operand.shape.begin() + static_cast<std::ptrdiff_t>(operand.axis);
    return operand.axis == result.axis && std::equal(operand.shape.begin(), before, result.shape.begin());
  }
  const bool is_same_size = operand.shape[operand.axis] == result.shape[result.axis];
  if (is_among(op, kBatchOps)) {
    const bool trains = ops.attr(node.view(), "is_training").as_bool().value_or(false);
    return operand.axis == 0 && result.axis == 0 && !trains &&
           (is_same_size || is_among(op, "SpaceToBatchND BatchToSpaceND"));
  }
  if (is_among(op, "Softmax LogSoftmax")) return operand.axis + 1 < operand.shape.sizes().size();
  if (op == "Squeeze") {  // Unless it names its axes, it drops this one if its size is 1.
    const Result<Repeated<std::int64_t>> axes = node.view().attr("squeeze_dims").as_ints();
    return axes && !axes->empty();
  }
  return is_same_size && is_among(op, kAxisOps);
}

class Probe {
 public:
  Probe(const Model& model, const InferOptions& options)
      : model_(model), program_(model), callees_(model, program_, options) {}

  /// The error names the first node that may have been built for the old size, and starts with `cause`.
  Status run(const std::vector<NodeId>& nodes, std::string cause) {
    cause_ = std::move(cause);
    const Result<Inference> inference = callees_.infer_graph();
    if (!inference) return inference.error();
    return check_body(*inference, nodes, 0);
  }

 private:
  Status check_body(const Inference& inference, const std::vector<NodeId>& nodes, std::uint32_t depth) {
    for (const NodeId id : nodes) {
      const Node node = inference.graph().node(id);
      Array<Marks> operands;
      for (const Edge& input : node.inputs()) {
        if (!input.is_control()) operands.emplace_back(inference, input);
      }
      if (!any_of(operands, [](const Marks& marks) { return marks.any(); })) continue;
      const std::vector<Call> calls = program_.calls(node.view());
      if (calls.empty() && !passes(inference, node, operands)) return refuse(node);
      for (const Call& call : calls) {
        if (Status status = check_call(inference, node, call, operands, depth); !status) return status;
      }
    }
    return {};
  }

  bool passes(const Inference& inference, const Node& node, const Array<Marks>& operands) const {
    const std::string_view op = node.op();
    if (op == "IdentityN" || op == "Rank") return true;
    const Marks result(inference, {node, 0, 0, {}});
    if (op == "Shape" || op == "Size") return result.in_values || operands[0].axes == 0;
    const bool passes_on = op_traits(op).passes_on, is_elementwise = is_among(op, kElementwiseOps);
    return all_of(operands, [&](const Marks& operand) {
      if (passes_on) return operand.survive_in(result);
      if (operand.in_values) return is_among(op, kSizeOps) && (result.are_values_known || result.axes == 1);
      if (is_elementwise) return broadcasts(operand.shape, result.shape);
      return operand.axes == 0 || keeps_axis(model_.ops(), node, operand, result);
    });
  }

  Status check_call(const Inference& caller, const Node& node, const Call& call, const Array<Marks>& operands,
                    std::uint32_t depth) {
    const Result<const Callee*> opened = callees_.open(caller, node, call);
    if (!opened) return opened.error();
    if (*opened == nullptr || depth >= model_.limits().max_call_depth) return refuse(node);
    const Callee& callee = **opened;
    const Graph& graph = callee.inference.graph();
    for (std::size_t slot = 0; slot < operands.size(); ++slot) {
      const std::size_t id = graph.node_count() + call.first_argument + slot - call.first_input;
      const Edge argument{slot < call.first_input ? Node() : graph.node(static_cast<NodeId>(id)), 0, 0, {}};
      if (!operands[slot].survive_in({callee.inference, argument})) return refuse(node);
    }
    if (checked_.insert(callee.number)) {
      if (Status status = check_body(callee.inference, *callee.order, depth + 1); !status) return status;
    }
    for (std::size_t port = 0; port < callee.results->size(); ++port) {
      const Edge output{call.kind == CallKind::loop_condition ? Node() : node, static_cast<std::int32_t>(port), 0, {}};
      if (!Marks(callee.inference, (*callee.results)[port]).survive_in({caller, output})) return refuse(node);
    }
    return {};
  }

  Error refuse(const Node& node) const {
    return with_node(make_error(Errc::bad_argument, cause_, ", and this ", node.op(),
                                " may have been built for that; export the model with the size left open, or take "
                                "the risk with ",
                                option_names().forces_shapes),
                     node.name());
  }

  const Model& model_;
  Program program_;
  Callees callees_;
  std::string cause_;
  KeyTable checked_;  // The callees' numbers.
};

/// Only elementwise ops take two marked axes, and only those cannot tell one rank from another.
inline Shape marked(const NewShape& shape) {
  if (shape.given.rank() != shape.declared.rank()) return {kMark, kMark};
  Shape result = shape.given;
  for (std::size_t axis = 0; axis < result.sizes().size(); ++axis) {
    const std::int64_t old = shape.declared[axis];
    if (old < 0 || old == result[axis]) continue;
    if (old >= kMark) return {kMark, kMark};  // A slice up to the old size would keep the mark.
    result[axis] = kMark;
  }
  return result;
}

}  // namespace marking

TFGRAPH_LITE_DEFINE Status check_new_shapes(const Model& model, const std::vector<NodeId>& nodes,
                                            const std::vector<NewShape>& shapes, InferOptions options) {
  std::vector<std::string> causes;
  for (const NewShape& shape : shapes) {
    if (is_within(shape.given, shape.declared)) continue;
    options.input_shapes[shape.tensor] = marking::marked(shape);
    causes.push_back(
        concat(in_quotes(shape.name), " has the shape ", to_string(shape.declared), ", not ", to_string(shape.given)));
  }
  return causes.empty() ? Status() : marking::Probe(model, options).run(nodes, join(causes, ", "));
}

}  // namespace tfgraph_lite::detail
