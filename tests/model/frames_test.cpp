#include "tfgraph_lite/model/detail/frames.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace frames_test {

using namespace proto;
using namespace testing;
using tfg::detail::Frames;

/// A loop that is given `given`, and comes out at `NAME/exit`. Each round hands on `result`.
std::string loop(const std::string& name, const std::string& given, const std::string& result) {
  const auto in = [&](const char* part) { return name + "/" + part; };
  return node(in("enter"), "Enter", {given}, string_attr("frame_name", name)) +
         node(in("merge"), "Merge", {in("enter"), in("next")}) + node(in("go"), "LoopCond", {in("merge")}) +
         node(in("switch"), "Switch", {in("merge"), in("go")}) + node(in("next"), "NextIteration", {result}) +
         node(in("exit"), "Exit", {in("switch")});
}

TEST_CASE("frames know each loop's parts, and what a branch may skip") {
  const tfg::Model model =
      model_from(placeholder("x", {}) + node("if", "Switch", {"x", "x"}) + loop("a", "if:1", "b/exit") +
                 loop("b", "a/switch:1", "b/switch:1") + node("end", "Merge", {"if", "a/exit"}));
  const auto id = [&](const char* name) { return model.graph().find(name).id(); };
  const Frames frames(model.graph(), true);
  REQUIRE(frames.loop_count() == 2);
  const Frames::Loop& inner = frames.loop(frames.loop_of(id("b/merge")));
  CHECK(inner.name == "b");
  CHECK(frames.name_of(inner.outer) == "a");
  CHECK(inner.condition == id("b/go"));
  CHECK(inner.enters == std::vector{id("b/enter")});
  CHECK(inner.next_iterations == std::vector{id("b/next")});
  CHECK(inner.exits == std::vector{id("b/exit")});
  CHECK(frames.loop_of(id("b/exit")) == inner.outer);
  CHECK_FALSE(frames.is_in_loop(id("a/exit")));
  CHECK_FALSE(frames.always_runs(id("a/exit")));
  CHECK(frames.always_runs(id("end")));

  const tfg::Model branch = model_from(placeholder("x", {}) + node("if", "Switch", {"x", "x"}));
  CHECK_FALSE(Frames(branch.graph(), true).always_runs(1));
}

}  // namespace frames_test
