#pragma once

#include <pb_decode.h>

#include <cstdint>
#include <string_view>

#include "peer_jobs.hpp"

namespace bench {

/// Uses nanopb's field-level calls, which are quicker than its generated callbacks, and leaves strings in place.
class NanopbReader {
 public:
  explicit NanopbReader(const Workload& workload) : bytes_(workload.bytes) {}

  static bool parse() { return true; }

  template <typename Handler>
  void walk(Handler& handler) const {
    for_each_delimited(bytes_, [&handler](std::uint32_t graph_field, std::string_view node) {
      if (graph_field != graph_node) return;
      for_each_delimited(node, [&handler](std::uint32_t field, std::string_view text) {
        if (field == node_name) handler.name(text);
        if (field == node_op) handler.op(text);
        if (field == node_input) handler.input(text);
      });
      handler.end_node();
    });
  }

 private:
  template <typename Callback>
  static void for_each_delimited(std::string_view message, Callback callback) {
    pb_istream_t stream = pb_istream_from_buffer(reinterpret_cast<const pb_byte_t*>(message.data()), message.size());
    pb_wire_type_t type{};
    std::uint32_t field = 0;
    bool at_end = false;
    while (stream.bytes_left > 0 && pb_decode_tag(&stream, &type, &field, &at_end)) {
      if (type != PB_WT_STRING) {
        if (!pb_skip_field(&stream, type)) return;
        continue;
      }
      std::uint32_t size = 0;
      if (!pb_decode_varint32(&stream, &size)) return;
      const char* start = message.data() + (message.size() - stream.bytes_left);
      if (!pb_read(&stream, nullptr, size)) return;
      callback(field, std::string_view(start, size));
    }
  }

  std::string_view bytes_;
};

}  // namespace bench
