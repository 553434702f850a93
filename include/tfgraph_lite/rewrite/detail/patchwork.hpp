#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/source.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

namespace tfgraph_lite::detail {

/// Tensors up to this size stay in a skeleton. It is above all that shape inference reads.
inline constexpr std::size_t kLargestInSkeleton = 4096;

/// A run of a model's bytes that is one thing in a skeleton and another when written: a large tensor, or the header of
/// a field around one.
struct Splice {
  std::size_t start = 0, length = 0;
  std::string stand_in;
  std::shared_ptr<const Source> written;
  Bytes proto{};                           ///< The `TensorProto` that is written, if the run is a whole one.
  std::shared_ptr<const Tensor> values{};  ///< The tensor, if the run is only its values.
};

inline std::string sized_header(std::uint32_t number, std::uint64_t body_size) {
  std::string header;
  append_varint(header, sized_tag(number));
  append_varint(header, body_size);
  return header;
}

/// Encoded fields in two forms at once: a skeleton, which is held and leaves large tensors out, and the splices that
/// make it whole. The first error is kept, and passes to whatever this is added to.
class Patchwork {
 public:
  Patchwork() = default;
  explicit Patchwork(std::string_view fields) { raw(fields); }
  explicit Patchwork(Error error) : status_(std::move(error)) {}

  /// Makes room for so many more bytes of skeleton, so that a large one is not copied as it grows.
  void reserve(std::size_t more) { skeleton_.reserve(skeleton_.size() + more); }

  /// Adds bytes that are already encoded.
  Patchwork& raw(std::string_view bytes) {
    skeleton_ += bytes;
    return grow(bytes.size());
  }
  Patchwork& raw(const Patchwork& other) {
    for (const Splice& splice : other.splices_) splices_.emplace_back(splice).start += skeleton_.size();
    skeleton_ += other.skeleton_;
    if (status_ && !other.status_) status_ = other.status_;
    return grow(other.size_);
  }
  /// Adds bytes for which the skeleton has a stand-in, which must not be empty.
  Patchwork& splice(Splice run) {
    grow(run.written->size());
    run.start = skeleton_.size();
    run.length = run.stand_in.size();
    skeleton_ += run.stand_in;
    splices_.push_back(std::move(run));
    return *this;
  }

  Patchwork& sized(std::uint32_t number, std::string_view body) { return header(number, body.size()).raw(body); }
  Patchwork& sized(std::uint32_t number, const Patchwork& body) {
    if (body.splices_.empty()) return header(number, body.skeleton_.size()).raw(body);
    const std::string stand_in = sized_header(number, body.skeleton_.size());
    return splice({0, 0, stand_in, source_of(SharedBytes(sized_header(number, body.size_)))}).raw(body);
  }
  /// The body is these runs, one after another.
  Patchwork& sized_runs(std::uint32_t number, std::initializer_list<std::string_view> body) {
    std::size_t body_size = 0;
    for (const std::string_view run : body) body_size += run.size();
    header(number, body_size);
    for (const std::string_view run : body) raw(run);
    return *this;
  }
  /// Adds an entry of a map whose keys are strings.
  template <class Value>
  Patchwork& entry(std::uint32_t number, std::string_view key, const Value& value) {
    return sized(number, Patchwork().sized(MapEntry::key, key).sized(MapEntry::value, value));
  }

  /// Leaves only the skeleton, which can then be read but not written.
  void forget_splices() { splices_ = std::vector<Splice>(); }

  const Status& status() const { return status_; }
  bool is_empty() const { return skeleton_.empty(); }
  /// As written. It saturates.
  std::uint64_t size() const { return size_; }
  const std::string& skeleton() const { return skeleton_; }
  const std::vector<Splice>& splices() const { return splices_; }

 private:
  friend struct DraftData;

  Patchwork& header(std::uint32_t number, std::size_t body_size) {
    std::byte encoded[kMaxHeaderSize];
    const unsigned tag_size = varint_size(sized_tag(number)), length_size = varint_size(body_size);
    write_varint(encoded, sized_tag(number), tag_size);
    write_varint(encoded + tag_size, body_size, length_size);
    return raw(Bytes(encoded, tag_size + length_size).text());
  }

  Patchwork& grow(std::uint64_t more) {
    size_ += std::min(more, ~size_);
    return *this;
  }

  std::string skeleton_;
  std::vector<Splice> splices_;  // In order.
  std::uint64_t size_ = 0;
  Status status_;
};

}  // namespace tfgraph_lite::detail
