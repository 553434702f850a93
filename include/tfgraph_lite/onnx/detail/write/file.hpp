#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/buffered_sink.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/onnx/detail/write/proto.hpp"
#include "tfgraph_lite/rewrite/detail/patchwork.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

namespace tfgraph_lite::detail::lowering {

/// Encoded fields, with gaps for the contents of large tensors. Those are streamed as the file is written.
class Fields {
 public:
  struct Gap {
    std::size_t at;
    Tensor tensor;
  };

  Fields& raw(std::string_view encoded) {
    bytes_ += encoded;
    size_ += encoded.size();
    return *this;
  }
  Fields& sized(std::uint32_t number, std::string_view body) {
    return raw(sized_header(number, body.size())).raw(body);
  }
  Fields& sized(std::uint32_t number, const Fields& body) {
    raw(sized_header(number, body.size_));
    for (const Gap& gap : body.gaps_) gaps_.push_back({bytes_.size() + gap.at, gap.tensor});
    bytes_ += body.bytes_;
    size_ += body.size_;
    return *this;
  }
  /// The content of a tensor of `size` bytes.
  Fields& content(const Tensor& tensor, std::uint64_t size) {
    gaps_.push_back({bytes_.size(), tensor});
    size_ += size;
    return *this;
  }

  std::uint64_t size() const { return size_; }

  Status write(Sink& sink) const {
    std::size_t done = 0;
    for (const Gap& gap : gaps_) {
      note_progress();
      if (Status status = sink.write(Bytes(bytes_.data() + done, gap.at - done)); !status) return status;
      if (Status status = gap.tensor.write_content(sink); !status) return status;
      done = gap.at;
    }
    return sink.write(Bytes(bytes_.data() + done, bytes_.size() - done));
  }

 private:
  std::string bytes_;
  std::vector<Gap> gaps_;
  std::uint64_t size_ = 0;
};

/// A graph that no longer needs its builder. Whether its large tensors lie in the file is decided when it is written.
struct EncodedGraph {
  struct Node {
    std::string fields;
    std::vector<std::pair<std::string_view, std::size_t>> subgraphs;  ///< Each with its attribute's key.
  };
  struct Weight {
    std::string fields;  ///< All but its content.
    Tensor tensor;
    std::uint64_t size;
  };

  std::string fields;  ///< Its name, inputs, outputs and small constants.
  std::vector<Node> nodes;
  std::vector<Weight> weights;
};

/// What an `OnnxModel` is a handle to.
struct OnnxFile {
  Model source;
  std::optional<Checkpoint> checkpoint;
  /// The model's fields before and after its graph. Readers tell a file's kind by protobuf's usual order.
  std::string fields{}, opsets{};
  std::vector<EncodedGraph> graphs{};  ///< The top level is the last.
  std::uint64_t size = 0;
  bool has_external_data = false;

  /// With `data`, the weights go there, and the model names the file `location`.
  Fields encode(Fields* data = nullptr, std::string_view location = {}) const {
    return Fields().raw(fields).sized(ModelProto::graph, encode(graphs.back(), data, location)).raw(opsets);
  }

 private:
  Fields encode(const EncodedGraph& graph, Fields* data, std::string_view location) const {
    Fields out;
    for (const EncodedGraph::Node& node : graph.nodes) {
      Fields whole;
      whole.raw(node.fields);
      for (const auto& [key, index] : node.subgraphs) {
        Fields attribute;
        attribute.raw(attribute_head(key, AttributeProto::of_graph).bytes());
        whole.sized(NodeProto::attribute, attribute.sized(AttributeProto::g, encode(graphs[index], data, location)));
      }
      out.sized(GraphProto::node, whole);
    }
    out.raw(graph.fields);
    for (const EncodedGraph::Weight& weight : graph.weights) {
      Fields tensor;
      tensor.raw(weight.fields);
      if (data == nullptr) {
        tensor.raw(sized_header(TensorProto::raw_data, weight.size)).content(weight.tensor, weight.size);
      } else {
        tensor.raw(place_outside(weight, *data, location).bytes());
      }
      out.sized(GraphProto::initializer, tensor);
    }
    return out;
  }

  // A large tensor starts on a page, so that a runtime can map it.
  static Encoder place_outside(const EncodedGraph::Weight& weight, Fields& data, std::string_view location) {
    constexpr std::uint64_t kPage = 1 << 16, kLarge = 1 << 20;
    const std::uint64_t alignment = weight.size >= kLarge ? kPage : 64;
    data.raw(std::string(static_cast<std::size_t>((alignment - data.size() % alignment) % alignment), 0));
    Encoder out;
    const auto entry = [&](std::string_view key, std::string_view value) {
      out.message(TensorProto::external_data, Encoder().sized(MapEntry::key, key).sized(MapEntry::value, value));
    };
    entry("location", location);
    entry("offset", std::to_string(data.size()));
    entry("length", std::to_string(weight.size));
    data.content(weight.tensor, weight.size);
    return out.varint(TensorProto::data_location, 1);
  }
};

}  // namespace tfgraph_lite::detail::lowering
