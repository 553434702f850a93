#include <memory>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"

namespace tensor_handles {
namespace {

using testing::Ints;
using testing::must;
using tfg::Errc;
using tfg::Tensor;

/// Gives a tensor's content in pieces of an awkward size, and counts how often.
struct CountedSource final : tfg::Source {
  explicit CountedSource(const Tensor& tensor) : bytes(must(tensor.content())) {}

  std::uint64_t size() const override { return bytes.size(); }
  tfg::Status write(tfg::Sink& sink) const override {
    ++reads;
    if (is_broken) return tfg::Error(Errc::bad_checkpoint);
    for (std::size_t at = 0; at < bytes.size(); at += 70001) must(sink.write(bytes.text().substr(at, 70001)));
    return {};
  }

  tfg::SharedBytes bytes;
  mutable int reads = 0;
  bool is_broken = false;
};

std::vector<float> random_floats(std::size_t count) {
  testing::Random random(count);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.below(2001)) / 64 - 15.5F;
  return values;
}

std::string written(const Tensor& tensor) {
  tfg::StringSink sink;
  must(tensor.write_content(sink));
  return sink.take();
}

tfg::Result<std::vector<Tensor>> run(const std::string& op, const std::vector<Tensor>& inputs,
                                     const std::string& attrs = {}, const tfg::Limits& limits = {}) {
  const tfg::Model model = testing::model_from(proto::node("n", op, {}, attrs));
  return tfg::evaluate(model.graph().node(0).view(), inputs, limits);
}

TEST_CASE("a tensor gives back its values in any type that holds them") {
  const Tensor small = Tensor::of<std::int16_t>({2}, {-2, 258});
  CHECK(to_string(small.type()) == "int16[2]");
  CHECK(written(small) == "\xfe\xff\x02\x01");
  CHECK(must(small.values<double>()) == std::vector<double>{-2, 258});
  CHECK(small.values<std::int8_t>().error().code() == Errc::wrong_kind);
  CHECK(small.values<std::string>().error().code() == Errc::wrong_kind);
  CHECK(must(Tensor::of<bool>({2}, {true, false}).values<std::int64_t>()) == Ints{1, 0});
  const Tensor words = Tensor::of<std::string>({2}, {"a", "xy"});
  CHECK(written(words) == "\1\2axy");
  CHECK(must(words.values<std::string>()) == testing::Strings{"a", "xy"});
}

TEST_CASE("a tensor keeps its wire bytes alive, and expands them only when it is read") {
  auto model = std::make_shared<tfg::Model>(
      testing::model_from(proto::constant("c", 3, {1 << 20, 1 << 9}, proto::number(7, 5))));
  const Tensor vast = must(Tensor::from_view(must(model->graph().node(0).view().attr("value").as_tensor()), model));
  CHECK(must(vast.content_size()) == std::uint64_t{1} << 31);
  model = std::make_shared<tfg::Model>(testing::model_from(proto::constant("c", 3, {3}, proto::number(7, 5))));
  const Tensor three = must(Tensor::from_view(must(model->graph().node(0).view().attr("value").as_tensor()), model));
  model.reset();
  CHECK(must(three.values<std::int64_t>()) == Ints{5, 5, 5});
}

TEST_CASE("a misfit is an error at once, and in all that follows") {
  const Tensor two = Tensor::of<float>({2}, {1, 2}), bad = add(two, Tensor::of<float>({3}, {1, 2, 3}));
  CHECK(testing::held(bad.status().error()).cause() == "the shapes do not broadcast");
  CHECK(testing::held(cast(multiply(two, reshape(bad, {-1})), tfg::DType::int32).content_size().error()).cause() ==
        "the shapes do not broadcast");
  CHECK(!add(two, Tensor::of<double>({2}, {1, 2})).status());
  CHECK(!Tensor::of<float>({3}, {1, 2}).status());
  CHECK(!reshape(two, {3}).status());
  CHECK(!subtract(two, Tensor()).values<float>());
  CHECK(!Tensor::from_source({tfg::DType::float32, {3}}, std::make_shared<CountedSource>(two)));
}

TEST_CASE("a large result is computed each time that it is read, whole or streamed") {
  constexpr std::size_t kRows = 700, kChannels = 77;
  const std::vector<float> weights = random_floats(kRows * kChannels), scales = random_floats(kChannels),
                           shifts = random_floats(kRows);
  const auto source = std::make_shared<CountedSource>(Tensor::of({kRows, kChannels}, weights));
  const Tensor kernel = must(Tensor::from_source({tfg::DType::float32, {7, 100, kChannels}}, source));
  const Tensor scaled = multiply(Tensor::of({kChannels}, scales), reshape(kernel, {-1, kChannels}));
  const Tensor result =
      cast(divide(subtract(scaled, Tensor::of({kRows, 1}, shifts)), Tensor::of<float>({1}, {4})), tfg::DType::float64);
  CHECK(must(result.content_size()) == kRows * kChannels * 8);
  CHECK(source->reads == 0);
  std::vector<double> expected;
  for (std::size_t i = 0; i < weights.size(); ++i)
    expected.push_back((weights[i] * scales[i % kChannels] - shifts[i / kChannels]) / 4);
  CHECK(must(result.values<double>()) == expected);
  CHECK(written(result) == written(Tensor::of({kRows, kChannels}, expected)));
  CHECK(source->reads == 2);
  source->is_broken = true;
  CHECK(result.content().error().code() == Errc::bad_checkpoint);
}

TEST_CASE("an error in the values of a large input is found at once") {
  Ints divisors(5000, 2);
  const Tensor ten = Tensor::of<std::int64_t>({1}, {10});
  CHECK(must(divide(ten, Tensor::of({5000}, divisors)).values<std::int64_t>()) == Ints(5000, 5));
  divisors.back() = 0;
  CHECK(testing::held(divide(ten, Tensor::of({5000}, divisors)).status().error()).cause() ==
        "an integer is divided by zero");
}

TEST_CASE("long chains and diamonds of lazy tensors stay cheap") {
  const Tensor one = Tensor::of<float>({1}, {1});
  Tensor chain = Tensor::of({4100}, std::vector<float>(4100, 1)), diamonds = chain;
  for (int i = 0; i < 300; ++i) chain = add(chain, one);
  for (int i = 0; i < 60; ++i) diamonds = add(diamonds, diamonds);
  CHECK(must(chain.values<float>()).back() == 301.0F);
  CHECK(must(diamonds.values<float>()).back() == 0x1p60F);
}

TEST_CASE("arithmetic takes subnormal numbers as zero, as TensorFlow does") {
  const Tensor tiny = Tensor::of<float>({2}, {1e-40F, 1e-30F});
  CHECK(must(multiply(tiny, Tensor::of<float>({2}, {1e10F, 1e-10F})).values<float>()) == std::vector<float>{0, 0});
  CHECK(must(cast(tiny, tfg::DType::boolean).values<bool>()) == std::vector<bool>{false, true});
}

TEST_CASE("evaluate checks a node against its op, and against the limits") {
  const Tensor x = Tensor::of<std::int32_t>({2}, {1000, 1000}), zero = Tensor::of<float>(tfg::Shape::scalar(), {0});
  CHECK(run("RandomUniform", {x}).error().code() == Errc::unsupported);
  CHECK(run("AddV2", {x}).error().code() == Errc::bad_argument);
  CHECK(testing::held(run("AddV2", {x, x}, proto::type_attr("T", 1)).error()).cause() ==
        "an input has the wrong dtype");
  CHECK(testing::held(run("Pack", {x, x}, proto::int_attr("N", 3)).error()).node() == "n");
  CHECK(run("Cast", {x}).error().code() == Errc::bad_argument);
  CHECK(to_string(must(run("Fill", {x, zero}))[0].type()) == "float32[1000, 1000]");
  tfg::Limits limits;
  limits.max_tensor_bytes = 1 << 20;
  CHECK(run("Fill", {x, zero}, {}, limits).error().code() == Errc::too_large);
}

}  // namespace
}  // namespace tensor_handles
