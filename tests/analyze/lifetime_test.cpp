// Results keep alive what they point into, or else refuse a temporary.
#include <type_traits>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/weights/weights.hpp"

namespace {

template <class Input, class = void>
constexpr bool kOpens = false;
template <class Input>
constexpr bool kOpens<Input, std::void_t<decltype(tfg::ModelView::open(std::declval<Input>()))>> = true;

static_assert(kOpens<const std::string&> && kOpens<std::string_view> && kOpens<const tfg::SharedBytes&>);
static_assert(!kOpens<std::string> && !kOpens<tfg::SharedBytes>);
static_assert(std::is_convertible_v<const tfg::OwnedGraph&, tfg::Graph>);
static_assert(!std::is_convertible_v<tfg::OwnedGraph, tfg::Graph> &&
              !std::is_assignable_v<tfg::Graph&, tfg::OwnedGraph>);

tfg::Model model_in_a_moved_vector() {
  const std::string graph = proto::constant("pair", 1, {2}, proto::sized(4, proto::floats({1, 2})));
  std::vector<char> bytes(graph.begin(), graph.end());
  return testing::must(tfg::load(tfg::SharedBytes(std::move(bytes))));
}

}  // namespace

TEST_CASE("an inference outlives the model that it was given") {
  const tfg::Inference types = testing::must(tfg::infer(model_in_a_moved_vector()));
  CHECK(types.graph().node(0).name() == "pair");
}

TEST_CASE("a weight outlives the model that it was listed from") {
  const tfg::Weight weight = testing::must(tfg::list_weights(model_in_a_moved_vector())).front();
  tfg::StringSink content;
  testing::must(weight.write_content(content));
  CHECK(content.take() == proto::floats({1, 2}));
}
