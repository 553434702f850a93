#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/dtype.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"
#include "tfgraph_lite/view/shape.hpp"

// The views here are made only from verified bytes, so their accessors cannot fail.
namespace tfgraph_lite {

/// How a signature's input or output is made up.
enum class TensorInfoKind : std::uint8_t { dense, sparse, composite };

/// The three tensors of a sparse input or output.
struct SparseNames {
  std::string_view values, indices, dense_shape;
};

/// A tensor that a signature or an asset names.
class TensorInfoView {
 public:
  [[gnu::always_inline]] TensorInfoView() = default;

  TensorInfoKind kind() const {
    const std::uint32_t tag = encoding().tag;
    return tag == kSparse      ? TensorInfoKind::sparse
           : tag == kComposite ? TensorInfoKind::composite
                               : TensorInfoKind::dense;
  }
  /// Such as `x:0`. Empty unless it is dense.
  std::string_view name() const {
    const detail::Field field = encoding();
    return field.tag == kDense ? field.text() : std::string_view();
  }
  DType dtype() const { return static_cast<DType>(info_.varint(Fields::dtype)); }
  /// Of unknown rank if none is stated.
  ShapeView shape() const {
    if (info_.last(detail::sized_tag(Fields::tensor_shape)).tag == 0) return {};
    return detail::make_view<ShapeView>(info_.message(Fields::tensor_shape));
  }

  /// Empty unless it is sparse.
  SparseNames sparse_names() const {
    using Sparse = detail::pb::TensorInfoCooSparse;
    const detail::Cursor sparse = member(kSparse);
    return {sparse.text(Sparse::values_tensor_name), sparse.text(Sparse::indices_tensor_name),
            sparse.text(Sparse::dense_shape_tensor_name)};
  }
  /// Empty unless it is composite.
  Repeated<TensorInfoView> components() const {
    return detail::repeated<TensorInfoView>(member(kComposite), detail::pb::TensorInfoCompositeTensor::components);
  }

 private:
  friend struct detail::Access;
  friend class SignatureTensorView;

  using Fields = detail::pb::TensorInfo;

  // A `TensorInfo`.
  explicit TensorInfoView(const detail::Cursor& info) : info_(info) {}
  // The one in this field of `owner`.
  TensorInfoView(const detail::Cursor& owner, std::uint32_t number) : info_(owner.message(number)) {}

  // The members of the `encoding` oneof, and the one that counts.
  static constexpr std::uint32_t kDense = detail::sized_tag(Fields::name);
  static constexpr std::uint32_t kSparse = detail::sized_tag(Fields::coo_sparse);
  static constexpr std::uint32_t kComposite = detail::sized_tag(Fields::composite_tensor);
  detail::Field encoding() const { return info_.last_of(kDense, kSparse, kComposite); }

  // That member's fields, if it has this tag.
  detail::Cursor member(std::uint32_t tag) const {
    detail::Oneof found;
    detail::Cursor walk = info_;
    for (detail::Field field; walk.next(field);) {
      if (field.tag == kDense || field.tag == kSparse || field.tag == kComposite) found.take_message(walk, field);
    }
    return found.field.tag == tag ? found.message : detail::Cursor();
  }

  detail::Cursor info_;
};

/// An input or output of a signature.
class SignatureTensorView : public TensorInfoView {
 public:
  [[gnu::always_inline]] SignatureTensorView() = default;

  std::string_view key() const { return key_; }

 private:
  friend struct detail::Access;

  // An entry of a map from strings to `TensorInfo`s.
  explicit SignatureTensorView(const detail::Cursor& entry)
      : TensorInfoView(entry, detail::MapEntry::value), key_(entry.text(detail::MapEntry::key)) {}

  std::string_view key_;
};

/// A named way to call a model.
class SignatureView {
 public:
  SignatureView() = default;

  std::string_view key() const { return key_; }
  std::string_view method_name() const { return signature_.text(Fields::method_name); }
  /// Maps, as stored: a key may come twice, and the last counts.
  Repeated<SignatureTensorView> inputs() const { return tensors(Fields::inputs); }
  Repeated<SignatureTensorView> outputs() const { return tensors(Fields::outputs); }
  /// Whether this is one of the loader's own, such as `__saved_model_init_op`, which no user means.
  bool is_internal() const { return key_ == detail::kInitOpSignature || key_ == detail::kTrainOpSignature; }

 private:
  friend struct detail::Access;

  using Fields = detail::pb::SignatureDef;

  // An entry of `signature_def`.
  explicit SignatureView(const detail::Cursor& entry)
      : signature_(entry.message(detail::MapEntry::value)), key_(entry.text(detail::MapEntry::key)) {}
  SignatureView(std::string_view name, const detail::Cursor& signature) : signature_(signature), key_(name) {}
  // The `SignatureDef`.
  const detail::Cursor& message() const { return signature_; }

  [[gnu::noinline]] Repeated<SignatureTensorView> tensors(std::uint32_t number) const {
    return detail::repeated<SignatureTensorView>(signature_, number);
  }

  detail::Cursor signature_;
  std::string_view key_;
};

}  // namespace tfgraph_lite
