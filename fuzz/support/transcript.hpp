#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/view/hosted/unique.hpp"
#include "tfgraph_lite/view/model.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

namespace fuzz {

/// Writes down all that the views say, and nothing of how it was encoded: equal models give equal text.
class Transcript {
 public:
  std::string text;

  template <class... Parts>
  Transcript& add(const Parts&... parts) {
    (write(parts), ...);
    return *this;
  }

  /// A tensor's first values.
  void add_values(const tfgraph_lite::TensorView& tensor) {
    add(tensor.content().text());
    add_first<double>(tensor);
    add_first<std::int64_t>(tensor);
    add_first<std::string_view>(tensor);
  }

 private:
  static constexpr unsigned kMostValues = 24;
  static constexpr unsigned kMostNested = 40;  // Unverified bytes can nest attrs without limit.

  template <class T>
  void add_first(const tfgraph_lite::TensorView& tensor) {
    const auto values = tfgraph_lite::values<T>(tensor);
    if (!values) return write(values.error().code());
    write(values->size());
    unsigned count = 0;
    for (auto it = values->begin(); it != values->end() && count++ < kMostValues; ++it) write(*it);
  }

  void write(std::string_view part) { text.append(1, '"').append(part).append("\" "); }

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
  void write(T number) {
    if constexpr (std::is_floating_point_v<T>) {
      const double wide = number;
      write(tfgraph_lite::detail::load_native<std::int64_t>(&wide));
    } else {
      text.append(std::to_string(static_cast<std::int64_t>(number))).append(1, ' ');
    }
  }

  template <class T>
  void write(const tfgraph_lite::Result<T>& result) {
    result ? write(*result) : write(result.error().code());
  }

  template <class Elements>
  void write_each(const Elements& elements) {
    text += "[ ";
    for (const auto& element : elements) write(element);
    text += "] ";
  }
  template <class Source>
  void write(const tfgraph_lite::Range<Source>& range) {
    write_each(range);
  }
  template <class Entries>
  void write_map(const Entries& entries) {
    if (!entries.empty()) write_each(tfgraph_lite::unique_entries(entries));
  }

  void write(const tfgraph_lite::ShapeView& shape) {
    add(shape.rank(), shape.element_count());
    write_each(shape);
  }

  void write(const tfgraph_lite::TensorView& tensor) { add(tensor.dtype(), tensor.shape()).add_values(tensor); }

  void write(const tfgraph_lite::FuncRefView& func) {
    write(func.name());
    if (++nested_ < kMostNested) write_map(func.attrs());
    --nested_;
  }

  void write(const tfgraph_lite::AttrView& attr) {
    using Kind = tfgraph_lite::AttrKind;
    const Kind kind = attr.kind();
    add(attr.key(), kind);
    if (kind == Kind::string) write(attr.as_string());
    if (kind == Kind::integer) write(attr.as_int());
    if (kind == Kind::floating) write(attr.as_float());
    if (kind == Kind::boolean) write(attr.as_bool());
    if (kind == Kind::dtype) write(attr.as_dtype());
    if (kind == Kind::shape) write(attr.as_shape());
    if (kind == Kind::tensor) write(attr.as_tensor());
    if (kind == Kind::placeholder) write(attr.as_placeholder());
    if (kind == Kind::func) write(attr.as_func());
    if (kind != Kind::list) return;
    add(attr.as_strings(), attr.as_ints(), attr.as_floats(), attr.as_bools(), attr.as_dtypes());
    add(attr.as_shapes(), attr.as_tensors(), attr.as_funcs());
  }

  void write(const tfgraph_lite::NodeView& node) {
    text += "\nnode ";
    add(node.name(), node.op(), node.device(), node.inputs()).write_map(node.attrs());
  }

  void write(const tfgraph_lite::ArgumentView& argument) {
    add(argument.name(), argument.dtype(), argument.is_ref());
    add(argument.type_attr(), argument.number_attr(), argument.type_list_attr());
  }

  void write(const tfgraph_lite::ReturnView& returned) { add(returned.key(), returned.source()); }

  void write(const tfgraph_lite::FunctionView& function) {
    text += "\nfunction ";
    add(function.name(), function.inputs(), function.outputs(), function.nodes()).write_map(function.attrs());
    write_map(function.returns());
    write_map(function.control_returns());
  }

  void write(const tfgraph_lite::Versions& versions) { add(versions.producer, versions.min_consumer); }

  void write(const tfgraph_lite::TensorInfoView& info) {
    const tfgraph_lite::SparseNames sparse = info.sparse_names();
    add(info.kind(), info.name(), info.dtype(), info.shape(), sparse.values, sparse.indices, sparse.dense_shape);
    write(info.components());
  }

  void write(const tfgraph_lite::SignatureTensorView& tensor) {
    add(tensor.key(), static_cast<const tfgraph_lite::TensorInfoView&>(tensor));
  }

  void write(const tfgraph_lite::SignatureView& signature) {
    text += "\nsignature ";
    add(signature.key(), signature.method_name(), signature.is_internal()).write_map(signature.inputs());
    write_map(signature.outputs());
  }

  void write(const tfgraph_lite::AnyView& any) { add(any.type_url(), any.value().text()); }

  void write(const tfgraph_lite::CollectionView& collection) {
    text += "\ncollection ";
    add(collection.key(), collection.kind(), collection.nodes(), collection.strings());
    add(collection.ints(), collection.floats(), collection.anys());
  }

  void write(const tfgraph_lite::AssetView& asset) { add(asset.filename(), asset.tensor()); }

  void write(const tfgraph_lite::MetaGraphView& meta) {
    const tfgraph_lite::SaverNames saver = meta.saver();
    text += "\nmeta graph ";
    add(meta.tags(), meta.tensorflow_version(), meta.assets(), meta.collection("train_op"));
    add(saver.filename_tensor, saver.save_tensor, saver.restore_op).write_map(meta.signatures());
    write_map(meta.collections());
    add(meta.graph().versions(), meta.graph().nodes(), meta.graph().functions());
  }

  void write(const tfgraph_lite::ModelView& model) {
    model.format() == tfgraph_lite::Format::graph_def ? write(model.default_meta_graph()) : write(model.meta_graphs());
  }

  unsigned nested_ = 0;
};

template <class... Parts>
std::string transcript(const Parts&... parts) {
  return std::move(Transcript().add(parts...).text);
}

}  // namespace fuzz
