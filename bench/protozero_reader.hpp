#pragma once

#include <protozero/pbf_reader.hpp>
#include <string_view>

#include "peer_jobs.hpp"

namespace bench {

/// Decodes as it walks, switching on tag and wire type together, as protozero's manual advises.
class ProtozeroReader {
 public:
  explicit ProtozeroReader(const Workload& workload) : bytes_(workload.bytes) {}

  static bool parse() { return true; }

  template <typename Handler>
  void walk(Handler& handler) const {
    protozero::pbf_reader graph(bytes_.data(), bytes_.size());
    while (graph.next(graph_node, delimited)) {
      protozero::pbf_reader node = graph.get_message();
      while (node.next()) {
        switch (node.tag_and_type()) {
          case protozero::tag_and_type(node_name, delimited):
            handler.name(read_string(node));
            break;
          case protozero::tag_and_type(node_op, delimited):
            handler.op(read_string(node));
            break;
          case protozero::tag_and_type(node_input, delimited):
            handler.input(read_string(node));
            break;
          default:
            node.skip();
        }
      }
      handler.end_node();
    }
  }

 private:
  static constexpr auto delimited = protozero::pbf_wire_type::length_delimited;

  static std::string_view read_string(protozero::pbf_reader& message) {
    const protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
  }

  std::string_view bytes_;
};

}  // namespace bench
