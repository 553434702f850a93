#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <system_error>

// Mapping a file into memory, which each operating system does in its own way.

#if defined(_WIN32)

#include <io.h>

// Declared as <windows.h> does. Including that would give every user its macros, such as `min` and `ERROR`.
struct _SECURITY_ATTRIBUTES;
extern "C" {
__declspec(dllimport) void* __stdcall CreateFileMappingW(void*, _SECURITY_ATTRIBUTES*, unsigned long, unsigned long,
                                                         unsigned long, const wchar_t*);
#if defined(_WIN64)
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long, unsigned long, std::size_t);
#else
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long, unsigned long, unsigned long);
#endif
__declspec(dllimport) int __stdcall UnmapViewOfFile(const void*);
__declspec(dllimport) int __stdcall CloseHandle(void*);
__declspec(dllimport) unsigned long __stdcall GetLastError();
}

#else
#include <sys/mman.h>
#endif

namespace tfgraph_lite::detail {

#if defined(_WIN32)

inline void* map_bytes(int file, std::size_t size, std::error_code& error) {
  constexpr unsigned long kPageReadOnly = 2, kFileMapRead = 4;
  void* const handle = reinterpret_cast<void*>(_get_osfhandle(file));
  void* const section = CreateFileMappingW(handle, nullptr, kPageReadOnly, 0, 0, nullptr);
  void* const address = section != nullptr ? MapViewOfFile(section, kFileMapRead, 0, 0, size) : nullptr;
  if (address == nullptr) error = {static_cast<int>(GetLastError()), std::system_category()};
  if (section != nullptr) CloseHandle(section);  // The view keeps it alive.
  return address;
}

inline void unmap_bytes(void* address, std::size_t /*size*/) { UnmapViewOfFile(address); }

#else

/// A file's first bytes in memory, read-only, until `unmap_bytes`. The file may be closed meanwhile.
inline void* map_bytes(int file, std::size_t size, std::error_code& error) {
  void* const address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (address == MAP_FAILED) error = {errno, std::generic_category()};  // NOLINT(performance-no-int-to-ptr)
  return address;
}

inline void unmap_bytes(void* address, std::size_t size) { munmap(address, size); }

#endif

/// For memory that is about to be filled. Most of the time of a large copy otherwise goes to its page faults.
inline void advise_huge_pages([[maybe_unused]] char* start, [[maybe_unused]] std::size_t size) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (size >= 4 * kHugePage) madvise(start + before, (size - before) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace tfgraph_lite::detail
