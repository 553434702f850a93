#include "tfgraph_lite/rewrite/released.hpp"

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

tfg::Result<tfg::Draft> graph_of(const std::shared_ptr<const tfg::Source>& source) {
  return tfg::GraphBuilder()
      .add(tfg::constant("c", {DType::uint8, {static_cast<std::int64_t>(source->size())}}, source))
      .finish();
}

TEST_CASE("a builder writes every kind of attr") {
  tfg::NodeBuilder node("n", "Op", {"x", "^y"});
  node.device = "/cpu:0";
  node.attr("a", -3).attr("b", 0.5).attr("c", true).attr("d", "text").attr("e", DType::int64);
  node.attr("f", tfg::Shape{-1, 0, 2}).attr("g", tfg::Shape()).attr("h", AttrValue::placeholder("T"));
  node.attr("i", AttrValue::func("body", {{"T", DType::float32}})).attr("j", AttrValue::list({1, -2}));
  node.attr("k", AttrValue::list(std::vector<float>{1.5F})).attr("l", AttrValue::list({"a", ""}));
  node.attr("m", AttrValue::list({AttrValue::func("f")})).attr("n", AttrValue::list({}));
  node.attr("o", AttrValue::list({tfg::Shape::scalar()})).attr("p", AttrValue::list({false, true}));
  node.attr("a", -4).attr("gone", 1).remove_attr("gone");
  drafts::check_is(tfg::GraphBuilder({30, 12}).add(node).finish(), R"(
      node { name: "n" op: "Op" input: ["x", "^y"] device: "/cpu:0"
        attr { key: "a" value { i: -4 } }  attr { key: "b" value { f: 0.5 } }  attr { key: "c" value { b: true } }
        attr { key: "d" value { s: "text" } }  attr { key: "e" value { type: DT_INT64 } }
        attr { key: "f" value { shape { dim { size: -1 } dim {} dim { size: 2 } } } }
        attr { key: "g" value { shape { unknown_rank: true } } }  attr { key: "h" value { placeholder: "T" } }
        attr { key: "i" value { func { name: "body" attr { key: "T" value { type: DT_FLOAT } } } } }
        attr { key: "j" value { list { i: [1, -2] } } }  attr { key: "k" value { list { f: 1.5 } } }
        attr { key: "l" value { list { s: ["a", ""] } } }  attr { key: "m" value { list { func { name: "f" } } } }
        attr { key: "n" value { list {} } }  attr { key: "o" value { list { shape {} } } }
        attr { key: "p" value { list { b: [false, true] } } } }
      versions { producer: 30 min_consumer: 12 })");
}

TEST_CASE("a builder writes placeholders, constants and functions") {
  tfg::GraphBuilder builder;
  builder.add(tfg::placeholder("x", {DType::float32, {-1}}));
  builder.add(tfg::constant("i", {DType::int16, {2}}, std::vector<std::int16_t>{1, -2}));
  builder.add(tfg::constant("b", {DType::boolean, {2}}, std::vector<bool>{true, false}));
  builder.add(tfg::constant("s", {DType::string, tfg::Shape::scalar()}, Strings{"hi"}));
  builder.add(tfg::FunctionBuilder("f")
                  .input("a", DType::float32)
                  .add(tfg::NodeBuilder("neg", "Neg", {"a"}))
                  .output("r", DType::float32, "neg:y:0")
                  .control_output("neg")
                  .attr("_noinline", true));
  drafts::check_is(builder.finish(), R"(
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "shape" value { shape { dim { size: -1 } } } } }
      node { name: "i" op: "Const" attr { key: "dtype" value { type: DT_INT16 } } attr { key: "value" value {
             tensor { dtype: DT_INT16 tensor_shape { dim { size: 2 } } tensor_content: "\1\0\376\377" } } } }
      node { name: "b" op: "Const" attr { key: "dtype" value { type: DT_BOOL } } attr { key: "value" value {
             tensor { dtype: DT_BOOL tensor_shape { dim { size: 2 } } tensor_content: "\1\0" } } } }
      node { name: "s" op: "Const" attr { key: "dtype" value { type: DT_STRING } } attr { key: "value" value {
             tensor { dtype: DT_STRING tensor_shape {} string_val: "hi" } } } }
      library { function {
        signature { name: "f" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT }
                    control_output: "neg" }
        node_def { name: "neg" op: "Neg" input: "a" }  ret { key: "r" value: "neg:y:0" }
        control_ret { key: "neg" value: "neg" }  attr { key: "_noinline" value { b: true } } } }
      versions { producer: 27 })");
}

TEST_CASE("a graph that is read through the views and built again is equal") {
  for (const tfg::Model& model : drafts::odd_models()) {
    CAPTURE(model.path());
    tfg::GraphBuilder builder(model.versions());
    for (const tfg::NodeView& node : model.meta_graph().graph().nodes()) {
      tfg::NodeBuilder copy(node.name(), node.op(), collect<std::string>(node.inputs()));
      copy.device = node.device();
      for (const tfg::AttrView& attr : node.attrs()) copy.attr(attr.key(), attr);
      const bool has_field_without_view = has(must(tfg::to_text(node)), "experimental_type");
      builder.add(has_field_without_view ? tfg::NodeBuilder(node) : copy);
    }
    for (const tfg::FunctionView& function : model.functions()) builder.add(tfg::FunctionBuilder(function));
    const tfg::Model built = drafts::reload(must(builder.finish()));
    REQUIRE(built.graph().node_count() == model.graph().node_count());
    for (const tfg::Node& node : model.graph().nodes()) {
      CHECK(must(tfg::to_text(built.graph().node(node.id()).view())) == must(tfg::to_text(node.view())));
    }
    REQUIRE(built.functions().size() == model.functions().size());
    for (std::size_t i = 0; i < built.functions().size(); ++i) {
      CHECK(built.functions()[i].bytes().text() == model.functions()[i].bytes().text());
    }
    CHECK(built.versions().producer == model.versions().producer);
  }
}

