#include <algorithm>
#include <map>

#include "support/testing.hpp"
#include "tfgraph_lite/base/detail/hashing.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"

namespace containers_test {

TEST_CASE("a table agrees with std::map, and keeps its values in place") {
  tfg::detail::Table<int> table;
  const int* const first = &table[{0, std::string("0")}];
  std::map<std::pair<std::uint64_t, std::string>, int> expected;
  for (std::uint64_t i = 0; i < 3000; ++i) {
    ++table[{i % 3, std::to_string(i * i % 701)}];
    ++expected[{i % 3, std::to_string(i * i % 701)}];
  }
  REQUIRE(table.size() == expected.size());
  auto next = expected.begin();
  for (const std::size_t i : table.keys().sorted()) {
    CHECK(table.keys().number(i) == next->first.first);
    CHECK(table.keys().text(i) == next->first.second);
    CHECK(table.value(i) == next++->second);
  }
  CHECK(table.find(std::string_view("0")) == first);
  CHECK(table.find(3) == nullptr);
}

TEST_CASE("a table finds keys that all have one hash") {
  const auto colliding = [](std::size_t i) {
    const std::string text = std::to_string(i);
    return std::pair(std::uint64_t{tfg::detail::hash_name(text)}, text);
  };
  tfg::detail::KeyTable keys;
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < 200; ++i) CHECK(keys.add({colliding(i).first, colliding(i).second}) == i);
  }
  CHECK_FALSE(keys.contains({colliding(200).first, colliding(200).second}));
}

TEST_CASE("sort_by is stable") {
  std::vector<int> items;
  items.reserve(500);
  for (int i = 0; i < 500; ++i) items.push_back(i * 7919 % 503);
  std::vector<int> expected = items;
  const auto by_last_digit = [](int a, int b) { return a % 10 < b % 10; };
  std::stable_sort(expected.begin(), expected.end(), by_last_digit);
  tfg::detail::sort_by(items, by_last_digit);
  CHECK(items == expected);
}

}  // namespace containers_test
