// Exports a graph with a custom op, by a converter of its own, and prints the ONNX ops.

#include <cstdio>
#include <string_view>

#ifdef SINGLE_HEADER
#include SINGLE_HEADER
#else
#include <tfgraph_lite/onnx.hpp>
#endif

namespace tfg = tfgraph_lite;

constexpr std::string_view kModelToExport = R"(
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
  node { name: "y" op: "Swish" input: "x" })";

int main() {
  const auto model = tfg::load(tfg::SharedBytes(tfg::Bytes(kModelToExport)));
  if (!model) return 1;
  tfg::ExportOptions options;
  options.outputs = {"y"};
  options.converters["Swish"] = [](tfg::onnx::Lowering& to) {
    to.set_output(0, to.add("Mul", {to.input(0), to.add("Sigmoid", {to.input(0)})}));
  };
  const auto exported = tfg::export_onnx(*model, options);
  if (!exported || !exported->model.to_bytes()) return 1;
  std::printf("Swish became");
  for (const auto& counted : exported->op_counts) std::printf(" %s", counted.first.c_str());
}
