#include "rewrite/freezing.hpp"

namespace freeze_tpu_test {

using namespace freezing;

std::string count_attr(const char* key, std::int64_t count) { return attr(key, number(3, count)); }

/// As `tpu.rewrite` makes it, around a node called `work` that reads `in` and the variable `w`.
std::string cluster(const std::string& work, std::int64_t replicas = 1, const std::string& metadata = {}) {
  const std::string real = type_attr("T", 1), inside = string_attr("_tpu_replicate", "c");
  return placeholder("x", {1}) + variable("w", 1, "VarHandleOp") +
         node("meta", "TPUReplicateMetadata", {}, count_attr("num_replicas", replicas) + metadata + inside) +
         node("status", "TPUCompilationResult", {"^meta"}) + node("compiled", "TPUCompileSucceededAssert", {"status"}) +
         node("input", "TPUReplicatedInput", Strings(static_cast<std::size_t>(replicas), "x"),
              real + count_attr("N", replicas)) +
         node("packed", "TPUReplicatedInput", {"w"}, type_attr("T", 20) + count_attr("N", 1)) +
         node("in", "Identity", {"input", "^meta"}, real + inside) +
         node("read", "ReadVariableOp", {"packed", "^meta"}, type_attr("dtype", 1) + inside) +
         node("work", work, {"in", "read"}, real + inside) +
         node("output", "TPUReplicatedOutput", {"work"}, real + count_attr("num_replicas", replicas)) +
         node("y", "Neg", {"output", "^compiled"}, real) + node("init", "ConfigureDistributedTPU");
}

TEST_CASE("a TPU cluster of one replica is unwrapped") {
  const tfg::Frozen result = must(freeze_loaded(cluster("Mul")));
  CHECK(wiring::of(result.draft) ==
        Strings{"x = Placeholder()", "in = Identity(x)", "w = Const()", "work = Mul(in, w)", "y = Neg(work)"});
  CHECK(result.initializers.empty());
  CHECK_FALSE(has(drafts::text_of(result.draft.skeleton()), "_tpu"));
}

TEST_CASE("what needs a TPU is refused, unless it is cut away") {
  const auto refusal = [](const std::string& graph) { return to_string(freeze_loaded(graph).error()); };
  CHECK(has(refusal(cluster("Mul", 2)), "several replicas, so the TPU cluster"));
  CHECK(has(refusal(cluster("CrossReplicaSum")), "CrossReplicaSum runs only with a TPU"));
  CHECK(has(refusal(cluster("Mul", 1, attr("padding_map", sized(1, sized(2, "\x10\x01"))))), "padding"));
  tfg::FreezeOptions inside = output("work");
  inside.inputs = {{"in"}};
  CHECK(wiring::of(must(freeze_loaded(cluster("Mul", 2), inside)).draft) ==
        Strings{"in = Placeholder()", "w = Const()", "work = Mul(in, w)"});
}

TEST_CASE("a TPUPartitionedCall is inlined") {
  const std::string real = type_attr("T", 1);
  const std::string body =
      function_node("in", "TPUReplicatedInput", {"a"}, real + count_attr("N", 1)) +
      function_node("neg", "Neg", {"in:output:0"}, real) +
      function_node("out", "TPUReplicatedOutput", {"neg:y:0"}, real + count_attr("num_replicas", 1));
  const std::string graph = placeholder("x", {1}) + node("core", "TPUOrdinalSelector") +
                            node("y", "TPUPartitionedCall", {"x", "core"}, wiring::calling("f")) +
                            function("f", {"a"}, {"b"}, body + returns("b", "out:outputs:0"));
  CHECK(wiring::of(must(freeze_loaded(graph)).draft) ==
        Strings{"x = Placeholder()", "y/neg = Neg(x)", "y = Identity(y/neg)"});
}

}  // namespace freeze_tpu_test
