#pragma once

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/infer/infer.hpp"

// Short ways to write the graphs that the inference tests need.
namespace infer_graphs {

using testing::Ints;
using testing::Strings;

inline constexpr int kFloat = 1, kInt = 3, kBool = 10, kResource = 20, kVariant = 21;

/// A node whose `T` is float32 unless `attrs` says otherwise.
inline std::string op(const std::string& name, const std::string& type, const Strings& inputs,
                      const std::string& attrs = {}) {
  return proto::node(name, type, inputs, proto::type_attr("T", kFloat) + attrs);
}
inline std::string body_op(const std::string& name, const std::string& type, const Strings& inputs,
                           const std::string& attrs = {}) {
  return proto::function_node(name, type, inputs, proto::type_attr("T", kFloat) + attrs);
}

inline std::string int_value(const Ints& sizes, const Ints& values) {
  std::string fields;
  for (const std::int64_t value : values) fields += proto::number(7, value);
  return proto::type_attr("dtype", kInt) + proto::attr("value", proto::sized(8, proto::tensor(kInt, sizes, fields)));
}
inline std::string integer(const std::string& name, std::int64_t value) {
  return proto::node(name, "Const", {}, int_value({}, {value}));
}
inline std::string integers(const std::string& name, const Ints& values) {
  return proto::node(name, "Const", {}, int_value({static_cast<std::int64_t>(values.size())}, values));
}

inline std::string types_attr(const std::string& key, const std::vector<int>& dtypes) {
  std::string list;
  for (const int dtype : dtypes) list += proto::number(6, dtype);
  return proto::attr(key, proto::sized(1, list));
}
inline std::string shapes_attr(const std::string& key, const std::vector<Ints>& shapes) {
  std::string list;
  for (const Ints& sizes : shapes) list += proto::sized(7, proto::shape(sizes));
  return proto::attr(key, proto::sized(1, list));
}

/// The attrs of a call with one float32 result.
inline std::string calling(const std::string& function) {
  return proto::func_attr("f", function) + types_attr("Tout", {kFloat});
}

/// A model with its inference.
struct Inferred {
  explicit Inferred(const std::string& graph, const tfg::InferOptions& options = {}, const tfg::LoadOptions& load = {})
      : model(testing::model_from(graph + proto::versions(1000), load)),
        inference(testing::must(tfg::infer(model, options))) {}

  /// The shape of a tensor, as text.
  std::string operator[](const std::string& tensor) const {
    const tfg::Edge edge = model.graph().find_tensor(tensor);
    REQUIRE(edge.node);
    return to_string(inference.type_of(edge).shape);
  }

  tfg::Model model;
  tfg::Inference inference;
};

}  // namespace infer_graphs
