#include "tfgraph_lite/analyze/serving.hpp"

#include "support/testing.hpp"

namespace serving_test {

using namespace testing;

Strings hints_for(const std::string& name) {
  const tfg::Model model = must(tfg::load(data_path(name)));
  const tfg::ServingHints hints = tfg::suggest_serving(model, must(tfg::infer(model)));
  Strings lines;
  for (const tfg::NamedTensor& tensor : hints.outputs) lines.push_back("output " + tensor.name);
  for (const tfg::NamedTensor& tensor : hints.fed_inputs) lines.push_back(tensor.name + " " + to_string(tensor.type));
  for (const std::string& cut : hints.cuts) lines.push_back("cut " + cut);
  for (const tfg::ModeInput& input : hints.mode_inputs) lines.push_back(input.name + "=" + input.value);
  return lines;
}

TEST_CASE("a training graph's outputs are what meets the labels, and not its gradients") {
  CHECK(hints_for("analyze/classifier.pb") == Strings{"output logits:0", "output classes:0", "batch:0 float32[2, 3]",
                                                      "batch:1 int64[2]", "cut batch:0", "keep=1.0", "training=false"});
  CHECK(hints_for("analyze/autoencoder.pb") == Strings{"output copy:0", "rate=0.0"});
  CHECK(hints_for("../../examples/models/digits.pb").empty());
}

}  // namespace serving_test
