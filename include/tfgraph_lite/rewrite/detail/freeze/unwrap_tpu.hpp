#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"

namespace tfgraph_lite::detail {

/// Takes a computation out of its TPU cluster, so that it runs on a CPU.
///
///     TPUReplicatedOutput(f(TPUReplicatedInput(x)))      ->   f(x)
///     TPUPartitionedCall(x, TPUOrdinalSelector(), f)     ->   f(x)
///
/// It leaves what has no exact counterpart, since the outputs may turn out not to need that. `check` then refuses it.
class UnwrapTpu {
 public:
  static bool is_needed(const Model& model) {
    return has_stored_op(model, [](std::string_view op) { return is_tpu_op(op); });
  }

  static void run(const MutableGraph& graph) {
    for (const MutableGraph& body : graph.bodies()) {
      const std::vector<NodeRef> nodes = body.sorted_nodes();
      for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) unwrap(body, *node);  // Readers go first.
    }
  }

  /// Fails if the graph still needs a TPU.
  static Status check(const MutableGraph& graph) {
    for (const MutableGraph& body : graph.bodies()) {
      body.remove_unused();
      for (const NodeRef& node : body.sorted_nodes()) {
        if (!needs_tpu(node)) continue;
        return in_function(
            node_error(Errc::unsupported, node, "this ", node.op(), ' ', why_it_stays(node),
                       ", so the TPU cluster cannot be unwrapped to run on a CPU; cut the graph inside "
                       "the cluster with ",
                       option_names().inputs, " and ", option_names().outputs, ", or export the model without a TPU"),
            body.name());
      }
    }
    return {};
  }

 private:
  static bool is_tpu_op(std::string_view op) { return contains(op, "TPU") && is_builtin_op(op); }

  static bool needs_tpu(const NodeRef& node) {
    if (node.op() == "XlaCallModule") {
      const Repeated<std::string_view> platforms = node.attr("platforms").as_strings().value_or({});
      return !platforms.empty() && std::find(platforms.begin(), platforms.end(), "CPU") == platforms.end();
    }
    std::string_view starts =
        "Infeed Outfeed Prelinearize CrossReplicaSum AllToAll CollectivePermute XlaAllReduce XlaReduceScatter "
        "XlaReplicaId XlaSend XlaRecv XlaHostCompute _XlaHostCompute _XlaSend _XlaRecv XlaSpmd XlaSparse XlaSplitND "
        "XlaConcatND ReadVariableXla XlaCustomCall XlaSetBound XlaSetDynamicDimensionSize "
        "XlaRemoveDynamicDimensionSize";
    for (std::string_view start; !starts.empty(); starts = tail(starts, start.size() + 1)) {
      start = head(starts, starts.find(' '));
      if (starts_with(node.op(), start)) return is_builtin_op(node.op());
    }
    return is_tpu_op(node.op());
  }

  static std::string_view why_it_stays(const NodeRef& node) {
    if (node.op() == "TPUReplicateMetadata") return "has the TPU hide the padding of its inputs";
    if (starts_with(node.op(), "TPUReplicated")) return "serves several replicas";
    return starts_with(node.op(), "TPUPartitionedInput") || starts_with(node.op(), "TPUPartitionedOutput")
               ? "serves several cores"
               : "runs only with a TPU";
  }

  // Whether its one output is its one input. A packed input stands for a part of a tensor on each of several cores.
  static bool is_relay(const NodeRef& node) {
    const bool is_such = is_among(node.op(),
                                  "TPUReplicatedInput TPUReplicatedOutput XlaSharding TPUPartitionedInput "
                                  "TPUPartitionedInputV2 TPUPartitionedOutput TPUPartitionedOutputV2");
    if (!is_such || node.input_count() != 1 || node.output_count() != 1) return false;
    const Repeated<std::int64_t> parts = node.attr("partition_dims").as_ints().value_or({});
    return node.output().dtype() != DType::invalid &&
           std::all_of(parts.begin(), parts.end(), [](std::int64_t count) { return count == 1; });
  }

  // Whether it only sets the TPU up or reports on it, and nothing reads the report.
  static bool is_idle(const NodeRef& node) {
    const std::string_view op = node.op();
    if (op == "TPUReplicateMetadata") return node.attr("padding_map").as_strings().value_or({}).empty();
    return (op == "TPUCompilationResult" || op == "TPUCompileSucceededAssert" || op == "ConfigureDistributedTPU" ||
            op == "ShutdownDistributedTPU") &&
           node.outputs_in_use().empty();
  }

  static bool is_cluster_attr(const AttrView& attr) {
    const std::string_view key = attr.key();
    return starts_with(key, "_tpu_") || key == "_pivot_for_cluster" || key == "_replication_info" ||
           key == "_xla_outside_compilation" || key == "_post_device_rewrite" || key == "_XlaSharding" ||
           (key == "_xla_compile_device_type" && attr.as_string().value_or("") == "TPU");
  }

  static void unwrap(const MutableGraph& body, const NodeRef& node) {
    if (is_relay(node)) {
      become_relay(node, node.inputs(), {node.output().dtype()});
    } else if (is_idle(node)) {
      node.become("NoOp");
    } else if (node.op() == "TPUOrdinalSelector") {
      node.become("Const").set_attr("dtype", DType::int32).set_attr("value", Tensor::of<std::int32_t>({1}, {0}));
    } else if (node.op() == "TPUPartitionedCall") {
      become_call(body, node);
    }
    for (const AttrView& attr : node.attrs()) {
      if (is_cluster_attr(attr)) node.remove_attr(attr.key());
    }
  }

  // Like a call by the function's name, it runs every stateful node. Its last input picks the core.
  static void become_call(const MutableGraph& body, const NodeRef& node) {
    const Draft& base = body.base();
    const Result<FuncRefView> function = node.attr("f").as_func();
    std::vector<TensorRef> inputs = node.inputs();
    if (!function || inputs.empty() || base.skeleton().ops().origin(function->name()) != OpOrigin::function) return;
    node.add_control(body.control_for(inputs.back()));
    inputs.pop_back();
    node.become(function->name(), inputs);
    for (const AttrView& attr : function->attrs()) node.set_attr(attr.key(), attr);
  }
};

}  // namespace tfgraph_lite::detail
