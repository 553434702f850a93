#include "support/proto.hpp"
#include "support/shell.hpp"

namespace inspect_test {

using namespace testing;
using proto::node;
using proto::sized;

TEST_CASE("inspect --json gives the contract's keys") {
  const TempFolder folder;
  const std::string graph = proto::placeholder("x", {-1, 3}) + proto::constant("c", 1, {3}, "") +
                            node("y", "Mul", {"x", "c"}, proto::type_attr("T", 1)) + proto::versions(27);
  CHECK(
      shell("tfgraph inspect --json " + folder.write("m", graph)).out ==
      R"({"format": "graphdef", "versions": {"producer": 27, "min_consumer": 0, "tensorflow": null}, "tags": [], )"
      R"("node_count": 3, "function_count": 0, "signatures": {}, "saved_functions": {}, )"
      R"("inputs": [{"name": "x:0", "dtype": "float32", "shape": [-1, 3]}], )"
      R"("outputs": [{"name": "y:0", "dtype": "float32", "shape": [-1, 3]}], )"
      R"("initializers": [], "examples": {}, "fed_inputs": [], "inference_outputs": [], "mode_inputs": [], )"
      R"("random_nodes": [], "optimize_command": null, )"
      R"("op_counts": {"Const": 1, "Mul": 1, "Placeholder": 1}, "parameters": )"
      R"({"constants": {"tensors": 1, "elements": 3, "bytes": 12}, "variables": {"tensors": 0, "elements": 0, "bytes": 0}}})"
      "\n");
  CHECK(shell("tfgraph nodes --json --op Const " + folder / "m").out ==
        R"({"name": "c", "op": "Const", "inputs": [], "consumers": ["y"], )"
        R"("outputs": [{"name": "c:0", "dtype": "float32", "shape": [3]}], "attrs": {"dtype": "float32", )"
        R"("value": {"dtype": "float32", "shape": [3], "values": [0.0, 0.0, 0.0]}}})"
        "\n");
  CHECK(has(shell("tfgraph inspect --json --rule nnef " + folder / "m").out, R"("key": "output")"));
  CHECK(has(shell("tfgraph inspect --layerwise " + folder / "m").out, "c:0"));
}

TEST_CASE("a sparse tensor in a signature has components and no name") {
  const TempFolder folder;
  const std::string sparse = sized(4, sized(1, "v:0") + sized(2, "i:0") + sized(3, "s:0")) + proto::number(2, 1) +
                             sized(3, proto::shape({-1, 9}));
  const std::string meta =
      proto::meta_graph({}, node("x", "NoOp"), proto::entry(5, "k", proto::entry(1, "in", sparse)));
  CHECK(has(
      shell("tfgraph inspect --json " + folder.write("m", meta)).out,
      R"("in": {"name": null, "dtype": "float32", "shape": [-1, 9], "components": [)"
      R"({"name": "i:0", "dtype": "int64", "shape": [-1, 2]}, {"name": "v:0", "dtype": "float32", "shape": [-1]}, )"));
}

TEST_CASE("readable output leads with the signatures") {
  const std::string out = shell("tfgraph inspect $DATA/odd/saved_model/embedding").out;
  CHECK(has(out, "Signature serving_default\n  input   i         serving_default_i:0        int64    [?]\n"));
  CHECK(out.find("Signature") < out.find("Inputs"));
  CHECK_FALSE(has(out, "__saved_model_init_op"));
}

TEST_CASE("a pipe gives what the file gives") {
  for (const std::string path :
       {"$DATA/odd/saved_model/hash_table/saved_model.pb", "$DATA/../../examples/models/digits.pb"}) {
    for (const std::string command : {"inspect ", "nodes --json "}) {
      const Outcome file = shell("tfgraph " + command + path);
      CHECK(file.exit_code == 0);
      CHECK(shell("cat " + path + " | tfgraph " + command + "-").out == file.out);
    }
  }
}

TEST_CASE("a truncated file exits 2 with its offset, and prints nothing") {
  const Outcome cut = shell("head -c 1000 $DATA/odd/graphdef/computed_shapes.pb | tfgraph inspect -");
  CHECK(cut.exit_code == 2);
  CHECK(cut.out.empty());
  CHECK(has(cut.err, "standard input: byte offset 1000"));
  CHECK(has(cut.err, "truncated"));
}

TEST_CASE("a model's text stays text") {
  const TempFolder folder;
  const std::string path = folder.write("m", node("\x1b[2J\"\n", "Placeholder", {"\x1b"}) + node("b", "\xc2\x9b"));
  for (const std::string command : {"inspect ", "inspect --json ", "nodes ", "nodes --json "}) {
    const Outcome outcome = shell("tfgraph " + command + path);
    CHECK(has(outcome.out, has(command, "json") ? R"(\u001b[2J\"\u000a)" : R"(\x1b[2J"\x0a)"));
    CHECK((outcome.out + outcome.err).find_first_of("\x1b\x9b") == std::string::npos);
  }
}

TEST_CASE("nodes filters by op and name, and lists a function") {
  const std::string model = " $DATA/odd/graphdef/op_is_a_function.pb";
  CHECK(shell("tfgraph nodes --op Abs" + model).out.find("Abs  (Abs)\n  inputs     swish_f32\n") == 0);
  CHECK(shell("tfgraph nodes --name swish --json" + model + " | wc -l").out == "1\n");
  CHECK(has(shell("tfgraph nodes --function swish_f32" + model).out, "(Sigmoid)"));
  CHECK(has(shell("tfgraph nodes --function swish" + model).err, "did you mean 'swish_f32'?"));
  CHECK(has(shell("tfgraph nodes --op abs" + model).err, "no node matches; did you mean 'Abs'?"));
}

TEST_CASE("bad usage exits 2 with the remedy") {
  const auto complaint = [](const std::string& words) {
    const Outcome outcome = shell("tfgraph " + words);
    CHECK(outcome.exit_code == 2);
    return outcome.err;
  };
  CHECK(has(complaint(""), "tfgraph --help"));
  CHECK(has(complaint("inspcet m"), "did you mean 'inspect'?"));
  CHECK(has(complaint("inspect"), "needs a model"));
  CHECK(has(complaint("inspect a b"), "takes one model"));
  CHECK(has(complaint("inspect m --jsno"), "did you mean '--json'"));
  CHECK(has(complaint("inspect m --json=1"), "--json takes no value"));
  CHECK(has(complaint("inspect m --rule"), "--rule needs a value"));
  CHECK(has(complaint("inspect m --rule x"), "polygraphy or nnef"));
  CHECK(has(complaint("inspect $DATA/odd/saved_model/embedding >/dev/full"), "standard output"));
  CHECK(has(shell("tfgraph nodes --help").out, "Example: tfgraph nodes"));
}

}  // namespace inspect_test
