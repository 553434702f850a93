#include "support/shell.hpp"

namespace freeze_command_test {

using namespace testing;

Outcome run_in(const TempFolder& temp, const std::string& line) { return shell("cd '" + temp.path() + "'; " + line); }

TEST_CASE("freeze says how to run the graph") {
  const TempFolder temp;
  const Outcome plain = run_in(temp, "cp -R \"$DATA/freeze/tables\" model; tfgraph freeze model -o frozen.pbtxt");
  CHECK(plain.exit_code == 0);
  CHECK(has(plain.out, "Inputs\n  words  words:0  string[?]\n"));
  CHECK(has(plain.out, "model/assets/used.txt\n"));
  CHECK(must(tfg::load(temp / "frozen.pbtxt")).is_text());

  CHECK(run_in(temp, "tfgraph freeze \"$DATA/freeze/awkward_signatures\" --signature cut -o frozen.pb --json").out ==
        R"({"inputs": {"right": "right:0"}, "outputs": {"y": "y:0"}, "initializers": [], "assets": {}, "state": []})"
        "\n");
}

TEST_CASE("freeze takes a graph and its checkpoint apart, and works in a pipe") {
  const TempFolder temp;
  const Outcome outcome = run_in(temp,
                                 "saved=\"$DATA/freeze/renamed_by_saver\"; "
                                 "tfgraph freeze \"$saved.meta\" --output y -o beside.pb && "
                                 "tfgraph freeze - --checkpoint \"$saved\" --output y -o - <\"$saved.meta\" >piped.pb");
  CHECK(outcome.exit_code == 0);
  CHECK(read_file(temp / "piped.pb") == read_file(temp / "beside.pb"));
  CHECK(has(run_in(temp, "tfgraph freeze \"$DATA/freeze/renamed_by_saver.meta\" -o x.pb").err, "--output NAME"));
}

TEST_CASE("a freeze that fails writes nothing") {
  const TempFolder temp;
  temp.write("frozen.pb", "old");
  const Outcome write = run_in(temp, "tfgraph freeze \"$DATA/odd/saved_model/writes_a_variable\" -o frozen.pb");
  CHECK(write.exit_code == 2);
  CHECK(has(write.err, "AssignAddVariableOp"));

  const Outcome damaged = run_in(temp,
                                 "cp \"$DATA\"/freeze/renamed_by_saver.* .; chmod u+w *; "
                                 "printf '%048d' 0 >renamed_by_saver.data-00000-of-00001; "
                                 "tfgraph freeze renamed_by_saver.meta --output first -o frozen.pb");
  CHECK(damaged.exit_code == 2);
  CHECK(has(damaged.err, "renamed_by_saver.data-00000-of-00001"));
  CHECK(has(damaged.err, "checksum"));
  CHECK(damaged.out.empty());
  CHECK(read_file(temp / "frozen.pb") == "old");
}

TEST_CASE("a size that the graph may not be built for needs --force-shapes") {
  const TempFolder temp;
  for (const std::string command : {"freeze -o out.pb", "optimize -o out.pb", "cost"}) {
    const std::string line = "tfgraph " + command + " \"$DATA/selection/keras_cnn\" --input x=1x6x6x1";
    const Outcome refused = run_in(temp, line);
    CHECK(refused.exit_code == 2);
    CHECK(has(refused.err, "--force-shapes"));
    CHECK(run_in(temp, line + " --force-shapes").exit_code == 0);
  }
  CHECK(has(shell("tfgraph cost --json --function predict \"$DATA/selection/no_signature\"").out, R"({"macs": 24, )"));
}

TEST_CASE("inline writes a whole SavedModel") {
  const TempFolder temp;
  CHECK(run_in(temp, "tfgraph inline \"$DATA/freeze/tables\" -o out/ && tfgraph freeze out -o f.pb").exit_code == 0);
  CHECK(testing::held(must(tfg::load(temp / "out"))).graph().nodes_with_op_containing("PartitionedCall").empty());
}

}  // namespace freeze_command_test
