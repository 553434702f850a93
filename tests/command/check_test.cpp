#include "support/proto.hpp"
#include "support/shell.hpp"

namespace check_command_test {

using namespace testing;

const std::string kDigits = " $DATA/../../examples/models/digits.pb";

TEST_CASE("check exits 0 on a sound model, and 1 with every problem") {
  const Outcome sound = shell("tfgraph check --input image=1x28x28x1 --output scores:0 --layout NCHW" + kDigits);
  CHECK(sound.exit_code == 0);
  CHECK(sound.out == "No problems found.\n");
  const Outcome faulty = shell("tfgraph check --json --input image=1x28x28x3 --output score" + kDigits);
  CHECK(faulty.exit_code == 1);
  CHECK(has(faulty.out, R"({"kind": "missing_output", "node": "score", "function": null, "message": )"));
  CHECK(has(faulty.out, "did you mean 'scores'"));
  CHECK(has(faulty.out, "differs on axis 3"));
}

TEST_CASE("--input pins a shape, however it is spelled, by node or by signature key") {
  for (const std::string shape : {"5x28x28x1", "'[5, 28, 28, 1]'", "'(5, None, -1, ?)'"}) {
    CHECK(has(shell("tfgraph inspect --input image=" + shape + kDigits).out, "scores:0  float32  [5, 10]"));
  }
  CHECK(has(shell("tfgraph inspect --input image=5x28x28x1 $DATA/../../examples/models/digits").out, "[5, 10]"));
  CHECK(has(shell("tfgraph nodes --name scores --input image=5x28x28x1" + kDigits).out, "float32[5, 10]"));
  CHECK(has(shell("tfgraph inspect --input image=5xfive" + kDigits).err, "--input takes a name and a shape"));
  CHECK(has(shell("tfgraph inspect --input imag=5" + kDigits).err, "did you mean 'image'"));
}

TEST_CASE("nodes prints attrs as text, with values only for --weights") {
  const TempFolder folder;
  const std::string path = folder.write("m", proto::constant("c", 4, {5}, proto::sized(4, "bytes")));
  CHECK(has(shell("tfgraph nodes --attrs " + path).out, "dtype: DT_UINT8"));
  CHECK_FALSE(has(shell("tfgraph nodes --attrs " + path).out, "\"bytes\""));
  CHECK(has(shell("tfgraph nodes --weights " + path).out, "tensor_content: \"bytes\""));
}

TEST_CASE("check --ops lists what a runtime lacks, and the cut that it offers leaves none of it") {
  const TempFolder folder;
  const std::string ops =
      " --ops " + folder.write("ops", "Placeholder\nConst\nIdentity\nConv2D\nBiasAdd\nRelu\nMaxPool\n");
  const Outcome lacking = shell("tfgraph check --json" + ops + kDigits);
  CHECK(lacking.exit_code == 1);
  CHECK(has(lacking.out, R"({"op": "Softmax", "count": 1, "example": )"));
  const Outcome saved = shell("tfgraph check $DATA/../../examples/models/digits" + ops + " | grep ReadVariableOp");
  CHECK(has(saved.out, "goes under optimize"));
  CHECK_FALSE(has(shell("tfgraph check" + ops + kDigits + " | grep Softmax").out, "optimize"));
  const Outcome function = shell("tfgraph check --json --function predict $DATA/selection/no_signature" + ops);
  CHECK(has(function.out, R"({"op": "MatMul", "count": 1, )"));
  CHECK_FALSE(has(function.out, "SaveV2"));
  CHECK(has(shell("tfgraph check --output conv1/Relu --input scores=1x10" + ops + kDigits).err, "changes nothing"));
  const std::string part = folder / "part.pb";
  const std::string cut = "$(tfgraph check" + ops + kDigits + " | sed -n 's/.*prune [A-Z]* \\(.*\\) -o.*/\\1/p')";
  CHECK(shell("tfgraph prune -o " + part + kDigits + " " + cut + " && tfgraph check " + part + ops).exit_code == 0);
}

TEST_CASE("cost, diff, and the hints of inspect") {
  CHECK(has(shell("tfgraph cost --json --output calls $DATA/analyze/loops.pb").out, R"({"macs": 40, "flops": 80, )"));
  CHECK(has(shell("tfgraph draw --cost" + kDigits).out, "% of FLOPs"));
  CHECK(has(shell("tfgraph nodes --json --op Conv2D" + kDigits).out, R"("strides": [1, 1, 1, 1])"));
  CHECK(has(shell("tfgraph inspect $DATA/analyze/classifier.pb").out,
            " --output logits --input batch:0 --set keep=1.0 --set training=false -o "));
  CHECK(shell("tfgraph diff --json" + kDigits + kDigits).out == "{\"equal\": true, \"differences\": []}\n");
  const Outcome scoped = shell("tfgraph scope --prefix net -o -" + kDigits + " | tfgraph diff" + kDigits + " -");
  CHECK(scoped.exit_code == 1);
  CHECK(scoped.out.find('\n') + 1 == scoped.out.size());
  CHECK(has(scoped.out, "* -> net/*"));
}

TEST_CASE("draw writes a file") {
  const TempFolder folder;
  CHECK(shell("tfgraph draw --depth 1 -o " + folder / "m.dot" + kDigits).exit_code == 0);
  CHECK(has(read_file(folder / "m.dot"), "[label=\"conv1\\n"));
}

}  // namespace check_command_test
