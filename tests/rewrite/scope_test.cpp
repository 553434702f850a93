#include "tfgraph_lite/rewrite/scope.hpp"

#include "rewrite/drafts.hpp"

namespace scope_test {

using namespace proto;
using namespace testing;

/// A meta graph with `at` before its names and `shared` before its shared names.
std::string scoped_model(const std::string& at, const std::string& shared) {
  const std::string graph =
      node(at + "v", "VarHandleOp", {}, string_attr("shared_name", shared + "v") + string_attr("container", "v")) +
      node(at + "q", "FIFOQueueV2", {}, string_attr("shared_name", "") + number(99, 1)) +
      node(at + "in", "Enter", {at + "v:0", "^" + at + "q"},
           string_attr("frame_name", at + "loop") + attr("_class", sized(1, sized(2, "loc:@" + at + "v")))) +
      node(at + "end", "DestroyTemporaryVariable", {}, string_attr("var_name", at + "v")) + versions(27);
  const std::string tensor_info = sized(1, at + "v:0");
  const std::string nested = sized(12, sized(1, sized(1, at + "cond") + sized(2, at + "v:0")));
  return meta_graph(
      {"serve"}, graph,
      sized(3, sized(1, at + "v:0") + sized(2, at + "v:0") + sized(3, at + "q")) +
          entry(4, "train_op", sized(1, sized(1, at + "q"))) +
          drafts::bytes_collection("variables",
                                   {tensor_info + sized(4, sized(1, at + "whole")), "\xff not a message"}) +
          drafts::bytes_collection("while_context",
                                   {sized(1, at + "loop") + sized(9, entry(2, at + "v:0", at + "in:0")) + nested}) +
          drafts::bytes_collection("notes", {"v"}) +
          entry(5, "v", entry(1, "v", tensor_info) + entry(2, "v", sized(4, tensor_info))) +
          sized(6, sized(1, tensor_info) + sized(2, "v")) + sized(7, sized(1, sized(9, sized(1, at + "v")))));
}

TEST_CASE("prepend_name_scope handles plain, control and colocation names") {
  CHECK(tfg::prepend_name_scope("x:1", "a/b") == "a/b/x:1");
  CHECK(tfg::prepend_name_scope("^x", "a/") == "^a/x");
  CHECK(tfg::prepend_name_scope("loc:@x", "a") == "loc:@a/x");
  CHECK(tfg::prepend_name_scope("^x", "") == "^x");
}

TEST_CASE("scope moves every name, or only the shared ones") {
  const tfg::Model model = model_from(scoped_model("", ""));
  CHECK(drafts::bytes_of(tfg::scope(model, "a/b")) == scoped_model("a/b/", "a/b/"));
  CHECK(drafts::bytes_of(tfg::scope_shared_names(model, "a/")) == scoped_model("", "a/"));
  CHECK(drafts::bytes_of(tfg::scope(model, "")) == scoped_model("", ""));
  for (const char* invalid : {"a b", "^a", "/a", "_a", "a:0"}) {
    CHECK(tfg::scope(model, invalid).error().code() == tfg::Errc::bad_argument);
  }
}

TEST_CASE("a function whose resources are scoped gets a new name, as do its callers") {
  const auto graph = [](const std::string& at, const std::string& suffix) {
    return node(at + "call", "outer" + suffix) +
           function("outer" + suffix, {}, {}, function_node("n", "Call", {}, func_attr("f", "inner" + suffix))) +
           function("inner" + suffix, {}, {},
                    function_node("v", "VarHandleOp", {}, string_attr("shared_name", at + "v"))) +
           function("inner_a_b", {}, {}, "") + function("outer_a_b", {}, {}, "");
  };
  CHECK(drafts::bytes_of(tfg::scope(model_from(graph("", "")), "a/b")) == graph("a/b/", "_a_b_"));
}

TEST_CASE("scoping twice equals scoping once by both") {
  for (const tfg::Model& model : drafts::odd_models()) {
    CAPTURE(model.path());
    const tfg::Result<tfg::Draft> once = tfg::scope(model, "a/a");
    CHECK(drafts::bytes_of(tfg::scope(must(tfg::scope(model, "a")), "a")) == drafts::bytes_of(once));
    CHECK(once->skeleton().graph().nodes_with_unresolved_inputs().empty());
  }
}

}  // namespace scope_test
