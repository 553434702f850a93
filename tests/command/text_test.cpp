#include <string>

#include "support/shell.hpp"

namespace text_command_test {

using testing::has;
using testing::Outcome;
using testing::shell;

TEST_CASE("convert goes to text and back, in place too") {
  const testing::TempFolder folder;
  const Outcome outcome = shell("cd " + folder.path() + R"( &&
      tfgraph convert "$DATA/odd/graphdef_text/saved_on_windows.pb" -o a.pbtxt &&
      tfgraph convert - -o b.pb <a.pbtxt && tfgraph convert b.pb -o b.pb && tfgraph convert b.pb -o c.txt &&
      cmp a.pbtxt c.txt && echo kept >out && tfgraph convert c.txt -o /dev/stdout >>out && head -c 9 out)");
  CHECK(outcome.exit_code == 0);
  CHECK(outcome.err.empty());
  CHECK(outcome.out.substr(0, 6) == "kept\n\n");
  CHECK(has(testing::read_file(folder / "a.pbtxt"), "node {\n  name: \"y\"\n  op: \"Add\"\n"));
}

TEST_CASE("convert warns of fields that text cannot carry") {
  const testing::TempFolder folder;
  const Outcome outcome = shell("tfgraph convert \"$DATA/odd/graphdef/unknown_fields.pb\" -o " + folder / "a.pbtxt");
  CHECK(outcome.exit_code == 0);
  CHECK(has(outcome.err, "warning: dropped "));
}

TEST_CASE("a write that fails or is killed leaves the old file") {
  const testing::TempFolder folder;
  const std::string path = folder.write("model.pbtxt", "old");
  const std::string convert =
      "ulimit -c 0; ulimit -f 8; tfgraph convert \"$DATA/odd/metagraph_text/training.meta.txt\" -o " + path;
  const Outcome refused = shell("trap '' XFSZ; " + convert);
  CHECK(refused.exit_code == 2);
  CHECK(has(refused.err, "model.pbtxt: cannot write it: File too large"));
  CHECK(shell("ls -A " + folder.path()).out == "model.pbtxt\n");
  CHECK(shell(convert).exit_code != 0);
  CHECK(testing::read_file(path) == "old");
}

TEST_CASE("a wrong file exits 2 and says what it is") {
  const Outcome outcome = shell("echo '<html>' | tfgraph inspect -");
  CHECK(outcome.exit_code == 2);
  CHECK(outcome.out.empty());
  CHECK(has(outcome.err, "standard input: not a TensorFlow graph: it is an HTML"));
}

}  // namespace text_command_test
