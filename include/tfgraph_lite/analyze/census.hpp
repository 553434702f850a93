#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tfgraph_lite/model/model.hpp"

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

/// A census that several threads can share. The library starts none: call `work` once for each worker, each on a thread
/// of your own, and then `finish`. The result does not depend on how many there are.
class CensusRun {
 public:
  /// Prepares the graph and counts nothing yet. The run keeps the model alive.
  static Result<CensusRun> start(const Model& model, const CensusOptions& options, std::size_t worker_count);

  CensusRun(CensusRun&& other) noexcept;
  CensusRun& operator=(CensusRun&& other) noexcept;
  ~CensusRun();

  /// Counts until nothing is left to begin. `worker` is below `worker_count`, and on one thread at a time.
  void work(std::size_t worker);
  /// The share of the nodes whose sets have been begun, from 0 to 1. Any thread may ask at any time.
  double progress() const;
  /// The result, once every call of `work` has returned. Past a limit it is an error, and never a partial count.
  Result<Census> finish();

 private:
  struct State;

  explicit CensusRun(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Counts the recurring connected subgraphs of one size, exactly, on the calling thread.
Result<Census> count_subgraphs(const Model& model, const CensusOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/census.ipp"
#endif
