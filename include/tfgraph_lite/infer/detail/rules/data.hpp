#pragma once

#include <vector>

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

/// The handle holds the type of each component, where their shapes are declared.
inline void queue(Context& c) {
  const std::vector<Shape> shapes = c.shapes("shapes");
  const Values dtypes = c.numbers("component_types");
  std::vector<TensorType> components;
  for (Index i = 0; i < count(shapes) && shapes.size() == dtypes.size(); ++i) {
    components.push_back({static_cast<DType>(*integer_at(dtypes, i)), shapes[to_size(i)]});
  }
  c.out(0, Shape::scalar());
  c.hold(0, holding(std::move(components)));
}

inline void dequeue(Context& c) {
  c.go_beyond_import();
  if (count(c.fact(0).contents.types) != c.outputs()) return;
  const Shape batch =
      c.inputs() == 1 ? Shape::scalar() : dims({c.op() == "QueueDequeueManyV2" ? c.value(1) : kUnknown});
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, batch + held_shape(c.fact(0), port));
}

/// An attr lists the shape of each output.
inline void listed_shapes(Context& c) {
  const std::vector<Shape> shapes =
      c.shapes(c.is_one_of("InfeedDequeueTuple OutfeedDequeueTuple") ? "shapes" : "output_shapes");
  for (Index port = 0; port < count(shapes); ++port) c.out(port, shapes[to_size(port)]);
}

