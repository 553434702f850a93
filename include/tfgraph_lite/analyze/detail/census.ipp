#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "tfgraph_lite/analyze/census.hpp"
#include "tfgraph_lite/analyze/detail/census/counter.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"

namespace tfgraph_lite {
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
    sort_ascending(inputs);
    result.signature += concat(place, ':', links.ops[static_cast<std::size_t>(tally.pattern[node])]);
    for (const std::string& input : inputs) result.signature += tail(input, 1);
    result.signature += ',';
    result.example.emplace_back(graph.node(tally.example[node]).name());
  }
  return result;
}

inline Error too_large(const Job& job, Stop stop) {
  const std::string what = stop == Stop::classes  ? concat("over ", job.max_classes, " classes")
                           : stop == Stop::memory ? "more classes than fit in Limits::max_model_bytes"
                                                  : "too many sets to count within the work limit";
  return make_error(Errc::too_large, "at size ", job.size, " there are ", what,
                    "; try a smaller size, or raise the limit");
}

struct Merged {
  const Tally* tally = nullptr;
  std::uint64_t count = 0;
};

/// Keeps the example with the earliest root, which is the one that a lone worker would have met first.
inline Array<Merged> merge_tallies(const Array<Counter>& workers) {
  Array<Merged> merged;
  KeyTable places;
  for (const Counter& worker : workers) {
    for (const Tally& tally : worker.tallies()) {
      const std::size_t place = places.add(bytes_of(tally.pattern));
      if (place == merged.size()) merged.push_back({&tally, 0});
      Merged& kept = merged[place];
      kept.count += tally.count;
      if (tally.root < kept.tally->root) kept.tally = &tally;
    }
  }
  return merged;
}

}  // namespace detail::census

struct CensusRun::State {
  State(Model counted, OwnedGraph body, const std::vector<bool>& is_kept, const CensusOptions& options)
      : model(std::move(counted)),
        graph(std::move(body)),
        job(detail::census::Links(graph, model.ops(), is_kept, options.size), options.size, options.max_classes) {
    constexpr std::int64_t kMost = std::int64_t{1} << 62;
    job.steps_left = std::clamp<std::int64_t>(options.max_steps, 0, kMost);
    job.bytes_left = static_cast<std::int64_t>(std::min<std::uint64_t>(model.limits().max_model_bytes, kMost));
  }

  Model model;
  OwnedGraph graph;
  detail::census::Job job;
  detail::Array<detail::census::Counter> workers;
};

TFGRAPH_LITE_DEFINE CensusRun::CensusRun(std::unique_ptr<State> state) : state_(std::move(state)) {}
TFGRAPH_LITE_DEFINE CensusRun::CensusRun(CensusRun&& other) noexcept = default;
TFGRAPH_LITE_DEFINE CensusRun& CensusRun::operator=(CensusRun&& other) noexcept = default;
TFGRAPH_LITE_DEFINE CensusRun::~CensusRun() = default;

TFGRAPH_LITE_DEFINE Result<CensusRun> CensusRun::start(const Model& model, const CensusOptions& options,
                                                       std::size_t worker_count) {
  using detail::make_error;
  if (options.size < 1 || options.size > detail::census::kLargestSet) {
    return make_error(Errc::bad_argument, "a subgraph's size must be from 1 to 64, not ", options.size);
  }
  if (worker_count == 0) return make_error(Errc::bad_argument, "a census needs at least one worker");
  Result<OwnedGraph> graph = OwnedGraph(model.graph(), nullptr);
  if (!options.function.empty()) {
    const Result<FunctionView> function = model.function_named(options.function);
    graph = function ? model.body(*function) : function.error();
    if (!graph) return graph.error();
  }
  const std::vector<bool> is_kept = options.prune && options.function.empty()
                                        ? detail::census::needed_for_training(model)
                                        : std::vector<bool>(graph->id_count(), true);
  auto state = std::make_unique<State>(model, *graph, is_kept, options);
  state->workers.reserve(worker_count);
  while (state->workers.size() < worker_count) state->workers.emplace_back(state->job);
  return CensusRun(std::move(state));
}

TFGRAPH_LITE_DEFINE void CensusRun::work(std::size_t worker) { state_->workers[worker].work(); }

TFGRAPH_LITE_DEFINE double CensusRun::progress() const {
  const std::size_t all = state_->job.links.kept.size();
  const std::size_t begun = state_->job.next_root;
  return begun >= all ? 1 : static_cast<double>(begun) / static_cast<double>(all);
}

TFGRAPH_LITE_DEFINE Result<Census> CensusRun::finish() {
  using detail::census::Stop;
  const detail::census::Job& job = state_->job;
  const auto past_limit = [&](Stop stop) { return with_path(too_large(job, stop), state_->model.path()); };
  if (job.stop != Stop::none) return past_limit(job.stop);
  if (job.steps_left < 0) return past_limit(Stop::steps);
  if (progress() < 1) return detail::make_error(Errc::bad_argument, "a census must work before it can finish");
  const detail::Array<detail::census::Merged> merged = merge_tallies(state_->workers);
  if (merged.size() > job.max_classes) return past_limit(Stop::classes);
  Census census;
  census.pruned_nodes = state_->graph.node_count() - job.links.kept.size();
  for (const std::string_view op : job.links.ops) {
    if (state_->model.ops().find(op) == nullptr) census.unknown_ops.emplace_back(op);
  }
  for (const detail::census::Merged& one : merged) {
    census.classes.push_back(describe(*one.tally, one.count, job.links, state_->graph));
    census.total += one.count;
  }
  detail::sort_by(census.classes, [](const SubgraphClass& a, const SubgraphClass& b) {
    return a.count != b.count ? a.count > b.count : a.signature < b.signature;
  });
  return census;
}

TFGRAPH_LITE_DEFINE Result<Census> count_subgraphs(const Model& model, const CensusOptions& options) {
  Result<CensusRun> run = CensusRun::start(model, options, 1);
  if (!run) return run.error();
  run->work(0);
  return run->finish();
}

}  // namespace tfgraph_lite
