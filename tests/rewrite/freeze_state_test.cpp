#include "rewrite/freezing.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/rewrite/saved_model.hpp"

// tests/tensorflow/check_serving.py has TensorFlow run such results.
namespace freeze_state_test {

using namespace freezing;

std::string typed(const std::string& name, const char* op, const Strings& inputs) {
  return node(name, op, inputs, type_attr(has(op, "Variable") ? "dtype" : "T", 1));
}

tfg::Result<tfg::Frozen> carried(const std::string& nodes, bool carries_state = true) {
  tfg::FreezeOptions options{"", {"y"}, checkpoint_of({{"v", {3}}})};
  options.carries_state = carries_state;
  return tfg::freeze(model_from(placeholder("x", {1}) + variable("v", 1, "VarHandleOp") + nodes + versions(27)),
                     options);
}

std::string counter() {
  return typed("add", "AssignAddVariableOp", {"v", "x"}) + typed("y", "ReadVariableOp", {"v", "^add"});
}

TEST_CASE("a written variable becomes an input that defaults to its saved value, and an output") {
  const tfg::Result<tfg::Frozen> refused = carried(counter(), false);
  CHECK(has(std::string(refused.error().cause()), "`carries_state`"));
  const tfg::Frozen result = must(carried(counter()));
  REQUIRE(result.state.size() == 1);
  CHECK(Strings{result.state[0].name, result.state[0].input, result.state[0].output} ==
        Strings{"v", "v_in:0", "v_out:0"});
  CHECK(result.inputs.size() == 1);
  CHECK(floats_of(result, "v") == Floats{3});
  Strings lines = wiring::of(result.draft);
  std::sort(lines.begin(), lines.end());
  CHECK(lines == Strings{"add = AddV2(v_in, x)", "v = Const()", "v_in = PlaceholderWithDefault(v)",
                         "v_out = Identity(add)", "x = Placeholder()", "y = Identity(add)"});
}

TEST_CASE("state is refused where a read may come before or after a write") {
  const tfg::Result<tfg::Frozen> result =
      carried(typed("add", "AssignAddVariableOp", {"v", "x"}) + typed("read", "ReadVariableOp", {"v"}) +
              typed("y", "Neg", {"read", "^add"}));
  CHECK(has(std::string(result.error().cause()), "nothing settles"));
}

TEST_CASE("a write that no output depends on is no state") {
  CHECK(must(carried(typed("set", "AssignVariableOp", {"v", "x"}) + typed("y", "Neg", {"x", "^set"}))).state.empty());
}

TEST_CASE("a write that only a branch's unused result reads never runs, so it is no state") {
  const std::string floats = sized(1, sized(6, std::string(2, '\1')));
  const std::string branch =
      node("if", "StatelessIf", {"x", "read", "after"},
           type_attr("Tcond", 1) + attr("Tin", floats) + attr("Tout", floats) + func_attr("then_branch", "both") +
               func_attr("else_branch", "both") + attr("_lower_using_switch_merge", std::string("\x28\x01")));
  const std::string nodes = typed("read", "ReadVariableOp", {"v"}) +
                            typed("add", "AssignAddVariableOp", {"v", "read"}) + typed("after", "Neg", {"x", "^add"}) +
                            branch + function("both", {"a", "b"}, {"c", "d"}, returns("c", "a") + returns("d", "b"));
  CHECK(must(carried(nodes + typed("y", "Neg", {"if"}))).state.empty());
  CHECK(must(carried(nodes + typed("y", "Neg", {"if"}), false)).variable_count == 1);
  CHECK(must(carried(nodes + typed("y", "Sub", {"if", "if:1"}))).state.size() == 1);
}

TEST_CASE("a SavedModel of a frozen graph has its state in the signature") {
  const tfg::Model model = drafts::reload(must(tfg::to_saved_model(must(carried(counter())))));
  const tfg::Frozen again = must(tfg::freeze(model));
  CHECK(again.inputs == std::map<std::string, std::string>{{"v_in", "v_in:0"}, {"x", "x:0"}});
  CHECK(again.outputs == std::map<std::string, std::string>{{"v_out", "v_out:0"}, {"y", "y:0"}});
}

TEST_CASE("a frozen graph's initializers are found again, and its SavedModel runs them") {
  const tfg::Frozen first = must(tfg::freeze(must(tfg::load(data_path("freeze/tables")))));
  Strings expected = first.initializers, found = tfg::find_initializers(first.draft.skeleton());
  REQUIRE(!expected.empty());
  std::sort(expected.begin(), expected.end());
  std::sort(found.begin(), found.end());
  CHECK(found == expected);
  const tfg::Frozen again = must(tfg::freeze(must(tfg::to_saved_model(first))));
  CHECK(again.initializers.size() == expected.size());
  CHECK(again.assets.size() == first.assets.size());

  // A GraphDef does not say which Placeholder is an asset's path.
  tfg::Frozen unnamed = first;
  for (const auto& [tensor, path] : std::exchange(unnamed.assets, {})) unnamed.inputs[tensor] = tensor;
  CHECK(has(to_string(tfg::to_saved_model(unnamed).error()), "which no loader feeds"));
}

TEST_CASE("a node inside a call goes by the name that freezing gives it") {
  const tfg::Model model = model_from(wiring::nested_calls(1, 2) + versions(27));
  tfg::FreezeOptions options = output("y/c1/neg");
  options.inputs = {{"y/c0/neg"}};
  const tfg::Frozen result = must(tfg::freeze(model, options));
  CHECK(result.inputs == std::map<std::string, std::string>{{"y/c0/neg", "y/c0/neg:0"}});
  CHECK(count_op(result, "Neg") == 1);
}

}  // namespace freeze_state_test
