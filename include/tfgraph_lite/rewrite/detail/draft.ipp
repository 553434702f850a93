#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/rewrite/detail/draft_data.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"
#include "tfgraph_lite/schema/verify.hpp"

namespace tfgraph_lite {
namespace detail {

/// Finds the splices of a model that is whole. It enters only large fields, to a depth that `verify` has bounded.
class SpliceFinder {
 public:
  explicit SpliceFinder(const Model& model) : bytes_(model.view().bytes()), owner_(share_new<Model>(model)) {
    search(bytes_, root_message(model.format()));
  }

  std::vector<Splice> take() { return std::move(splices_); }

 private:
  // Gives the size of the message in a skeleton.
  std::size_t search(Bytes message, MessageId type) {
    if (type == MessageId::tensor_proto) return add(message, skeleton_tensor(message));
    std::size_t size = message.size();
    Cursor cursor(message);
    for (Field field; cursor.next(field);) {
      read_ahead(field.body.end());
      if (field.type() != WireType::sized || field.body.size() <= kLargestInSkeleton) continue;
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
    splices_[header].stand_in = sized_header(field.number(), body_size);
    return splices_[header].stand_in.size() + body_size;
  }

  static std::string skeleton_tensor(Bytes tensor) {
    Encoder skeleton;
    Cursor cursor(tensor);
    for (Field field; cursor.next(field);) {
      if (field.number() <= pb::TensorProto::tensor_shape) skeleton.raw(field.whole().text());
    }
    return skeleton.sized(pb::TensorProto::tensor_content, kLeftOutMark).take();
  }

  std::size_t add(Bytes run, std::string stand_in) {
    const std::size_t start = distance(bytes_.begin(), run.begin());
    splices_.push_back({start, run.size(), std::move(stand_in), source_of(SharedBytes(run, owner_)), run});
    return splices_.back().stand_in.size();
  }

  Bytes bytes_;
  std::shared_ptr<const void> owner_;
  std::vector<Splice> splices_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Draft::Draft(const Model& model) {
  const Bytes bytes = model.view().bytes();
  const bool lacks_values = !model.options().needs_weights && detail::contains(bytes.text(), detail::kLeftOutMark);
  data_ = detail::share_new<detail::DraftData>(
      detail::DraftData{model, detail::SpliceFinder(model).take(), bytes.size(), true, lacks_values});
}

TFGRAPH_LITE_DEFINE const Model& Draft::skeleton() const& { return data_->model; }
TFGRAPH_LITE_DEFINE Model Draft::skeleton() const&& { return data_->model; }
TFGRAPH_LITE_DEFINE bool Draft::is_whole() const { return data_->is_whole; }
TFGRAPH_LITE_DEFINE std::uint64_t Draft::size() const { return data_->size; }

TFGRAPH_LITE_DEFINE Result<Tensor> Draft::tensor(const TensorView& tensor) const {
  detail::Cursor fields = detail::message_of(tensor);
  if (detail::Field first; fields.next(first) && !data_->place_of(first.whole())) {
    return detail::make_error(Errc::bad_argument, "the tensor is not one of this draft's");
  }
  return detail::tensor_in(data_->model.view().bytes(), data_->splices, tensor, data_, data_->model.limits());
}

TFGRAPH_LITE_DEFINE Status Draft::check_writable() const {
  if (data_->lacks_values) {
    return detail::make_error(Errc::payload_left_out, "the model was read without its weights, so it cannot be ",
                              "written; load it with needs_weights, and pass on a draft rather than its skeleton");
  }
  const std::uint64_t most = std::min(skeleton().limits().max_model_bytes, Limits().max_model_bytes);
  if (size() <= most) return {};
  return detail::make_error(Errc::too_large, "the result would take ", size(), " bytes, and a model may take ", most,
                            " (Limits::max_model_bytes, at most protobuf's 2 GiB); keep fewer outputs, or leave the ",
                            "weights in their checkpoint");
}

TFGRAPH_LITE_DEFINE Status Draft::write(Sink& sink) const {
  if (Status status = check_writable(); !status) return status;
  const std::string_view held = skeleton().view().bytes().text();
  std::size_t done = 0;
  for (const detail::Splice& splice : data_->splices) {
    if (Status status = sink.write(held.substr(done, splice.start - done)); !status) return status;
    if (Status status = detail::MeasuredSink::copy(*splice.written, sink); !status) return status;
    done = splice.start + splice.length;
  }
  return sink.write(held.substr(done));
}

TFGRAPH_LITE_DEFINE Result<std::string> Draft::to_bytes() const {
  StringSink sink;
  if (Status status = write(sink); !status) return status.error();
  return sink.take();
}

}  // namespace tfgraph_lite
