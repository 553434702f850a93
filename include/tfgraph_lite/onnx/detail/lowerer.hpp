#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/onnx/detail/ops/table.hpp"
#include "tfgraph_lite/onnx/export.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"

namespace tfgraph_lite::detail::lowering {

/// Offers each node of a body to its converter. A node that is refused leaves a marker with its inputs and outputs, so
/// that the rest is lowered too and one report can list all that is in the way.
class Lowerer {
 public:
  Lowerer(Builder& builder, const ExportOptions& options, const Model& model)
      : builder_(builder), options_(options), model_(model), room_(options.max_grown_bytes) {}

  /// The markers of refused nodes with side effects, which are in the way even though no value needs them.
  Values required;
  Resources resources;
  Status status;

  /// Lowers those that have no value yet.
  void lower(Scope& scope, const std::vector<NodeRef>& nodes) {
    const Origin* const caller = builder_.origin;
    for (const NodeRef& node : nodes) {
      if (!status || !scope.outputs[node.id()].empty() || node.is_argument()) continue;
      note_progress(++count_);
      builder_.origin = &builder_.new_origin(node, caller);
      scope.outputs[node.id()] = lower_node(scope, node);
    }
    builder_.origin = caller;
  }

 private:
  Values call(const MutableGraph& function, const Values& arguments) {
    const Limits& limits = model_.limits();
    const std::vector<NodeRef> parameters = function.arguments();
    if (parameters.size() != arguments.size()) builder_.refuse("its function takes another number of arguments");
    if (!builder_.obstacle.empty() || is_in(Value(), arguments)) return {};
    inlined_ += function.id_count() + 1;
    if (depth_ >= limits.max_call_depth)
      status = make_error(Errc::too_deep,
                          past_limit("functions are nested too deeply", "max_call_depth", limits.max_call_depth));
    if (inlined_ > limits.max_inlined_nodes)
      status = make_error(Errc::too_large, past_limit("its functions come to too many nodes", "max_inlined_nodes",
                                                      limits.max_inlined_nodes));
    if (!status) return {};
    Scope scope{function, std::vector<Values>(function.id_count())};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      scope.outputs[parameters[index].id()] = {arguments[index]};
      core_of(arguments[index])->readers += 2;  // Its readers in here are not counted, so it has several.
    }
    ++depth_;
    lower(scope, function.sorted_nodes());
    --depth_;
    Values results;
    for (const TensorRef& result : function.results()) results.push_back(scope[result]);
    return results;
  }

  Values lower_node(const Scope& scope, const NodeRef& node) {
    const auto calls = [this](const MutableGraph& function, const Values& arguments) {
      return call(function, arguments);
    };
    Step step{builder_, resources, scope, node, {}, Values(output_count(node)), calls};
    for (const TensorRef& input : node.inputs()) step.inputs.push_back(scope[input]);
    Lowering to(step);
    const bool is_doubtful = any_of(step.inputs, [](Value x) { return x && x->is_doubtful; });
    const bool has_converter = convert(to, is_doubtful);
    for (std::size_t port = 0; port < step.outputs.size(); ++port) step.outputs[port] = finish(to, port);
    const bool is_refused = !builder_.obstacle.empty() || (is_doubtful && has_converter);
    if (is_refused) step.outputs.assign(step.outputs.size(), Value());
    if (is_refused || is_in(Value(), step.outputs)) mark_refused(to, is_refused);
    builder_.obstacle.clear();
    builder_.obstacle_opset = 0;
    if (step.outputs.empty()) step.outputs.emplace_back();  // So that it counts as lowered.
    return std::move(step.outputs);
  }

  static std::size_t output_count(const NodeRef& node) {
    std::int32_t count = node.output_count();
    for (const TensorRef& output : count < 0 ? node.outputs_in_use() : std::vector<TensorRef>())
      count = std::max(count, output.port() + 1);
    return static_cast<std::size_t>(count < 0 ? 1 : std::min<std::int32_t>(count, 1 << 16));
  }

  // False if its op has no converter. After a node of unknown type, that is all there is to say.
  bool convert(Lowering& to, bool is_doubtful) {
    const NodeRef& node = to.node();
    const auto own = options_.converters.find(node.op());
    const Row* const row = model_.ops().origin(node.op()) == OpOrigin::function ? &kCallRow : find_row(node.op());
    if (own == options_.converters.end() && row == nullptr && node.op() != "Const") {
      const bool is_flow = node.traits().flow != FlowRole::none;
      to.refuse(is_flow ? "it is not part of a loop or branch as tf.while_loop and tf.cond build them"
                : builtin_op(node.op()) != nullptr ? "ONNX has no such op"
                                                   : "it is a custom op");
      return false;
    }
    if (is_doubtful) return true;
    if (is_in(Value(), to.inputs())) {
      to.refuse("it reads a tensor that is not there");
    } else if (own != options_.converters.end()) {
      if (own->second) own->second(to);
    } else if (node.op() == "Const") {
      to.set_output(0, constant(to));
    } else if (const Result<std::vector<DType>> wanted = model_.ops().input_dtypes(node.view());
               wanted && wanted->size() != to.inputs().size()) {
      to.refuse("it has the wrong number of inputs");
    } else if (!set_empty_outputs(to)) {
      const Value fused = fuse(to);
      const Values outputs = fused ? Values{fused} : row->convert(to);
      std::copy_n(outputs.begin(), std::min(outputs.size(), to->outputs.size()), to->outputs.begin());
    }
    return true;
  }

