// On a large graph, a fifth of the time goes to the kernel's handing out memory 4 KiB at a time. Linux hands out 2 MiB
// at a time where it is asked to, so this asks for that in each large block.

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(memory_sanitizer) || __has_feature(thread_sanitizer)
#define TFGRAPH_IS_SANITIZED
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TFGRAPH_IS_SANITIZED
#endif

// A sanitizer has its own `operator new`.
#if defined(__linux__) && !defined(TFGRAPH_IS_SANITIZED)

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace tfgraph {
namespace {

void* allocate_block(std::size_t size) noexcept {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  void* const block = std::malloc(size == 0 ? 1 : size);
  void* start = block;
  if (size >= kHugePage && block != nullptr && std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size - size % kHugePage, MADV_HUGEPAGE);  // It is only advice, so failure does no harm.
  }
  return block;
}

}  // namespace
}  // namespace tfgraph

// The standard library's other forms call these.
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* const block = tfgraph::allocate_block(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

#endif
