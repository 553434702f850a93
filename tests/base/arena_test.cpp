#include "tfgraph_lite/base/arena.hpp"

#include "support/testing.hpp"

namespace arena_test {

TEST_CASE("an arena aligns, zeroes, and says what it would have needed") {
  alignas(8) std::byte buffer[24];
  std::memset(buffer, 0xff, sizeof buffer);
  tfg::Arena arena(buffer);
  CHECK(testing::must(arena.allocate<char>(1)).size() == 1);
  const tfg::Span<std::uint32_t> words = testing::must(arena.allocate<std::uint32_t>(4));
  CHECK(static_cast<void*>(words.data()) == buffer + 4);
  CHECK(testing::collect<std::int64_t>(words) == testing::Ints{0, 0, 0, 0});
  CHECK(arena.used() == 20);

  const tfg::Error error = arena.allocate<std::uint32_t>(2).error();
  CHECK(error.code() == tfg::Errc::out_of_memory);
  CHECK(error.needed() >= 28);
  CHECK(arena.allocate<std::uint32_t>(~std::size_t{0}).error().code() == tfg::Errc::out_of_memory);
  CHECK(arena.used() == 20);
}

}  // namespace arena_test