  // Runtimes differ most on tensors without elements, so one that is known to be empty is not computed.
  static bool set_empty_outputs(Lowering& to) {
    if (to->outputs.empty() || !to.node().traits().is_pure()) return false;
    for (std::size_t port = 0; port < to->outputs.size(); ++port) {
      const TensorType type = to.output_type(port);
      if (type.shape.element_count() != 0 || onnx_number(type.dtype) == 0) return false;
      to.set_output(port, to.constant(TensorState::in_memory(type, {})));
    }
    return true;
  }

  // TensorFlow stores a repeated value once, and ONNX cannot.
  Value constant(Lowering& to) {
    constexpr std::size_t kFewBytes = 16;
    const std::optional<Tensor> value = to->scope.graph.constant(to.node().output());
    if (!value) return refuse(to, "its value cannot be read");
    const std::uint64_t size = full_bytes(*value), stored = stored_bytes(to.node(), *value);
    const std::size_t width = dtype_size(value->dtype());
    if (size > options_.max_constant_growth && stored <= kFewBytes && width != 0) {
      const std::size_t wanted = (kFewBytes + 1) * width;
      const std::string bytes = first_bytes(*value, wanted);
      if (bytes.size() == wanted && tail(bytes, width) == head(bytes, wanted - width)) {
        const Tensor one =
            TensorState::in_memory({value->dtype(), Shape::scalar()}, SharedBytes(bytes.substr(0, width)));
        return expand(to.constant(one), ints(builder_, value->shape().sizes()));
      }
    }
    const std::uint64_t growth = size - std::min(size, 8 * stored + kFewBytes);
    if (growth > room_) return refuse(to, "its repeated values would make the model larger than `max_grown_bytes`");
    room_ -= growth;
    return builder_.constant(*value, to.node().name());
  }

  // Gives an output TensorFlow's dtype and what is known of its shape.
  Value finish(Lowering& to, std::size_t port) {
    Value x = to->outputs[port];
    if (!x || x->is_sequence || x->contents != nullptr) return x;
    const TensorType type = to.output_type(port);
    x = shaped(type.dtype == DType::invalid ? x : cast(x, type.dtype), type.shape);
    if (!x) return x;
    const Value core = core_of(x);
    const bool is_new = core->producer != nullptr && core->producer->origin == builder_.origin;
    if (is_new && port == 0) core->producer->is_main = true;
    core->readers += to.node().output(static_cast<std::int32_t>(port)).uses().size() + (options_.is_layerwise ? 1 : 0);
    if (any_of(to.inputs(), [&](Value input) { return core_of(input) == core; })) --core->readers;
    return x;
  }

  // An initializer that touches just one table is in the way only of what reads that table.
  Contents* table_filled_by(Lowering& to) const {
    const auto is_handle = [](Value x) { return x && x->contents != nullptr && x->contents->table; };
    const bool has_one = is_handle(to.input(0)) && !any_of(inputs_of(to, 1, to.inputs().size()), is_handle);
    return resources.is_initializing && has_one && to.node().calls().empty() ? to.input(0)->contents : nullptr;
  }

  void mark_refused(Lowering& to, bool is_whole) {
    Values inputs = to.inputs();
    const auto is_no_value = [](Value x) { return !x || (x->contents != nullptr && !x->is_sequence); };
    inputs.erase(std::remove_if(inputs.begin(), inputs.end(), is_no_value), inputs.end());
    OnnxNode& marker = builder_.emit({}, inputs, {}, {{}});
    marker.obstacle = is_whole ? builder_.obstacle : "an output that is read has no form in ONNX";
    marker.opset = builder_.obstacle_opset;
    if (is_whole && to.node().has_side_effect()) {
      Contents* const table = table_filled_by(to);
      (table != nullptr ? table->keys : required.emplace_back()) = marker.outputs[0];
    }
    for (std::size_t port = 0; port < to->outputs.size(); ++port) {
      Value& output = to->outputs[port];
      if (output) continue;
      output = builder_.new_value(to.output_type(port));
      output->producer = &marker;
      output->is_doubtful =
          onnx_number(output.dtype()) == 0 || rank_of(output) < 0 || is_among(to.node().op(), kFlowOps);
    }
  }

  // What a list of TensorFlow 1's is held in, which claims to be a float.
  static constexpr std::string_view kFlowOps =
      "Enter Exit Identity If Merge TensorArrayV3 TensorArrayWriteV3 TensorArrayScatterV3 TensorArraySplitV3 While";

  Builder& builder_;
  const ExportOptions& options_;
  const Model& model_;
  std::uint64_t room_;
  std::size_t count_ = 0, inlined_ = 0, depth_ = 0;
};

}  // namespace tfgraph_lite::detail::lowering
