#include "tfgraph_lite/analyze/diff.hpp"

#include "support/bundle.hpp"
#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/analyze/attr_json.hpp"

namespace diff_test {

using namespace testing;
using proto::sized;

Strings found(const std::string& first, const std::string& second) {
  Strings lines;
  for (const tfg::Difference& one : must(tfg::diff(model_from(first), model_from(second)))) {
    const std::string kind(difference_kind_name(one.kind));
    if (kind.rfind("output", 0) != 0) lines.push_back(kind + " " + one.name);  // These follow from the others.
  }
  return lines;
}

struct Part {
  std::string name, op;
  std::vector<std::size_t> inputs;
  std::vector<float> values;  // Of a constant.
  bool flag = false;
};
using Parts = std::vector<Part>;

Parts random_graph(Random& random) {
  Parts parts;
  for (std::size_t id = 0, count = 6 + random.below(20); id < count; ++id) {
    Part part{"n" + std::to_string(id), "Const", {}, {static_cast<float>(id), 1, 1, 1}};
    if (id > 1 && random.below(4) != 0) part = {part.name, "MatMul", {random.below(id), random.below(id)}, {}};
    part.flag = random.below(2) == 0;
    parts.push_back(part);
  }
  return parts;
}

/// Picks at random among the ways to write the same graph.
std::string encode(const Parts& parts, Random& random, const std::string& scope = {}) {
  Strings nodes;
  for (const Part& part : parts) {
    const bool is_short = random.below(2) == 0;
    Strings inputs;
    for (const std::size_t input : part.inputs) inputs.push_back(scope + parts[input].name + (is_short ? "" : ":0"));
    std::vector<float> values = part.values;
    while (is_short && values.size() > 1 && values.back() == values[values.size() - 2]) values.pop_back();
    const std::string flag = is_short && !part.flag ? "" : proto::attr("transpose_a", proto::number(5, part.flag));
    const std::string dtype = proto::type_attr("T", 1);
    nodes.push_back(part.op == "Const"
                        ? proto::constant(scope + part.name, 1, {2, 2}, sized(is_short ? 5 : 4, proto::floats(values)))
                        : proto::node(scope + part.name, part.op, inputs, is_short ? flag + dtype : dtype + flag));
    std::swap(nodes.back(), nodes[random.below(nodes.size())]);
  }
  std::string graph;
  for (const std::string& node : nodes) graph += node;
  return graph;
}

TEST_CASE("each single edit is found, and nothing else, however the graphs are encoded") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Parts parts = random_graph(random);
    const std::string graph = encode(parts, random);
    CHECK(found(graph, encode(parts, random)).empty());
    CHECK(found(graph, encode(parts, random, "new/")) == Strings{"scope_renamed "});

    Parts edited = parts;
    const std::size_t id = random.below(parts.size());
    Part& part = edited[id];
    std::string expected = " " + part.name;
    if (seed % 6 == 0) {
      part.name = "other";
      expected.insert(0, "node_renamed");
    } else if (seed % 6 == 1) {
      edited.push_back({"other", "MatMul", {id, 0}, {}});
      expected = "node_added other";
      CHECK(found(encode(edited, random), graph) == Strings{"node_removed other"});
    } else if (part.op == "Const") {
      part.values[random.below(4)] += 0.5F;
      expected.insert(0, "weight_changed");
    } else if (seed % 6 == 2) {
      part.op = "SparseMatMul";
      expected.insert(0, "op_changed");
    } else if (seed % 6 == 3) {
      part.flag = !part.flag;
      expected.insert(0, "attr_changed");
    } else {
      part.inputs[seed % 2] = (part.inputs[seed % 2] + 1) % id;
      expected.insert(0, "node_rewired");
    }
    CHECK(found(graph, encode(edited, random)) == Strings{expected});
  }
}

