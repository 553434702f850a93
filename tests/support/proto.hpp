#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

// Writes protobuf for tests. It shares nothing with the library, field numbers included, so the two check each other.
// A message is a string of fields: join them with `+`.
namespace proto {

inline std::string varint(std::uint64_t value, std::size_t width = 1) {
  std::string out;
  for (; value != 0 || out.size() < width; value >>= 7) out += static_cast<char>((value & 127) | 128);
  out.back() = static_cast<char>(out.back() & 127);
  return out;
}
inline std::string tag(std::uint64_t field, unsigned type) { return varint(field << 3 | type); }
inline std::string number(unsigned field, std::int64_t value) {
  return tag(field, 0) + varint(static_cast<std::uint64_t>(value));
}
inline std::string sized(unsigned field, const std::string& body) { return tag(field, 2) + varint(body.size()) + body; }
inline std::string group(unsigned field, const std::string& body) { return tag(field, 3) + body + tag(field, 4); }
inline std::string floats(const std::vector<float>& values) {
  std::string out;
  for (const float value : values) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    for (unsigned shift = 0; shift < 32; shift += 8) out += static_cast<char>(bits >> shift);
  }
  return out;
}
/// An entry of a map.
inline std::string entry(unsigned field, const std::string& key, const std::string& value) {
  return sized(field, sized(1, key) + sized(2, value));
}

/// A `TensorShapeProto`.
inline std::string shape(const std::vector<std::int64_t>& sizes) {
  std::string out;
  for (const std::int64_t size : sizes) out += sized(2, number(1, size));
  return out;
}
/// A `TensorProto`; `values` are its fields of values.
inline std::string tensor(int dtype, const std::vector<std::int64_t>& sizes, const std::string& values) {
  return number(1, dtype) + sized(2, shape(sizes)) + values;
}

/// Fields of a `NodeDef`.
inline std::string attr(const std::string& key, const std::string& value) { return entry(5, key, value); }
inline std::string string_attr(const std::string& key, const std::string& text) { return attr(key, sized(2, text)); }
inline std::string int_attr(const std::string& key, std::int64_t value) { return attr(key, number(3, value)); }
inline std::string type_attr(const std::string& key, int dtype) { return attr(key, number(6, dtype)); }
inline std::string shape_attr(const std::string& key, const std::vector<std::int64_t>& sizes) {
  return attr(key, sized(7, shape(sizes)));
}
inline std::string func_attr(const std::string& key, const std::string& name) {
  return attr(key, sized(10, sized(1, name)));
}

inline std::string node_def(const std::string& name, const std::string& op, const std::vector<std::string>& inputs = {},
                            const std::string& attrs = {}) {
  std::string out = sized(1, name) + sized(2, op);
  for (const std::string& input : inputs) out += sized(3, input);
  return out + attrs;
}

/// Fields of a `GraphDef`.
inline std::string node(const std::string& name, const std::string& op, const std::vector<std::string>& inputs = {},
                        const std::string& attrs = {}) {
  return sized(1, node_def(name, op, inputs, attrs));
}
inline std::string placeholder(const std::string& name, const std::vector<std::int64_t>& sizes, int dtype = 1) {
  return node(name, "Placeholder", {}, type_attr("dtype", dtype) + shape_attr("shape", sizes));
}
inline std::string constant(const std::string& name, int dtype, const std::vector<std::int64_t>& sizes,
                            const std::string& values) {
  return node(name, "Const", {}, type_attr("dtype", dtype) + attr("value", sized(8, tensor(dtype, sizes, values))));
}
inline std::string versions(int producer) { return sized(4, number(1, producer)); }
/// A library of one function whose arguments are all float32. `body` is `function_node`s and `returns`.
inline std::string function(const std::string& name, const std::vector<std::string>& inputs,
                            const std::vector<std::string>& outputs, const std::string& body) {
  std::string signature = sized(1, name);
  for (const std::string& input : inputs) signature += sized(2, sized(1, input) + number(3, 1));
  for (const std::string& output : outputs) signature += sized(3, sized(1, output) + number(3, 1));
  return sized(2, sized(1, sized(1, signature) + body));
}

/// Fields of a `FunctionDef`.
inline std::string function_node(const std::string& name, const std::string& op,
                                 const std::vector<std::string>& inputs = {}, const std::string& attrs = {}) {
  return sized(3, node_def(name, op, inputs, attrs));
}
inline std::string returns(const std::string& output, const std::string& source) { return entry(4, output, source); }

/// A `MetaGraphDef`; `rest` is its other fields.
inline std::string meta_graph(const std::vector<std::string>& tags, const std::string& graph,
                              const std::string& rest = {}) {
  std::string info;
  for (const std::string& one : tags) info += sized(4, one);
  return sized(1, info) + sized(2, graph) + rest;
}
/// A `SavedModel`.
inline std::string saved_model(const std::vector<std::string>& meta_graphs) {
  std::string out = number(1, 1);
  for (const std::string& meta : meta_graphs) out += sized(2, meta);
  return out;
}

}  // namespace proto
