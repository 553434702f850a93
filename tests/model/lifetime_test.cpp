// Nothing that points into an owner can be taken from a temporary. A sanitizer sees more than the values do.
#include <thread>
#include <type_traits>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"
#include "tfgraph_lite/weights/weights.hpp"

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
    })")));
}

static_assert(kIsValue<decltype(load().error())>);
static_assert(kIsValue<decltype(tfg::Status().error())>);
static_assert(kIsValue<decltype(*load())>);
static_assert(kIsValue<decltype(*std::declval<const tfg::Result<tfg::Model>>())>);
static_assert(kIsValue<decltype(std::declval<tfg::Inference>().graph())>);
static_assert(kIsValue<decltype(std::declval<tfg::Draft>().skeleton())>);
static_assert(!std::is_convertible_v<const tfg::OwnedGraph, tfg::Graph>);

template <class Owner, class Call>
constexpr bool needs_a_name(const Call& /*call*/) {
  return std::is_invocable_v<Call, Owner&> && std::is_invocable_v<Call, const Owner&> &&
         !std::is_invocable_v<Call, Owner> && !std::is_invocable_v<Call, const Owner>;
}

// In C++17 a lambda must be named before a static assertion can use it.
#define NEEDS_A_NAME(Owner, call)                                                                           \
  {                                                                                                         \
    constexpr auto take = [](auto&& owner) -> decltype(void(std::forward<decltype(owner)>(owner).call)) {}; \
    static_assert(needs_a_name<Owner>(take));                                                               \
  }

struct AnyNode {
  bool operator()(const tfg::Node& /*node*/) const { return true; }
};

[[maybe_unused]] void temporaries_give_no_views() {
  NEEDS_A_NAME(tfg::Result<tfg::Model>, operator->());
  NEEDS_A_NAME(tfg::Result<tfg::Summary>, operator->());
  NEEDS_A_NAME(tfg::Error, cause());
  NEEDS_A_NAME(tfg::Error, node());
  NEEDS_A_NAME(tfg::Error, path());
  NEEDS_A_NAME(tfg::Model, path());
  NEEDS_A_NAME(tfg::Model, directory());
  NEEDS_A_NAME(tfg::Model, options());
  NEEDS_A_NAME(tfg::Model, limits());
  NEEDS_A_NAME(tfg::Model, warnings());
  NEEDS_A_NAME(tfg::Model, view());
  NEEDS_A_NAME(tfg::Model, meta_graph());
  NEEDS_A_NAME(tfg::Model, versions());
  NEEDS_A_NAME(tfg::Model, graph());
  NEEDS_A_NAME(tfg::Model, ops());
  NEEDS_A_NAME(tfg::Model, signatures());
  NEEDS_A_NAME(tfg::Model, functions());
  NEEDS_A_NAME(tfg::Model, find_function("x"));
  NEEDS_A_NAME(tfg::Model, node_named("x"));
  NEEDS_A_NAME(tfg::Model, tensor_named("x"));
  NEEDS_A_NAME(tfg::Model, function_named("x"));
  NEEDS_A_NAME(tfg::Model, signature_named("x"));
  NEEDS_A_NAME(tfg::Model, collection_named("x"));
  NEEDS_A_NAME(tfg::OwnedGraph, nodes());
  NEEDS_A_NAME(tfg::OwnedGraph, arguments());
  NEEDS_A_NAME(tfg::OwnedGraph, duplicate_nodes());
  NEEDS_A_NAME(tfg::OwnedGraph, nodes_with_unresolved_inputs());
  NEEDS_A_NAME(tfg::OwnedGraph, node(0));
  NEEDS_A_NAME(tfg::OwnedGraph, nodes_where(AnyNode()));
  NEEDS_A_NAME(tfg::OwnedGraph, find("x"));
  NEEDS_A_NAME(tfg::OwnedGraph, find_tensor("x"));
  NEEDS_A_NAME(tfg::OwnedGraph, producers("x"));
  NEEDS_A_NAME(tfg::OwnedGraph, consumers("x"));
  NEEDS_A_NAME(tfg::OwnedGraph, nodes_with_op("x"));
  NEEDS_A_NAME(tfg::OwnedGraph, nodes_with_op_containing("x"));
  NEEDS_A_NAME(tfg::Checkpoint, path());
  NEEDS_A_NAME(tfg::Checkpoint, variables());
  NEEDS_A_NAME(tfg::Checkpoint, find("x"));
  NEEDS_A_NAME(tfg::Checkpoint, variable_named("x"));
  NEEDS_A_NAME(tfg::Program, meta_graph());
  NEEDS_A_NAME(tfg::Program, ops());
  NEEDS_A_NAME(tfg::Program, function(0));
  NEEDS_A_NAME(tfg::Shape, sizes());
  NEEDS_A_NAME(tfg::Tensor, type());
  NEEDS_A_NAME(tfg::Tensor, shape());
  NEEDS_A_NAME(tfg::Weight, name());
  NEEDS_A_NAME(tfg::Weight, type());
  NEEDS_A_NAME(tfg::Weight, info());
  NEEDS_A_NAME(tfg::MutableGraph, base());
}

TEST_CASE("what a temporary does give stays valid") {
  Strings inputs;
  for (const tfg::NamedTensor& input : (*tfg::summarize(*load())).inputs) inputs.push_back(input.name);
  const tfg::Error& error = testing::held(*load()).node_named("z").error();
  const tfg::OwnedGraph& graph = (*tfg::infer(*load())).graph();
  const tfg::OwnedGraph body = [] {
    const tfg::Model model = must(load());
    return must(model.body(model.functions()[0]));
  }();
  CHECK(inputs == Strings{"x:0"});
  CHECK(testing::has(to_string(error), "no node 'z'"));
  CHECK(graph.find("x").op() == "Placeholder");
  CHECK(body.node(0).op() == "Relu");
}

TEST_CASE("a body is indexed once, whichever thread or copy asks") {
  const tfg::Model model = must(load());
  const tfg::FunctionView copy = model.meta_graph().graph().functions().front();
  tfg::Node theirs;
  std::thread other([&] { theirs = testing::held(*model.body(copy)).node(0); });
  const tfg::Node mine = testing::held(must(model.body(model.functions()[0]))).node(0);
  other.join();
  CHECK(mine.name() == "r");
  CHECK(mine == theirs);
}

}  // namespace model_lifetime_test
