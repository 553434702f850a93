#pragma once

#include <cstdint>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"

namespace tfgraph_lite {

/// How many bytes `write_content` gives, found without expanding anything. It fails where that would.
Result<std::uint64_t> content_size(const TensorView& tensor, const Limits& limits = {});

/// Streams all of a tensor's values in the form of `TensorView::content`, however they are stored: row-major and
/// little-endian; for strings, each length as a varint and then all the text. Errors are as for `values`.
Status write_content(const TensorView& tensor, Sink& sink, const Limits& limits = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/view/detail/hosted/tensor_content.ipp"
#endif
