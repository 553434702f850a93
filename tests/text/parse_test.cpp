// What is accepted and refused here is what protoc accepts and refuses, except where a test says otherwise.
#include "tfgraph_lite/text/parse.hpp"

#include <string>
#include <vector>

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace text_parse_test {

using proto::number;
using proto::sized;
using testing::must;
using tfg::Errc;
using tfg::Format;

tfg::Result<std::string> parse(const std::string& text) { return tfg::parse_text(text, Format::graph_def); }
std::string fault(const std::string& text) { return to_string(parse(text).error()); }

std::string in_attr(const std::string& value) { return "node { attr { key: 'a' value { " + value + " } } }"; }
std::string in_attr_bytes(const std::string& value) { return sized(1, proto::attr("a", value)); }
std::string float_field(std::uint32_t bits) {
  std::string out = proto::tag(4, 5);
  for (unsigned shift = 0; shift < 32; shift += 8) out += static_cast<char>(bits >> shift);
  return out;
}

struct Spelling {
  std::string text;
  std::string bytes;
};

TEST_CASE("every spelling of a value is read") {
  const Spelling spellings[] = {
      {"i: 0x1F", number(3, 31)},
      {"i: 017", number(3, 15)},
      {"i: - # why\n 5;", number(3, -5)},
      {"i:-9223372036854775808,", number(3, INT64_MIN)},
      {"i: 0", number(3, 0)},
      {"b: t", number(5, 1)},
      {"b: 0x1", number(5, 1)},
      {"b: False", number(5, 0)},
      {"type: DT_HALF", number(6, 19)},
      {"type: -7", number(6, -7)},
      {"f: 1f", float_field(0x3f800000)},
      {"f: .5E+0F", float_field(0x3f000000)},
      {"f: -0", float_field(0x80000000)},
      {"f: 1.e-45", float_field(1)},
      {"f: 3.4028235e38", float_field(0x7f7fffff)},
      {"f: 3.4028236e38", float_field(0x7f800000)},
      {"f: 100000000000000000000", float_field(0x60ad78ec)},
      {"f: -1e999", float_field(0xff800000)},
      {"f: 0.001e99999999999999999999", float_field(0x7f800000)},
      {"f: 0.00000000000000000000000000000000000000015e40", float_field(0x3fc00000)},
      {"f: 150000000000000000000.00e-20", float_field(0x3fc00000)},
      {"f: 1e-99999999999999999999", float_field(0)},
      {"f: 1000e-999", float_field(0)},
      {"f: -INFINITY", float_field(0xff800000)},
      {"f: NaN", float_field(0x7fc00000)},
      {R"(s: "a'" 'b"' "")", sized(2, "a'b\"")},
      {R"(s: "\a\b\f\n\r\t\v\\\?\'\"")", sized(2, "\a\b\f\n\r\t\v\\?'\"")},
      {R"(s: "\1\0012\777\x4g\X414")", sized(2, "\1\0012\377\4gA4")},
      {R"(s: "\u00e9\u20ac\ud83d\ude00\U0001F600\ud83d.")", sized(2, "é€😀😀\xed\xa0\xbd.")},
      {"s: '\xff\t# not a comment'", sized(2, "\xff\t# not a comment")},
      {"list <>", sized(1, "")},
      {"list: { i: [] i: [1, 2] i: 3 s: 'x' i: 4 }", sized(1, sized(3, "\1\2\3") + sized(2, "x") + sized(3, "\4"))},
      {"list { shape [{}, <>] }", sized(1, sized(7, "") + sized(7, ""))},
      {"shape { dim { size:1,name:'n' } }", sized(7, sized(2, number(1, 1) + sized(2, "n")))},
      {"shape { unknown_rank: false unknown_rank: true }", sized(7, number(3, 1))},
      {"tensor { uint32_val: 4294967295 }", sized(8, sized(16, proto::varint(0xffffffff)))},
  };
  for (const Spelling& spelling : spellings) {
    INFO(spelling.text);
    CHECK(must(parse(in_attr(spelling.text))) == in_attr_bytes(spelling.bytes));
  }
}