inline constexpr Rule kDataRules[] = {
    {"FIFOQueueV2 PaddingFIFOQueueV2 PriorityQueueV2 RandomShuffleQueueV2", queue},
    {"QueueDequeueManyV2 QueueDequeueUpToV2 QueueDequeueV2", dequeue},
    {"Barrier FIFOQueue FakeQueue PaddingFIFOQueue PriorityQueue RandomShuffleQueue", "-> [2]"},
    {"BarrierIncompleteSize BarrierReadySize MapIncompleteSize MapSize OrderedMapIncompleteSize OrderedMapSize "
     "QueueIsClosed QueueIsClosedV2 QueueSize StageSize",
     "-> []"},
    {"DatasetToSingleElement GetElementAtIndex InfeedDequeueTuple IteratorGetNext IteratorGetNextSync "
     "MultiDeviceIteratorGetNextFromShard OptionalGetValue OutfeedDequeueTuple ReduceDataset UncompressElement",
     listed_shapes},
    {"QueueSizeV2", "A -> A"},
    {"InfeedDequeue OutfeedDequeue", "-> @shape"},
    {"SerializeIterator", "-> [?]"},
    {"AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 AnonymousMemoryCache AnonymousMultiDeviceIterator "
     "AnonymousMultiDeviceIteratorV3 CompressElement DatasetCardinality DatasetFingerprint DatasetToGraph "
     "DatasetToGraphV2 DummyIterationCounter DummyMemoryCache ExperimentalDatasetCardinality "
     "ExperimentalThreadPoolHandle GetOptions GetSessionHandle GetSessionHandleV2 Iterator IteratorFromStringHandle "
     "IteratorFromStringHandleV2 IteratorGetDevice IteratorGetNextAsOptional IteratorToStringHandle IteratorV2 "
     "MultiDeviceIterator MultiDeviceIteratorFromStringHandle MultiDeviceIteratorInit "
     "MultiDeviceIteratorToStringHandle OneShotIterator OptionalFromValue OptionalHasValue OptionalNone "
     "RegisterDataset RegisterDatasetV2 StatsAggregatorHandle StatsAggregatorHandleV2 ThreadPoolHandle",
     "-> []"},
    {"AssertCardinalityDataset AssertNextDataset AssertPrevDataset AutoShardDataset BatchDataset BatchDatasetV2 "
     "BytesProducedStatsDataset CSVDataset CSVDatasetV2 CacheDataset CacheDatasetV2 ChooseFastestBranchDataset "
     "ChooseFastestDataset ConcatenateDataset DataServiceDataset DataServiceDatasetV2 DataServiceDatasetV3 "
     "DataServiceDatasetV4 DatasetFromGraph DenseToSparseBatchDataset DirectedInterleaveDataset "
     "ExperimentalAssertNextDataset ExperimentalAutoShardDataset ExperimentalBytesProducedStatsDataset "
     "ExperimentalCSVDataset ExperimentalChooseFastestDataset ExperimentalDenseToSparseBatchDataset "
     "ExperimentalDirectedInterleaveDataset ExperimentalGroupByReducerDataset ExperimentalGroupByWindowDataset "
     "ExperimentalIgnoreErrorsDataset ExperimentalLMDBDataset ExperimentalLatencyStatsDataset "
     "ExperimentalMapAndBatchDataset ExperimentalMapDataset ExperimentalMatchingFilesDataset "
     "ExperimentalMaxIntraOpParallelismDataset ExperimentalNonSerializableDataset "
     "ExperimentalParallelInterleaveDataset ExperimentalParseExampleDataset ExperimentalPrivateThreadPoolDataset "
     "ExperimentalRandomDataset ExperimentalRebatchDataset ExperimentalScanDataset "
     "ExperimentalSetStatsAggregatorDataset ExperimentalSleepDataset ExperimentalSlidingWindowDataset "
     "ExperimentalSqlDataset ExperimentalTakeWhileDataset ExperimentalThreadPoolDataset ExperimentalUnbatchDataset "
     "ExperimentalUniqueDataset FilterByLastComponentDataset FilterDataset FinalizeDataset FixedLengthRecordDataset "
     "FixedLengthRecordDatasetV2 FlatMapDataset GeneratorDataset GlobalShuffleDataset GroupByReducerDataset "
     "GroupByWindowDataset IgnoreErrorsDataset IndexFlatMapDataset InterleaveDataset LMDBDataset LatencyStatsDataset "
     "LegacyParallelInterleaveDatasetV2 ListDataset ListSnapshotChunksDataset LoadDataset MapAndBatchDataset "
     "MapDataset MatchingFilesDataset MaxIntraOpParallelismDataset ModelDataset NonSerializableDataset "
     "OptimizeDataset OptimizeDatasetV2 OptionsDataset PaddedBatchDataset PaddedBatchDatasetV2 ParallelBatchDataset "
     "ParallelFilterDataset ParallelInterleaveDataset ParallelInterleaveDatasetV2 ParallelInterleaveDatasetV3 "
     "ParallelInterleaveDatasetV4 ParallelMapDataset ParallelMapDatasetV2 ParseExampleDataset ParseExampleDatasetV2 "
     "PrefetchDataset PrivateThreadPoolDataset RandomDataset RandomDatasetV2 RangeDataset RebatchDataset "
     "RebatchDatasetV2 RepeatDataset RewriteDataset SamplingDataset SaveDatasetV2 ScanDataset "
     "SetStatsAggregatorDataset ShardDataset ShuffleAndRepeatDataset ShuffleAndRepeatDatasetV2 ShuffleDataset "
     "ShuffleDatasetV2 ShuffleDatasetV3 SkipDataset SleepDataset SlidingWindowDataset SnapshotChunkDataset "
     "SnapshotDataset SnapshotDatasetReader SnapshotDatasetV2 SnapshotNestedDatasetReader SparseTensorSliceDataset "
     "SqlDataset TFRecordDataset TFRecordDatasetV2 TakeDataset TakeWhileDataset TensorDataset TensorSliceDataset "
     "TextLineDataset ThreadPoolDataset UnbatchDataset UniqueDataset UnwrapDatasetVariant WeightedFlatMapDataset "
     "WindowDataset WrapDatasetVariant ZipDataset",
     "-> []"},
};

}  // namespace tfgraph_lite::detail::inference
