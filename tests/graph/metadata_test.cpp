#include "tfgraph_lite/graph/metadata.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace metadata_test {

using namespace testing;
using proto::sized;

std::string describe(const tfg::Result<tfg::Metadata>& metadata) {
  if (!metadata) return to_string(metadata.error());
  std::string text;
  for (const tfg::Metadata::Input& input : metadata->inputs) {
    text.append(input.name)
        .append(" ")
        .append(tfg::dtype_name(input.dtype))
        .append(input.shape.has_rank() ? "[" : "[*");
    for (const std::int64_t size : input.shape) text += std::to_string(size) + ",";
    text += "] ";
  }
  for (const std::string_view output : metadata->outputs) text.append(">").append(output).append(" ");
  for (const auto& [op, count] : metadata->ops) text.append(op).append(std::to_string(count)).append(" ");
  for (const tfg::SignatureView& signature : metadata->signatures) {
    text.append(signature.key()).append("(").append(signature.inputs().front().name()).append(") ");
  }
  return text;
}

/// From memory and from a stream, which must agree.
std::string metadata_of(const std::string& bytes, std::size_t window_size = 512, std::size_t arena_size = 1 << 16) {
  std::vector<std::byte> memory(arena_size);
  tfg::Arena arena(memory);
  tfg::Arena again = arena;
  std::string text = describe(tfg::read_metadata(bytes, arena));
  std::vector<std::byte> window(window_size);
  std::size_t at = 0;
  const auto receive = [&] { return tfg::Bytes(bytes).subspan(at++, 1); };
  CHECK(describe(tfg::read_metadata(must(tfg::detect_format(bytes)), window, receive, again)) == text);
  return text;
}

TEST_CASE("metadata has the inputs, outputs and op counts, and knows what an empty shape means") {
  const std::string graph = proto::placeholder("x", {-1, 3}) + proto::placeholder("s", {}, 3) +
                            proto::node("u", "Placeholder", {}, proto::type_attr("dtype", 7)) +
                            proto::node("y", "Mul", {"x", "s"}) + proto::node("z", "Add", {"y", "y"});
  const std::string rest = " u string[*] >z Add1 Mul1 Placeholder3 ";
  CHECK(metadata_of(graph + proto::versions(22)) == "x float32[-1,3,] s int32[]" + rest);
  CHECK(metadata_of(graph + proto::versions(21)) == "x float32[-1,3,] s int32[*]" + rest);
  CHECK(metadata_of(proto::versions(21)).empty());
  CHECK(
      has(metadata_of(proto::node("x", "Placeholder", {}, proto::int_attr("shape", 1))), "node 'x': the value is of"));
}

TEST_CASE("metadata keeps the shape of an input that comes in parts") {
  std::string waits;
  for (int i = 0; i < 40; ++i) waits += sized(3, "^later");
  const std::string input = waits + proto::shape_attr("shape", {4, 5}) + waits + proto::type_attr("dtype", 1) + waits;
  CHECK(metadata_of(proto::node("x", "Placeholder", {}, input) + proto::node("later", "NoOp"), 64) ==
        "x float32[4,5,] >x NoOp1 Placeholder1 ");
}

TEST_CASE("metadata describes the meta graph for serving, or else the first") {
  const auto meta_graph = [](const Strings& tags, const std::string& name) {
    const std::string signature = proto::entry(1, "in", sized(1, name + ":0"));
    return proto::meta_graph(tags, proto::placeholder(name, {2}),
                             proto::entry(5, "__saved_model_init_op", "") + proto::entry(5, "run_" + name, signature));
  };
  const std::string others = meta_graph({"serve", "gpu"}, "b");
  CHECK(metadata_of(proto::saved_model({meta_graph({"train"}, "a"), others, meta_graph({"serve"}, "c"), others})) ==
        "c float32[2,] Placeholder1 run_c(c:0) ");
  CHECK(metadata_of(proto::saved_model({meta_graph({"train"}, "a"), others})) ==
        "a float32[2,] Placeholder1 run_a(a:0) ");
}

TEST_CASE("metadata is whole, or says that the arena is too small") {
  const std::string model = proto::meta_graph({}, proto::placeholder("x", {2}) + proto::node("y", "Neg", {"x"}),
                                              proto::entry(5, "run", proto::entry(1, "in", sized(1, "x:0"))));
  bool has_fitted = false;
  for (std::size_t size = 0; size < 1000; size += 3) {
    const std::string text = metadata_of(model, 512, size);
    has_fitted |= !has(text, "the memory supplied is too small");
    if (has_fitted) CHECK(text == "x float32[2,] >y Neg1 Placeholder1 run(x:0) ");
  }
  CHECK(has_fitted);
}

}  // namespace metadata_test
