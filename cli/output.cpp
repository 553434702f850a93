#include "output.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "limits.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"

namespace tfgraph {
namespace {

void print_to_standard_error(const char* label, std::string_view text) {
  static_cast<void>(std::fflush(stdout));
  static_cast<void>(std::fprintf(stderr, "tfgraph: %s%s\n", label, tfgraph_lite::printable(text).c_str()));
}

std::FILE*& results_stream() {
  static std::FILE* stream = stdout;
  return stream;
}

std::size_t width_of(std::string_view text) {
  const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; };
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

}  // namespace

// `main` checks the stream for a failed write.
void print(std::string_view text) {
  if (!text.empty()) static_cast<void>(std::fwrite(text.data(), 1, text.size(), results_stream()));
}

void print_to_standard_error_instead() { results_stream() = stderr; }

void note(std::string_view text) { print_to_standard_error("", text); }
void warn(std::string_view text) { print_to_standard_error("warning: ", text); }
void report(const tfgraph_lite::Error& error) { print_to_standard_error("error: ", to_string(with_limit_flag(error))); }

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return concat(with_commas(number), ' ', noun, number == 1 ? "" : "s");
}

std::string readable_size(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  const char* unit = "KMGTPE";
  for (; bytes >= std::uint64_t{1024} * 1024; bytes /= 1024) ++unit;
  const std::uint64_t tenths = (bytes * 10 + 512) / 1024;
  return concat(tenths / 10, '.', tenths % 10, ' ', *unit, "iB");
}

void Table::add(std::vector<std::string> cells) {
  constexpr std::size_t kWidest = 72;  // One long cell should not push the whole column off the screen.
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = tfgraph_lite::printable(cells[column]);
    widths_[column] = std::max(widths_[column], std::min(width_of(cells[column]), kWidest));
  }
  rows_.push_back(std::move(cells));
}

void Table::print() const {
  for (const std::vector<std::string>& row : rows_) {
    std::string line = indent_;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += row[column];
      if (column + 1 == row.size() || widths_[column] == 0) continue;
      line.append(2 + widths_[column] - std::min(widths_[column], width_of(row[column])), ' ');
    }
    tfgraph::print(line + '\n');
  }
}

}  // namespace tfgraph
