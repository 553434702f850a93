#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

/// Fills the outputs of an op that parses examples, one group of features after another.
class FeatureOutputs {
 public:
  /// `batch` is the shape of the serialized input.
  FeatureOutputs(Context& c, Shape batch) : c_(c), batch_(std::move(batch)) {}

  /// The features whose dtypes the attr `types` lists, each with `axes` of its own.
  FeatureOutputs& sparse(std::string_view types, Index axes) {
    const MaybeInt rank = maybe_rank(batch_) + axes;
    return repeat(types, dims({kUnknown, rank})).repeat(types, of_rank(1)).repeat(types, dims({rank}));
  }
  /// The features whose shapes the attr `shapes` lists, each after `axes` of unknown size.
  FeatureOutputs& dense(std::string_view shapes, Index axes) {
    for (const Shape& shape : c_.shapes(shapes)) c_.out(port_++, batch_ + of_rank(axes) + shape);
    return *this;
  }
  /// Ragged features: their values, their splits by example, and `inner` further splits.
  FeatureOutputs& ragged(std::string_view types, bool inner) {
    repeat(types, of_rank(1)).repeat(types, dims({at(batch_, 0) + 1}));
    return inner ? repeat(types, of_rank(1)) : *this;
  }
  FeatureOutputs& lengths(std::string_view types) { return repeat(types, batch_); }

 private:
  FeatureOutputs& repeat(std::string_view types, const Shape& shape) {
    for (Index left = count(c_.numbers(types)); left > 0; --left) c_.out(port_++, shape);
    return *this;
  }

  Context& c_;
  Shape batch_;
  Index port_ = 0;
};

inline Shape example_batch(Context& c) {
  if (c.is_one_of("ParseSingleExample ParseSingleSequenceExample")) return c.ranked(0, 0);
  return c.is_one_of("ParseExampleV2 ParseSequenceExampleV2") ? c.in(0) : c.ranked(0, 1);
}

inline void parse_example(Context& c) {
  FeatureOutputs(c, example_batch(c))
      .sparse("sparse_types", 1)
      .dense("dense_shapes", 0)
      .ragged("ragged_value_types", false);
}

inline void parse_sequence_example(Context& c) {
  if (count(c.shapes("context_dense_shapes")) != count(c.numbers("Tcontext_dense"))) return;
  if (count(c.shapes("feature_list_dense_shapes")) != count(c.numbers("feature_list_dense_types"))) return;
  FeatureOutputs(c, example_batch(c))
      .sparse("context_sparse_types", 1)
      .dense("context_dense_shapes", 0)
      .ragged("context_ragged_value_types", false)
      .sparse("feature_list_sparse_types", 2)
      .dense("feature_list_dense_shapes", 1)
      .lengths("feature_list_dense_types")
      .ragged("feature_list_ragged_value_types", true);
}

inline void decode_padded_raw(Context& c) {
  c.out(0, c.in(0) + dims({c.value(1) / static_cast<Index>(dtype_size(c.result(0).type.dtype))}));
}

inline void decode_proto(Context& c) {
  c.out_all(c.in(0) + of_rank(1));
  c.out(0, c.in(0) + dims({c.outputs() - 1}));
}

inline void encode_proto(Context& c) {
  Shape batch;
  for (Index i = 1; i < c.inputs(); ++i) batch = refined(batch, before(c.in(i), -1));
  c.out(0, refined(batch, before(c.in(0), -1)));
}

/// The shape of a checkpoint slice such as `6 4 2,3:-`: the whole tensor's sizes, then each axis's start and length.
inline Shape slice_shape(std::string_view spec) {
  const std::size_t last_space = spec.rfind(' ');
  if (last_space == std::string_view::npos) return {};
  std::string_view sizes = head(spec, last_space);
  ShapeBuilder shape;
  for (std::string_view extents = tail(spec, last_space + 1); !extents.empty();) {
    const std::string_view size = next_part(sizes, ' ');
    const std::string_view extent = next_part(extents, ':');
    shape.add(parse_integer(extent == "-" ? size : tail(extent, extent.find(',') + 1)));
  }
  return shape.take();
}

inline void restore_slices(Context& c) {
  const std::vector<std::string_view> specs = small_strings(c.node().input(2).node, c.outputs());
  for (Index port = 0; port < count(specs); ++port) c.out(port, slice_shape(specs[to_size(port)]));
}

inline constexpr Rule kParsingRules[] = {
    {"ParseExample ParseExampleV2 ParseSingleExample", parse_example},
    {"ParseSequenceExample ParseSequenceExampleV2 ParseSingleSequenceExample", parse_sequence_example},
    {"DecodeCSV DecodeJSONExample", "A -> A"},
    {"DecodeRaw", "A -> [A,?]"},
    {"DecodePaddedRaw", decode_padded_raw},
    {"DecodeProtoV2", decode_proto},
    {"EncodeProto", encode_proto},
    {"RestoreSlice RestoreV2", restore_slices},
    {"FixedLengthRecordReader IdentityReader LMDBReader TFRecordReader TextLineReader WholeFileReader", "-> [2]"},
    {"MatchingFiles ReaderReadUpTo ReaderReadUpToV2", "-> [?]"},
    {"FixedLengthRecordReaderV2 IdentityReaderV2 ReadFile ReaderNumRecordsProduced ReaderNumRecordsProducedV2 "
     "ReaderNumWorkUnitsCompleted ReaderNumWorkUnitsCompletedV2 ReaderRead ReaderReadV2 ReaderSerializeState "
     "ReaderSerializeStateV2 SerializeTensor ShardedFilename ShardedFilespec TFRecordReaderV2 TextLineReaderV2 "
     "Timestamp WholeFileReaderV2",
     "-> []"},
    {"AudioSummary AudioSummaryV2 HistogramSummary ImageSummary MergeSummary ScalarSummary StatsAggregatorSummary "
     "SummaryWriter TensorSummary TensorSummaryV2",
     "-> []"},
};

}  // namespace tfgraph_lite::detail::inference
