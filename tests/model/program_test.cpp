#include "tfgraph_lite/model/program.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/ops/traits.hpp"

namespace program_test {

using namespace proto;
using namespace testing;
using Ids = std::vector<std::uint32_t>;

/// The bodies are 1 `yes`, 2 `no`, 3 `inner`, 4 `gradient` and 5 `unused`.
tfg::Program program() {
  const std::string graph = node("x", "Op") + node("first", "NoOp") + node("home", "Op") +
                            node("y", "If", {"x", "x:1", "^first"},
                                 func_attr("then_branch", "yes") + func_attr("else_branch", "no") +
                                     attr("_class", sized(1, sized(2, "loc:@home"))));
  return tfg::Program(model_from(graph + function("yes", {}, {}, function_node("c", "inner")) +
                                 function("no", {}, {}, "") + function("inner", {}, {}, "") +
                                 function("gradient", {}, {}, "") + function("unused", {}, {}, "") +
                                 sized(2, sized(2, sized(1, "inner") + sized(2, "gradient")))));
}

TEST_CASE("a program says how each call is bound") {
  const tfg::Program all = program();
  const std::vector<tfg::Call> calls = all.calls(testing::held(must(all.graph(tfg::kTopLevel))).find("y").view());
  REQUIRE(calls.size() == 2);
  CHECK((calls[0].function == "no" && calls[0].key == "else_branch" && calls[0].kind == tfg::CallKind::branch));
  CHECK(calls[1].first_input == 1);
  CHECK(all.calls(all.function(all.find("yes")).nodes().front()).at(0).kind == tfg::CallKind::call);
  CHECK(all.find("lost") == tfg::kNoBody);
}

TEST_CASE("a walk takes the edges that it is told to") {
  tfg::Follow follow;
  const auto from_y = [&] {
    tfg::Walk walk(program(), follow);
    walk.add(3);
    return std::pair(walk.nodes(), walk.functions());
  };
  CHECK(from_y() == std::pair(Ids{0, 1, 3}, Ids{2, 3, 1}));
  follow.control = false;
  follow.colocation = follow.companions = true;
  CHECK(from_y() == std::pair(Ids{0, 3, 2}, Ids{2, 4, 3, 1}));

  tfg::Walk cut(program());
  cut.cut(0, 0);
  cut.cut(0, 1);
  cut.imply(1, 2);
  cut.add(3);
  CHECK(cut.nodes() == Ids{1, 3, 2});

  follow = {};
  follow.backwards = true;
  tfg::Walk callers(program(), follow);
  callers.add_function(3);
  CHECK(callers.nodes() == Ids{3});
  CHECK(callers.functions() == Ids{3, 1});
}

TEST_CASE("an op's traits come from the registry and the table, and never from its name") {
  using tfg::OpEffect;
  const std::pair<const char*, OpEffect> effects[] = {{"ScatterNd", OpEffect::none},
                                                      {"TensorScatterAdd", OpEffect::none},
                                                      {"ResourceScatterAdd", OpEffect::writes},
                                                      {"ResourceApplyAdam", OpEffect::writes},
                                                      {"RngReadAndSkip", OpEffect::writes},
                                                      {"ResourceGather", OpEffect::reads},
                                                      {"Assign", OpEffect::assigns},
                                                      {"MutableDenseHashTableV2", OpEffect::creates},
                                                      {"FractionalMaxPool", OpEffect::random},
                                                      {"StatelessRandomUniformV2", OpEffect::none},
                                                      {"ReadFile", OpEffect::outside},
                                                      {"StatelessWhile", OpEffect::calls},
                                                      {"EnsureShape", OpEffect::check},
                                                      {"MyAssign", OpEffect::unknown}};
  for (const auto& each : effects) CHECK_MESSAGE(tfg::op_traits(each.first).effect == each.second, each.first);
  for (const std::string_view op : tfg::builtin_op_names()) {
    if (tfg::builtin_op(op)->is_stateful) CHECK_MESSAGE(!tfg::op_traits(op).is_pure(), op);
  }
}

}  // namespace program_test
