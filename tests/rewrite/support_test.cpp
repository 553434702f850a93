#include "tfgraph_lite/rewrite/support.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace optimized_support_test {

using testing::must;
using testing::Strings;

/// x -> Identity -> Relu -> `last`, against a runtime that has only Relu.
tfg::Support ending_in(const std::string& last, const tfg::OptimizeOptions& options = {}) {
  const std::string type = proto::type_attr("T", 1);
  const tfg::Model model = testing::model_from(
      proto::node("x", "Placeholder", {}, proto::type_attr("dtype", 1)) + proto::node("same", "Identity", {"x"}, type) +
      proto::node("relu", "Relu", {"same"}, type) + proto::node("y", last, {"relu"}, type));
  return must(tfg::find_unsupported(model, {{"Placeholder"}, {"Relu"}, {"Tanh"}}, {}, options));
}

TEST_CASE("find_unsupported tells which ops optimize leaves, and where to cut after it") {
  const tfg::Support some = ending_in("Erf");
  REQUIRE(some.unsupported.size() == 2);
  CHECK((some.unsupported[0].op == "Erf" && some.unsupported[0].count_after_optimize == 1U));
  CHECK((some.unsupported[1].op == "Identity" && some.unsupported[1].count_after_optimize == 0U));
  CHECK((some.optimize_removes_some && !some.optimize_removes_all));
  CHECK(some.optimized_part.inputs == Strings{"x:0"});
  CHECK(some.optimized_part.outputs == Strings{"relu:0"});
  CHECK(ending_in("Tanh").optimize_removes_all);
}

TEST_CASE("find_unsupported still answers where optimize refuses") {
  tfg::OptimizeOptions options;
  options.skip = {"no_such_pass"};
  const tfg::Support support = ending_in("Tanh", options);
  REQUIRE(support.unsupported.size() == 1);
  CHECK_FALSE(support.unsupported[0].count_after_optimize);
  CHECK(testing::has(support.optimize_refusal, "no_such_pass"));
}

}  // namespace optimized_support_test