TEST_CASE("a weight's change is measured, without expanding what repeats") {
  const auto weight = [](const std::vector<float>& values) {
    return model_from(proto::constant("w", 1, {1 << 20, 1 << 20}, sized(5, proto::floats(values))));
  };
  const std::vector<tfg::Difference> all = must(tfg::diff(weight({8, 1, 2}), weight({5, 2})));
  REQUIRE(all.size() == 1);
  const tfg::ValueChange change = all[0].values.value_or(tfg::ValueChange());
  CHECK(change.changed == 2);
  CHECK(change.max_absolute == 3);
  CHECK(change.max_relative == 0.5);
}

TEST_CASE("variables are paired by key, however they are sliced, and Keras's set of them by value") {
  const auto checkpoint = [](const std::vector<std::vector<float>>& values, bool is_sliced) {
    const char* keys[] = {"w", "_all_variables/0", "_all_variables/1", "extra"};
    bundle::Writer writer;
    for (std::size_t i = 0; i < values.size(); ++i) {
      writer.rows[keys[i]] = proto::tensor(1, {2}, is_sliced ? "" : writer.store(proto::floats(values[i])));
      for (std::size_t at = 0; is_sliced && at < 2; ++at) {
        writer.add_slice(keys[i], 1, {static_cast<std::int64_t>(at)}, {1},
                         writer.store(proto::floats({values[i][at]})));
      }
    }
    return must(tfg::checkpoint_from_bytes(bundle::index(writer.rows), {tfg::SharedBytes(std::move(writer.shard))}));
  };
  const tfg::Checkpoint first = checkpoint({{1, 4}, {2, 2}, {3, 3}}, true);
  CHECK(must(tfg::diff(first, checkpoint({{1, 4}, {3, 3}, {2, 2}}, false))).empty());
  const std::vector<tfg::Difference> all = must(tfg::diff(first, checkpoint({{1, 3}, {2, 2}, {3, 3}, {0, 0}}, false)));
  REQUIRE(all.size() == 2);
  CHECK((all[0].kind == tfg::DifferenceKind::weight_added && all[0].name == "extra" && all[1].name == "w"));
  CHECK(all[1].values.value_or(tfg::ValueChange()).max_relative == 0.25);
}

TEST_CASE("functions are paired by their calls and contents, whatever their numbers") {
  const auto function = [](const std::string& name, const std::string& argument, const std::string& op) {
    const std::string body = proto::function_node("n", op, {argument}, proto::type_attr("T", 1));
    return proto::function(name, {argument}, {"r"}, body + proto::returns("r", "n:y:0"));
  };
  const auto call = [](const std::string& name) {
    return proto::placeholder("x", {1}) + proto::node("y", name, {"x"});
  };
  const std::string first = call("f_1") + function("f_1", "a", "Neg") + function("f_2", "a", "Abs");
  CHECK(found(first, call("f_9") + function("f_8", "b", "Abs") + function("f_9", "b", "Neg")).empty());
  CHECK(found(first, call("f_9") + function("f_8", "b", "Tan") + function("f_9", "b", "Neg")) ==
        Strings{"op_changed n"});
  CHECK(found(first, call("g") + function("g", "a", "Neg")) == Strings{"function_renamed f_1", "function_removed f_2"});
}

TEST_CASE("attrs as JSON") {
  const std::string attrs = proto::string_attr("a", "\"") + proto::shape_attr("b", {-1, 2}) +
                            proto::func_attr("c", "f") +
                            proto::attr("d", sized(1, sized(4, proto::floats({0.1F, 2, 1e38F * 10})))) +
                            proto::attr("e", sized(8, proto::tensor(3, {2}, proto::number(7, -1)))) +
                            proto::attr("f", sized(8, proto::tensor(1, {100}, ""))) + proto::attr("g", "");
  const tfg::Model model = model_from(proto::node("n", "NoOp", {}, attrs));
  Strings values;
  for (const tfg::AttrView& attr : model.graph().find("n").view().attrs()) values.push_back(must(to_json(attr)));
  CHECK(values == Strings{R"("\"")", "[-1, 2]", R"({"function": "f", "attrs": {}})", R"([0.1, 2.0, "inf"])",
                          R"({"dtype": "int32", "shape": [2], "values": [-1, -1]})",
                          R"({"dtype": "float32", "shape": [100]})", "null"});
}

}  // namespace diff_test
