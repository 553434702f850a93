#include "support/decoded.hpp"
#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/stream/stream.hpp"
#include "tfgraph_lite/stream/visit.hpp"

namespace stream_tensor_test {

using namespace testing;
using proto::number;
using proto::sized;
using tfg::Errc;
using tfg::Flow;

template <class V>
Errc run(const std::string& graph, V& visitor, std::size_t window_size = 512, std::size_t chunk = 7,
         const tfg::Limits& limits = {}) {
  std::vector<std::byte> window(window_size);
  tfg::Stream stream(tfg::Format::graph_def, window, visitor, limits);
  for (std::size_t at = 0; at < graph.size(); at += chunk) static_cast<void>(stream.feed(graph.substr(at, chunk)));
  return stream.finish().error().code();
}

Errc verdict(const std::string& graph, std::size_t window_size = 512) {
  decoded::FromStream visitor;
  return run(graph, visitor, window_size);
}

std::string times(std::size_t count, const std::string& text) {
  std::string all;
  while (count-- != 0) all += text;
  return all;
}

/// The node whole, and taken apart for an attr that no window holds.
void check_bytes(int dtype, std::int64_t count, const std::string& stored, const std::string& expected) {
  const std::string value = proto::attr("value", sized(8, proto::tensor(dtype, {count}, stored)));
  const std::string bulk = proto::string_attr("bulk", std::string(600, 'b'));
  for (const std::string& attrs : {value, bulk + value + bulk}) {
    for (const std::size_t chunk : {1U, 61U, 100000U}) {
      decoded::FromStream visitor;
      REQUIRE(run(proto::node("c", "Const", {}, attrs), visitor, 512, chunk) == Errc::ok);
      REQUIRE(visitor.is_in_order);
      CHECK(visitor.tensors ==
            Strings{"c.value " + std::to_string(dtype) + " " + std::to_string(count) + ",=" + expected});
    }
  }
}

TEST_CASE("a stream decodes each stored form of a tensor") {
  const std::string one = proto::floats({1});
  const std::string two = proto::floats({2});
  check_bytes(1, 300, sized(4, times(300, two)), times(300, two));
  check_bytes(1, 300, sized(5, times(299, one) + two), times(299, one) + two);
  check_bytes(1, 300, times(200, proto::tag(5, 5) + one) + sized(5, two), times(200, one) + times(100, two));
  check_bytes(1, 300, sized(5, times(255, one) + two), times(255, one) + times(45, two));
  check_bytes(1, 64, sized(5, two), times(64, two));
  check_bytes(1, 64, "", std::string(256, '\0'));
  check_bytes(1, 0, sized(5, two), "");
  check_bytes(1, 2, sized(5, times(200, one)), one + one);
  check_bytes(1, 200, sized(4, times(200, two)) + sized(5, one), times(200, two));
  check_bytes(19, 400, sized(13, times(400, proto::varint(0x3c01))), times(400, "\x01\x3c"));
  check_bytes(6, 100, times(70, number(7, -2)) + number(7, 5), times(70, "\xfe") + times(30, "\x05"));
  check_bytes(10, 700, sized(4, times(700, "\x07")), times(700, "\x01"));
  check_bytes(29, 3, number(7, -1), "\x0f\x0f\x0f");
  check_bytes(8, 20, sized(9, one + two + two), times(20, one + two));
  check_bytes(7, 2, sized(8, std::string(900, 's')), "");
}

TEST_CASE("a stream's decoded tensors equal the views' values") {
  for (const auto& entry : std::filesystem::directory_iterator(data_path("odd/graphdef"))) {
    CAPTURE(entry.path().string());
    const std::string bytes = read_file(entry.path().string());
    decoded::FromViews expected;
    must(tfg::visit(bytes, expected));
    decoded::FromStream visited;
    must(tfg::visit(bytes, visited));
    CHECK(visited.tensors == expected.tensors);
    decoded::FromStream streamed;
    CHECK(run(bytes, streamed) == Errc::ok);
    CHECK(streamed.tensors == expected.tensors);
  }
}

TEST_CASE("fields out of order are an error only if the window cannot hold their node") {
  const std::string content = sized(4, std::string(800, 'w'));
  const std::string type = proto::tensor(1, {200}, "");
  const auto with = [](const std::string& attr) { return proto::node("c", "Const", {}, sized(5, attr)); };
  const auto tensor = [&](const std::string& fields) { return with(sized(1, "value") + sized(2, sized(8, fields))); };
  const std::string value = proto::attr("value", sized(8, type + content));
  for (const std::string& graph :
       {tensor(content + type), tensor(number(1, 1) + content + sized(2, proto::shape({200}))),
        tensor(type + sized(5, proto::floats({1})) + content), tensor(type + content + content),
        tensor(type + content + number(1, 3)), with(sized(2, sized(8, type + content)) + sized(1, "value")),
        with(sized(1, "value") + sized(2, sized(8, type + content) + number(3, 1))),
        sized(1, value + proto::node_def("c", "Const")), proto::node("c", "Const", {}, value + sized(1, "d"))}) {
    CHECK(verdict(graph) == Errc::out_of_order);
    decoded::FromViews expected;
    must(tfg::visit(graph, expected));
    decoded::FromStream streamed;
    CHECK(run(graph, streamed, 4096) == Errc::ok);
    CHECK(streamed.tensors == expected.tensors);
  }
}

TEST_CASE("a stream refuses a tensor that it cannot decode") {
  for (const std::size_t window : {128U, 4096U}) {
    CHECK(verdict(proto::constant("c", 1, {100}, sized(4, std::string(399, 'w'))), window) == Errc::bad_tensor);
    CHECK(verdict(proto::constant("c", 1, {100}, sized(5, std::string(399, 'w'))), window) == Errc::bad_packed);
    CHECK(verdict(proto::constant("c", 3, {100}, sized(7, std::string(399, '\xff'))), window) == Errc::bad_varint);
  }
  CHECK(verdict(proto::constant("c", 1, {-1}, "")) == Errc::bad_tensor);
  CHECK(verdict(proto::constant("c", 31, {4}, "")) == Errc::unsupported);
  CHECK(verdict(proto::constant(std::string(600, 'c'), 1, {4}, "")) == Errc::window_too_small);
  CHECK(verdict(proto::node(std::string(600, 'c'), "NoOp")) == Errc::ok);
}

struct Steered : tfg::Visitor {
  Flow at_header = Flow::next, at_data = Flow::next;
  std::string log;

