#pragma once

#include <doctest/doctest.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/io/load.hpp"

namespace tfg = tfgraph_lite;

namespace testing {

using Strings = std::vector<std::string>;
using Ints = std::vector<std::int64_t>;

/// The value of a result that must have one.
template <class T>
T must(tfg::Result<T> result) {
  REQUIRE_MESSAGE(static_cast<bool>(result), to_string(result.error()));
  return *std::move(result);
}
inline void must(const tfg::Status& status) { REQUIRE_MESSAGE(static_cast<bool>(status), to_string(status.error())); }

/// A temporary owner as if it had a name, so that views may be taken from it until the end of the statement.
template <class T>
const T& held(const T& owner) {
  return owner;
}

template <class T, class Range>
std::vector<T> collect(const Range& range) {
  return std::vector<T>(range.begin(), range.end());
}

inline bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// The path of a file under tests/data.
inline std::string data_path(const std::string& name) { return TFGRAPH_TEST_DATA "/" + name; }
inline std::string read_file(const std::string& path) { return std::string(must(tfg::map_file(path)).text()); }
inline tfg::Model model_from(std::string bytes, const tfg::LoadOptions& options = {}) {
  return must(tfg::load(tfg::SharedBytes(std::move(bytes)), options));
}

/// A folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder() {
    const std::string start = (std::filesystem::temp_directory_path() / "tfgraph_test_").generic_string();
    do {
      path_ = start + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
    } while (!std::filesystem::create_directory(path_));
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  /// Writes a file, and gives its path.
  std::string write(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories(std::filesystem::path(*this / name).parent_path());
#if defined(_WIN32)
    std::FILE* file = _wfopen(std::filesystem::u8path(*this / name).c_str(), L"wb");
#else
    std::FILE* file = std::fopen((*this / name).c_str(), "wb");
#endif
    REQUIRE(file != nullptr);
    const std::size_t written = std::fwrite(bytes.data(), 1, bytes.size(), file);
    REQUIRE(std::fclose(file) == 0);
    REQUIRE(written == bytes.size());
    return *this / name;
  }

 private:
  std::string path_;
};

/// A seeded generator that gives the same numbers on every platform (SplitMix64).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  /// From 0 up to, but without, `bound`.
  std::size_t below(std::size_t bound) { return static_cast<std::size_t>(next() % bound); }

 private:
  std::uint64_t state_;
};

}  // namespace testing
