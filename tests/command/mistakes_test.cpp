#include "support/shell.hpp"

namespace mistakes_test {

using namespace testing;

/// Runs a line in a folder that holds copies of the bundled models.
Outcome with_digits(const TempFolder& temp, const std::string& line) {
  return shell("cd '" + temp.path() + "'; [ -d digits ] || cp -R \"$DATA\"/../../examples/models/digits* .; " + line);
}

TEST_CASE("a mistaken command line exits 2 with the remedy, and changes no file") {
  const TempFolder temp;
  const std::pair<const char*, const char*> cases[] = {
      {"digits.pb inspect", "the command comes first"},
      {"inspect ''", "needs a model"},
      {"inspect digits.pb --jsno", "did you mean '--json'"},
      {"convert digits.pb --output x.pb", "-o says where to write"},
      {"convert digits.pb x.pb", "-o says where to write"},
      {"convert digits.pb -o x.onnx", "cannot write a .onnx file"},
      {"convert digits --graph-only -o digits/saved_model.pb", "names the model itself"},
      {"freeze digits -o digits/saved_model.pb", "names the model itself"},
      {"freeze digits -o --json", "-o needs a value"},
      {"freeze digits --output x.pb", "--output names a node"},
      {"prune digits.pb --output scores image -o x.pb", "repeat a flag"},
      {"prune digits.pb --input image=1x28x28x1 --output scores -o x.pb", "without a shape"},
      {"inspect digits.pb --declare 'MyOp(x: float32)'", "expected '->'"},
      {"audit digits.pb --declare 'Relu() -> ()'", "one of TensorFlow's own"},
      {"inspect digits.pb --declare 'My() -> ()' --declare 'My() -> (y: bool)'", "gives 'My' twice"},
      {"draw digits.pb -o ''", "-o needs a value"},
      {"draw digits.pb -o x.png", "| dot"},
      {"draw digits.pb -o ./digits.pb", "names the model"},
      {"weights digits.pb -o x.npz", "safetensors"},
      {"weights digits.pb --name absent -o x.safetensors", "nothing to export"},
  };
  const std::string listing = "find . -type f -exec cksum {} + | sort";
  const std::string before = with_digits(temp, listing).out;
  for (const auto& each : cases) {
    const Outcome outcome =
        with_digits(temp, std::string("tfgraph ") + each.first + "; code=$?; " + listing + "; exit $code");
    CHECK(outcome.exit_code == 2);
    CHECK_MESSAGE(has(outcome.err, each.second), outcome.err);
    CHECK(outcome.out == before);
  }
}

TEST_CASE("a value may follow an equals sign, and -- ends the flags") {
  const TempFolder temp;
  const Outcome outcome =
      with_digits(temp, "cp digits.pb ./--m && tfgraph check --input=image=1x28x28x1 --output=scores -- --m");
  CHECK(outcome.out == "No problems found.\n");
  CHECK(has(shell("tfgraph check -h").out, "Usage: tfgraph check"));
}

TEST_CASE("a SavedModel's saver needs no shape for its file name") {
  const TempFolder temp;
  CHECK(with_digits(temp, "tfgraph check digits --input image=1x28x28x1 --output scores").out ==
        "No problems found.\n");
}

TEST_CASE("an empty or idle result is explained") {
  const TempFolder temp;
  CHECK(has(with_digits(temp, "tfgraph nodes digits --op Conv2D").err, "try --function '__inference_"));
  CHECK(has(with_digits(temp, "tfgraph subgraphs digits --size 3").err, "calls count as single nodes"));
  CHECK(has(with_digits(temp, "tfgraph prune digits.pb --input scores --output conv1/Relu -o x.pb").err,
            "scores:0, which no node reads"));
}

}  // namespace mistakes_test
