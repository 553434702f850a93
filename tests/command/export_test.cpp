#include "support/shell.hpp"

namespace export_command_test {

using namespace testing;

Outcome run_in(const TempFolder& temp, const std::string& line) { return shell("cd '" + temp.path() + "'; " + line); }

const std::string kDigits = "tfgraph export \"$DATA/../../examples/models/digits\" ";

TEST_CASE("export says how to run the model") {
  const TempFolder temp;
  const Outcome plain = run_in(temp, kDigits + "-o m.onnx");
  CHECK(plain.exit_code == 0);
  CHECK(has(plain.out, "Inputs\n  image  float32[batch, 28, 28, 1]\n"));
  CHECK(has(
      run_in(temp, kDigits + "-o m.onnx --json").out,
      R"({"inputs": {"image": "image"}, "outputs": {"scores": "scores"}, "state": [], "opset": 18, "op_counts": {"Conv": 2,)"));
  CHECK(run_in(temp, kDigits + "-o -").out == read_file(temp / "m.onnx"));
  CHECK(has(run_in(temp, kDigits + "-o - --external-data").err, "needs a second file"));
  CHECK(has(run_in(temp, kDigits + "-o m.onnx --opset 22").err, "--opset"));
  CHECK(has(run_in(temp, kDigits + "-o m.pb").err, "the result is an ONNX model"));
}

TEST_CASE("export warns of a --pass-through that changes nothing") {
  const TempFolder temp;
  const Outcome mistyped = run_in(temp, kDigits + "-o m.onnx --pass-through Rleu=a.b --pass-through Softmax=a.b");
  CHECK(has(mistyped.err, "--pass-through 'Rleu' changes nothing"));
  CHECK(!has(mistyped.err, "Softmax"));
  CHECK(has(run_in(temp, kDigits + "-o m.onnx --pass-through Relu=ai.onnx").err, "cannot be a custom domain"));
}

TEST_CASE("a model that does not fit on the disk leaves the old data too") {
  const TempFolder temp;
  temp.write("m.onnx", "old model");
  temp.write("m.onnx.data", "old data");
  const std::string name(9000, 'x');  // So that the model is larger than its data.
  temp.write("m.pbtxt",
             R"(node { op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } name: ")" + name + "\" }");
  const std::string line = "tfgraph export m.pbtxt --output " + name + " --external-data -o ";
  CHECK(has(run_in(temp, "(trap '' XFSZ; ulimit -f 8; " + line + "m.onnx)").err, "m.onnx: cannot write it"));
  CHECK(read_file(temp / "m.onnx") == "old model");
  CHECK(read_file(temp / "m.onnx.data") == "old data");
  CHECK(has(run_in(temp, "ln -s n.onnx n.onnx.data; " + line + "n.onnx").err, "a link to the ONNX model"));
}

TEST_CASE("a refused export writes nothing, and lists what is in the way") {
  const TempFolder temp;
  temp.write("m.onnx", "old");
  temp.write("m.pbtxt", R"(
    node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "sine" op: "Sin" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "y" op: "Warp\033[2J" input: "sine" })");
  const Outcome refused = run_in(temp, "tfgraph export m.pbtxt --output y -o m.onnx --json");
  CHECK(refused.exit_code == 2);
  CHECK(read_file(temp / "m.onnx") == "old");
  CHECK(has(refused.err, "  Warp\\x1b[2J  1  y  it is a custom op\n"));
  CHECK(has(refused.err, "tfgraph export OPTIMIZED --input x:0 --output sine:0 -o part.onnx\n"));
  CHECK(has(refused.out, R"("count": 1, "example": "y", "reason": "it is a custom op", "opset": null})"));
}

TEST_CASE("another command points to export for an ONNX file") {
  CHECK(has(shell("tfgraph optimize m.pb -o x.onnx").err, "for ONNX, use tfgraph export"));
}

}  // namespace export_command_test
