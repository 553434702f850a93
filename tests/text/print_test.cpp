#include "tfgraph_lite/text/print.hpp"

#include <algorithm>
#include <string>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/text/parse.hpp"

namespace text_print_test {

using proto::number;
using proto::sized;
using testing::must;
using tfg::Format;

struct Printed {
  std::string text;
  testing::Strings warnings;

  /// With one space for each run of white space.
  std::string line() const {
    std::string out;
    for (const char c : text) {
      const bool is_blank = c == ' ' || c == '\n';
      if (!is_blank || out.back() != ' ') out += is_blank ? ' ' : c;
    }
    return out.substr(0, out.size() - 1);
  }
};

Printed print(const std::string& bytes, Format format = Format::graph_def) {
  tfg::StringSink sink;
  const testing::Strings warnings = must(tfg::print_text(must(tfg::ModelView::open(bytes, format)), sink));
  return {sink.take(), warnings};
}

std::string with_value(const std::string& value) { return sized(1, proto::attr("a", value)); }
std::string value_text(const std::string& value) {
  const std::string line = print(with_value(value)).line();
  return line.substr(31, line.size() - 37);
}

TEST_CASE("text is laid out as TensorFlow writes it") {
  CHECK(print(proto::node("a\"é", "Add", {"x", ""}, proto::shape_attr("s", {-1})) + proto::versions(27)).text ==
        R"(node {
  name: "a\"\303\251"
  op: "Add"
  input: "x"
  input: ""
  attr {
    key: "s"
    value {
      shape {
        dim {
          size: -1
        }
      }
    }
  }
}
versions {
  producer: 27
}
)");
  CHECK(value_text(sized(1, sized(4, proto::floats({0.1F, 1e-5F, 100000, 1e6F, 1.0F / 3, -0.0F, 1e-45F})))) ==
        "list { f: 0.1 f: 1e-05 f: 100000 f: 1e+06 f: 0.333333343 f: -0 f: 1.40129846e-45 }");
  CHECK(value_text(sized(1, sized(6, "\x01\x65\x63"))) == "list { type: DT_FLOAT type: DT_FLOAT_REF type: 99 }");
}

TEST_CASE("printing follows protobuf's rules for fields that come twice or out of order") {
  CHECK(
      print(proto::versions(1) + sized(1, sized(2, "Op") + sized(1, "old") + sized(1, "new")) + sized(4, number(2, 3)))
          .line() == R"(node { name: "new" op: "Op" } versions { producer: 1 min_consumer: 3 })");
  CHECK(print(sized(1, sized(1, "old") + sized(1, "")) + number(3, std::int64_t{1} << 32)).line() == "node { }");
  CHECK(
      print(sized(1, proto::int_attr("b", 1) + proto::shape_attr("a", {1}) + proto::shape_attr("a", {}) + sized(5, "")))
          .line() == R"(node { attr { key: "" value { } } attr { key: "a" value { shape { } } })"
                     R"( attr { key: "b" value { i: 1 } } })");
  const std::string one = sized(7, proto::shape({1}));
  CHECK(value_text(one + one) == "shape { dim { size: 1 } dim { size: 1 } }");
  CHECK(value_text(one + number(3, 5) + one) == "shape { dim { size: 1 } }");
  CHECK(value_text(one + number(3, 0)) == "i: 0");
  CHECK(value_text(sized(1, number(3, 1) + sized(2, "s") + sized(3, "\2\3") + number(3, 4))) ==
        R"(list { s: "s" i: 1 i: 2 i: 3 i: 4 })");
}

TEST_CASE("what text cannot carry is dropped with a warning") {
  const Printed unknown = print(sized(1, sized(1, "n") + number(99, 1) + number(2, 5)) + proto::group(9, number(1, 1)));
  CHECK(unknown.line() == R"(node { name: "n" })");
  CHECK(unknown.warnings ==
        testing::Strings{"dropped 1 unknown field of GraphDef (number 9), which text cannot carry",
                         "dropped 2 unknown fields of NodeDef (such as number 99), which text cannot carry"});
  CHECK(print(with_value(proto::tag(4, 5) + std::string("\0\0\xc0\x7f", 4))).warnings.empty());
  CHECK(print(with_value(proto::tag(4, 5) + "\1\1\xc0\xff")).warnings ==
        testing::Strings{"dropped the sign or payload of 1 NaN, which text cannot carry"});
}

