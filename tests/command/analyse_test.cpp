#include "support/proto.hpp"
#include "support/shell.hpp"

namespace analyse_command_test {

using namespace testing;
using proto::node;

TEST_CASE("subgraphs prints a line a class and the total, the same on every run") {
  const TempFolder folder;
  const std::string path = folder.write(
      "m", node("c", "Const") + node("a", "Neg", {"c"}) + node("b", "Neg", {"c"}) + node("m", "Mul", {"c", "c"}));
  CHECK(shell("tfgraph subgraphs --size 2 " + path).out ==
        "2 0:Const,1:Neg[i0:o0:0],\n1 0:Const,1:Mul[i0:o0:0][i0:o0:0],\nTotal: 3\n");
  CHECK(
      shell("tfgraph subgraphs --size 2 --top 1 --json " + path).out ==
      R"({"classes": [{"count": 2, "signature": "0:Const,1:Neg[i0:o0:0],", "example": ["c", "a"]}], "total": 3, "pruned_nodes": 0})"
      "\n");
  CHECK(has(shell("tfgraph subgraphs --size 65 " + path).err, "from 1 to 64"));

  const std::string training = "tfgraph subgraphs --size 4 --json $DATA/odd/metagraph_text/training.meta.txt";
  CHECK(has(shell(training).err, "that train_op does not need"));
  CHECK(shell(training).out == shell(training).out);
  CHECK(has(shell(training + " --max-classes 5").err, "over 5 classes"));
}

TEST_CASE("audit goes on past an unreadable model, and exits with the worst outcome") {
  const TempFolder folder;
  const std::string plain = folder.write("plain", node("x", "NoOp"));
  const std::string reads = folder.write("reads", node("r", "ReadFile"));
  CHECK(shell("tfgraph audit " + plain).out == plain + ": nothing found\n");
  CHECK(shell("tfgraph audit " + plain).exit_code == 0);
  CHECK(shell("tfgraph audit " + plain + " " + folder.write("custom", node("x", "Custom"))).exit_code == 1);
  const std::string tagged = folder.write("tagged", proto::meta_graph({"train"}, node("r", "ReadFile")));
  CHECK(shell("tfgraph audit " + tagged).out == tagged + ": 1 finding\n  reads files  ReadFile  r [train]\n");
  const Outcome all = shell("tfgraph audit --json " + folder / "absent " + reads);
  CHECK(all.exit_code == 2);
  CHECK(has(all.out, R"("verdict": "inconclusive")"));
  CHECK(has(
      all.out,
      R"("verdict": "findings", "findings": [{"op": "ReadFile", "node": "r", "function": null, "capability": "read_files")"));
}

}  // namespace analyse_command_test
