#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

// Where a model names nodes and functions.
namespace tfgraph_lite::detail {

enum class NameKind : std::uint8_t {
  node,      ///< A node or one of its tensors, outside the graph itself.
  scoped,    ///< No node, but it lies in a name scope.
  function,  ///< A function, if the library has one of this name.
  traced,    ///< In debug information: `node`, `node@` or `node@function`. It is taken apart before it is renamed.
};

struct NameField {
  MessageId message;
  std::uint32_t number;
  NameKind kind = NameKind::node;
};

inline constexpr NameField kNameFields[] = {
    {MessageId::collection_def_node_list, pb::CollectionDefNodeList::value},
    {MessageId::cond_context_def, pb::CondContextDef::context_name, NameKind::scoped},
    {MessageId::cond_context_def, pb::CondContextDef::pred_name},
    {MessageId::cond_context_def, pb::CondContextDef::pivot_name},
    {MessageId::queue_runner_def, pb::QueueRunnerDef::queue_name},
    {MessageId::queue_runner_def, pb::QueueRunnerDef::enqueue_op_name},
    {MessageId::queue_runner_def, pb::QueueRunnerDef::close_op_name},
    {MessageId::queue_runner_def, pb::QueueRunnerDef::cancel_op_name},
    {MessageId::save_slice_info_def, pb::SaveSliceInfoDef::full_name, NameKind::scoped},
    {MessageId::saved_constant, pb::SavedConstant::operation},
    {MessageId::saver_def, pb::SaverDef::filename_tensor_name},
    {MessageId::saver_def, pb::SaverDef::save_tensor_name},
    {MessageId::saver_def, pb::SaverDef::restore_op_name},
    {MessageId::tensor_info, pb::TensorInfo::name},
    {MessageId::tensor_info_coo_sparse, pb::TensorInfoCooSparse::values_tensor_name},
    {MessageId::tensor_info_coo_sparse, pb::TensorInfoCooSparse::indices_tensor_name},
    {MessageId::tensor_info_coo_sparse, pb::TensorInfoCooSparse::dense_shape_tensor_name},
    {MessageId::values_def, pb::ValuesDef::values},
    {MessageId::values_def_external_values_entry, MapEntry::key},
    {MessageId::values_def_external_values_entry, MapEntry::value},
    {MessageId::variable_def, pb::VariableDef::variable_name},
    {MessageId::variable_def, pb::VariableDef::initializer_name},
    {MessageId::variable_def, pb::VariableDef::snapshot_name},
    {MessageId::variable_def, pb::VariableDef::initial_value_name},
    {MessageId::while_context_def, pb::WhileContextDef::context_name, NameKind::scoped},
    {MessageId::while_context_def, pb::WhileContextDef::pivot_name},
    {MessageId::while_context_def, pb::WhileContextDef::pivot_for_pred_name},
    {MessageId::while_context_def, pb::WhileContextDef::pivot_for_body_name},
    {MessageId::while_context_def, pb::WhileContextDef::loop_exit_names},
    {MessageId::while_context_def, pb::WhileContextDef::loop_enter_names},
    {MessageId::while_context_def, pb::WhileContextDef::maximum_iterations_name},

    {MessageId::graph_debug_info_traces_entry, MapEntry::key, NameKind::traced},
    {MessageId::graph_debug_info_name_to_trace_id_entry, MapEntry::key, NameKind::traced},
    {MessageId::captured_tensor, pb::CapturedTensor::concrete_function, NameKind::function},
    {MessageId::gradient_def, pb::GradientDef::function_name, NameKind::function},
    {MessageId::gradient_def, pb::GradientDef::gradient_func, NameKind::function},
    {MessageId::meta_graph_def_meta_info_def_function_aliases_entry, MapEntry::key, NameKind::function},
    {MessageId::name_attr_list, pb::NameAttrList::name, NameKind::function},
    {MessageId::node_def, pb::NodeDef::op, NameKind::function},
    {MessageId::op_def, pb::OpDef::name, NameKind::function},
    {MessageId::registered_gradient, pb::RegisteredGradient::gradient_func, NameKind::function},
    {MessageId::saved_bare_concrete_function, pb::SavedBareConcreteFunction::concrete_function_name,
     NameKind::function},
    {MessageId::saved_function, pb::SavedFunction::concrete_functions, NameKind::function},
    {MessageId::saved_object_graph_concrete_functions_entry, MapEntry::key, NameKind::function},
};

/// What the bytes in a collection encode, as TensorFlow registers it by key.
inline MessageId collected_message(std::string_view key) {
  for (const std::string_view variables : {"variables", "trainable_variables", "local_variables", "model_variables",
                                           "moving_average_variables", "metric_variables", "global_step"}) {
    if (key == variables) return MessageId::variable_def;
  }
  if (key == "cond_context") return MessageId::cond_context_def;
  if (key == "while_context") return MessageId::while_context_def;
  if (key == "savers") return MessageId::saver_def;
  return key == "queue_runners" ? MessageId::queue_runner_def : MessageId::none;
}

/// What an `Any` in a collection encodes, if that names tensors.
inline MessageId packed_message(std::string_view type_url) {
  if (ends_with(type_url, "/tensorflow.AssetFileDef")) return MessageId::asset_file_def;
  return ends_with(type_url, "/tensorflow.TensorInfo") ? MessageId::tensor_info : MessageId::none;
}

}  // namespace tfgraph_lite::detail
