#include "tfgraph_lite/view/tensor_values.hpp"

#include <cmath>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"

namespace tensor_values_test {

using proto::floats;
using proto::number;
using proto::sized;
using testing::collect;
using testing::must;
using tfg::Errc;

/// A tensor in a model of its own.
class Constant {
 public:
  Constant(tfg::DType dtype, const testing::Ints& shape, const std::string& fields)
      : model_(testing::model_from(proto::constant("c", static_cast<int>(dtype), shape, fields))) {}

  tfg::TensorView view() const { return must(model_.graph().find("c").view().attr("value").as_tensor()); }
  template <class T>
  std::vector<T> as() const {
    return collect<T>(must(tfg::values<T>(view())));
  }
  template <class T>
  Errc code_as() const {
    return tfg::values<T>(view()).error().code();
  }

 private:
  tfg::Model model_;
};

std::string written(const tfg::TensorView& tensor) {
  tfg::StringSink sink;
  must(tfg::write_content(tensor, sink));
  std::string content = sink.take();
  CHECK(must(tfg::content_size(tensor)) == content.size());
  return content;
}

TEST_CASE("every dtype in every encoding has the values that TensorFlow gives it") {
  const tfg::Model model = must(tfg::load(testing::data_path("tensors/encodings.pb")));
  REQUIRE(model.graph().node_count() > 200);
  for (const tfg::Node& node : model.graph().nodes()) {
    INFO(node.name());
    const tfg::TensorView tensor = must(node.view().attr("value").as_tensor());
    if (const auto expected = node.view().attr("expected").as_string()) {
      CHECK(written(tensor) == *expected);
    } else {
      CHECK(tfg::content_size(tensor).error().code() == Errc::bad_tensor);
    }
  }
}

TEST_CASE("small floats widen as ml_dtypes widens them") {
  const tfg::Model model = must(tfg::load(testing::data_path("tensors/small_floats.pb")));
  REQUIRE(model.graph().node_count() == 7);
  for (const tfg::Node& node : model.graph().nodes()) {
    INFO(node.name());
    const std::vector<float> ours =
        collect<float>(must(tfg::values<float>(must(node.view().attr("value").as_tensor()))));
    const std::string content = sized(4, std::string(must(node.view().attr("expected").as_string())));
    const std::vector<float> right =
        Constant(tfg::DType::float32, {static_cast<std::int64_t>(ours.size())}, content).as<float>();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      if (std::isnan(right[i]) ? !std::isnan(ours[i]) : floats({ours[i]}) != floats({right[i]})) ++wrong;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("values widen to any type that holds them, and to no other") {
  const Constant small(tfg::DType::int8, {3}, sized(4, "\x80\x7f\xff"));
  CHECK(small.as<std::int64_t>() == testing::Ints{-128, 127, -1});
  CHECK(small.as<float>() == std::vector<float>{-128, 127, -1});
  CHECK(small.code_as<std::uint64_t>() == Errc::wrong_kind);
  CHECK(small.code_as<std::string_view>() == Errc::wrong_kind);
  CHECK(Constant(tfg::DType::int4, {2}, sized(4, "\x0f\x07")).as<std::int64_t>() == testing::Ints{-1, 7});
  CHECK(Constant(tfg::DType::boolean, {2}, number(11, 0) + number(11, 256)).as<std::int64_t>() == testing::Ints{0, 1});
  CHECK(Constant(tfg::DType::int32, {}, "").code_as<float>() == Errc::wrong_kind);
  CHECK(Constant(tfg::DType::float64, {}, "").code_as<float>() == Errc::wrong_kind);
  CHECK(Constant(tfg::DType::float16, {}, "").code_as<std::int64_t>() == Errc::wrong_kind);
  CHECK(Constant(tfg::DType::variant, {}, "").code_as<std::int64_t>() == Errc::wrong_kind);
  CHECK(Constant(tfg::DType::uint64, {2}, number(17, 5)).as<std::int64_t>() == testing::Ints{5, 5});
  CHECK(Constant(tfg::DType::uint64, {2}, number(17, 5) + number(17, -1)).code_as<std::int64_t>() == Errc::wrong_kind);
  CHECK(Constant(tfg::DType::float16, {}, number(13, 0x3c00)).as<tfg::RawBits<std::uint16_t>>()[0].bits == 0x3c00);
}

TEST_CASE("typed values may be spread over packed and unpacked fields") {
  const std::string fields = sized(9, floats({1})) + proto::tag(9, 5) + floats({2}) + sized(9, "") + number(7, 9) +
                             sized(9, floats({3, 4, 5}));
  CHECK(Constant(tfg::DType::complex64, {3}, fields).as<double>() == std::vector<double>{1, 2, 3, 4, 3, 4});
  const Constant bytes(tfg::DType::float8_e5m2, {2}, sized(18, "\x01\x02") + sized(18, "<"));
  CHECK(bytes.as<float>() == std::vector<float>{1, 1});
}

TEST_CASE("strings point into the model") {
  using Views = std::vector<std::string_view>;
  CHECK(Constant(tfg::DType::string, {3}, sized(8, "a") + sized(8, "bc")).as<std::string_view>() ==
        Views{"a", "bc", "bc"});
  CHECK(Constant(tfg::DType::string, {2}, sized(4, "\1\2xyz")).as<std::string_view>() == Views{"x", "yz"});
  CHECK(Constant(tfg::DType::string, {1 << 30}, sized(4, "\1x")).code_as<std::string_view>() == Errc::bad_tensor);
}

TEST_CASE("a billion declared elements cost nothing until they are read") {
  const Constant huge(tfg::DType::float32, {1000, 1000, 1000}, sized(5, floats({1, 2})));
  const auto lazy = must(tfg::values<float>(huge.view()));
  CHECK(lazy.size() == 1000000000);
  CHECK(lazy.front() == 1);
  float buffer[4] = {};
  const tfg::Error error = tfg::copy_values<float>(huge.view(), buffer).error();
  CHECK(error.code() == Errc::out_of_memory);
  CHECK(error.needed() == 4000000000);
  CHECK(tfg::content_size(Constant(tfg::DType::int64, {1 << 30}, "").view()).error().code() == Errc::too_large);
  CHECK(must(tfg::content_size(Constant(tfg::DType::string, {1 << 30}, sized(8, "ab")).view())) == 3ULL << 30);
  const Constant words(tfg::DType::string, {1 << 29, 1 << 29}, sized(8, std::string(999, 'x')));
  CHECK(tfg::content_size(words.view()).error().code() == Errc::too_large);
}

TEST_CASE("a last value repeats across many blocks of output") {
  std::string right = floats({1, 2});
  for (int i = 1; i < 30001; ++i) right += floats({3, 4});
  const bool is_same =
      written(Constant(tfg::DType::complex64, {30001}, sized(9, floats({1, 2, 3, 4}))).view()) == right;
  CHECK(is_same);
}

TEST_CASE("copy_values fills the start of a buffer") {
  for (const unsigned field : {4U, 5U}) {
    const Constant pair(tfg::DType::float32, {2}, sized(field, floats({1.5F, -2})));
    std::vector<float> same(3, 9);
    std::vector<double> wide(3, 9);
    CHECK(must(tfg::copy_values<float>(pair.view(), same)).size() == 2);
    CHECK(must(tfg::copy_values<double>(pair.view(), wide)).size() == 2);
    CHECK(same == std::vector<float>{1.5F, -2, 9});
    CHECK(wide == std::vector<double>{1.5, -2, 9});
  }
}

TEST_CASE("values_in_place works exactly where the bytes are an aligned array") {
  int in_place = 0;
  for (std::size_t shift = 0; shift < 4; ++shift) {
    const Constant pair(tfg::DType::float32, {2}, sized(99, std::string(shift, ' ')) + sized(4, floats({1, 2})));
    const auto span = tfg::values_in_place<float>(pair.view());
    CHECK(span.error().code() == (span ? Errc::ok : Errc::unsupported));
    if (!span) continue;
    ++in_place;
    CHECK(static_cast<const void*>(span->data()) == pair.view().content().data());
    CHECK(collect<float>(*span) == std::vector<float>{1, 2});
  }
  const float one = 1;
  CHECK(in_place == (tfg::Bytes(&one, 4).text() == floats({1}) ? 1 : 0));
  CHECK(must(tfg::values_in_place<std::uint8_t>(Constant(tfg::DType::uint8, {2}, sized(4, "ab")).view())).size() == 2);
  CHECK_FALSE(tfg::values_in_place<std::uint8_t>(Constant(tfg::DType::uint8, {2}, number(7, 1)).view()));
}

TEST_CASE("values that a stream dropped are an error, not zeros") {
  tfg::SkeletonStream stream;
  must(stream.feed(proto::constant("c", 1, {1 << 20}, sized(4, std::string(4 << 20, '\1')))));
  const tfg::Model model = testing::model_from(must(stream.finish()));
  const tfg::TensorView tensor = must(model.graph().find("c").view().attr("value").as_tensor());
  CHECK(tfg::values<float>(tensor).error().code() == Errc::payload_left_out);
}

}  // namespace tensor_values_test
