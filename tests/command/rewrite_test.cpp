#include "support/shell.hpp"

namespace rewrite_command_test {

using namespace testing;

/// Runs a line in a folder that holds a copy of a SavedModel called `model`.
Outcome in_folder(const TempFolder& temp, const std::string& line) {
  return shell("cd '" + temp.path() +
               "'; [ -d model ] || cp -R \"$DATA/odd/saved_model/partitioned_variable\" model; " + line);
}

TEST_CASE("prune keeps the saver for a folder, and not for a file") {
  const TempFolder temp;
  const Outcome outcome = in_folder(temp,
                                    "tfgraph prune model --signature serving_default -o out && "
                                    "tfgraph prune model --signature serving_default -o out.pbtxt");
  CHECK(outcome.exit_code == 0);
  CHECK(has(outcome.err, " of 147 nodes"));
  CHECK_FALSE(testing::held(must(tfg::load(temp / "out"))).meta_graph().saver().restore_op.empty());
  CHECK(read_file(temp / "out/variables/variables.index") == read_file(temp / "model/variables/variables.index"));
  const tfg::Model text = must(tfg::load(temp / "out.pbtxt"));
  CHECK(text.is_text());
  CHECK(text.meta_graph().saver().restore_op.empty());
}

TEST_CASE("scope and convert work in a pipe") {
  const TempFolder temp;
  const Outcome outcome =
      in_folder(temp,
                "tfgraph scope model --prefix left -o - | tfgraph convert - --graph-only --add-shapes -o out.pb && "
                "tfgraph convert model --keep-collection train_op -o kept.pb");
  REQUIRE(outcome.exit_code == 0);
  const tfg::Model graph = must(tfg::load(temp / "out.pb"));
  CHECK(graph.format() == tfg::Format::graph_def);
  CHECK(graph.graph().node(0).name().substr(0, 5) == "left/");
  CHECK(graph.graph().node(0).view().attr("_output_shapes").exists());
  CHECK(testing::held(must(tfg::load(temp / "kept.pb"))).meta_graph().collections().count() == 1);
}

TEST_CASE("a rewrite that fails says why, and writes nothing") {
  const TempFolder temp;
  const std::pair<const char*, const char*> cases[] = {
      {"tfgraph prune model -o out.pb", "say what to keep"},
      {"tfgraph prune model --collection train_op", "with -o"},
      {"tfgraph prune model --collection train -o out.pb", "'train_op'"},
      {"tfgraph scope model -o out.pb", "--prefix"},
      {"tfgraph scope model --prefix 'a b' -o out.pb", "cannot be a name scope"},
      {"tfgraph convert model --keep-collection train -o out.pb", "there is no collection 'train'"},
      {"tfgraph convert model --graph-only -o out/", "name a file"},
      {"(trap '' XFSZ; ulimit -f 8; tfgraph scope model --prefix a -o out)", "out: cannot write it"},
      {"(trap '' XFSZ; ulimit -f 8; tfgraph scope model --prefix a -o model)", "cannot write it"},
  };
  for (const auto& each : cases) {
    const Outcome outcome = in_folder(temp, each.first + std::string("; code=$?; ls -A; exit $code"));
    CHECK(outcome.exit_code == 2);
    CHECK_MESSAGE(has(outcome.err, each.second), outcome.err);
    CHECK(outcome.out == "model\n");
  }
  CHECK(read_file(temp / "model/saved_model.pb") ==
        read_file(data_path("odd/saved_model/partitioned_variable/saved_model.pb")));
}

TEST_CASE("an undefined op's port is never guessed, and --declare gives it") {
  const TempFolder temp;
  temp.write("custom.pbtxt", R"(
    node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "c" op: "f" input: "x" }
    node { name: "y" op: "Relu" input: "c" attr { key: "T" value { type: DT_FLOAT } } }
    library { function {
      signature { name: "f" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT } }
      node_def { name: "u" op: "MyOp" input: "a" } ret { key: "r" value: "u:second:0" } } })");
  const std::string declare = " --declare 'MyOp(x: float32) -> (first: float32, second: float32)'";
  for (const std::string command : {"freeze --output y", "optimize --output y", "inline"}) {
    const std::string line = "tfgraph " + command + " custom.pbtxt -o out.pbtxt";
    const Outcome undeclared = in_folder(temp, line);
    CHECK_MESSAGE(has(undeclared.err, "--declare"), undeclared.err);
    CHECK(undeclared.exit_code == (command == "inline" ? 2 : 0));
    if (command != "inline")
      CHECK(testing::held(must(tfg::load(temp / "out.pbtxt"))).graph().nodes_with_op("MyOp").empty());
    CHECK(in_folder(temp, line + declare).err.find("warning") == std::string::npos);
    CHECK(has(read_file(temp / "out.pbtxt"), "u:1\""));
  }
  CHECK(has(in_folder(temp, "tfgraph check custom.pbtxt").out, "MyOp"));
  CHECK_FALSE(has(in_folder(temp, "tfgraph check custom.pbtxt" + declare).out, "MyOp"));
}

}  // namespace rewrite_command_test
