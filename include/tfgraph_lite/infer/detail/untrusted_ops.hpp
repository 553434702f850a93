#pragma once

#include <string_view>

#include "tfgraph_lite/infer/detail/rules/data.hpp"
#include "tfgraph_lite/infer/detail/rules/distributed.hpp"
#include "tfgraph_lite/infer/detail/rules/variables.hpp"

// The rules that sound inference does not use. tests/tensorflow/sweep_shapes.py holds every other to its kernel.
namespace tfgraph_lite::detail::inference {

/// Their shapes are only declared. An assignment, for one, may give a variable any other.
inline bool is_untrusted_family(Span<const Rule> family) {
  return family.data() == kDataRules || family.data() == kDistributedRules || family.data() == kVariableRules;
}

inline constexpr std::string_view kUntrustedOps =
    // The kernel does not always give what the import says.
    "AccumulateNV2 BatchNormWithGlobalNormalizationGrad FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3 "
    "LSTMBlockCellGrad LoopCond RaggedTensorToSparse ResizeBicubicGrad ResizeBilinearGrad Reverse "
    "ScaleAndTranslateGrad SparseCountSparseOutput StackV2 StringNGrams "
    // The sweep cannot run the kernel.
    "AnonymousRandomSeedGenerator ApproxTopK AudioSummary AudioSummaryV2 BoostedTreesBucketize CTCLoss CTCLossV2 "
    "Conv2DBackpropFilterV2 Conv2DBackpropInputV2 CudnnRNN CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3 "
    "CudnnRNNCanonicalToParams CudnnRNNCanonicalToParamsV2 CudnnRNNParamsSize CudnnRNNParamsToCanonical "
    "CudnnRNNParamsToCanonicalV2 CudnnRNNV2 CudnnRNNV3 DebugGradientRefIdentity DebugIdentity DebugIdentityV3 "
    "DecodeBmp DecodeProtoV2 DeserializeManySparse DeserializeSparse EncodeProto FixedLengthRecordReader "
    "FixedLengthRecordReaderV2 FixedUnigramCandidateSampler FractionalMaxPoolGrad FusedPadConv2D "
    "FusedResizeAndPadConv2D GenerateBoundingBoxProposals GenerateVocabRemapping HashTable IdentityReader "
    "IdentityReaderV2 ImageSummary ImmutableConst LMDBReader LoadAndRemapMatrix LookupTableExport LookupTableSize "
    "MapDefun MatchingFiles MaxPoolGradGradWithArgmax MaxPoolGradWithArgmax MutableDenseHashTable MutableHashTable "
    "MutableHashTableOfTensors ParallelConcat ParseSequenceExample ParseSequenceExampleV2 ParseSingleSequenceExample "
    "QuantizedBatchNormWithGlobalNormalization QuantizedConv2DAndRelu QuantizedConv2DAndReluAndRequantize "
    "QuantizedConv2DAndRequantize QuantizedConv2DPerChannel QuantizedConv2DWithBias QuantizedConv2DWithBiasAndRelu "
    "QuantizedConv2DWithBiasAndReluAndRequantize QuantizedConv2DWithBiasAndRequantize "
    "QuantizedConv2DWithBiasSignedSumAndReluAndRequantize QuantizedConv2DWithBiasSumAndRelu "
    "QuantizedConv2DWithBiasSumAndReluAndRequantize QuantizedDepthwiseConv2D QuantizedDepthwiseConv2DWithBias "
    "QuantizedDepthwiseConv2DWithBiasAndRelu QuantizedDepthwiseConv2DWithBiasAndReluAndRequantize "
    "QuantizedMatMulWithBias QuantizedMatMulWithBiasAndDequantize QuantizedMatMulWithBiasAndRelu "
    "QuantizedMatMulWithBiasAndReluAndRequantize QuantizedMatMulWithBiasAndRequantize QuantizedReluX "
    "RaggedTensorFromVariant RaggedTensorToVariantGradient ReadFile ReaderNumRecordsProduced "
    "ReaderNumRecordsProducedV2 ReaderNumWorkUnitsCompleted ReaderNumWorkUnitsCompletedV2 ReaderRead ReaderReadUpTo "
    "ReaderReadUpToV2 ReaderReadV2 ReaderSerializeState ReaderSerializeStateV2 RefEnter RefExit RefIdentity RefMerge "
    "RefNextIteration RefSelect RefSwitch RemoteCall RequantizationRangePerChannel RequantizePerChannel RestoreSlice "
    "RestoreV2 RngReadAndSkip SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2 ShardedFilename ShardedFilespec "
    "SparseTensorToCSRSparseMatrix StackPush StackPushV2 StatefulRandomBinomial StatefulStandardNormal "
    "StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform StatefulUniformFullInt StatefulUniformInt "
    "StatsAggregatorSummary StridedSliceAssign SummaryWriter SymbolicGradient TFRecordReader TFRecordReaderV2 "
    "TakeManySparseFromTensorsMap TensorArrayConcatV2 TensorArrayGatherV2 TensorArrayGradV2 TensorArrayReadV2 "
    "TensorArrayScatterV2 TensorArraySizeV2 TensorArraySplitV2 TensorArrayWriteV2 TensorListPushBackBatch "
    "TensorMapErase TensorMapHasKey TensorMapInsert TensorMapSize TextLineReader TextLineReaderV2 TopK "
    "WholeFileReader WholeFileReaderV2 _FusedConv3D _FusedDepthwiseConv2dNative _ParallelConcatStart";

}  // namespace tfgraph_lite::detail::inference
