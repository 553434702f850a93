#include "rewrite/freezing.hpp"

// What freezing makes of the steps that run when a model is loaded.
namespace freeze_loader_test {

using namespace freezing;

/// The variable `w`, and a loop that adds up `given` and comes out at `end`.
std::string summing_loop() {
  const std::string real = type_attr("T", 1);
  const std::string frame = real + string_attr("frame_name", "f");
  return variable("w", 1) + constant("one", 1, {}, sized(4, floats({1}))) + node("start", "Enter", {"one"}, frame) +
         node("step", "Enter", {"given"}, frame) + node("sum", "Merge", {"start", "next"}, real) +
         node("more", "Less", {"sum", "sum"}, real) + node("go", "LoopCond", {"more"}) +
         node("s", "Switch", {"sum", "go"}, real) + node("add", "Add", {"s:1", "step"}, real) +
         node("next", "NextIteration", {"add"}, real) + node("end", "Exit", {"s"}, real);
}

TEST_CASE("a loop in the init op runs before what follows it") {
  const std::string real = type_attr("T", 1);
  const std::string loop = summing_loop() + variable("y", 1);
  const tfg::Frozen result =
      must(freeze_loaded(loop + node("given", "Neg", {"w"}, real) + node("init", "Assign", {"w", "end"}), output("w")));
  CHECK(floats_of(result, std::string(node_of(result, "given").input(0).node.name())) == Floats{3});
  const std::string random = node("given", "RandomShuffle", {"one"}) + node("init", "Assign", {"y", "end"});
  CHECK(has(to_string(freeze_loaded(loop + random).error()), "may differ each time"));
}

TEST_CASE("the init op does not see a branch that it skips") {
  const std::string real = type_attr("T", 1);
  const std::string graph = variable("w", 1) + variable("v", 1) + node("init", "Assign", {"v", "value"});
  const std::string initialized_value =
      node("set", "IsVariableInitialized", {"w"}) + node("draw", "RandomUniform", {"set"}) +
      node("a", "Switch", {"w", "set"}, real) + node("b", "Switch", {"draw", "set"}, real) +
      node("value", "Merge", {"b", "a:1"}, real) + node("y", "Neg", {"v"}, real);
  const tfg::Frozen result = must(freeze_loaded(graph + initialized_value));
  CHECK(count_op(result, "RandomUniform") == 0);
  CHECK(floats_of(result, "w/at_load") == Floats{3});
}

/// Feeds `c`, or else fixes it at 10.
tfg::FreezeOptions cut_at_c(bool is_fed) {
  tfg::FreezeOptions options = output("y");
  if (is_fed) options.inputs = {{"c"}};
  if (!is_fed) options.values["c"] = "[10]";
  return options;
}

/// The node at the end of the chain of first inputs.
std::string source_of(tfg::Node node) {
  while (node.op() != "Const" && node.op() != "Placeholder") node = node.input(0).node;
  return std::string(node.name());
}

/// A table that `init` fills with a value, and in which `found` looks.
std::string table_of(const std::string& value) {
  return node("table", "HashTableV2", {}, type_attr("key_dtype", 3) + type_attr("value_dtype", 1)) +
         constant("key", 3, {1}, sized(4, std::string(4, '\0'))) +
         node("init", "InitializeTableV2", {"table", "key", value}, type_attr("Tkey", 3) + type_attr("Tval", 1)) +
         node("found", "LookupTableFindV2", {"table", "key", value}, type_attr("Tin", 3) + type_attr("Tout", 1));
}

TEST_CASE("the init op does not see what is fed or fixed, though it shares nodes with the outputs") {
  const std::string real = type_attr("T", 1);
  const std::string shared = constant("c", 1, {1}, sized(4, floats({1}))) + node("value", "Neg", {"c"}, real);
  for (const bool is_fed : {true, false}) {
    CAPTURE(is_fed);
    const auto check_sides = [&](const tfg::Frozen& result, const tfg::Node& loaded) {
      CHECK(floats_of(result, source_of(loaded)) == Floats{1});
      CHECK(source_of(node_of(result, "y")) == "c");
      CHECK((is_fed ? node_of(result, "c").op() == "Placeholder" : floats_of(result, "c") == Floats{10}));
    };
    const tfg::Frozen assigned = must(freeze_loaded(
        shared + variable("v", 1) + node("init", "Assign", {"v", "value"}) + node("y", "Add", {"value", "v"}, real),
        cut_at_c(is_fed)));
    check_sides(assigned, node_of(assigned, "y").input(1).node);

    const tfg::Frozen filled =
        must(freeze_loaded(shared + table_of("value") + node("y", "Add", {"value", "found"}, real), cut_at_c(is_fed)));
    REQUIRE(filled.initializers == Strings{"init"});
    check_sides(filled, node_of(filled, "init").input(2).node);
  }
}

TEST_CASE("the init op still makes a write that the outputs are cut off from") {
  const std::string real = type_attr("T", 1);
  const std::string graph = variable("w", 1) + constant("two", 1, {1}, sized(4, floats({2}))) +
                            node("c", "Assign", {"w", "two"}, real) + node("done", "Neg", {"c"}, real) +
                            node("init", "NoOp", {"^done"}) + node("y", "Add", {"done", "w"}, real);
  const tfg::Frozen result = must(freeze_loaded(graph, cut_at_c(true)));
  CHECK(floats_of(result, source_of(node_of(result, "y").input(1).node)) == Floats{2});
}

TEST_CASE("the init op gets its own copy of a loop that is given another value") {
  const std::string graph = summing_loop() + constant("c", 1, {1}, sized(4, floats({1}))) +
                            node("given", "Neg", {"c"}, type_attr("T", 1)) + node("init", "Assign", {"w", "end"}) +
                            node("y", "Add", {"end", "w"}, type_attr("T", 1));
  for (const bool is_fed : {true, false}) {
    const tfg::Frozen result = must(freeze_loaded(graph, cut_at_c(is_fed)));
    const auto frame_of = [&](const char* enter) {
      return must(node_of(result, enter).view().attr("frame_name").as_string());
    };
    CHECK(source_of(node_of(result, "step")) == "c");
    CHECK(source_of(node_of(result, "step/at_load")) != "c");
    CHECK(floats_of(result, source_of(node_of(result, "step/at_load"))) == Floats{1});
    CHECK(frame_of("start") == "f");
    CHECK(frame_of("step") == "f");
    CHECK(frame_of("start/at_load") == "f/at_load");
    CHECK(frame_of("step/at_load") == "f/at_load");
  }
}

TEST_CASE("the init op gets its own copy of a loop that reads a variable") {
  const std::string real = type_attr("T", 1);
  const tfg::Frozen result =
      must(freeze_loaded(summing_loop() + node("given", "Neg", {"w"}, real) + node("init", "Assign", {"w", "end"}) +
                         node("y", "Neg", {"end"}, real)));
  CHECK(node_of(result, "given").input(0).node.input(0).node.name() == "end/at_load");
  CHECK(floats_of(result, source_of(node_of(result, "step/at_load"))) == Floats{3});
  CHECK(must(node_of(result, "start/at_load").view().attr("frame_name").as_string()) == "f/at_load");
}

TEST_CASE("the init op takes an input's default") {
  const std::string real = type_attr("T", 1);
  const std::string graph = constant("one", 1, {1}, sized(4, floats({1}))) + variable("v", 1) +
                            node("c", "PlaceholderWithDefault", {"one"}, type_attr("dtype", 1)) +
                            node("value", "Neg", {"c"}, real) + node("init", "Assign", {"v", "value"});
  const auto is_settled = [](tfg::Node node) {
    while (node.op() != "Const" && node.op() != "PlaceholderWithDefault") node = node.input(0).node;
    return node.name() == "one";
  };
  const tfg::Frozen shared = must(freeze_loaded(graph + node("y", "Add", {"value", "v"}, real)));
  CHECK(shared.inputs.count("c") == 1);
  CHECK_FALSE(is_settled(node_of(shared, "y").input(0).node));
  CHECK(is_settled(node_of(shared, "y").input(1).node));

  const tfg::Frozen apart = must(freeze_loaded(graph + node("y", "Neg", {"v"}, real)));
  CHECK(apart.inputs.empty());
  CHECK(is_settled(node_of(apart, "y")));
}

TEST_CASE("a Placeholder has no value for the init op, unless it is fixed") {
  const std::string graph = placeholder("c", {1}) + variable("v", 1) + node("init", "Assign", {"v", "c"}) +
                            node("y", "Add", {"c", "v"}, type_attr("T", 1));
  CHECK(testing::held(freeze_loaded(graph).error()).node() == "init");
  const tfg::Frozen fixed = must(freeze_loaded(graph, cut_at_c(false)));
  CHECK(floats_of(fixed, source_of(node_of(fixed, "y").input(1).node)) == Floats{10});
}

TEST_CASE("a table's initializer sees a new value that has no old one") {
  const std::string real = type_attr("T", 1);
  const std::string graph = placeholder("k", {1}) + node("c", "Neg", {"k"}, real) + node("value", "Neg", {"c"}, real) +
                            table_of("value") + node("y", "Add", {"value", "found"}, real);
  for (const bool is_fed : {true, false}) {
    const tfg::Frozen result = must(freeze_loaded(graph, cut_at_c(is_fed)));
    CHECK(source_of(node_of(result, "init").input(2).node) == "c");
    CHECK(result.inputs.count("k") == 0);
  }
}

TEST_CASE("an iterator's initializer sees what is fed only if the user runs it") {
  const std::string graph = constant("c", 9, {}, sized(4, std::string(8, '\1'))) + node("it", "IteratorV2") +
                            node("count", "Neg", {"c"}, type_attr("T", 9)) +
                            node("data", "RangeDataset", {"count", "c", "c"}) +
                            node("start", "MakeIterator", {"data", "it"}) + node("next", "IteratorGetNext", {"it"}) +
                            node("y", "Add", {"count", "next"}, type_attr("T", 9));
  for (const bool is_loaded : {true, false}) {
    const std::string init = node("init", "NoOp", is_loaded ? Strings{"^start"} : Strings{});
    const tfg::Frozen result = must(freeze_loaded(graph + init, cut_at_c(true)));
    REQUIRE(result.initializers == Strings{"start"});
    for (const tfg::Edge& input : node_of(result, "data").inputs())
      CHECK(node_of(result, source_of(input.node)).op() == (is_loaded ? "Const" : "Placeholder"));
    CHECK(node_of(result, source_of(node_of(result, "y"))).op() == "Placeholder");
  }
}

TEST_CASE("what holds state is not copied for the init op") {
  const std::string sizes = constant("c", 3, {1}, sized(4, std::string("\1\0\0\0", 4)));
  const auto refused_at = [&](const std::string& graph) {
    const tfg::Result<tfg::Frozen> result = freeze_loaded(sizes + graph, cut_at_c(true));
    CHECK((result || has(to_string(result.error()), "it holds state")));
    return result ? "" : std::string(result.error().node());
  };
  const std::string uses =
      node("init", "LookupTableInsertV2", {"table", "c", "c"}) + node("y", "LookupTableSizeV2", {"table"});
  const std::string shared = string_attr("shared_name", "t");
  CHECK(refused_at(node("table", "MutableDenseHashTableV2", {"c", "c"}, shared) + uses) == "table");
  CHECK(refused_at(node("table", "MutableHashTableV2", {"^c"}) + uses) == "table");
  CHECK(refused_at(node("table", "MutableHashTableV2", {"^c"}, shared) + uses).empty());

  const auto drawing = [](std::int64_t seed) {
    return node("draw", "RandomUniform", {"c"}, type_attr("dtype", 1) + int_attr("seed", seed) + int_attr("seed2", 0)) +
           table_of("draw") + node("y", "Add", {"draw", "found"}, type_attr("T", 1));
  };
  CHECK(refused_at(drawing(3)) == "draw");
  CHECK(refused_at(drawing(0)).empty());

  const auto calling = [](std::int64_t seed) {
    const std::string body = function_node("r", "RandomUniform", {"n"}, type_attr("dtype", 1) + int_attr("seed", seed));
    return function("f", {"n"}, {"out"}, body + returns("out", "r:output:0")) + node("draw", "f", {"c"}) +
           table_of("draw") + node("y", "Add", {"draw", "found"}, type_attr("T", 1));
  };
  CHECK(refused_at(calling(3)) == "draw");
  CHECK(refused_at(calling(0)).empty());
}

TEST_CASE("the outputs do not get seeded random numbers that the init op has used up") {
  const auto refused_at = [](const std::string& graph, const tfg::FreezeOptions& options = output("y")) {
    const tfg::Result<tfg::Frozen> result = freeze_loaded(graph, options);
    CHECK((result || has(to_string(result.error()), "uses up the first of its seeded random numbers")));
    return result ? "" : std::string(result.error().node());
  };
  const std::string real = type_attr("T", 1);
  const std::string fixed_size = constant("size", 3, {1}, sized(4, std::string("\1\0\0\0", 4)));
  const std::string saved_size = variable("w", 1) + node("size", "Shape", {"w"}, real);
  const std::string looks_up = table_of("c") + node("y", "Add", {"c", "found"}, real);
  const std::string ignores_table = table_of("c") + node("y", "Neg", {"c"}, real);
  for (const std::int64_t seed : {0, 3}) {
    const std::string attrs = type_attr("dtype", 1) + int_attr("seed", seed) + int_attr("seed2", 0);
    const std::string body = function_node("r", "RandomUniform", {"n"}, attrs) + returns("out", "r:output:0");
    const std::string direct = node("c", "RandomUniform", {"size"}, attrs);
    const std::string called = function("f", {"n"}, {"out"}, body) + node("c", "f", {"size"});
    for (const std::string& draw : {direct, called}) {
      CAPTURE(seed);
      CAPTURE(draw == direct);
      CHECK(refused_at(fixed_size + draw + looks_up).empty());
      CHECK(refused_at(saved_size + draw + looks_up).empty() == (seed == 0));
      CHECK(refused_at(fixed_size + draw + ignores_table).empty() == (seed == 0));
    }
    CHECK(refused_at(fixed_size + direct + ignores_table) == (seed == 0 ? "" : "c"));
    CHECK(refused_at(fixed_size + direct + ignores_table, cut_at_c(true)).empty());
  }
}

TEST_CASE("steps of the init op that no resource accounts for keep their order") {
  const tfg::Frozen result = must(freeze_loaded(placeholder("x", {}) + node("first", "Stage", {"x"}) +
                                                node("init", "Stage", {"x", "^first"}) + node("y", "Unstage")));
  CHECK(collect<std::string>(node_of(result, "init").view().inputs()) == Strings{"x", "^first"});
}

TEST_CASE("a variable that the init op draws anew has one draw, and not its saved value") {
  const auto drawn = [](const char* op, const std::string& seed = {}) {
    return freeze_loaded(variable("w", 1) + constant("size", 3, {1}, number(7, 1)) +
                         node("draw", op, {"size"}, type_attr("dtype", 1) + type_attr("T", 3) + seed) +
                         node("init", "Assign", {"w", "draw"}) + node("y", "Neg", {"w"}, type_attr("T", 1)));
  };
  const tfg::Frozen result = must(drawn("RandomUniform"));
  CHECK(wiring::of(result.draft) == Strings{"size = Const()", "draw/seed = Const()",
                                            "draw = StatelessRandomUniform(size, draw/seed)", "w = Identity(draw)",
                                            "y = Neg(w)"});
  CHECK(has(result.warnings.at(0), "one such draw"));
  CHECK(count_op(must(drawn("TruncatedNormal")), "StatelessTruncatedNormal") == 1);
  CHECK(has(to_string(drawn("RandomUniform", attr("seed", number(3, 7))).error()), "`values`"));
}

TEST_CASE("a queue does not lose what fills it") {
  const std::string graph =
      placeholder("x", {}) + node("queue", "FIFOQueueV2") + node("init", "NoOp") +
      node("batch", "QueueDequeueV2", {"queue"}, attr("component_types", sized(1, number(6, 1)))) +
      node("y", "Neg", {"batch"}, type_attr("T", 1));
  CHECK(has(must(freeze_loaded(graph)).warnings.at(0), "nothing in the model fills the queue"));
  const std::string filled =
      graph + node("handle", "Identity", {"queue"}) + node("put", "QueueEnqueueV2", {"handle", "x"});
  CHECK(has(to_string(freeze_loaded(filled).error()), "is filled by 'put'"));
  CHECK(count_op(must(freeze_loaded(filled, {"", {"y", "put"}, {}})), "QueueEnqueueV2") == 1);
  tfg::FreezeOptions cut = output("y");
  cut.inputs = {{"batch"}};
  CHECK(wiring::of(must(freeze_loaded(filled, cut)).draft) == Strings{"batch = Placeholder()", "y = Neg(batch)"});
}

TEST_CASE("a missing asset is refused only if the result needs it") {
  const TempFolder temp;
  std::filesystem::copy(data_path("freeze/tables"), temp / "model", std::filesystem::copy_options::recursive);
  for (const auto& entry : std::filesystem::directory_iterator(data_path("freeze/tables/assets"))) {
    if (entry.path().filename() != "used.txt")
      std::filesystem::remove(temp / "model/assets/" + entry.path().filename().string());
  }
  CHECK(must(tfg::freeze(must(tfg::load(temp / "model")))).assets.size() == 1);
  std::filesystem::remove(temp / "model/assets/used.txt");
  const tfg::Error error = tfg::freeze(must(tfg::load(temp / "model"))).error();
  CHECK(error.code() == tfg::Errc::not_found);
  CHECK(has(to_string(error), "used.txt"));
}

}  // namespace freeze_loader_test
