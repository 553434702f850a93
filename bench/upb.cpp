#include <tensorflow/core/framework/graph.upb.h>
#include <tensorflow/core/framework/node_def.upb.h>

#include <memory>
#include <string_view>
#include <vector>

#include "peer_index.hpp"
#include "peer_jobs.hpp"

namespace bench {
namespace {

/// Parses with strings aliasing the input, into an arena whose first block, kept between runs, holds the whole message.
class UpbReader {
 public:
  explicit UpbReader(const Workload& workload) : bytes_(workload.bytes) {
    parse();
    block_.resize(upb_Arena_SpaceAllocated(arena_.get(), nullptr));
  }

  bool parse() {
    arena_.reset();
    arena_.reset(upb_Arena_Init(block_.data(), block_.size(), &upb_alloc_global));
    graph_ = tensorflow_GraphDef_parse_ex(bytes_.data(), bytes_.size(), nullptr, kUpb_DecodeOption_AliasString,
                                          arena_.get());
    return graph_ != nullptr;
  }

  template <typename Handler>
  void walk(Handler& handler) const {
    std::size_t node_count = 0;
    const tensorflow_NodeDef* const* nodes = tensorflow_GraphDef_node(graph_, &node_count);
    for (std::size_t node = 0; node < node_count; ++node) {
      handler.name(view(tensorflow_NodeDef_name(nodes[node])));
      handler.op(view(tensorflow_NodeDef_op(nodes[node])));
      std::size_t input_count = 0;
      const upb_StringView* inputs = tensorflow_NodeDef_input(nodes[node], &input_count);
      for (std::size_t input = 0; input < input_count; ++input) handler.input(view(inputs[input]));
      handler.end_node();
    }
  }

 private:
  static std::string_view view(upb_StringView text) { return {text.data, text.size}; }

  std::string_view bytes_;
  std::vector<char> block_;
  std::unique_ptr<upb_Arena, void (*)(upb_Arena*)> arena_{nullptr, upb_Arena_Free};
  const tensorflow_GraphDef* graph_ = nullptr;
};

const bool upb_scan = add_row<PeerScan<UpbReader>>("scan", "upb");
const bool upb_index = add_row<PeerIndex<UpbReader>>("index", "upb");
const bool upb_verify = add_row<PeerVerify<UpbReader>>("verify", "upb");

}  // namespace
}  // namespace bench