TEST_CASE("a model that is not edited is written byte for byte") {
  for (const tfg::Model& model : drafts::odd_models()) {
    CHECK(drafts::bytes_of(tfg::GraphBuilder(model).finish()) == model.view().bytes().text());
  }
}

TEST_CASE("a builder changes nodes in the graph and in functions, and keeps the rest") {
  using namespace proto;
  const std::string unknown = number(99, 7);
  const auto file = [&](const std::string& nodes, const std::string& inner, const std::string& more) {
    const std::string graph = unknown + nodes + function("f", {}, {}, function_node("inner", inner));
    return saved_model({meta_graph({"train"}, node("other", "NoOp")), meta_graph({"serve"}, graph + more, unknown)});
  };
  const tfg::Draft draft =
      model_from(file(node("a", "A", {}, unknown) + node("b", "B"), "Old", function("g", {}, {}, "")));
  const tfg::Model& model = draft.skeleton();
  tfg::NodeBuilder renamed(draft, model.graph().find("a").view());
  renamed.name = "a2";
  tfg::GraphBuilder builder(draft);
  builder.replace(model.graph().find("a").view(), {"a1", "A"}).replace(model.graph().find("a").view(), renamed);
  builder.replace(model.functions()[0].nodes().front(), {"inner", "New"});
  builder.remove(model.graph().find("b").view()).remove(model.functions()[1]).add({"z", "Z"});
  CHECK(drafts::bytes_of(builder.finish()) ==
        file(node("a1", "A") + node("a2", "A", {}, unknown), "New", sized(2, "") + node("z", "Z")));

  const tfg::Model other = model_from(node("a", "A"));
  CHECK(tfg::GraphBuilder(draft).remove(other.graph().find("a").view()).finish().error().code() ==
        tfg::Errc::bad_argument);
}

TEST_CASE("a builder adds once to a graph that is stored in pieces, or absent") {
  using namespace proto;
  tfg::LoadOptions options;
  options.format = tfg::Format::meta_graph;
  const tfg::Model pieces = model_from(sized(2, node("a", "A")) + sized(2, node("b", "B")), options);
  CHECK(drafts::node_names(tfg::GraphBuilder(pieces).add({"c", "C"}).finish()) == Strings{"a", "b", "c"});
  CHECK(drafts::node_names(tfg::GraphBuilder(model_from(sized(1, ""), options)).add({"c", "C"}).finish()) ==
        Strings{"c"});
}

TEST_CASE("large tensors pass through edits without being held") {
  using namespace proto;
  const std::string padded = tag(1, 2) + varint(drafts::large_constant("kept", 'k').size() - 4, 5) +
                             drafts::large_constant("kept", 'k').substr(4);
  tfg::Draft draft = model_from(padded + drafts::large_constant("w", 'w'));
  for (const char* name : {"second", "third"}) {
    const tfg::NodeView old = draft.skeleton().graph().node(1).view();
    tfg::NodeBuilder node(draft, old);
    node.name = name;
    draft = must(tfg::GraphBuilder(draft).replace(old, node).finish());
    CHECK(draft.skeleton().view().bytes().size() < 300);
  }
  CHECK(must(draft.to_bytes()) == padded + drafts::large_constant("third", 'w'));

  const tfg::NodeView left_out = draft.skeleton().graph().find("kept").view();
  CHECK(must(left_out.attr("value").as_tensor()).shape().element_count() == 100000);
  CHECK(tfg::Draft(draft.skeleton()).to_bytes().error().code() == tfg::Errc::payload_left_out);
  CHECK(tfg::GraphBuilder().add(tfg::NodeBuilder(left_out)).finish().error().code() == tfg::Errc::payload_left_out);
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

TEST_CASE("a faulty value fails the builder and names its node") {
  const auto fault = [](const tfg::NodeBuilder& node) { return tfg::GraphBuilder().add(node).finish().error(); };
  const tfg::Error misfit = fault(tfg::constant("w", {DType::float32, {3}}, std::vector<float>{1, 2}));
  CHECK(misfit.node() == "w");
  CHECK(misfit.cause() == "a tensor of type float32[3] cannot be made of 8 bytes");
  CHECK(fault(tfg::constant("w", {DType::string, {-1}}, Strings{"a"})).code() == tfg::Errc::bad_tensor);
  CHECK(fault(tfg::NodeBuilder("n", "Op").attr("a", AttrValue::list({1, 2.5}))).code() == tfg::Errc::wrong_kind);
  CHECK(fault({"\xff", "Op"}).code() == tfg::Errc::bad_utf8);
}

}  // namespace builder_test
