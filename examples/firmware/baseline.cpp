// Receives a model and prints its size, without the library. The other programs' flash is measured against this one's.

#include "board.hpp"

int run() {
  std::int64_t size = 0;
  while (const std::size_t received = board::receive().size) size += received;
  board::print("bytes ", size, "\n");
  return 0;
}
