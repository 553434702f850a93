#include "workloads.hpp"

#include <cstdint>
#include <fstream>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "tfgraph_lite/text/parse.hpp"
#include "tfgraph_lite/view/model.hpp"

namespace bench {
namespace {

// Encoded here, so that no workload depends on an implementation that it measures.
std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string number_field(unsigned number, std::uint64_t value) { return varint(number << 3) + varint(value); }

std::string bytes_field(unsigned number, const std::string& bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}

std::string shape_proto(std::initializer_list<std::uint64_t> sizes) {
  std::string shape;
  for (const std::uint64_t size : sizes) shape += bytes_field(2, number_field(1, size));
  return shape;
}

std::string attr_entry(const std::string& key, const std::string& value) {
  return bytes_field(5, bytes_field(1, key) + bytes_field(2, value));
}

std::string float_attr(const std::string& key) { return attr_entry(key, number_field(6, 1)); }

std::string node_entry(const std::string& name, const std::string& op, std::initializer_list<std::string> inputs,
                       const std::string& attrs = float_attr("T")) {
  std::string node = bytes_field(1, name) + bytes_field(2, op);
  for (const std::string& input : inputs) node += bytes_field(3, input);
  return bytes_field(1, node + attrs);
}

std::string placeholder_entry(const std::string& name, std::initializer_list<std::uint64_t> sizes) {
  return node_entry(name, "Placeholder", {},
                    float_attr("dtype") + attr_entry("shape", bytes_field(7, shape_proto(sizes))));
}

std::string matrix_entry(const std::string& name, std::uint64_t size) {
  const std::string content(size * size * sizeof(float), '\x3c');
  const std::string tensor = number_field(1, 1) + bytes_field(2, shape_proto({size, size})) + bytes_field(4, content);
  return node_entry(name, "Const", {}, float_attr("dtype") + attr_entry("value", bytes_field(8, tensor)));
}

std::string versions_entry() { return bytes_field(4, number_field(1, 2129)); }

}  // namespace

Workload read_workload(const std::filesystem::path& path) {
  const std::filesystem::path named = path.stem() == "saved_model" ? path.parent_path().filename() : path.stem();
  Workload workload{named.string(), std::string(std::filesystem::file_size(path), '\0')};
  std::ifstream file(path, std::ios::binary);
  if (!file.read(workload.bytes.data(), static_cast<std::streamsize>(workload.bytes.size()))) {
    throw std::runtime_error("cannot read " + path.string());
  }
  if (path.extension() == ".pbtxt" || path.extension() == ".txt") {
    const auto parsed = tfgraph_lite::parse_text(workload.bytes, tfgraph_lite::Format::graph_def);
    if (!parsed) throw std::runtime_error(path.string() + " is not a text GraphDef");
    workload = {workload.name + "_from_text", *parsed};
  }
  const auto model = tfgraph_lite::ModelView::open(workload.bytes);
  if (!model) throw std::runtime_error(path.string() + " is not a binary model");
  workload.bytes = std::string(tfgraph_lite::detail::message_of(model->default_meta_graph().graph()).rest().text());
  return workload;
}

Workload generate_dense() {
  const std::string pair_attrs = attr_entry("T", bytes_field(1, bytes_field(6, "\1\1")));
  std::string state = "tokens";
  std::string graph = placeholder_entry(state, {1, 2});
  for (int step = 0; step < 11000; ++step) {
    const std::string cell = "gradients/encoder/layer_" + std::to_string(step % 3) + "/cell_" + std::to_string(step);
    graph += matrix_entry(cell + "/kernel", 2);
    graph += node_entry(cell + "/MatMul", "MatMul", {state, cell + "/kernel"});
    graph += node_entry(cell + "/tuple", "IdentityN", {cell + "/MatMul", state}, pair_attrs);
    graph += node_entry(cell + "/Sigmoid", "Sigmoid", {cell + "/tuple"});
    graph += node_entry(cell + "/Tanh", "Tanh", {cell + "/tuple:1", "^" + cell + "/MatMul"});
    graph += node_entry(cell + "/mul", "Mul", {cell + "/Sigmoid", cell + "/Tanh"});
    state = cell + "/mul";
  }
  return {"dense", graph + versions_entry()};
}

Workload generate_heavy() {
  std::string state = "image";
  std::string graph = placeholder_entry(state, {1, 280});
  for (int depth = 0; depth < 330; ++depth) {
    const std::string layer = "network/dense_" + std::to_string(depth);
    graph += matrix_entry(layer + "/kernel", 280);
    graph += node_entry(layer + "/MatMul", "MatMul", {state, layer + "/kernel"});
    graph += node_entry(layer + "/Relu", "Relu", {layer + "/MatMul"});
    state = layer + "/Relu";
  }
  return {"heavy", graph + versions_entry()};
}

}  // namespace bench
