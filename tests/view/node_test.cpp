#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/stream/visit.hpp"

namespace node_test {

using namespace testing;
using proto::attr;
using proto::number;
using proto::sized;
using tfg::AttrKind;
using tfg::Errc;

/// A node as `visit` gives it, which has not been verified.
class Visited : public tfg::Visitor {
 public:
  explicit Visited(const std::string& attrs) : bytes_(proto::node("n", "Op", {}, attrs)) {
    must(tfg::visit(bytes_, tfg::Format::graph_def, *this));
  }
  void node(const tfg::NodeView& view) { view_ = view; }
  const tfg::NodeView* operator->() const { return &view_; }

 private:
  std::string bytes_;
  tfg::NodeView view_;
};

TEST_CASE("every kind of attr") {
  const Visited node(proto::string_attr("s", "a\xff") + proto::int_attr("i", -3) +
                     attr("f", proto::tag(4, 5) + proto::floats({1.5F})) + attr("b", number(5, 1)) +
                     proto::type_attr("t", 101) + attr("p", sized(9, "T")) + attr("none", "") +
                     attr("func", sized(10, sized(1, "f") + proto::entry(2, "N", number(3, 2)))));
  CHECK(must(node->attr("s").as_string()) == "a\xff");
  CHECK(must(node->attr("i").as_int()) == -3);
  CHECK(must(node->attr("f").as_float()) == 1.5F);
  CHECK(must(node->attr("b").as_bool()));
  CHECK(dtype_name(must(node->attr("t").as_dtype())) == "float32_ref");
  CHECK(must(node->attr("p").as_placeholder()) == "T");
  CHECK(must(node->attr("func").as_func()).name() == "f");
  CHECK(must(must(node->attr("func").as_func()).attr("N").as_int()) == 2);
  CHECK(node->attr("none").kind() == AttrKind::empty);
  CHECK(node->attr("absent").kind() == AttrKind::missing);
  CHECK(node->attr("absent").as_int().error().code() == Errc::not_found);
  CHECK(node->attr("s").as_int().error().code() == Errc::wrong_kind);
  CHECK(node->attrs().count() == 8);
}

TEST_CASE("every kind of list, packed, unpacked or split") {
  const Visited node(attr("i", sized(1, number(3, 1) + sized(3, "\x02\x03")) + sized(1, number(3, -4))) +
                     attr("f", sized(1, sized(4, proto::floats({1, 2})) + proto::tag(4, 5) + proto::floats({3}))) +
                     attr("s", sized(1, sized(2, "") + sized(2, "b"))) + attr("b", sized(1, sized(5, {1, 0}))) +
                     attr("t", sized(1, sized(6, "\x01\x09"))) + attr("fn", sized(1, sized(9, sized(1, "g")))) +
                     attr("shapes", sized(1, sized(7, proto::shape({2})) + sized(7, number(3, 1)))) +
                     attr("tensors", sized(1, sized(8, proto::tensor(3, {}, "")))) + attr("empty", sized(1, "")));
  CHECK(collect<std::int64_t>(must(node->attr("i").as_ints())) == Ints{1, 2, 3, -4});
  CHECK(collect<float>(must(node->attr("f").as_floats())) == std::vector<float>{1, 2, 3});
  CHECK(collect<std::string>(must(node->attr("s").as_strings())) == Strings{"", "b"});
  CHECK(collect<std::int64_t>(must(node->attr("b").as_bools())) == Ints{1, 0});
  CHECK(collect<tfg::DType>(must(node->attr("t").as_dtypes())) == std::vector{tfg::DType::float32, tfg::DType::int64});
  CHECK(must(node->attr("fn").as_funcs()).front().name() == "g");
  CHECK(must(node->attr("tensors").as_tensors()).front().dtype() == tfg::DType::int32);
  const auto shapes = collect<tfg::ShapeView>(must(node->attr("shapes").as_shapes()));
  REQUIRE(shapes.size() == 2);
  CHECK(shapes[0].rank() == 1);
  CHECK_FALSE(shapes[1].has_rank());
  CHECK(node->attr("fn").element_kind() == AttrKind::func);
  CHECK(must(node->attr("empty").as_ints()).empty());
  CHECK(node->attr("i").as_strings().error().code() == Errc::wrong_kind);
}

TEST_CASE("unknown rank, a scalar and a partial shape are three things") {
  const Visited node(attr("unknown", sized(7, number(3, 1))) + proto::shape_attr("scalar", {}) +
                     proto::shape_attr("partial", {-1, 3}) + proto::shape_attr("huge", {1LL << 40, 1LL << 40}));
  const auto shape = [&](const char* key) { return must(node->attr(key).as_shape()); };
  CHECK(shape("unknown").rank() == -1);
  CHECK(shape("scalar").is_scalar());
  CHECK(shape("scalar").element_count() == 1);
  CHECK(collect<std::int64_t>(shape("partial")) == Ints{-1, 3});
  CHECK(shape("partial").element_count() == -1);
  CHECK(shape("huge").element_count() == -1);
}

TEST_CASE("a message given in pieces merges, at every level, until another member of its oneof clears it") {
  const auto piece = [](std::int64_t size) { return sized(8, sized(2, proto::shape({size}))); };
  const auto sizes = [](const std::string& values) {
    return collect<std::int64_t>(must(Visited(sized(5, sized(1, "k") + values))->attr("k").as_tensor()).shape());
  };
  CHECK(sizes(sized(2, piece(1) + piece(2)) + number(9, 9) + sized(2, "") + sized(2, piece(3))) == Ints{1, 2, 3});
  CHECK(sizes(sized(2, piece(1) + number(3, 7) + piece(2)) + sized(2, piece(3))) == Ints{2, 3});
}

TEST_CASE("a tensor gives its payload undecoded") {
  const Visited node(attr("raw", sized(8, proto::tensor(4, {3}, sized(4, "old") + sized(4, "new")))) +
                     attr("typed", sized(8, proto::tensor(3, {3}, number(7, 300) + sized(7, "\x01\x02")))));
  CHECK(must(node->attr("raw").as_tensor()).content().text() == "new");
  const auto runs = collect<tfg::Payload>(must(node->attr("typed").as_tensor()).payloads());
  REQUIRE(runs.size() == 2);
  CHECK(runs[0].field == tfg::PayloadField::int_val);
  CHECK(runs[0].bytes.text() == "\xac\x02");
  CHECK(runs[1].bytes.text() == "\x01\x02");
}

TEST_CASE("a malformed value is an error with its offset, never a default") {
  CHECK(Visited(attr("k", "\x18"))->attr("k").kind() == AttrKind::malformed);
  CHECK(Visited(attr("k", "\x18"))->attr("k").as_int().error().offset() == 16);
  CHECK(Visited(sized(5, "\x0a\x09k"))->attr("other").kind() == AttrKind::malformed);
  CHECK(Visited(attr("k", sized(7, sized(2, "\x08"))))->attr("k").as_shape().error().code() == Errc::bad_length);
  CHECK(Visited(attr("k", sized(8, sized(2, "\x12"))))->attr("k").as_tensor().error().code() == Errc::bad_length);
  CHECK(Visited(attr("k", sized(1, sized(3, "\x01\x80"))))->attr("k").as_ints().error().code() == Errc::bad_packed);
  CHECK(Visited(attr("k", sized(1, sized(7, "\x12"))))->attr("k").as_shapes().error().code() == Errc::bad_length);
}

TEST_CASE("each unusual encoding of one graph reads as that graph") {
  for (const char* name : {"fields_reversed", "padded_varints", "unknown_fields", "last_name_wins", "last_attr_wins",
                           "shape_in_two_pieces", "oneof_switched", "two_files_joined"}) {
    CAPTURE(name);
    const tfg::Model model = must(tfg::load(data_path(std::string("odd/graphdef/") + name + ".pb")));
    const tfg::NodeView x = model.graph().find("x").view();
    CHECK(model.graph().node_count() == 2);
    CHECK(model.versions().producer == 27);
    CHECK(must(x.attr("dtype").as_dtype()) == tfg::DType::float32);
    CHECK(collect<std::int64_t>(must(x.attr("shape").as_shape())) == Ints{2, 3});
    CHECK(unique_entries(x.attrs()).size() == 2);
    CHECK(collect<std::string>(model.graph().find("y").view().inputs()) == Strings{"x"});
  }
}

TEST_CASE("a Placeholder's empty shape is a scalar only from version 22") {
  for (const int producer : {21, 22}) {
    const tfg::Model model = model_from(proto::placeholder("x", {}) + proto::versions(producer));
    CHECK(must(placeholder_shape(model.graph().find("x").view(), model.versions())).rank() == producer - 22);
  }
}

TEST_CASE("inputs are taken apart as TensorFlow does") {
  const auto parts = [](const tfg::InputName& name) {
    return std::string(name.node) + " " + std::to_string(name.port) + " " + std::string(name.argument);
  };
  CHECK(parts(tfg::parse_input("a/b_1")) == "a/b_1 0 ");
  CHECK(parts(tfg::parse_input("a:12")) == "a 12 ");
  CHECK(parts(tfg::parse_input("^a")) == "a -1 ");
  CHECK(parts(tfg::parse_input("a:")) == "a: 0 ");
  CHECK(parts(tfg::parse_input("a:b")) == "a:b 0 ");
  CHECK(parts(tfg::parse_input("a:99999999999999")) == "a 2147483647 ");
  CHECK(parts(tfg::parse_function_input("top:indices:1")) == "top 1 indices");
}

}  // namespace node_test
