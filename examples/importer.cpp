// A compiler's front end in miniature: walks the typed graph in dependency order, and turns each op into an
// instruction.
//   importer model.pb

#include <cstdio>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tfgraph_lite/tfgraph_lite.hpp>

namespace tfg = tfgraph_lite;

// What a converter gets: the node, its attrs with their defaults, and the type of every tensor.
struct Source {
  tfg::Node node;
  const tfg::Model& model;
  const tfg::Inference& types;

  tfg::AttrView attr(std::string_view key) const { return model.ops().attr(node.view(), key); }

  // An operand is named after its producer's id and port.
  std::string operand(std::size_t slot) const {
    const tfg::Edge input = node.input(slot);
    return "%" + std::to_string(input.node.id()) + (input.port > 0 ? "." + std::to_string(input.port) : "");
  }

  std::string ints(std::string_view key) const {
    std::string text;
    const auto values = attr(key).as_ints();
    if (!values) return " " + std::string(key) + "=?";
    for (const std::int64_t value : *values) text += (text.empty() ? "" : "x") + std::to_string(value);
    return " " + std::string(key) + "=" + text;
  }

  std::string word(std::string_view key) const {
    return " " + std::string(key) + "=" + std::string(attr(key).as_string().value_or("?"));
  }
};

using Converter = std::string (*)(const Source&);

// Add an entry to support another op.
std::map<std::string_view, Converter> standard_converters() {
  const Converter add = [](const Source& s) { return "add " + s.operand(0) + ", " + s.operand(1); };
  return {
      {"Placeholder", [](const Source& s) { return "input " + std::string(s.node.name()); }},
      {"Const", [](const Source& s) { return "constant " + std::string(s.node.name()); }},
      {"Identity", [](const Source& s) { return "copy " + s.operand(0); }},
      {"AddV2", add},
      {"BiasAdd", add},
      {"Relu", [](const Source& s) { return "relu " + s.operand(0); }},
      {"Reshape", [](const Source& s) { return "reshape " + s.operand(0); }},  // The new shape is the result's type.
      {"Conv2D",
       [](const Source& s) {
         return "conv " + s.operand(0) + ", " + s.operand(1) + s.ints("strides") + s.word("padding");
       }},
      {"MaxPool", [](const Source& s) { return "max_pool " + s.operand(0) + s.ints("ksize") + s.ints("strides"); }},
      {"MatMul",
       [](const Source& s) {
         const auto side = [&](std::size_t slot, std::string_view key) {
           return s.operand(slot) + (s.attr(key).as_bool().value_or(false) ? ".T" : "");
         };
         return "matmul " + side(0, "transpose_a") + ", " + side(1, "transpose_b");
       }},
  };
}

int fail(const tfg::Error& error) {
  std::fprintf(stderr, "%s\n", to_string(error).c_str());
  return 2;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: importer MODEL\n", stderr);
    return 2;
  }
  const tfg::Result<tfg::Model> model = tfg::load(argv[1]);
  if (!model) return fail(model.error());
  const tfg::Result<tfg::Inference> types = tfg::infer(*model);
  if (!types) return fail(types.error());

  std::map<std::string_view, Converter> converters = standard_converters();
  converters["Softmax"] = [](const Source& s) { return "softmax " + s.operand(0); };  // A user's own.

  std::set<std::string_view> unsupported;
  for (const tfg::NodeId id : topological_order(model->graph())) {
    const tfg::Node node = model->graph().node(id);
    if (node.op() == "NoOp") continue;
    const auto converter = converters.find(node.op());
    if (converter == converters.end()) {
      unsupported.insert(node.op());
      continue;
    }
    const std::string instruction = converter->second({node, *model, *types});
    std::printf("%%%u: %s = %s\n", id, to_string(types->type_of({node, 0, 0, {}})).c_str(),
                tfg::printable(instruction).c_str());
  }

  for (const std::string_view op : unsupported)
    std::fprintf(stderr, "unsupported op: %s\n", tfg::printable(op).c_str());
  return unsupported.empty() ? 0 : 1;
}
