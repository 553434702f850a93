#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite {

/// Bytes that keep their storage alive, whether that is a mapped file, a string or a vector. Copies share it.
class SharedBytes : public Bytes {
 public:
  SharedBytes() = default;
  /// With no owner, the caller keeps the bytes alive.
  explicit SharedBytes(Bytes bytes, std::shared_ptr<const void> owner = nullptr)
      : Bytes(bytes), owner_(std::move(owner)) {}
  /// These take the bytes over.
  explicit SharedBytes(std::string bytes) : SharedBytes(std::make_shared<const std::string>(std::move(bytes))) {}
  template <class Byte>
  explicit SharedBytes(std::vector<Byte>&& bytes)
      : SharedBytes(std::make_shared<const std::vector<Byte>>(std::move(bytes))) {}

 private:
  template <class Owner>
  explicit SharedBytes(const std::shared_ptr<const Owner>& owner) : SharedBytes(*owner, owner) {}

  std::shared_ptr<const void> owner_;
};

}  // namespace tfgraph_lite
