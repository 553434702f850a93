#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/census/counter.hpp"

namespace tfgraph_lite {

struct CensusOptions {
  /// The number of nodes in a subgraph, from 1 to 64.
  std::size_t size = 2;
  /// Whether to keep only what the `train_op` collection needs, where there is one.
  bool prune = true;
  /// A function whose body to count instead of the graph.
  std::string function;
  /// Past either, the census stops with `Errc::too_large`. A core takes some tens of millions of steps a second.
  std::int64_t max_steps = 4'000'000'000;
  std::size_t max_classes = 2'000'000;
};

/// The connected sets of nodes that have the same ops and wiring.
struct SubgraphClass {
  std::uint64_t count = 0;
  /// Each node's number and op, then `[iIN:oOUT:SOURCE]` for each incoming edge: `0:Const,1:Mul[i0:o0:0][i0:o0:0],`.
  std::string signature;
  /// The names of one such set, in the signature's order.
  std::vector<std::string> example;
};

/// What `count_subgraphs` found in a model.
struct Census {
  std::vector<SubgraphClass> classes;    ///< The most frequent first, and then by signature.
  std::uint64_t total = 0;               ///< The sum of their counts.
  std::size_t pruned_nodes = 0;          ///< Left out because `train_op` does not need them.
  std::vector<std::string> unknown_ops;  ///< Taken to be neither commutative nor of list inputs.
};

namespace detail::census {

/// Numbers a class's nodes for reading, producers first as far as cycles allow, and spells it.
inline SubgraphClass describe(const Tally& tally, std::uint64_t count, const Links& links, const Graph& graph) {
  const std::size_t size = tally.example.size();
  const Span<const std::uint64_t> edges = Span<const std::uint64_t>(tally.pattern).subspan(size);
  std::array<std::uint64_t, kLargestSet> rank{};
  for (std::size_t round = 1; round < size; ++round) {
    for (const std::uint64_t word : edges) {
      const PatternEdge edge = PatternEdge::unpack(word);
      if (edge.to != edge.from)
        rank[edge.to] = std::max(rank[edge.to], std::min<std::uint64_t>(rank[edge.from] + 1, size));
    }
  }
  for (std::size_t node = 0; node < size; ++node) rank[node] = rank[node] << 40 | tally.pattern[node] << 8 | node;
  std::sort(rank.data(), rank.data() + size);
  Order number{};
  for (std::size_t place = 0; place < size; ++place) number[rank[place] & 0xff] = static_cast<std::uint8_t>(place);

  const auto port = [](std::int32_t value) { return value == kControlPort ? "C" : std::to_string(value); };
  SubgraphClass result{count, {}, {}};
  for (std::size_t place = 0; place < size; ++place) {
    const auto node = static_cast<std::size_t>(rank[place] & 0xff);
    std::vector<std::string> inputs;  // Padded in front, so that they sort by port and then by source.
    for (const std::uint64_t word : edges) {
      const PatternEdge edge = PatternEdge::unpack(word);
      if (edge.to != node) continue;
      const Label label = links.labels[edge.label];
      const std::string in = port(label.in_port);
      inputs.push_back(concat(static_cast<char>(in.size()), "[i", in, ":o", port(label.out_port), ':',
                              std::size_t{number[edge.from]}, ']'));
    }
    std::sort(inputs.begin(), inputs.end());
    result.signature += concat(place, ':', links.ops[static_cast<std::size_t>(tally.pattern[node])]);
    for (const std::string& input : inputs) result.signature += tail(input, 1);
    result.signature += ',';
    result.example.emplace_back(graph.node(tally.example[node]).name());
  }
  return result;
}

}  // namespace detail::census

/// A census that several threads can share. The library starts none: call `work` once for each worker, each on a thread
/// of your own, and then `finish`. The result does not depend on how many there are.
class CensusRun {
 public:
  /// Prepares the graph and counts nothing yet. The run keeps the model alive.
  static Result<CensusRun> start(const Model& model, const CensusOptions& options, std::size_t worker_count) {
    using detail::make_error;
    if (options.size < 1 || options.size > detail::census::kLargestSet) {
      return make_error(Errc::bad_argument, "a subgraph's size must be from 1 to 64, not ", options.size);
    }
    if (worker_count == 0) return make_error(Errc::bad_argument, "a census needs at least one worker");
    if (options.function.empty()) return CensusRun(model, {model.graph(), nullptr}, options, worker_count);
    const Result<FunctionView> function = model.function_named(options.function);
    const Result<OwnedGraph> body = function ? model.body(*function) : function.error();
    if (!body) return body.error();
    return CensusRun(model, *body, options, worker_count);
  }

