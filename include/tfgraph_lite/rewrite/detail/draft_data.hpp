#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/model/detail/make_model.hpp"
#include "tfgraph_lite/rewrite/detail/patchwork.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"
#include "tfgraph_lite/view/tensor.hpp"

namespace tfgraph_lite::detail {

/// Holds a source to the size that it promised.
class MeasuredSink final : public Sink {
 public:
  static Status copy(const Source& source, Sink& sink) {
    MeasuredSink measured(sink);
    if (Status status = source.write(measured); !status || measured.size_ == source.size()) return status;
    return make_error(Errc::bad_tensor, "a source of ", source.size(), " bytes wrote ", measured.size_);
  }

  Status write(Bytes piece) override {
    note_progress();
    size_ += piece.size();
    return sink_->write(piece);
  }

 private:
  explicit MeasuredSink(Sink& sink) : sink_(&sink) {}

  Sink* sink_;
  std::uint64_t size_ = 0;
};

struct DraftData {
  Model model;
  std::vector<Splice> splices;  ///< In order, in the model's bytes.
  std::uint64_t size = 0;
  bool is_whole = false;
  bool lacks_values = false;  ///< It comes from a model whose large tensors were dropped.

  static const DraftData& of(const Draft& draft) { return *draft.data_; }

  /// The draft that `fields` make. It inherits this one's path, and its files unless `origin` has others.
  Result<Draft> successor(Patchwork fields, Format format, LoadOptions options,
                          std::optional<ModelData> origin = {}) const {
    if (!fields.status_) return with_path(fields.status_.error(), model.path());
    if (format == Format::graph_def) options.tags.clear();
    const bool has_all = fields.splices_.empty();
    options.needs_weights &= has_all;
    const Result<Model> next = make_model(SharedBytes(std::move(fields.skeleton_)), format, model.path(), options,
                                          origin ? *std::move(origin) : origin_from(model));
    if (!next) return next.error();
    return Draft(
        share_new<DraftData>(DraftData{*next, std::move(fields.splices_), fields.size_, has_all, lacks_values}));
  }

  /// Where bytes start in the model's, if they are some of those.
  std::optional<std::size_t> place_of(Bytes bytes) const {
    const Bytes held = model.view().bytes();
    const std::less<> before;
    if (bytes.empty() || before(bytes.begin(), held.begin()) || before(held.end(), bytes.end())) return std::nullopt;
    return distance(held.begin(), bytes.begin());
  }

  /// Adds whole fields to `out`. Where they are this draft's, large tensors are referred to and not copied.
  void copy(Bytes fields, Patchwork& out) const {
    const std::byte* done = fields.begin();
    for (const Splice& splice : splices_in(fields)) {
      const std::byte* const start = model.view().bytes().begin() + splice.start;
      out.raw(Bytes(done, distance(done, start)).text()).splice(splice);
      done = start + splice.length;
    }
    out.raw(Bytes(done, distance(done, fields.end())).text());
  }

  /// The same for a message, as a field with this number.
  void copy(std::uint32_t number, Bytes message, Patchwork& out) const {
    if (splices_in(message).empty()) {
      out.sized(number, message.text());
      return;
    }
    Patchwork body;
    copy(message, body);
    out.sized(number, body);
  }

  /// How much `copy` adds to a skeleton.
  std::size_t skeleton_size(Bytes fields) const {
    std::size_t total = fields.size();
    for (const Splice& splice : splices_in(fields)) total = total - splice.length + splice.stand_in.size();
    return total;
  }

  /// Those that lie wholly in these bytes.
  Span<const Splice> splices_in(Bytes fields) const {
    const std::optional<std::size_t> start = splices.empty() ? std::nullopt : place_of(fields);
    if (!start) return {};
    const Splice* const end = splices.data() + splices.size();
    const Splice* const first =
        std::partition_point(splices.data(), end, [&](const Splice& each) { return each.start < *start; });
    const Splice* last = first;
    while (last != end && last->start + last->length <= *start + fields.size()) ++last;
    return {first, distance(first, last)};
  }
};

inline Result<Draft> successor(const Draft& draft, Patchwork fields, Format format) {
  return DraftData::of(draft).successor(std::move(fields), format, draft.skeleton().options());
}

/// All fields of a message, which may be stored in pieces. Without its draft, it must have all of its values.
inline Patchwork copy_fields(const Draft* draft, Cursor message) {
  Patchwork out;
  for (Field field; message.next(field);) {
    if (draft != nullptr) {
      DraftData::of(*draft).copy(field.whole(), out);
    } else {
      out.raw(field.whole().text());
    }
  }
  if (draft != nullptr || !contains(out.skeleton(), kLeftOutMark)) return out;
  return Patchwork(make_error(Errc::payload_left_out, "a tensor was copied without its values; name its draft too"));
}

/// The values of a tensor that lies in `skeleton`. `splices` say what its runs stand for, and `owner` keeps it alive.
inline Result<Tensor> tensor_in(Bytes skeleton, const std::vector<Splice>& splices, const TensorView& tensor,
                                const std::shared_ptr<const void>& owner, const Limits& limits) {
  if (!tensor.is_left_out()) return Tensor::from_view(tensor, owner, limits);
  const Splice* found = nullptr;
  std::size_t payloads = 0;
  Cursor fields = message_of(tensor);
  for (Field field; fields.next(field);) {
    if (!is_payload(field.tag) || ++payloads > 1) continue;
    const std::size_t at = distance(skeleton.begin(), field.body.begin());
    const auto splice = std::partition_point(splices.begin(), splices.end(),
                                             [&](const Splice& each) { return each.start + each.length <= at; });
    if (splice != splices.end() && splice->start <= at) found = &*splice;
  }
  if (found == nullptr || payloads > 1) return Error(Errc::payload_left_out);
  if (found->values != nullptr) return *found->values;
  const auto whole = make_view<TensorView>(Cursor(found->proto));
  if (whole.dtype() != tensor.dtype() || Shape(whole.shape()) != Shape(tensor.shape()))
    return Error(Errc::payload_left_out);
  return Tensor::from_view(whole, found->written, limits);
}

}  // namespace tfgraph_lite::detail