  Flow begin_tensor(const tfg::TensorHeader& tensor) {
    log += std::string(tensor.node) + (tensor.is_in_function ? "'" : "") + std::to_string(tensor.size);
    return at_header;
  }
  Flow tensor_data(const tfg::TensorPiece& /*piece*/) {
    log += "+";
    return at_data;
  }
  void node(const tfg::NodeView& view) { log += "(" + std::string(view.name()) + ")"; }
};

TEST_CASE("a visitor may skip a tensor or stop, and a limit bounds what it does not skip") {
  const std::string inner =
      proto::function_node("b", "Const", {}, proto::attr("value", sized(8, proto::tensor(4, {65}, ""))));
  const std::string graph =
      proto::constant("a", 4, {192}, sized(4, std::string(192, 'w'))) + proto::function("f", {}, {}, inner);
  tfg::Limits limits;
  limits.max_tensor_bytes = 191;
  const auto steered = [&](Flow at_header, Flow at_data, const tfg::Limits& within) {
    Steered visitor;
    visitor.at_header = at_header;
    visitor.at_data = at_data;
    return run(graph, visitor, 128, 7, within) == Errc::too_large ? visitor.log + " too large" : visitor.log;
  };
  CHECK(steered(Flow::next, Flow::next, {}) == "a192+++(a)b'65++");
  CHECK(steered(Flow::next, Flow::skip, {}) == "a192+(a)b'65+");
  CHECK(steered(Flow::next, Flow::stop, {}) == "a192+");
  CHECK(steered(Flow::stop, Flow::next, {}) == "a192");
  CHECK(steered(Flow::skip, Flow::next, limits) == "a192(a)b'65");
  CHECK(steered(Flow::next, Flow::next, limits) == "a192 too large");
}

TEST_CASE("an input that is empty or in another format than was stated is an error") {
  struct : tfg::Visitor {
    static void node_part(const tfg::NodeView& /*part*/, bool /*is_last*/) {}
  } nodes;
  const std::string graph = proto::node("x", "NoOp") + proto::function("f", {}, {}, "") + proto::versions(27);
  for (const std::size_t op_list_size : {0U, 10U, 1000U}) {
    const std::string op_list = sized(2, sized(1, sized(1, std::string(op_list_size, 'o'))));
    const std::string meta_graph = sized(1, op_list + sized(4, "serve")) + sized(2, graph);
    const std::string inputs[] = {graph, meta_graph, proto::saved_model({meta_graph}), ""};
    for (unsigned told = 0; told < 3; ++told) {
      for (unsigned fed = 0; fed < 4; ++fed) {
        const auto check = [&](auto& visitor) {
          std::byte window[512];
          tfg::Stream stream(static_cast<tfg::Format>(told), window, visitor);
          static_cast<void>(stream.feed(inputs[fed]));
          const Errc expected = told == fed ? Errc::ok : Errc::wrong_format;
          CHECK(stream.finish().error().code() == expected);
          CHECK(tfg::visit(inputs[fed], static_cast<tfg::Format>(told), visitor).error().code() == expected);
        };
        decoded::FromStream tensors;
        check(nodes);
        check(tensors);
      }
    }
  }
  CHECK(run(proto::versions(27), nodes) == Errc::ok);
  CHECK(run(proto::function("f", {}, {}, "") + proto::versions(27), nodes) == Errc::ok);
  CHECK(run(sized(1, sized(1, "a")) + sized(1, sized(1, "b") + sized(3, "a")), nodes) == Errc::ok);  // A netlist.
  // TensorFlow Hub's modules state no schema version.
  CHECK(verdict(sized(2, proto::meta_graph({}, graph, proto::entry(4, "variables", "")))) == Errc::wrong_format);
  CHECK(verdict(sized(2, sized(1, sized(3, sized(1, "type") + sized(2, "Any"))) + sized(2, graph))) ==
        Errc::wrong_format);
}

}  // namespace stream_tensor_test
