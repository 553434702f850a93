#include "tfgraph_lite/analyze/census.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace census_test {

using namespace testing;
using proto::node;

tfg::CensusOptions of_size(std::size_t size) {
  tfg::CensusOptions options;
  options.size = size;
  return options;
}

Strings lines_of(const tfg::Census& census) {
  Strings lines;
  for (const tfg::SubgraphClass& one : census.classes) lines.push_back(std::to_string(one.count) + " " + one.signature);
  return lines;
}

TEST_CASE("signatures number producers first, and commutative inputs share a port") {
  const tfg::Model model =
      model_from(node("square", "Mul", {"c", "c"}) + node("c", "Const") + node("a", "Sub", {"c", "^c"}) +
                 node("b", "Sub", {"c", "^c"}) + node("odd", "Custom", {"lost", "square:2"}));
  const tfg::Census census = must(count_subgraphs(model, of_size(2)));
  CHECK(lines_of(census) == Strings{"2 0:Const,1:Sub[i0:o0:0][iC:oC:0],", "1 0:Const,1:Mul[i0:o0:0][i0:o0:0],",
                                    "1 0:Mul,1:Custom[i1:o2:0],"});
  CHECK(census.classes[1].example == Strings{"c", "square"});
  CHECK(census.total == 4);
  CHECK(census.unknown_ops == Strings{"Custom"});
}

TEST_CASE("the graph is cut to train_op, and a kept _Recv keeps its _Send") {
  const std::string channel = proto::string_attr("tensor_name", "t");
  const std::string graph = node("c", "Const") + node("send", "_Send", {"c"}, channel) +
                            node("recv", "_Recv", {}, channel) + node("train", "NoOp", {"^recv"}) +
                            node("spare", "Neg", {"c"});
  const tfg::Model model =
      model_from(proto::meta_graph({}, graph, proto::entry(4, "train_op", proto::sized(1, proto::sized(1, "train")))));
  tfg::CensusOptions options = of_size(1);
  CHECK(must(count_subgraphs(model, options)).pruned_nodes == 1);
  options.prune = false;
  CHECK(must(count_subgraphs(model, options)).total == 5);
}

TEST_CASE("a function's body is counted without its arguments") {
  tfg::CensusOptions options = of_size(2);
  options.function = "swish_f32";
  CHECK(lines_of(must(count_subgraphs(must(tfg::load(data_path("odd/graphdef/op_is_a_function.pb"))), options))) ==
        Strings{"1 0:Sigmoid,1:Mul[i0:o0:0],"});
}

TEST_CASE("a pattern of 63 nodes with 31! symmetries is no trouble, and limits are errors") {
  std::string graph = node("hub", "Const");
  Strings ends;
  for (int arm = 0; arm < 31; ++arm) {
    ends.push_back("end" + std::to_string(arm));
    graph +=
        node("mid" + std::to_string(arm), "Neg", {"hub"}) + node(ends.back(), "Abs", {"mid" + std::to_string(arm)});
  }
  tfg::CensusOptions options = of_size(5);
  options.max_steps = 1000;
  CHECK(count_subgraphs(model_from(graph), options).error().code() == tfg::Errc::too_large);
  CHECK(count_subgraphs(model_from(graph), of_size(0)).error().code() == tfg::Errc::bad_argument);
  CHECK(count_subgraphs(model_from(graph), of_size(65)).error().code() == tfg::Errc::bad_argument);
  options.max_steps = 10'000'000;
  for (const auto& [size, total] : {std::pair(63U, 1U), {64U, 0U}}) {
    options.size = size;
    CHECK(must(count_subgraphs(model_from(graph), options)).total == total);
  }
}

TEST_CASE("a run gives a whole count or an error, however it is driven") {
  const tfg::Model model = model_from(node("c", "Const") + node("a", "Neg", {"c"}) + node("b", "Abs", {"c"}));
  tfg::Result<tfg::CensusRun> run = tfg::CensusRun::start(model, of_size(2), 2);
  REQUIRE(run);
  CHECK(run->finish().error().code() == tfg::Errc::bad_argument);
  run->work(1);
  CHECK(must(run->finish()).total == 2);

  tfg::CensusOptions options = of_size(2);
  options.max_steps = INT64_MIN;
  CHECK(count_subgraphs(model, options).error().code() == tfg::Errc::too_large);
}

TEST_CASE("parallel edges cannot make the classes outgrow the limits") {
  std::string graph = node("c", "Const") + node("wide", "Custom", Strings(200, "c"));
  for (int user = 0; user < 50; ++user) graph += node(std::to_string(user), "Op" + std::to_string(user), {"wide"});
  tfg::LoadOptions load;
  load.limits.max_model_bytes = 10000;
  CHECK(count_subgraphs(must(tfg::load(tfg::SharedBytes(tfg::Bytes(graph)), load)), of_size(3)).error().code() ==
        tfg::Errc::too_large);
  CHECK(count_subgraphs(model_from(graph), of_size(3)));
}

