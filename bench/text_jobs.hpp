// What the text jobs start from and must compute, whoever does them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace bench {

/// Prints a binary GraphDef. Unless it has unknown fields or an Any, this is libprotobuf's text, byte for byte.
std::string graph_as_text(std::string_view bytes);

/// A printer is checked by its text, and a parser by the text of the graph that it made.
inline std::uint64_t text_checksum(std::string_view text) { return std::hash<std::string_view>()(text); }

}  // namespace bench