  /// Counts until nothing is left to begin. `worker` is below `worker_count`, and on one thread at a time.
  void work(std::size_t worker) { workers_[worker].work(); }

  /// The share of the nodes whose sets have been begun, from 0 to 1. Any thread may ask at any time.
  double progress() const {
    const std::size_t all = job_->links.kept.size();
    return job_->next_root >= all ? 1 : static_cast<double>(job_->next_root) / static_cast<double>(all);
  }

  /// The result, once every call of `work` has returned. Past a limit it is an error, and never a partial count.
  Result<Census> finish() {
    using detail::census::Stop;
    if (job_->stop != Stop::none) return too_large(job_->stop);
    if (job_->steps_left < 0) return too_large(Stop::steps);
    if (progress() < 1) return detail::make_error(Errc::bad_argument, "a census must work before it can finish");
    const std::vector<Merged> merged = merge_tallies();
    if (merged.size() > job_->max_classes) return too_large(Stop::classes);
    Census census;
    census.pruned_nodes = graph_.node_count() - job_->links.kept.size();
    for (const std::string_view op : job_->links.ops) {
      if (model_.ops().find(op) == nullptr) census.unknown_ops.emplace_back(op);
    }
    for (const Merged& one : merged) {
      census.classes.push_back(describe(*one.tally, one.count, job_->links, graph_));
      census.total += one.count;
    }
    std::sort(census.classes.begin(), census.classes.end(), [](const SubgraphClass& a, const SubgraphClass& b) {
      return a.count != b.count ? a.count > b.count : a.signature < b.signature;
    });
    return census;
  }

 private:
  struct Merged {
    const detail::census::Tally* tally = nullptr;
    std::uint64_t count = 0;
  };

  CensusRun(Model model, OwnedGraph graph, const CensusOptions& options, std::size_t worker_count)
      : model_(std::move(model)), graph_(std::move(graph)) {
    const bool prunes = options.prune && options.function.empty();
    const std::vector<bool> is_kept =
        prunes ? detail::census::needed_for_training(model_) : std::vector<bool>(graph_.id_count(), true);
    constexpr std::int64_t kMost = std::int64_t{1} << 62;
    const std::int64_t steps = std::clamp<std::int64_t>(options.max_steps, 0, kMost);
    const auto bytes = static_cast<std::int64_t>(std::min<std::uint64_t>(model_.limits().max_model_bytes, kMost));
    job_ = std::make_unique<detail::census::Job>(detail::census::Links(graph_, model_.ops(), is_kept, options.size),
                                                 options.size, options.max_classes);
    job_->steps_left = steps;
    job_->bytes_left = bytes;
    workers_.reserve(worker_count);
    while (workers_.size() < worker_count) workers_.emplace_back(*job_);
  }

  Error too_large(detail::census::Stop stop) const {
    using detail::census::Stop;
    const std::string what = stop == Stop::classes  ? detail::concat("over ", job_->max_classes, " classes")
                             : stop == Stop::memory ? "more classes than fit in Limits::max_model_bytes"
                                                    : "too many sets to count within the work limit";
    return with_path(detail::make_error(Errc::too_large, "at size ", job_->size, " there are ", what,
                                        "; try a smaller size, or raise the limit"),
                     model_.path());
  }

  // Keeps the example with the earliest root, which is the one that a lone worker would have met first.
  std::vector<Merged> merge_tallies() const {
    std::vector<Merged> merged;
    std::unordered_map<std::string_view, std::size_t> places;
    for (const detail::census::Counter& worker : workers_) {
      for (const detail::census::Tally& tally : worker.tallies()) {
        const auto [place, is_new] = places.emplace(detail::census::bytes_of(tally.pattern), merged.size());
        if (is_new) merged.push_back({&tally, 0});
        Merged& kept = merged[place->second];
        kept.count += tally.count;
        if (tally.root < kept.tally->root) kept.tally = &tally;
      }
    }
    return merged;
  }

  Model model_;
  OwnedGraph graph_;
  std::unique_ptr<detail::census::Job> job_;
  std::vector<detail::census::Counter> workers_;
};

/// Counts the recurring connected subgraphs of one size, exactly, on the calling thread.
inline Result<Census> count_subgraphs(const Model& model, const CensusOptions& options = {}) {
  Result<CensusRun> run = CensusRun::start(model, options, 1);
  if (!run) return run.error();
  run->work(0);
  return run->finish();
}

}  // namespace tfgraph_lite
