#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/ops/traits.hpp"

namespace tfgraph_lite {
namespace detail {

/// What the registry does not say of some ops.
struct TraitsRow {
  enum Flag : std::uint8_t { kAnonymous = 1, kPassesOn = 2, kPlaceholder = 4, kNeverFolded = 8 };

  const char* ops;  ///< Separated by spaces.
  OpEffect effect;
  ResourceKind resource = ResourceKind::none;
  FlowRole flow = FlowRole::none;
  unsigned flags = 0;
};

// clang-format off
inline constexpr TraitsRow kTraitsRows[] = {
    {"Identity IdentityN RefIdentity Snapshot StopGradient PreventGradient", OpEffect::none, {}, {}, TraitsRow::kPassesOn},
    {"Switch RefSwitch _SwitchN", OpEffect::none, {}, FlowRole::branch, TraitsRow::kPassesOn},
    {"Merge RefMerge", OpEffect::none, {}, FlowRole::merge, TraitsRow::kPassesOn},
    {"Enter RefEnter", OpEffect::none, {}, FlowRole::enter, TraitsRow::kPassesOn},
    {"Exit RefExit", OpEffect::none, {}, FlowRole::exit, TraitsRow::kPassesOn},
    {"NextIteration RefNextIteration", OpEffect::none, {}, FlowRole::next_iteration, TraitsRow::kPassesOn},
    {"LoopCond", OpEffect::none, {}, FlowRole::loop_condition},
    {"ControlTrigger", OpEffect::none, {}, FlowRole::trigger},
    {"Placeholder PlaceholderV2 PlaceholderWithDefault", OpEffect::outside, {}, {}, TraitsRow::kPlaceholder},
    {"Dequantize QuantizeV2 QuantizeAndDequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 "
     "QuantizeAndDequantizeV4 QuantizeDownAndShrinkRange Requantize RequantizePerChannel FakeQuantWithMinMaxArgs "
     "FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel UniformDequantize UniformQuantize UniformRequantize",
     OpEffect::none, {}, {}, TraitsRow::kNeverFolded},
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
     OpEffect::creates, ResourceKind::table, {}, TraitsRow::kAnonymous},
    {"FIFOQueue FIFOQueueV2 PaddingFIFOQueue PaddingFIFOQueueV2 PriorityQueue PriorityQueueV2 RandomShuffleQueue "
     "RandomShuffleQueueV2", OpEffect::creates, ResourceKind::queue},
    {"Iterator IteratorV2 MultiDeviceIterator", OpEffect::creates, ResourceKind::iterator},
    {"AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 AnonymousMultiDeviceIterator "
     "AnonymousMultiDeviceIteratorV3", OpEffect::creates, ResourceKind::iterator, {}, TraitsRow::kAnonymous},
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

inline const TraitsRow* traits_row(std::string_view op) {
  static const Table<std::size_t> rows = [] {
    Table<std::size_t> all;
    for (const TraitsRow& row : kTraitsRows) {
      for (std::string_view rest = row.ops; !rest.empty();) {
        const std::string_view name = head(rest, rest.find(' '));
        all[name] = distance(kTraitsRows, &row);
        rest = tail(rest, name.size() + 1);
      }
    }
    return all;
  }();
  const std::size_t* found = rows.find(op);
  return found == nullptr ? nullptr : &kTraitsRows[*found];
}

inline bool has_handle(const std::vector<ArgumentDef>& arguments) {
  return std::any_of(arguments.begin(), arguments.end(),
                     [&](const ArgumentDef& argument) { return argument.is_ref || argument.dtype == DType::resource; });
}

/// The most that an op with this definition could do.
inline OpEffect registered_effect(const OpDef& def) {
  for (const AttrDef& attr : def.attrs) {
    if (attr.type == "func" || attr.type == "list(func)") return OpEffect::calls;
  }
  if (has_handle(def.inputs)) return OpEffect::writes;
  if (has_handle(def.outputs)) return OpEffect::creates;
  return def.is_stateful ? OpEffect::outside : OpEffect::none;
}

inline OpTraits work_out_traits(std::string_view op) {
  using Row = TraitsRow;
  OpTraits traits;
  const OpDef* def = builtin_op(op);
  if (def == nullptr) return traits;
  traits.is_stateful = def->is_stateful;
  if (const Row* row = traits_row(op)) {
    traits.effect = row->effect;
    traits.resource = row->resource;
    traits.flow = row->flow;
    traits.is_anonymous = (row->flags & Row::kAnonymous) != 0;
    traits.passes_on = (row->flags & Row::kPassesOn) != 0;
    traits.is_placeholder = (row->flags & Row::kPlaceholder) != 0;
    traits.is_never_folded = (row->flags & Row::kNeverFolded) != 0;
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