TEST_CASE("floats, doubles and raw bytes survive text exactly") {
  testing::Random random(4);
  std::string floats = "\xfd\x43\xae\x15";  // Its shortest decimal, 7.038531e-26, rounds wrongly through a double.
  std::string doubles;
  std::string content;
  for (int i = 0; i < 4000; ++i) {
    floats += proto::floats({static_cast<float>(random.below(100000)) / 1000});
    for (std::string* values : {&floats, &floats, &doubles, &content, &content}) {
      for (int byte = 0; byte < (values == &floats ? 4 : 8); ++byte) *values += static_cast<char>(random.next());
      if (values != &content && (values->back() & 0x7f) == 0x7f) values->back() = 0;  // Denormals in place of NaNs.
    }
  }
  const std::string bytes = with_value(sized(8, sized(4, content) + sized(5, floats) + sized(6, doubles)));
  CHECK((must(tfg::parse_text(print(bytes).text, Format::graph_def)) == bytes));
}

TEST_CASE("a field of every type survives text") {
  const std::string source = testing::read_file(testing::data_path("text/every_type.pbtxt"));
  const Printed printed = print(must(tfg::parse_text(source, Format::saved_model)), Format::saved_model);
  CHECK(print(must(tfg::parse_text(printed.text, Format::saved_model)), Format::saved_model).text == printed.text);
  for (const std::string part : {"int64_value: -3", "uint64_val: 18446744073709551615", "int_val: -2147483648",
                                 "double_val: 4.94065645841247e-324", "resource_arg_unique_id { key: 1 value: 0 }",
                                 "frames_by_id { key: 9 value { line: 0 } }"}) {
    CHECK_MESSAGE(testing::has(printed.line(), part), part);
  }
}

TEST_CASE("an Any is expanded only if that keeps its bytes") {
  const std::string url = "type.googleapis.com/tensorflow.AssetFileDef";
  const auto any_text = [](const std::string& type_url, const std::string& value) {
    const std::string bytes = sized(1, sized(3, sized(1, type_url) + sized(2, value)));
    const Printed printed = print(bytes, Format::meta_graph);
    CHECK(must(tfg::parse_text(printed.text, Format::meta_graph)) == bytes);
    CHECK(printed.warnings.empty());
    return printed.line();
  };
  CHECK(any_text(url, sized(2, "f")) == "meta_info_def { any_info { [" + url + "] { filename: \"f\" } } }");
  CHECK(testing::has(any_text(url, sized(2, "f") + number(9, 1)), "type_url: "));
  CHECK(testing::has(any_text(url, "not protobuf"), "type_url: "));
  CHECK(testing::has(any_text("type.googleapis.com/my.Type", sized(2, "f")), "type_url: "));
}

TEST_CASE("text is written in small pieces, and stops at the sink's first error") {
  struct Limited : tfg::Sink {
    std::size_t calls = 0, largest = 0;
    tfg::Status write(tfg::Bytes piece) override {
      largest = std::max(largest, piece.size());
      return ++calls < 5 ? tfg::Status() : tfg::Error(tfg::Errc::io);
    }
  } sink;
  const std::string bytes = proto::constant("w", 1, {1 << 18}, sized(4, std::string(1 << 20, '\0')));
  CHECK(tfg::print_text(must(tfg::ModelView::open(bytes)), sink).error().code() == tfg::Errc::io);
  CHECK(sink.calls == 5);
  CHECK(sink.largest <= 65536);
}

TEST_CASE("a node prints with or without its weights") {
  const tfg::Model model = testing::model_from(proto::constant("c", 1, {}, sized(5, proto::floats({2.5F}))));
  const tfg::NodeView node = model.graph().find("c").view();
  CHECK(testing::has(must(tfg::to_text(node)), "      tensor_shape {\n      }\n      float_val: 2.5\n    }\n"));
  CHECK(testing::has(must(tfg::to_text(node, {false})),
                     "      tensor_shape {\n      }\n      # values not shown\n    }\n"));
}

}  // namespace text_print_test