TEST_CASE("long strings of mixed spellings give their bytes") {
  using namespace std::string_literals;
  const std::vector<Spelling> printed = {
      {"a", "a"},         {"n", "n"},        {"0", "0"},          {"7", "7"},
      {"\xe9", "\xe9"},   {R"(\\)", "\\"},   {R"(\\\\)", "\\\\"}, {R"(\n)", "\n"},
      {R"(\r)", "\r"},    {R"(\t)", "\t"},   {R"(\")", "\""},     {R"(\')", "'"},
      {R"(\000)", "\0"s}, {R"(\134)", "\\"}, {R"(\377)", "\xff"}, {R"(\777)", "\xff"}};
  const std::vector<Spelling> by_hand = {{"'", "'"},       {R"(\1z)", "\1z"}, {R"(\128)", "\n8"},
                                         {R"(\x41)", "A"}, {R"(\a)", "\a"},   {R"(" ")", ""}};
  testing::Random random(12);
  for (int round = 0; round < 300; ++round) {
    Spelling whole;
    for (std::size_t count = random.below(200); count != 0; --count) {
      const std::vector<Spelling>& kinds = random.below(80) == 0 ? by_hand : printed;
      const Spelling& one = kinds[random.below(kinds.size())];
      whole = {whole.text + one.text, whole.bytes + one.bytes};
    }
    const std::string after(random.below(100), ' ');
    CHECK(must(parse(in_attr("s: \"" + whole.text + "\"" + after))) == in_attr_bytes(sized(2, whole.bytes)));
    for (const std::string& bad : {"\n"s, "\0"s, R"(\8)"s, R"(\q)"s}) {
      CHECK(parse(in_attr("s: \"" + whole.text + bad + "\"" + after)).error().code() == Errc::bad_text);
    }
  }
}

TEST_CASE("malformed values are refused") {
  // clang-format off
  const char* const malformed[] = {
      "i 1", "i: 1.0", "i: 1e3", "i: 1f", "i: 08", "i: 0x", "i: +1", "i: --1", "i: 9223372036854775808", "i: '1'", "i: [1]",
      "b: 2", "b: TRUE", "b: -0", "type: dt_float", "type: 2147483648", "type: 'DT_FLOAT'",
      "f: 0x10", "f: 010", "f: 1e", "f: 1.2.3", "f: .", "f: infinit", "f: 1,5",
      "s: x", "s: 'a\nb'", "s: '\\z'", "s: '\\x'", "s: '\\u12'", "s: '\\U00200000'", "s: 'a\"\n",
      "i: 1 i: 2", "i: 0 f: 0", "i: 1;;", "3: 1", "[ext]: 1", "// comment\n", "/* comment */",
      "list { i: [1,] }", "list { i: [1 2] }", "list { i [1] }", "list { >", "list: 1", "list [{}]", "list {} list {}",
      "shape { dim { size: 1name: 'n' } }", "list { f: 1f: 2 }", "func { attr { key: '' key: 'b' } }",
      "tensor { uint32_val: -1 }", "tensor { uint32_val: 4294967296 }", "tensor { int_val: -2147483649 }",
  };
  // clang-format on
  for (const std::string text : malformed) {
    INFO(text);
    CHECK(parse(in_attr(text)).error().code() == Errc::bad_text);
  }
  CHECK(parse(in_attr({"s: '\0'", 6})).error().code() == Errc::bad_text);
  CHECK(parse({"node {} # \0\0\0", 13}).error().code() == Errc::bad_text);
}

TEST_CASE("an error in text gives the line, column, node and field") {
  CHECK(fault("node {\n  name: 'é' inptu: 'x'\n}\n") ==
        "line 2, column 13: node 'é': NodeDef has no field 'inptu'; did you mean 'input'?");
  CHECK(testing::has(fault("node { name: 'n' attr { key: 'T' value { type: DT_FLAOT } } }"),
                     "line 1, column 48: node 'n': expected a DataType for 'type', but found 'DT_FLAOT'; "
                     "did you mean 'DT_FLOAT'"));
  CHECK(fault("\xef\xbb\xbfversions { producer: 1.5 }") ==
        "line 1, column 22: expected a whole number for 'producer', but found '1.5'");
  CHECK(fault("node { op: 'A'\r\n op: 'B' }") == "line 2, column 2: 'op' is given twice in one NodeDef");
  CHECK(fault("node { op: 'A }\n}") == "line 1, column 12: in 'op', this string has no closing quote on its line");
  CHECK(fault("node { op: “A” }") ==
        "line 1, column 12: expected a string in quotes for 'op', but found '“', which is not ASCII");
  CHECK(fault("node {} }") == "line 1, column 9: expected a field of GraphDef, but found '}'");
  CHECK(parse("node { name: 'caf\xe9' }").error().code() == Errc::bad_utf8);  // protoc writes what it cannot read.
}

