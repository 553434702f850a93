// Building graphs and functions with a MutableGraph.
#include "rewrite/drafts.hpp"

namespace builder_test {

using namespace testing;
using tfg::AttrValue;
using tfg::DType;

/// Zeros that are never held, and may be fewer than promised.
struct Zeros : tfg::Source {
  Zeros(std::uint64_t promised_size, std::size_t written_size) : promised(promised_size), written(written_size) {}

  std::uint64_t size() const override { return promised; }
  tfg::Status write(tfg::Sink& sink) const override {
    ++calls;
    return sink.write(std::string(written, '\0'));
  }

  std::uint64_t promised;
  std::size_t written;
  mutable int calls = 0;
};

tfg::NodeRef add_const(const tfg::MutableGraph& graph, const char* name, DType dtype, const AttrValue& value) {
  return graph.add(name, "Const").set_attr("dtype", dtype).set_attr("value", value);
}

tfg::Result<tfg::Draft> graph_of(const std::shared_ptr<const tfg::Source>& source) {
  const tfg::MutableGraph graph;
  add_const(graph, "c", DType::uint8,
            AttrValue::tensor({DType::uint8, {static_cast<std::int64_t>(source->size())}}, source));
  return graph.commit();
}

TEST_CASE("every kind of attr is written") {
  const tfg::MutableGraph graph({30, 12});
  const tfg::NodeRef node = graph.add("n", "NoOp").set_device("/cpu:0");
  node.set_attr("_a", -3).set_attr("_b", 0.5).set_attr("_c", true).set_attr("_d", "text").set_attr("_e", DType::int64);
  node.set_attr("_f", tfg::Shape{-1, 0, 2}).set_attr("_g", tfg::Shape()).set_attr("_h", AttrValue::placeholder("T"));
  node.set_attr("_i", AttrValue::func("body", {{"T", DType::float32}})).set_attr("_j", AttrValue::list({1, -2}));
  node.set_attr("_k", AttrValue::list(std::vector<float>{1.5F})).set_attr("_l", AttrValue::list({"a", ""}));
  node.set_attr("_m", AttrValue::list({AttrValue::func("body")})).set_attr("_n", AttrValue::list({}));
  node.set_attr("_o", AttrValue::list({tfg::Shape::scalar()})).set_attr("_p", AttrValue::list({false, true}));
  node.set_attr("_a", -4).set_attr("gone", 1).remove_attr("gone");
  must(graph.add_function("body"));
  drafts::check_is(graph.commit(), R"(
      node { name: "n" op: "NoOp" device: "/cpu:0"
        attr { key: "_a" value { i: -4 } }  attr { key: "_b" value { f: 0.5 } }  attr { key: "_c" value { b: true } }
        attr { key: "_d" value { s: "text" } }  attr { key: "_e" value { type: DT_INT64 } }
        attr { key: "_f" value { shape { dim { size: -1 } dim {} dim { size: 2 } } } }
        attr { key: "_g" value { shape { unknown_rank: true } } }  attr { key: "_h" value { placeholder: "T" } }
        attr { key: "_i" value { func { name: "body" attr { key: "T" value { type: DT_FLOAT } } } } }
        attr { key: "_j" value { list { i: [1, -2] } } }  attr { key: "_k" value { list { f: 1.5 } } }
        attr { key: "_l" value { list { s: ["a", ""] } } }  attr { key: "_m" value { list { func { name: "body" } } } }
        attr { key: "_n" value { list {} } }  attr { key: "_o" value { list { shape {} } } }
        attr { key: "_p" value { list { b: [false, true] } } } }
      library { function { signature { name: "body" } } }
      versions { producer: 30 min_consumer: 12 })");
}

TEST_CASE("constants are written from numbers, booleans and strings") {
  const tfg::MutableGraph graph;
  add_const(graph, "i", DType::int16, AttrValue::tensor({DType::int16, {2}}, std::vector<std::int16_t>{1, -2}));
  add_const(graph, "b", DType::boolean, AttrValue::tensor({DType::boolean, {2}}, std::vector<bool>{true, false}));
  add_const(graph, "s", DType::string, AttrValue::tensor({DType::string, tfg::Shape::scalar()}, Strings{"hi"}));
  drafts::check_is(graph.commit(), R"(
      node { name: "i" op: "Const" attr { key: "dtype" value { type: DT_INT16 } } attr { key: "value" value {
             tensor { dtype: DT_INT16 tensor_shape { dim { size: 2 } } tensor_content: "\1\0\376\377" } } } }
      node { name: "b" op: "Const" attr { key: "dtype" value { type: DT_BOOL } } attr { key: "value" value {
             tensor { dtype: DT_BOOL tensor_shape { dim { size: 2 } } tensor_content: "\1\0" } } } }
      node { name: "s" op: "Const" attr { key: "dtype" value { type: DT_STRING } } attr { key: "value" value {
             tensor { dtype: DT_STRING tensor_shape {} string_val: "hi" } } } }
      versions { producer: 27 })");
}

TEST_CASE("a new function has arguments, results, control outputs and attrs") {
  const tfg::MutableGraph graph;
  const tfg::MutableGraph body = must(graph.add_function("f"));
  const tfg::TensorRef a = body.add_argument("a", DType::float32), b = body.add_argument("b", DType::int32);
  body.add_result("r", body.add("neg", "Neg", {a}).output());
  body.add_result("r", b);
  body.keep(body.add("draw", "RandomUniform", {b}).set_attr("dtype", DType::float32));
  body.set_function_attr("_noinline", true);
  drafts::check_is(graph.commit(), R"(
      library { function {
        signature { name: "f" input_arg { name: "a" type: DT_FLOAT } input_arg { name: "b" type: DT_INT32 }
                    output_arg { name: "r" type: DT_FLOAT } output_arg { name: "r_1" type: DT_INT32 }
                    is_stateful: true control_output: "draw" }
        node_def { name: "neg" op: "Neg" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
        node_def { name: "draw" op: "RandomUniform" input: "b" attr { key: "T" value { type: DT_INT32 } }
                   attr { key: "dtype" value { type: DT_FLOAT } } }
        ret { key: "r" value: "neg:y:0" }  ret { key: "r_1" value: "b" }
        control_ret { key: "draw" value: "draw" }  attr { key: "_noinline" value { b: true } } } }
      versions { producer: 27 })");
  CHECK(must(graph.add_function("f")).name() != "f");
  CHECK(graph.add_function("").error().code() == tfg::Errc::bad_argument);
  graph.add_argument("a", DType::float32);
  CHECK(has(to_string(graph.commit().error()), "only a function has arguments"));
}

TEST_CASE("a stored function gains an argument and a result") {
  using namespace proto;
  const tfg::MutableGraph graph(model_from(function("f", {"x"}, {"y"}, returns("y", "x"))));
  const tfg::MutableGraph body = must(graph.function("f"));
  body.add_result("z", body.add_argument("w", DType::int32));
  drafts::check_is(graph.commit(), R"(
      library { function {
        signature { name: "f" input_arg { name: "x" type: DT_FLOAT } input_arg { name: "w" type: DT_INT32 }
                    output_arg { name: "y" type: DT_FLOAT } output_arg { name: "z" type: DT_INT32 } }
        ret { key: "y" value: "x" }  ret { key: "z" value: "w" } } })");
}

TEST_CASE("a node is added once to a graph that is stored in pieces, or absent") {
  using namespace proto;
  tfg::LoadOptions options;
  options.format = tfg::Format::meta_graph;
  const tfg::Model pieces = model_from(sized(2, node("a", "A")) + sized(2, node("b", "B")), options);
  CHECK(drafts::node_names(drafts::with_no_op(pieces)) == Strings{"a", "b", "new"});
  CHECK(drafts::node_names(drafts::with_no_op(model_from(sized(1, ""), options))) == Strings{"new"});
}

TEST_CASE("large tensors pass through edits without being held") {
  using namespace proto;
  const std::string padded = tag(1, 2) + varint(drafts::large_constant("kept", 'k').size() - 4, 5) +
                             drafts::large_constant("kept", 'k').substr(4);
  tfg::Draft draft = model_from(padded + drafts::large_constant("w", 'w'));
  for (const char* name : {"second", "third"}) {
    const tfg::MutableGraph graph(draft, {});
    graph.node(1).rename(name);
    draft = must(graph.commit());
    CHECK(draft.skeleton().view().bytes().size() < 300);
  }
  CHECK(must(draft.to_bytes()) == padded + drafts::large_constant("third", 'w'));

  const tfg::NodeView left_out = draft.skeleton().graph().find("kept").view();
  CHECK(must(left_out.attr("value").as_tensor()).shape().element_count() == 100000);
  CHECK(tfg::Draft(draft.skeleton()).to_bytes().error().code() == tfg::Errc::payload_left_out);
  const tfg::MutableGraph other;
  add_const(other, "c", DType::uint8, left_out.attr("value"));
  CHECK(other.commit().error().code() == tfg::Errc::payload_left_out);
}

TEST_CASE("a large source is read only when the draft is written, and held to its size") {
  const auto zeros = std::make_shared<Zeros>(5000, 5000);
  const tfg::Draft draft = must(graph_of(zeros));
  CHECK(zeros->calls == 0);
  const tfg::Model written = drafts::reload(draft);
  CHECK(must(written.graph().find("c").view().attr("value").as_tensor()).content().text() == std::string(5000, '\0'));
  CHECK(must(graph_of(std::make_shared<Zeros>(5000, 4999))).to_bytes().error().code() == tfg::Errc::bad_tensor);
  CHECK(graph_of(std::make_shared<Zeros>(8, 9)).error().code() == tfg::Errc::bad_tensor);
}

TEST_CASE("a result past 2 GiB is refused before anything is written") {
  tfg::StringSink sink;
  CHECK(must(graph_of(std::make_shared<Zeros>(1U << 31, 0))).write(sink).error().code() == tfg::Errc::too_large);
  CHECK(sink.take().empty());
}

TEST_CASE("a faulty value fails the commit and names its node") {
  const auto fault = [](const char* name, const AttrValue& value) {
    const tfg::MutableGraph graph;
    add_const(graph, name, DType::float32, value);
    return graph.commit().error();
  };
  const tfg::Error misfit = fault("w", AttrValue::tensor({DType::float32, {3}}, std::vector<float>{1, 2}));
  CHECK(misfit.node() == "w");
  CHECK(misfit.cause() == "a tensor of type float32[3] cannot be made of 8 bytes");
  CHECK(fault("w", AttrValue::tensor({DType::string, {-1}}, Strings{"a"})).code() == tfg::Errc::bad_tensor);
  CHECK(fault("w", AttrValue::list({1, 2.5})).code() == tfg::Errc::wrong_kind);
  CHECK(fault("\xff", 1).code() == tfg::Errc::bad_utf8);
}

}  // namespace builder_test
