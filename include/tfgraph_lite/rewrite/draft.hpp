#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/model/make_model.hpp"
#include "tfgraph_lite/rewrite/patchwork.hpp"

namespace tfgraph_lite {
namespace detail {

/// Finds the splices of a model that is whole. It enters only large fields, to a depth that `verify` has bounded.
class SpliceFinder {
 public:
  explicit SpliceFinder(const Model& model) : bytes_(model.view().bytes()), owner_(std::make_shared<Model>(model)) {
    search(bytes_, root_message(model.format()));
  }

  std::vector<Splice> take() { return std::move(splices_); }

 private:
  // Gives the size of the message in an outline.
  std::size_t search(Bytes message, MessageId type) {
    if (type == MessageId::tensor_proto) return add(message, outline_tensor(message));
    std::size_t size = message.size();
    Cursor cursor(message);
    for (Field field; cursor.next(field);) {
      if (field.type() != WireType::sized || field.body.size() <= kLargestOutlined) continue;
      const Body body = kBodies.at(type, field.number());
      if (body < Body::anything) size = size - field.whole().size() + search(field, static_cast<MessageId>(body));
    }
    return size;
  }

  std::size_t search(const Field& field, MessageId type) {
    const std::size_t header = splices_.size();
    add({field.start, distance(field.start, field.body.begin())}, {});
    const std::size_t body_size = search(field.body, type);
    if (splices_.size() == header + 1) {
      splices_.pop_back();
      return field.whole().size();
    }
    splices_[header].outlined = sized_header(field.number(), body_size);
    return splices_[header].outlined.size() + body_size;
  }

  static std::string outline_tensor(Bytes tensor) {
    Encoder outline;
    Cursor cursor(tensor);
    for (Field field; cursor.next(field);) {
      if (field.number() <= pb::TensorProto::tensor_shape) outline.raw(field.whole().text());
    }
    return outline.sized(pb::TensorProto::tensor_content, kLeftOutMark).take();
  }

  std::size_t add(Bytes run, std::string outlined) {
    const std::size_t start = distance(bytes_.begin(), run.begin());
    splices_.push_back({start, run.size(), std::move(outlined), source_of(SharedBytes(run, owner_))});
    return splices_.back().outlined.size();
  }

  Bytes bytes_;
  std::shared_ptr<const void> owner_;
  std::vector<Splice> splices_;
};

/// Holds a source to the size that it promised.
class MeasuredSink final : public Sink {
 public:
  static Status copy(const Source& source, Sink& sink) {
    MeasuredSink measured(sink);
    if (Status status = source.write(measured); !status || measured.size_ == source.size()) return status;
    return make_error(Errc::bad_tensor, "a source of ", source.size(), " bytes wrote ", measured.size_);
  }

  Status write(Bytes piece) override {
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

  /// Verifies and indexes the outline of `fields`.
  static Result<DraftData> make(Patchwork fields, Format format, const Model& parent) {
    const std::string& path = parent.path();
    LoadOptions options = parent.options();
    if (!fields.status_) return with_path(fields.status_.error(), path);
    if (format == Format::graph_def) options.tags.clear();
    const bool is_whole = fields.splices_.empty();
    options.needs_weights &= is_whole;
    const Result<Model> outline =
        make_model(SharedBytes(std::move(fields.outline_)), format, path, options, origin_from(parent));
    if (!outline) return outline.error();
    return DraftData{*outline, std::move(fields.splices_), fields.size_, is_whole};
  }
};

}  // namespace detail

/// A model on its way to being written: its structure, and references to its weights wherever they are. Every rewrite
/// takes one and gives another. It never changes, copies are cheap, and it keeps alive all that it refers to.
class Draft {
 public:
  /// A model as it is, which is written byte for byte. This takes one pass over its nodes.
  Draft(const Model& model) {
    const Bytes bytes = model.view().bytes();
    const bool lacks_values = !model.options().needs_weights && detail::contains(bytes.text(), detail::kLeftOutMark);
    data_ = std::make_shared<detail::DraftData>(
        detail::DraftData{model, detail::SpliceFinder(model).take(), bytes.size(), true, lacks_values});
  }

  /// The model to read and analyse. After a rewrite, tensors of over 4 KiB are left out of it.
  const Model& outline() const { return data_->model; }
  /// The number of bytes that `write` gives.
  std::uint64_t size() const { return data_->size; }

  /// Streams the binary model. Past `Limits::max_model_bytes` it fails before writing anything.
  Status write(Sink& sink) const {
    if (Status status = check_writable(); !status) return status;
    const std::string_view held = outline().view().bytes().text();
    std::size_t done = 0;
    for (const detail::Splice& splice : data_->splices) {
      if (Status status = sink.write(held.substr(done, splice.start - done)); !status) return status;
      if (Status status = detail::MeasuredSink::copy(*splice.written, sink); !status) return status;
      done = splice.start + splice.length;
    }
    return sink.write(held.substr(done));
  }
  /// The same, into memory.
  Result<std::string> to_bytes() const {
    StringSink sink;
    if (Status status = write(sink); !status) return status.error();
    return sink.take();
  }

  /// Internal: whether the outline leaves nothing out.
  bool is_whole() const { return data_->is_whole; }
  /// Internal: what `write` checks first.
  Status check_writable() const {
    if (data_->lacks_values) {
      return detail::make_error(Errc::payload_left_out, "the model was read without its weights, so it cannot be ",
                                "written; load it with needs_weights, and pass on a draft rather than its outline");
    }
    const std::uint64_t most = std::min(outline().limits().max_model_bytes, Limits().max_model_bytes);
    if (size() <= most) return {};
    return detail::make_error(Errc::too_large, "the result would take ", size(), " bytes, and a model may take ", most);
  }

  /// Internal: adds whole fields to `out`. Where they are this draft's, large tensors are referred to and not copied.
  void copy(Bytes fields, detail::Patchwork& out) const {
    const Bytes held = outline().view().bytes();
    const std::less<> before;
    if (fields.empty() || before(fields.begin(), held.begin()) || before(held.end(), fields.end())) {
      out.raw(fields.text());
      return;
    }
    std::size_t done = detail::distance(held.begin(), fields.begin());
    const std::size_t end = done + fields.size();
    auto splice = std::partition_point(data_->splices.begin(), data_->splices.end(),
                                       [&](const detail::Splice& each) { return each.start < done; });
    for (; splice != data_->splices.end() && splice->start + splice->length <= end; ++splice) {
      out.raw(held.text().substr(done, splice->start - done)).splice(splice->outlined, splice->written);
      done = splice->start + splice->length;
    }
    out.raw(held.text().substr(done, end - done));
  }

  /// Internal: the draft that `fields` make. It inherits this one's path and options.
  Result<Draft> successor(detail::Patchwork fields, Format format) const {
    Result<detail::DraftData> data = detail::DraftData::make(std::move(fields), format, outline());
    if (!data) return data.error();
    data->lacks_values = data_->lacks_values;
    return Draft(std::make_shared<detail::DraftData>(*std::move(data)));
  }

 private:
  explicit Draft(std::shared_ptr<const detail::DraftData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::DraftData> data_;
};

}  // namespace tfgraph_lite
