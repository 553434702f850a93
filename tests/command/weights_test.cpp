#include "support/bundle.hpp"
#include "support/shell.hpp"

namespace weights_command_test {

using testing::has;
using testing::Outcome;
using testing::shell;

TEST_CASE("weights lists a checkpoint, or a model with its variables") {
  CHECK(shell("tfgraph weights $DATA/checkpoints/sliced").out ==
        "3 variables, 9.0 KiB\n"
        "  boxes  int32[3, 4, 5]  240 bytes\n"
        "  long   uint8[9000]     8.8 KiB\n"
        "  words  string[2, 3]    -\n");
  CHECK(shell("tfgraph weights $DATA/checkpoints/plain.index --name step --json").out ==
        R"({"name": "step", "dtype": "int64", "shape": [], "kind": "variable", "bytes": 8})"
        "\n");
  const std::string both = shell("tfgraph weights $DATA/odd/saved_model/embedding").out;
  CHECK(has(both, "2 variables"));
  CHECK(has(both, " constants"));
  CHECK(has(shell("tfgraph weights - < $DATA/odd/graphdef/every_constant_form.pb").out, "the largest 30"));
  CHECK(has(shell("tfgraph weights - < $DATA/odd/saved_model/embedding/saved_model.pb").err, "--checkpoint"));
}

TEST_CASE("weights exports the same file from either byte order") {
  const testing::TempFolder folder;
  const Outcome outcome = shell("cd " + folder.path() +
                                " && tfgraph weights $DATA/checkpoints/plain -o a &&"
                                " tfgraph weights $DATA/checkpoints/big_endian -o - > b && cmp a b");
  CHECK(outcome.exit_code == 0);
  CHECK(has(outcome.err, "wrote 14 tensors"));
  CHECK(has(outcome.err, "string: 'words'"));
}

TEST_CASE("weights names a damaged checkpoint's file and variable, and leaves no output") {
  const testing::TempFolder folder;
  bundle::Writer writer;
  writer.rows["v"] = proto::tensor(4, {2}, writer.store("ab"));
  folder.write("m.index", bundle::index(writer.rows));
  const auto run = [&](const std::string& flags) {
    const Outcome outcome = shell("cd " + folder.path() + " && tfgraph weights m " + flags);
    CHECK(outcome.exit_code == 2);
    CHECK_FALSE(std::filesystem::exists(folder / "out"));
    return outcome.err;
  };
  CHECK(has(run(""), "m.data-00000-of-00001: variable 'v': the shard that holds it is missing"));
  folder.write("m.data-00000-of-00001", "aB");
  CHECK(has(run("-o out"), "m.data-00000-of-00001: byte offset 0: variable 'v': its checksum does not match"));
  CHECK(has(run("-o m.data-00000-of-00001"), "a file that the weights come from"));
}

TEST_CASE("weights shows variables' own names, and exports only the parameters under them") {
  const std::string command = "tfgraph weights $DATA/checkpoints/keras_export ";
  const std::string listed = shell(command).out;
  CHECK(has(listed, "The model's own: 44 parameters in 11 variables"));
  CHECK(has(shell(command + "--json --name variables/3/").out, R"("variable_name": "net/d1/kernel"})"));
  const Outcome exported = shell(command + "--names variable --only-parameters -o -");
  CHECK(has(exported.err, "wrote 11 tensors"));
  CHECK(has(exported.out, R"("net/d1/kernel":{"dtype":"F32","shape":[4, 3])"));
  const std::string all = shell(command + "--names variable -o -").out;
  CHECK((has(all, R"("net/d1/kernel":)") && has(all, "_all_variables/0/") && !has(all, "kernel#2")));
  CHECK(has(shell("tfgraph weights $DATA/checkpoints/v1.ckpt").out, "step  int64[]"));
}

}  // namespace weights_command_test
