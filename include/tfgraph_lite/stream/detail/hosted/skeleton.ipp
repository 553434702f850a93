#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/stream/hosted/skeleton.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

namespace tfgraph_lite {

namespace detail {

/// A skeleton as it is being written, and where its bytes were in the input.
class SkeletonBytes {
 public:
  explicit SkeletonBytes(const Limits& limits) : limits_(limits) {}

  void open(Part part) {
    if (bytes_.size() > limits_.max_model_bytes) refuse(Error::kNoOffset);
    if (!open_.empty()) bytes_.append(1, static_cast<char>(tag_of(part))).append(kMaxLengthSize, '\0');
    open_.push_back(bytes_.size());
  }

  void close() {
    const std::size_t start = open_.back();
    open_.pop_back();
    if (start == 0) return;
    write_varint(reinterpret_cast<std::byte*>(&bytes_[start - kMaxLengthSize]), bytes_.size() - start, kMaxLengthSize);
  }

  void add_node(Part part, const NodeView& node) {
    append_varint(bytes_, tag_of(part));
    append_varint(bytes_, node.bytes().size());
    add(node.bytes(), node.offset());
  }

  void add(Bytes more, std::uint64_t offset) {
    if (bytes_.size() + more.size() > limits_.max_model_bytes) refuse(offset);
    if (!status_) return;
    if (shifts_.back().shift != offset - bytes_.size()) shifts_.push_back({bytes_.size(), offset - bytes_.size()});
    bytes_ += more.text();
  }

  /// Checks values on their way to being dropped, as `verify` would have.
  void check(const PayloadPiece& piece, std::uint64_t offset) {
    const Body body = kBodies.at(MessageId::tensor_proto, static_cast<std::uint32_t>(piece.field));
    if (piece.position == 0) varints_ = {};
    if (body == Body::varints) varints_.add(piece.bytes);
    if (piece.position + piece.bytes.size() != piece.size) return;
    const Errc code = body == Body::varints ? varints_.finish() : check_fixed_run(body, piece.size);
    if (code != Errc::ok && status_) status_ = with_node(Error(code, offset), piece.node);
  }

  const Status& status() const { return status_; }

  Result<std::string> finish(Format format) {
    const Status verified = verify(bytes_, format, limits_);
    if (verified) return std::move(bytes_);
    std::uint64_t offset = verified.error().offset();
    while (shifts_.back().start > offset) shifts_.pop_back();
    if (offset != Error::kNoOffset) offset += shifts_.back().shift;
    const Error error = with_node(Error(verified.error().code(), offset), verified.error().node());
    return error.code() == Errc::too_deep ? with_cause(error, past_depth_limit(limits_)) : error;
  }

 private:
  struct Shift {
    std::size_t start;
    std::uint64_t shift;  // Added to an offset from `start` on, gives the offset in the input.
  };

  void refuse(std::uint64_t offset) {
    const std::string_view what = "the model is too large even without its weights";
    const std::uint64_t most = limits_.max_model_bytes;
    status_ = with_cause(Error(Errc::too_large, offset),
                         most < Limits().max_model_bytes
                             ? past_size_limit(what, limits_)
                             : concat(what, ", past protobuf's own limit of ", most,
                                      " bytes (Limits::max_model_bytes); only a visitor can read it"));
  }

  static std::uint32_t tag_of(Part part) {
    return sized_tag(
        std::find_if(std::begin(kRoutes), std::end(kRoutes), [&](Route r) { return r.to == part; })->number);
  }

  Limits limits_;
  std::string bytes_;
  std::vector<std::size_t> open_;  // Where the body of each open container starts.
  Array<Shift> shifts_ = {{0, 0}};
  VarintRun varints_;
  Status status_;
};

/// The `Walker` handler that keeps everything it is given.
struct SkeletonHandler {
  static constexpr Parts kWanted = with_containers(only(Part::node) | only(Part::function_node));
  static constexpr Parts kInParts = 0, kOnlyTensors = 0;
  static constexpr bool kWantsPayloads = true, kWantsTensors = false;
  static constexpr bool kChecksFormat = false;  // It accepts what `verify` does.

  SkeletonBytes* out;

  Flow flow() const { return out->status() ? Flow::next : Flow::stop; }

  Flow begin(Part part) const {
    if (is_container(part)) out->open(part);
    return flow();
  }
  Flow end(Part /*part*/, bool /*is_root*/, bool /*was_skipped*/) const {
    out->close();
    return flow();
  }
  template <Part kPart>
  Flow node(const NodeView& view) const {
    out->add_node(kPart, view);
    return flow();
  }
  Flow payload(const PayloadPiece& piece, std::uint64_t offset) const {
    out->check(piece, offset);
    return flow();
  }
  void other(Bytes bytes, std::uint64_t offset) const { out->add(bytes, offset); }

  // A whole node keeps its payloads, and nothing else is asked for.
  static Result<Flow> payloads_of(const NodeView& /*view*/) { return Flow::next; }
  static Flow node_part(Part /*part*/, const NodeView& /*view*/, bool /*is_last*/) { return Flow::next; }
};

}  // namespace detail

struct SkeletonStream::State {
  detail::SkeletonBytes bytes;
  detail::AutoWalker<detail::SkeletonHandler> walker;

  explicit State(const StreamOptions& options) : bytes(options.limits), walker({&bytes}, options) {}

  Status with_own_faults(const Status& walked) const {
    return walked ? bytes.status() : detail::with_node(walked.error(), walked.error().node());
  }
};

TFGRAPH_LITE_DEFINE SkeletonStream::SkeletonStream(const StreamOptions& options)
    : state_(std::make_unique<State>(options)) {}
TFGRAPH_LITE_DEFINE SkeletonStream::~SkeletonStream() = default;

TFGRAPH_LITE_DEFINE Status SkeletonStream::feed(Bytes chunk) {
  return state_->with_own_faults(state_->walker.feed(chunk));
}

TFGRAPH_LITE_DEFINE Result<std::string> SkeletonStream::finish() {
  if (Status status = state_->with_own_faults(state_->walker.finish()); !status) return status.error();
  return state_->bytes.finish(format().value_or(Format::graph_def));
}

TFGRAPH_LITE_DEFINE std::optional<Format> SkeletonStream::format() const { return state_->walker.format(); }

}  // namespace tfgraph_lite
