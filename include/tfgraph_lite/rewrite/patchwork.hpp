#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/source.hpp"
#include "tfgraph_lite/wire/hosted/encoder.hpp"

namespace tfgraph_lite::detail {

/// Tensors up to this size stay in an outline. It is above all that shape inference reads.
inline constexpr std::size_t kLargestOutlined = 4096;

/// A run of a model's bytes that is one thing in an outline and another when written: a large tensor, or the header of
/// a field around one.
struct Splice {
  std::size_t start = 0, length = 0;
  std::string outlined;
  std::shared_ptr<const Source> written;
};

inline std::string sized_header(std::uint32_t number, std::uint64_t body_size) {
  std::string header;
  append_varint(header, sized_tag(number));
  append_varint(header, body_size);
  return header;
}

/// Encoded fields in two forms at once: an outline, which is held and leaves large tensors out, and the splices that
/// make it whole. The first error is kept, and passes to whatever this is added to.
class Patchwork {
 public:
  Patchwork() = default;
  explicit Patchwork(std::string_view fields) { raw(fields); }
  explicit Patchwork(Error error) : status_(std::move(error)) {}

  /// Adds bytes that are already encoded.
  Patchwork& raw(std::string_view bytes) {
    outline_ += bytes;
    return grow(bytes.size());
  }
  Patchwork& raw(const Patchwork& other) {
    for (const Splice& splice : other.splices_) splices_.emplace_back(splice).start += outline_.size();
    outline_ += other.outline_;
    if (status_) status_ = other.status_;
    return grow(other.size_);
  }
  /// Adds bytes for which the outline has a stand-in, which must not be empty.
  Patchwork& splice(std::string_view outlined, std::shared_ptr<const Source> written) {
    grow(written->size());
    splices_.push_back({outline_.size(), outlined.size(), std::string(outlined), std::move(written)});
    outline_ += outlined;
    return *this;
  }

  Patchwork& sized(std::uint32_t number, std::string_view body) {
    return raw(sized_header(number, body.size())).raw(body);
  }
  Patchwork& sized(std::uint32_t number, const Patchwork& body) {
    const std::string outlined = sized_header(number, body.outline_.size());
    if (body.splices_.empty()) return raw(outlined).raw(body);
    return splice(outlined, source_of(SharedBytes(sized_header(number, body.size_)))).raw(body);
  }
  /// Adds an entry of a map whose keys are strings.
  template <class Value>
  Patchwork& entry(std::uint32_t number, std::string_view key, const Value& value) {
    return sized(number, Patchwork().sized(MapEntry::key, key).sized(MapEntry::value, value));
  }

  const Status& status() const { return status_; }
  bool is_empty() const { return outline_.empty(); }
  /// As written. It saturates.
  std::uint64_t size() const { return size_; }
  const std::string& outline() const { return outline_; }

 private:
  friend struct DraftData;

  Patchwork& grow(std::uint64_t more) {
    size_ += std::min(more, ~size_);
    return *this;
  }

  std::string outline_;
  std::vector<Splice> splices_;  // In order.
  std::uint64_t size_ = 0;
  Status status_;
};

}  // namespace tfgraph_lite::detail
