#include <google/protobuf/arena.h>
#include <tensorflow/core/framework/graph.pb.h>

#include <optional>
#include <string_view>
#include <vector>

#include "peer_index.hpp"
#include "peer_jobs.hpp"

namespace bench {
namespace {

/// Parses into an arena whose first block, kept between runs, holds the whole message.
class LibprotobufReader {
 public:
  explicit LibprotobufReader(const Workload& workload) : bytes_(workload.bytes) {
    parse();
    const std::size_t needed = arena_->SpaceAllocated();
    arena_.reset();
    block_.resize(needed);
  }

  bool parse() {
    arena_.emplace(block_.data(), block_.size());
    graph_ = google::protobuf::Arena::Create<tensorflow::GraphDef>(&*arena_);
    return graph_->ParseFromString(bytes_);
  }

  template <typename Handler>
  void walk(Handler& handler) const {
    for (const tensorflow::NodeDef& node : graph_->node()) {
      handler.name(node.name());
      handler.op(node.op());
      for (const std::string& input : node.input()) handler.input(input);
      handler.end_node();
    }
  }

 private:
  std::string_view bytes_;
  std::vector<char> block_;
  std::optional<google::protobuf::Arena> arena_;
  tensorflow::GraphDef* graph_ = nullptr;
};

const bool libprotobuf_scan = add_row<PeerScan<LibprotobufReader>>("scan", "libprotobuf");
const bool libprotobuf_index = add_row<PeerIndex<LibprotobufReader>>("index", "libprotobuf");
const bool libprotobuf_verify = add_row<PeerVerify<LibprotobufReader>>("verify", "libprotobuf");

}  // namespace
}  // namespace bench