TEST_CASE("text that is cut off anywhere inside a field is truncated") {
  const std::string text = testing::read_file(testing::data_path("text/every_type.pbtxt"));
  must(tfg::parse_text(text, Format::saved_model));
  for (std::size_t size = text.find("meta_graphs") + 1; size + 1 < text.size(); ++size) {
    INFO(text.substr(size - 20, 20));
    CHECK(tfg::parse_text(text.substr(0, size), Format::saved_model).error().code() == Errc::truncated);
  }
}

TEST_CASE("line endings and a byte order mark change nothing, or are refused") {
  const std::string right = proto::node("a", "A") + proto::node("b", "B");
  for (const std::string end : {"\n", "\r\n", "\r", "\r\r\n"}) {
    const std::string text = "# one" + end + "node { name: 'a' op: 'A' } # two" + end + "node { name: 'b' op: 'B' } #";
    CHECK(must(parse(text)) == right);
    CHECK(must(parse("\xef\xbb\xbf" + text)) == right);
  }
  // An editor shows two nodes here, and protoc sees one.
  CHECK(testing::has(fault("node {} # one\rnode {}\n"), "lone carriage return"));
}

TEST_CASE("the first field of a text tells its container") {
  CHECK(must(tfg::detect_text_format("# graph_def {\nnode<")) == Format::graph_def);
  CHECK(must(tfg::detect_text_format("versions:{")) == Format::graph_def);
  CHECK(must(tfg::detect_text_format("\n graph_def {")) == Format::meta_graph);
  CHECK(must(tfg::detect_text_format("meta_graphs [")) == Format::saved_model);
  for (const char* other : {"", "node", "nodes {", "version https://", "name: 'x'", "\n\n\n\x04node"}) {
    CHECK(!tfg::detect_text_format(other));
  }
}

TEST_CASE("an expanded Any is packed, or left empty with a warning if its type is unknown") {
  const auto meta_graph = [](const std::string& any) { return "meta_info_def { any_info { " + any + " } tags: 'a' }"; };
  const auto bytes = [](const std::string& any) { return sized(1, sized(3, any) + sized(4, "a")); };
  const std::string url = "type.googleapis.com/tensorflow.AssetFileDef";
  CHECK(must(tfg::parse_text(meta_graph("[" + url + "]: < filename: 'f' >"), Format::meta_graph)) ==
        bytes(sized(1, url) + sized(2, sized(2, "f"))));
  CHECK(!tfg::parse_text(meta_graph("value: 'x' [" + url + "] {}"), Format::meta_graph));

  const std::string unknown = meta_graph("[example.org/my.Type] { a: ['}', -1.5] b < c {} > # }\n }");
  CHECK(tfg::parse_text(unknown, Format::meta_graph).error().code() == Errc::unsupported);
  testing::Strings warnings;
  CHECK(must(tfg::parse_text(unknown, Format::meta_graph, &warnings)) == bytes(sized(1, "example.org/my.Type")));
  REQUIRE(warnings.size() == 1);
  CHECK(testing::has(warnings[0], "'example.org/my.Type'"));
  CHECK(!tfg::parse_text(meta_graph("[example.org/my.Type] { a < }"), Format::meta_graph, &warnings));
}

TEST_CASE("text is held to the limits") {
  const auto nested = [](std::size_t depth) {
    std::string text = "node { experimental_type {";
    for (std::size_t i = 2; i < depth; ++i) text += "args {";
    return text + std::string(depth, '}');
  };
  must(tfg::verify(must(parse(nested(100))), Format::graph_def));
  CHECK(parse(nested(101)).error().code() == Errc::too_deep);
  CHECK(parse(nested(100000)).error().code() == Errc::too_deep);
  tfg::Limits limits;
  limits.max_model_bytes = 7;
  must(tfg::parse_text("node { name: 'abc' }", Format::graph_def, nullptr, limits));
  CHECK(tfg::parse_text("node { name: 'abcd' }", Format::graph_def, nullptr, limits).error().code() == Errc::too_large);
}

TEST_CASE("lengths take as few bytes as they can") {
  for (const unsigned size : {0U, 120U, 127U, 128U, 16383U, 16384U, 70000U}) {
    const std::string text(size, 'x');
    CHECK(must(parse(in_attr("s: '" + text + "'"))) == in_attr_bytes(sized(2, text)));
  }
}

}  // namespace text_parse_test
