#pragma once

#include <memory>

namespace tfgraph_lite::detail {

template <class T>
void delete_as(const void* object) {
  delete static_cast<const T*>(object);
}

[[gnu::noinline]] inline std::shared_ptr<const void> adopt(const void* object, void (*destroy)(const void*)) {
  return {object, destroy};
}

/// `std::make_shared`, with one kind of control block for all types. GCC optimizes the destructor behind every kind
/// that it has seen, even in a program that makes no such object.
template <class T, class... Arguments>
std::shared_ptr<T> share_new(Arguments&&... arguments) {
  T* const object = new T(static_cast<Arguments&&>(arguments)...);
  return {adopt(object, delete_as<T>), object};
}

}  // namespace tfgraph_lite::detail
