#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What libprotobuf reads from a file, in types that need none of its headers.
namespace differential_fuzzer {

struct PeerAttr {
  int kind = 0;                       ///< The field number of the member in force.
  std::string text;                   ///< A string, a placeholder, a function's name or a tensor's content.
  std::vector<std::int64_t> numbers;  ///< An int, bool or dtype; a shape's sizes; a tensor's dtype; a list's ints.
};

struct PeerNode {
  std::string name, op, device;
  std::vector<std::string> inputs;
  std::map<std::string, PeerAttr> attrs;
};

struct PeerModel {
  std::vector<PeerNode> nodes;  ///< For each graph, its own and then its functions'.
  std::string rewritten;        ///< Serialised anew: merged, in order, and without duplicates or unknown fields.
};

/// Each gives nothing if libprotobuf refuses the bytes.
std::optional<PeerModel> read_graph_def(std::string_view bytes);
std::optional<PeerModel> read_meta_graph(std::string_view bytes);
std::optional<PeerModel> read_saved_model(std::string_view bytes);

}  // namespace differential_fuzzer
