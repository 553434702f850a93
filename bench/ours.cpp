#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "checksums.hpp"
#include "harness.hpp"
#include "tfgraph_lite/core.hpp"

#ifdef BENCH_WHOLE_LIBRARY
#include "whole_library.hpp"
#endif

namespace bench {

namespace tfg = tfgraph_lite;

/// Outside the unnamed namespace, where a compiler would be readier to inline it than a user's.
struct StringSummer : tfg::Visitor {
  std::uint64_t sum = 0;

  void node(const tfg::NodeView& view) {
    sum += string_checksum(view.name()) + string_checksum(view.op());
    for (const std::string_view input : view.inputs()) sum += string_checksum(input);
  }
};

namespace {

template <typename Outcome>
void require_success(const Outcome& outcome) {
  if (!outcome) throw std::runtime_error(std::string(outcome.error().cause()));
}

class OurScan final : public Trial {
 public:
  explicit OurScan(const Workload& workload) : bytes_(workload.bytes) {}

  void run() override {
    StringSummer summer;
    require_success(tfg::visit(bytes_, tfg::Format::graph_def, summer));
    sum_ = summer.sum;
  }
  std::uint64_t checksum() const override { return sum_; }

 private:
  tfg::Bytes bytes_;
  std::uint64_t sum_ = 0;
};

/// The chunks are slices of the file in memory, so that only the stream's own copying is timed.
class OurStream final : public Trial {
 public:
  /// The window is one chunk, or more if a node has too many inputs for that.
  explicit OurStream(const Workload& workload) : bytes_(workload.bytes), window_(chunk_size) {
    for (tfg::Status status = read(); !status && status.error().code() == tfg::Errc::window_too_small;
         status = read()) {
      window_.resize(2 * window_.size());
    }
  }

  void run() override { require_success(read()); }
  std::uint64_t checksum() const override { return sum_; }

 private:
  static constexpr std::size_t chunk_size = std::size_t{64} << 10;

  tfg::Status read() {
    StringSummer summer;
    tfg::Stream stream(tfg::Format::graph_def, window_, summer);
    for (std::size_t start = 0; start < bytes_.size(); start += chunk_size) {
      if (tfg::Status status = stream.feed(bytes_.subspan(start, chunk_size)); !status) return status;
    }
    tfg::Status status = stream.finish();
    sum_ = summer.sum;
    return status;
  }

  tfg::Bytes bytes_;
  std::vector<std::byte> window_;
  std::uint64_t sum_ = 0;
};

class OurIndex final : public Trial {
 public:
  explicit OurIndex(const Workload& workload) : bytes_(workload.bytes) {
    tfg::Arena empty;
    memory_.resize(tfg::index(bytes_, tfg::Format::graph_def, empty).error().needed());
  }

  void run() override {
    tfg::Arena arena(memory_);
    const tfg::Result<tfg::Graph> graph = tfg::index(bytes_, tfg::Format::graph_def, arena);
    require_success(graph);
    graph_ = *graph;
  }

  std::uint64_t checksum() const override {
    static_assert(tfg::kControlPort == control_port);
    std::uint64_t sum = graph_.node_count();
    for (const tfg::Node& node : graph_.nodes()) {
      for (const tfg::Edge& input : node.inputs()) {
        if (input.node) sum += edge_checksum(input.node.id(), input.port, node.id());
      }
      for (const tfg::Edge& use : node.consumers()) sum += edge_checksum(node.id(), use.port, use.node.id());
    }
    return sum;
  }

 private:
  tfg::Bytes bytes_;
  std::vector<std::byte> memory_;
  tfg::Graph graph_;
};

class OurVerify final : public Trial {
 public:
  explicit OurVerify(const Workload& workload) : bytes_(workload.bytes) {}

  void run() override { valid_ = static_cast<bool>(tfg::verify(bytes_, tfg::Format::graph_def)); }
  std::uint64_t checksum() const override { return valid_ ? 1 : 0; }

 private:
  tfg::Bytes bytes_;
  bool valid_ = false;
};

const bool our_scan = add_row<OurScan>("scan", ours) && add_target({"scan", "scan/protozero", 2}) &&
                      add_target({"scan", "scan/protozero", 1.8, each_model});
const bool our_index = add_row<OurIndex>("index", ours) && add_target({"index", "index/protozero", 3}) &&
                       add_target({"index", "index/protozero", 2, each_model, 2.5});
const bool our_verify = add_row<OurVerify>("verify", ours) && add_target({"verify", "verify/upb", 5});
const bool our_stream = add_row<OurStream>("stream", ours) && add_target({"stream", "scan/tfgraph_lite", 0.5});

}  // namespace
}  // namespace bench
