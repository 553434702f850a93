// The index job on a peer's Reader (see peer_jobs.hpp) and Abseil's hash map.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <charconv>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

#include "checksums.hpp"
#include "harness.hpp"

namespace bench {

/// Names, edges and consumers in flat arrays. It copies no string, and keeps its capacity from run to run.
class FlatIndex {
 public:
  void clear() {
    names_.clear();
    input_texts_.clear();
    first_input_.assign(1, 0);
  }

  void name(std::string_view text) { name_ = text; }
  void op(std::string_view /*text*/) {}
  void input(std::string_view text) { input_texts_.push_back(text); }
  void end_node() {
    names_.push_back(name_);
    name_ = {};
    first_input_.push_back(static_cast<std::uint32_t>(input_texts_.size()));
  }

  void link() {
    ids_.erase(ids_.begin(), ids_.end());  // Unlike clear(), this keeps the table.
    ids_.reserve(names_.size());
    for (std::uint32_t node = 0; node < names_.size(); ++node) ids_.try_emplace(names_[node], node);
    resolve_inputs();
    list_consumers();
  }

  std::uint64_t checksum() const {
    std::uint64_t sum = names_.size();
    for (std::uint32_t node = 0; node < names_.size(); ++node) {
      for (std::uint32_t i = first_input_[node]; i < first_input_[node + 1]; ++i) {
        if (inputs_[i].node != unresolved) sum += edge_checksum(inputs_[i].node, inputs_[i].port, node);
      }
      for (std::uint32_t i = first_consumer_[node]; i < first_consumer_[node + 1]; ++i) {
        sum += edge_checksum(node, consumers_[i].port, consumers_[i].node);
      }
    }
    return sum;
  }

 private:
  struct Edge {
    std::uint32_t node;
    std::int32_t port;
  };
  static constexpr std::uint32_t unresolved = UINT32_MAX;

  Edge resolve(std::string_view text) const {
    std::int32_t port = 0;
    std::size_t digits = text.size();
    while (digits > 0 && text[digits - 1] >= '0' && text[digits - 1] <= '9') --digits;
    if (digits > 0 && digits < text.size() && text[digits - 1] == ':') {
      std::from_chars(text.data() + digits, text.data() + text.size(), port);
      text = text.substr(0, digits - 1);
    }
    if (!text.empty() && text.front() == '^') {
      text.remove_prefix(1);
      port = control_port;
    }
    const auto found = ids_.find(text);
    return {found == ids_.end() ? unresolved : found->second, port};
  }

  /// Also counts each node's consumers, two places further on in `first_consumer_`, ready for `list_consumers`.
  void resolve_inputs() {
    inputs_.resize(input_texts_.size());
    first_consumer_.assign(names_.size() + 2, 0);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      inputs_[i] = resolve(input_texts_[i]);
      if (inputs_[i].node != unresolved) ++first_consumer_[inputs_[i].node + 2];
    }
  }

  void list_consumers() {
    std::partial_sum(first_consumer_.begin(), first_consumer_.end(), first_consumer_.begin());
    consumers_.resize(first_consumer_.back());
    for (std::uint32_t node = 0; node < names_.size(); ++node) {
      for (std::uint32_t i = first_input_[node]; i < first_input_[node + 1]; ++i) {
        if (inputs_[i].node != unresolved) consumers_[first_consumer_[inputs_[i].node + 1]++] = {node, inputs_[i].port};
      }
    }
  }

  std::string_view name_;
  std::vector<std::string_view> names_;
  std::vector<std::string_view> input_texts_;
  absl::flat_hash_map<std::string_view, std::uint32_t> ids_;
  std::vector<std::uint32_t> first_input_;
  std::vector<std::uint32_t> first_consumer_;
  std::vector<Edge> inputs_;
  std::vector<Edge> consumers_;
};

template <typename Reader>
class PeerIndex final : public Trial {
 public:
  explicit PeerIndex(const Workload& workload) : reader_(workload) {}

  void run() override {
    index_.clear();
    if (reader_.parse()) reader_.walk(index_);
    index_.link();
  }
  std::uint64_t checksum() const override { return index_.checksum(); }

 private:
  Reader reader_;
  FlatIndex index_;
};

}  // namespace bench
