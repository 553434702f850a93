#include "tfgraph_lite/schema/verify.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace verify_test {

using namespace std::string_literals;
using proto::number;
using proto::sized;
using tfg::Errc;

Errc verdict(const std::string& graph) { return tfg::verify(graph, tfg::Format::graph_def).error().code(); }
std::string with_tensor(const std::string& fields) { return sized(1, proto::attr("value", sized(8, fields))); }

TEST_CASE("verify accepts the unusual forms that libprotobuf accepts") {
  CHECK(verdict("") == Errc::ok);
  CHECK(verdict(number(900, 7) + sized(901, "\xff") + proto::group(902, proto::group(1, sized(1, "\xff")))) ==
        Errc::ok);
  CHECK(verdict(number(1, 5)) == Errc::ok);  // A node with the wrong wire type is an unknown field.
  CHECK(verdict(proto::varint(1 << 3 | 2, 5) + proto::varint(0, 5)) == Errc::ok);
  CHECK(verdict(proto::tag(3, 0) + proto::varint(1, 10)) == Errc::ok);
  CHECK(verdict(sized(1, proto::type_attr("T", 12345))) == Errc::ok);
  CHECK(verdict(sized(1, proto::string_attr("bytes", "\xff\xfe"))) == Errc::ok);
  CHECK(verdict(sized(5, sized(1, "\xff"))) == Errc::ok);  // Debug info is proto2, whose strings are not checked.
}

TEST_CASE("verify rejects what libprotobuf rejects") {
  CHECK(verdict("\x00\x00"s) == Errc::bad_tag);
  CHECK(verdict(proto::tag(0, 2) + "\x00"s) == Errc::bad_tag);
  CHECK(verdict(proto::tag(9, 6)) == Errc::bad_tag);
  CHECK(verdict(proto::tag(9, 7)) == Errc::bad_tag);
  CHECK(verdict(proto::varint(9 << 3, 6) + "\x01") == Errc::bad_tag);
  CHECK(verdict(proto::tag(3, 0) + proto::varint(1, 11)) == Errc::bad_varint);
  CHECK(verdict(proto::tag(1, 2) + proto::varint(0, 6)) == Errc::bad_varint);
  CHECK(verdict(proto::tag(9, 4)) == Errc::bad_group);
  CHECK(verdict(proto::tag(9, 3) + proto::tag(8, 4)) == Errc::bad_group);
  CHECK(verdict(sized(1, proto::tag(9, 3)) + proto::tag(9, 4)) == Errc::bad_group);
  CHECK(verdict(sized(1, "\x0a\x05xy") + number(3, 1) + number(3, 1)) == Errc::bad_length);
  CHECK(verdict(with_tensor(sized(5, "12345"))) == Errc::bad_packed);
  CHECK(verdict(with_tensor(sized(6, "1234"))) == Errc::bad_packed);
  CHECK(verdict(with_tensor(sized(7, "\x01\x80"))) == Errc::bad_packed);
  CHECK(verdict(with_tensor(sized(17, proto::varint(1, 11)))) == Errc::bad_varint);
}

TEST_CASE("verify checks UTF-8 at every place in a string") {
  for (std::size_t before = 0; before < 80; ++before) {
    const auto name = [&](const char* text) { return proto::node(std::string(before, 'a') + text + "z", "NoOp"); };
    for (const char* good : {"\xc2\x80", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"}) {
      CHECK(verdict(name(good)) == Errc::ok);
    }
    for (const char* bad : {"\x80", "\xc1\xbf", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) {
      CHECK(verdict(proto::node("fine", "NoOp") + name(bad)) == Errc::bad_utf8);
    }
  }
}

TEST_CASE("nesting is allowed to 100 levels, or to a lower limit") {
  std::string nested;
  for (int level = 0; level < 100; ++level) nested = proto::group(9, nested);
  CHECK(verdict(nested) == Errc::ok);
  CHECK(verdict(proto::group(9, nested)) == Errc::too_deep);
  tfg::Limits limits;
  limits.max_depth = 99;
  CHECK(tfg::verify(nested, tfg::Format::graph_def, limits).error().code() == Errc::too_deep);
}

TEST_CASE("an attr that differs from an earlier one in any one byte is checked") {
  for (std::size_t size = 1; size < 140; size += size < 40 ? 1 : 9) {
    const std::string sound = proto::node("a", "NoOp", {}, proto::attr(std::string(size, 'k'), ""));
    CHECK(verdict(sound + sound) == Errc::ok);
    std::size_t refused = 0;
    for (std::size_t place = 0; place < size; ++place) {
      const std::string key = std::string(size, 'k').replace(place, 1, "\xff");
      if (verdict(sound + proto::node("b", "NoOp", {}, proto::attr(key, ""))) == Errc::bad_utf8) ++refused;
    }
    CHECK(refused == size);
  }
}

TEST_CASE("an attr that fits the depth limit in a graph can pass it in a function") {
  const std::string attr = proto::shape_attr("shape", {2, 3});
  const std::string in_graph = proto::node("a", "Placeholder", {}, attr);
  const std::string in_function = proto::function("f", {}, {}, proto::function_node("a", "Placeholder", {}, attr));
  tfg::Limits limits;
  limits.max_depth = 5;  // The node, its attr, the value, the shape and a dimension.
  CHECK(tfg::verify(in_graph + in_graph, tfg::Format::graph_def, limits));
  CHECK(tfg::verify(in_graph + in_function, tfg::Format::graph_def, limits).error().code() == Errc::too_deep);
}

TEST_CASE("an error gives its offset and its node") {
  const std::string first = proto::node("a", "NoOp");
  const std::string graph = first + proto::node("bad", "Neg", {"\xff"});
  const tfg::Error error = tfg::verify(graph).error();
  CHECK(error.offset() == first.size() + 2 + 5 + 5);
  CHECK(error.node() == "bad");

  const tfg::Error cut = tfg::verify(tfg::Bytes(graph.data(), graph.size() - 2)).error();
  CHECK(cut.code() == Errc::truncated);
  CHECK(cut.offset() == graph.size() - 2);
  CHECK(cut.needed() == graph.size());
}

}  // namespace verify_test
