// What is taken from a temporary owner keeps it alive. A sanitizer sees more than the values do.
#include <thread>
#include <type_traits>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

namespace model_lifetime_test {

using testing::must;
using testing::Strings;

template <class T>
constexpr bool kIsValue = !std::is_reference_v<T>;

tfg::Result<tfg::Model> load() {
  return tfg::load(tfg::SharedBytes(std::string(R"(meta_graphs { meta_info_def { tags: "serve" } graph_def {
    node { name: "x" op: "Placeholder" } node { name: "y" op: "f" input: "x" }
    library { function { signature { name: "f" input_arg { name: "a" type: DT_FLOAT } }
                         node_def { name: "r" op: "Relu" input: "a" } } } }
    signature_def { key: "s" value {} } })")));
}

static_assert(kIsValue<decltype(load().error())>);
static_assert(kIsValue<decltype(tfg::Status().error())>);
static_assert(kIsValue<decltype(load()->graph())>);
static_assert(kIsValue<decltype((*load()).graph())>);
static_assert(kIsValue<decltype(load()->warnings())>);
static_assert(kIsValue<decltype(load()->meta_graph())>);
static_assert(std::is_same_v<decltype(std::declval<tfg::Result<tfg::Model>&>()->graph()), const tfg::Graph&>);
static_assert(!std::is_convertible_v<decltype(*load()->body({})), tfg::Graph>);

TEST_CASE("a loop over part of a temporary is safe") {
  Strings seen;
  const auto see = [&](std::string_view text) { seen.emplace_back(text); };
  const tfg::Model model = must(load());
  const tfg::FunctionView& function = model.functions()[0];
  for (const auto& node : model.body(function)->nodes()) see(node.name());
  for (const auto& node : tfg::index(function)->arguments()) see(node.name());
  for (const auto& node : (*tfg::index(function)).nodes_with_op("Relu")) see(node.name());
  for (const auto& edge : tfg::index(function)->find("r").inputs()) see(edge.node.name());
  CHECK(std::exchange(seen, {}) == Strings{"r", "a", "r", "a"});
  for (const auto& node : load()->graph().nodes()) see(node.name());
  for (const auto& edge : (*load()).graph().consumers("x")) see(edge.node.name());
  for (const auto& input : load()->graph().find("y").view().inputs()) see(input);
  for (const auto& each : load()->functions()) see(each.name());
  for (const auto& each : load()->signatures()) see(each.key());
  for (const auto& tag : load()->meta_graph().tags()) see(tag);
  for (const auto& node : load()->view().default_meta_graph().graph().nodes()) see(node.op());
  for (const auto& node : tfg::infer(*load())->graph().nodes()) see(node.name());
  CHECK(std::exchange(seen, {}) == Strings{"x", "y", "y", "x", "f", "s", "serve", "Placeholder", "f", "x", "y"});
  for (const auto& each : tfg::open_checkpoint(testing::data_path("checkpoints/sliced"))->variables()) see(each.key);
  for (const auto& node : tfg::graph_only(*load())->outline().graph().nodes()) see(node.name());
  CHECK(seen == Strings{"boxes", "long", "words", "x", "y"});
}

TEST_CASE("what is kept from a temporary stays valid") {
  const auto& graph = load()->graph();
  const auto node = load()->graph().find("y");
  const tfg::Error& error = load()->node_named("z").error();
  const tfg::OwnedGraph body = [] {
    const tfg::Model model = must(load());
    return must(model.body(model.functions()[0]));
  }();
  CHECK(graph.find("x").op() == "Placeholder");
  CHECK(node.input(0).node.name() == "x");
  CHECK(testing::has(to_string(error), "no node 'z'"));
  CHECK(body.node(0).op() == "Relu");
  CHECK(load()->graph().node_count() == 2);
}

TEST_CASE("a body is indexed once, whichever thread or copy asks") {
  const tfg::Model model = must(load());
  const tfg::FunctionView copy = model.meta_graph().graph().functions().front();
  tfg::Node theirs;
  std::thread other([&] { theirs = (*model.body(copy)).node(0); });
  const tfg::Node mine = must(model.body(model.functions()[0])).node(0);
  other.join();
  CHECK(mine.name() == "r");
  CHECK(mine == theirs);
}

}  // namespace model_lifetime_test
