#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/ops/traits.hpp"

namespace tfgraph_lite {
namespace detail {

/// What the registry does not say of some ops.
struct TraitsRow {
  const char* ops;  ///< Separated by spaces.
  OpEffect effect;
  ResourceKind resource = ResourceKind::none;
  FlowRole flow = FlowRole::none;
  bool OpTraits::*flag = nullptr;  ///< One that is set.
};

// clang-format off
inline constexpr TraitsRow kTraitsRows[] = {
    {"Identity IdentityN RefIdentity Snapshot StopGradient PreventGradient",
     OpEffect::none, {}, {}, &OpTraits::passes_on},
    {"Switch RefSwitch _SwitchN", OpEffect::none, {}, FlowRole::branch, &OpTraits::passes_on},
    {"Merge RefMerge", OpEffect::none, {}, FlowRole::merge, &OpTraits::passes_on},
    {"Enter RefEnter", OpEffect::none, {}, FlowRole::enter, &OpTraits::passes_on},
    {"Exit RefExit", OpEffect::none, {}, FlowRole::exit, &OpTraits::passes_on},
    {"NextIteration RefNextIteration", OpEffect::none, {}, FlowRole::next_iteration, &OpTraits::passes_on},
    {"LoopCond", OpEffect::none, {}, FlowRole::loop_condition},
    {"ControlTrigger", OpEffect::none, {}, FlowRole::trigger},
    {"Placeholder PlaceholderV2 PlaceholderWithDefault", OpEffect::outside, {}, {}, &OpTraits::is_placeholder},
    {"Dequantize QuantizeV2 QuantizeAndDequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 "
     "QuantizeAndDequantizeV4 QuantizeDownAndShrinkRange Requantize RequantizePerChannel FakeQuantWithMinMaxArgs "
     "FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel UniformDequantize UniformQuantize UniformRequantize",
     OpEffect::none, {}, {}, &OpTraits::is_never_folded},
    {"Multinomial ParameterizedTruncatedNormal RandomCrop RandomGamma RandomPoisson RandomPoissonV2 RandomShuffle "
     "RandomStandardNormal RandomUniform RandomUniformInt TruncatedNormal NonDeterministicInts FractionalAvgPool "
     "FractionalMaxPool SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 AllCandidateSampler "
     "FixedUnigramCandidateSampler LearnedUnigramCandidateSampler LogUniformCandidateSampler UniformCandidateSampler "
     "ThreadUnsafeUnigramCandidateSampler CudnnRNN CudnnRNNV2 CudnnRNNV3", OpEffect::random},
    {"Assert CheckNumerics CheckNumericsV2 EnsureShape Abort", OpEffect::check},
    {"VarHandleOp Variable VariableV2", OpEffect::creates, ResourceKind::variable},
    {"HashTable HashTableV2 MutableHashTable MutableHashTableV2 MutableHashTableOfTensors MutableHashTableOfTensorsV2 "
     "MutableDenseHashTable MutableDenseHashTableV2", OpEffect::creates, ResourceKind::table},
    {"AnonymousHashTable AnonymousMutableHashTable AnonymousMutableHashTableOfTensors AnonymousMutableDenseHashTable",
     OpEffect::creates, ResourceKind::table, {}, &OpTraits::is_anonymous},
    {"FIFOQueue FIFOQueueV2 PaddingFIFOQueue PaddingFIFOQueueV2 PriorityQueue PriorityQueueV2 RandomShuffleQueue "
     "RandomShuffleQueueV2", OpEffect::creates, ResourceKind::queue},
    {"Iterator IteratorV2 MultiDeviceIterator", OpEffect::creates, ResourceKind::iterator},
    {"AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 AnonymousMultiDeviceIterator "
     "AnonymousMultiDeviceIteratorV3", OpEffect::creates, ResourceKind::iterator, {}, &OpTraits::is_anonymous},
    {"ReadVariableOp _ReadVariablesOp ResourceGather ResourceGatherNd VariableShape VarIsInitializedOp "
     "IsVariableInitialized DisableCopyOnRead ReadVariableXlaSplitND LookupTableFind LookupTableFindV2 LookupTableSize "
     "LookupTableSizeV2 LookupTableExport LookupTableExportV2 QueueSize QueueSizeV2 QueueIsClosed QueueIsClosedV2 "
     "IteratorGetDevice IteratorToStringHandle SerializeIterator IsBoostedTreesEnsembleInitialized "
     "IsBoostedTreesQuantileStreamResourceInitialized BoostedTreesPredict BoostedTreesSerializeEnsemble "
     "BoostedTreesQuantileStreamResourceGetBucketBoundaries", OpEffect::reads},
    {"Assign AssignVariableOp", OpEffect::assigns},
    {"InitializeTable InitializeTableV2 InitializeTableFromTextFile InitializeTableFromTextFileV2 "
     "InitializeTableFromDataset LookupTableImport LookupTableImportV2 MakeIterator MultiDeviceIteratorInit",
     OpEffect::fills},
    // These find their resource by a string.
    {"TensorArrayCloseV2 TensorArrayConcatV2 TensorArrayGatherV2 TensorArrayReadV2 TensorArrayScatterV2 "
     "TensorArraySizeV2 TensorArraySplitV2 TensorArrayWriteV2", OpEffect::writes},
    {"Restore RestoreSlice RestoreV2", OpEffect::restores},
    {"ReadFile MatchingFiles ImmutableConst PyFuncStateless GenerateVocabRemapping DebugIdentity DebugNanCount "
     "DebugNumericSummary IteratorFromStringHandle IteratorFromStringHandleV2 GetSessionHandleV2", OpEffect::outside},
};
// clang-format on

inline bool has_handle(const std::vector<ArgumentDef>& arguments) {
  return any_of(arguments,
                [&](const ArgumentDef& argument) { return argument.is_ref || argument.dtype == DType::resource; });
}

/// The most that an op with this definition could do.
inline OpEffect registered_effect(const OpDef& def) {
  if (takes_function(def)) return OpEffect::calls;
  if (has_handle(def.inputs)) return OpEffect::writes;
  if (has_handle(def.outputs)) return OpEffect::creates;
  return def.is_stateful ? OpEffect::outside : OpEffect::none;
}

inline OpTraits work_out_traits(std::string_view op) {
  OpTraits traits;
  const OpDef* def = builtin_op(op);
  if (def == nullptr) return traits;
  traits.is_stateful = def->is_stateful;
  for (const TraitsRow& row : kTraitsRows) {
    if (!is_among(op, row.ops)) continue;
    traits.effect = row.effect;
    traits.resource = row.resource;
    traits.flow = row.flow;
    if (row.flag != nullptr) traits.*row.flag = true;
    return traits;
  }
  traits.effect = registered_effect(*def);
  if (traits.effect != OpEffect::creates) return traits;
  traits.resource = ResourceKind::other;
  traits.is_anonymous = def->find_attr("shared_name") == nullptr;
  return traits;
}

}  // namespace detail

TFGRAPH_LITE_DEFINE OpTraits op_traits(std::string_view op) {
  static std::atomic<const OpTraits*> by_row[detail::kBuiltinRowLimit];
  const std::size_t row = detail::builtin_row(op);
  if (row == detail::kBuiltinRowLimit) return {};
  const OpTraits* known = by_row[row].load();
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<const OpTraits>(detail::work_out_traits(op));
  return by_row[row].compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

}  // namespace tfgraph_lite
