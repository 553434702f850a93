#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "board.h"

// All that the programs need from the hardware. To port them, rewrite board.cpp.
namespace board {

/// A few bytes of the model, valid until the next call of `receive`. There are none at its end.
struct Chunk {
  const std::byte* data;
  std::size_t size;
};
Chunk receive();

void write(std::string_view text);
void write(std::int64_t number);

template <class... Items>
void print(const Items&... items) {
  (write(items), ...);
}

}  // namespace board
