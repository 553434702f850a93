#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/stream/detail/parts.hpp"

namespace tfgraph_lite::detail {

/// Notices that a walk was told the wrong container, in a tenth of the flash that `detect_format` takes.
///
/// Only a SavedModel may start with a number, and only the other two with a message in field 1. Beyond that, where one
/// container is taken for another, no node of the graph has the name of an op in its `op` field; and a MetaGraphDef
/// that is taken for a GraphDef has only one node.
class FormatCheck {
 public:
  bool is_passed() const { return state_ == State::passed; }
  void pass() { state_ = State::passed; }

  /// Takes a field of the root. False if it shows the container to be wrong.
  bool take_field(Part root, std::uint32_t tag, bool reads_nodes) {
    if (state_ != State::at_start) {
      if (root == Part::graph && tag == static_cast<std::uint32_t>(state_)) pass();
      return true;
    }
    pass();
    if (reads_nodes && tag == sized_tag(1)) state_ = State::awaits_op_or_node;
    if (reads_nodes && tag == sized_tag(2)) state_ = State::awaits_op_or_versions;  // A graph may have only functions.
    return tag != (root == Part::saved_model ? sized_tag(1) : varint_tag(1));
  }

  /// An encoded list of ops, which a `MetaInfoDef` has there, starts with a control character.
  void take_op(std::string_view op) {
    if (!op.empty() && static_cast<unsigned char>(op.front()) >= ' ') pass();
  }

  /// The same for a field of a large node. If that is not going to be delivered, its op's size must do.
  bool take_large_field(const Header& header, bool is_delivered) {
    if (is_passed() || header.tag != sized_tag(pb::NodeDef::op)) return true;
    if (!is_delivered) pass();
    return header.body_size <= kLongestOp;
  }

 private:
  // While an op is awaited, a GraphDef's field with the state's number as its tag does as well.
  enum class State : std::uint8_t {
    passed,
    at_start,
    awaits_op_or_node = sized_tag(pb::GraphDef::node),
    awaits_op_or_versions = sized_tag(pb::GraphDef::versions),
  };

  static constexpr std::uint64_t kLongestOp = 255;

  State state_ = State::at_start;
};

}  // namespace tfgraph_lite::detail
