#pragma once

#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/source.hpp"

namespace tfgraph_lite::detail {

class BytesSource final : public Source {
 public:
  explicit BytesSource(SharedBytes bytes) : bytes_(std::move(bytes)) {}

  std::uint64_t size() const override { return bytes_.size(); }
  Status write(Sink& sink) const override { return sink.write(bytes_); }

 private:
  SharedBytes bytes_;
};

TFGRAPH_LITE_DEFINE std::shared_ptr<const Source> source_of(SharedBytes bytes) {
  return share_new<BytesSource>(std::move(bytes));
}

}  // namespace tfgraph_lite::detail