/// A small graph with loops, self-edges and parallel edges, counted by trying every set and every numbering.
struct BruteForce {
  struct Edge {
    std::size_t from, to;
    int in, out;
  };
  static constexpr const char* kOps[] = {"Sub", "Sub", "Mul", "ConcatV2"};  // Plain, commutative, and with a list.
  std::vector<std::size_t> ops;
  std::vector<Edge> edges;
  std::string bytes;

  explicit BruteForce(Random& random) : ops(4 + random.below(4)) {
    for (std::size_t id = 0; id < ops.size(); ++id) {
      ops[id] = std::max<std::size_t>(1, random.below(4));
      Strings inputs(random.below(4));
      for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
        const std::size_t from = random.below(ops.size());
        const int out = random.below(5) == 0 ? -1 : random.below(5) == 0 ? 1 : 0;
        inputs[slot] = out < 0 ? "^" + std::to_string(from) : std::to_string(from) + ":" + std::to_string(out);
        edges.push_back({from, id, out < 0 ? -1 : ops[id] == 2 ? 0 : static_cast<int>(slot), out});
      }
      bytes += node(std::to_string(id), kOps[ops[id]], inputs);
    }
  }

  bool counts(unsigned set) const {
    const auto has = [&](std::size_t id) { return (set >> id & 1U) != 0; };
    unsigned reached = set & (~set + 1);
    for (std::size_t round = 0; round < ops.size(); ++round) {
      for (const Edge& edge : edges) {
        const unsigned ends = 1U << edge.from | 1U << edge.to;
        if ((ends & ~set) == 0 && (ends & reached) != 0) reached |= ends;
      }
    }
    for (const Edge& a : edges) {
      for (const Edge& b : edges) {
        const bool share_bundle = a.to == b.to && (a.out < 0) == (b.out < 0) && (a.out < 0 || ops[a.to] >= 2);
        if (share_bundle && has(a.to) && has(a.from) != has(b.from)) return false;
      }
    }
    return reached == set;
  }

  Ints least_form(std::vector<std::size_t> members) const {
    Ints least;
    do {
      Ints form;
      const auto place = [&](std::size_t id) {
        return std::find(members.begin(), members.end(), id) - members.begin();
      };
      for (const Edge& edge : edges) {
        if (static_cast<std::size_t>(std::max(place(edge.from), place(edge.to))) == members.size()) continue;
        form.push_back(((place(edge.from) * 10 + place(edge.to)) * 10 + edge.in + 1) * 10 + edge.out + 1);
      }
      std::sort(form.begin(), form.end());
      for (const std::size_t id : members) form.push_back(static_cast<std::int64_t>(ops[id]));
      if (least.empty() || form < least) least = form;
    } while (std::next_permutation(members.begin(), members.end()));
    return least;
  }

  Ints class_counts(std::size_t size) const {
    std::map<Ints, std::int64_t> classes;
    for (unsigned set = 1; set < 1U << ops.size(); ++set) {
      std::vector<std::size_t> members;
      for (std::size_t id = 0; id < ops.size(); ++id) {
        if ((set >> id & 1U) != 0) members.push_back(id);
      }
      if (members.size() == size && counts(set)) ++classes[least_form(members)];
    }
    Ints found;
    for (const auto& [form, count] : classes) found.push_back(count);
    std::sort(found.rbegin(), found.rend());
    return found;
  }
};

TEST_CASE("the census agrees with brute force") {
  Random random(11);
  for (int round = 0; round < 60; ++round) {
    const BruteForce graph(random);
    const tfg::Model model = model_from(graph.bytes);
    for (std::size_t size = 1; size <= 5; ++size) {
      Ints counts;
      for (const tfg::SubgraphClass& one : must(count_subgraphs(model, of_size(size))).classes)
        counts.push_back(static_cast<std::int64_t>(one.count));
      CHECK(counts == graph.class_counts(size));
    }
  }
}

TEST_CASE("two copies of a regular graph, numbered differently, share a class") {
  Random random(5);
  for (int round = 0; round < 20;
       ++round) {  // Every node looks alike to colour refinement, so only the search can tell.
    constexpr std::size_t kSize = 10;
    const auto shuffled = [&] {
      std::vector<std::size_t> order(kSize);
      std::iota(order.begin(), order.end(), 0);
      for (std::size_t i = 1; i < kSize; ++i) std::swap(order[i], order[random.below(i + 1)]);
      return order;
    };
    const std::vector<std::size_t> other = shuffled();
    std::string bytes;
    for (const std::string copy : {"a", "b"}) {
      const auto name = [&](std::size_t id) { return copy + std::to_string(id % kSize); };
      for (const std::size_t id : shuffled()) bytes += node(name(id), "Mul", {name(id + 1), name(other[id])});
    }
    const tfg::Census census = must(count_subgraphs(model_from(bytes), of_size(kSize)));
    CHECK(census.total == 2);
    CHECK(census.classes.size() == 1);
  }
}

}  // namespace census_test
