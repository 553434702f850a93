#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "strings.hpp"
#include "tfgraph_lite/base/error.hpp"

namespace tfgraph {

/// Writes to standard output, as it is. Text from a model must have been through `printable`.
void print(std::string_view text);
/// From now on, since standard output carries a file.
void print_to_standard_error_instead();

/// Each writes a line to standard error, made printable.
void note(std::string_view text);
void warn(std::string_view text);
void report(const tfgraph_lite::Error& error);

/// `1,234,567`, `1 node` or `2 nodes`, and `97.7 MiB`.
std::string with_commas(std::uint64_t number);
std::string counted(std::uint64_t number, std::string_view noun);
std::string readable_size(std::uint64_t bytes);

/// Rows of text in aligned columns. Cells are made printable.
class Table {
 public:
  explicit Table(std::string_view indent = {}) : indent_(indent) {}

  void add(std::vector<std::string> cells);
  void print() const;

 private:
  std::string indent_;
  std::vector<std::vector<std::string>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace tfgraph
