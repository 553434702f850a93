// The jobs, written once for every peer. A peer supplies a Reader, made from the workload, with
//   bool parse();          decodes the file, if the peer does that ahead of time; false if it is malformed
//   void walk(Handler&);   calls name(), op() and input() for each node's strings, then end_node()
#pragma once

#include <cstdint>
#include <string_view>

#include "checksums.hpp"
#include "harness.hpp"

namespace bench {

/// Field numbers, for the peers that have no schema.
enum GraphField : std::uint32_t { graph_node = 1 };
enum NodeField : std::uint32_t { node_name = 1, node_op = 2, node_input = 3 };

template <typename Reader>
class PeerScan final : public Trial {
 public:
  explicit PeerScan(const Workload& workload) : reader_(workload) {}

  void run() override {
    Summer summer;
    if (reader_.parse()) reader_.walk(summer);
    sum_ = summer.sum;
  }
  std::uint64_t checksum() const override { return sum_; }

 private:
  struct Summer {
    std::uint64_t sum = 0;
    void name(std::string_view text) { sum += string_checksum(text); }
    void op(std::string_view text) { sum += string_checksum(text); }
    void input(std::string_view text) { sum += string_checksum(text); }
    void end_node() {}
  };

  Reader reader_;
  std::uint64_t sum_ = 0;
};

/// For a peer whose `parse` checks the whole file.
template <typename Reader>
class PeerVerify final : public Trial {
 public:
  explicit PeerVerify(const Workload& workload) : reader_(workload) {}

  void run() override { valid_ = reader_.parse(); }
  std::uint64_t checksum() const override { return valid_ ? 1 : 0; }

 private:
  Reader reader_;
  bool valid_ = false;
};

}  // namespace bench
