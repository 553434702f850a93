#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/pool.hpp"

// The set and the map of all hosted layers. Each further instance of a standard one adds to every user's build.
namespace tfgraph_lite::detail {

/// A number, a text, or both. A table copies a text that is given as a `std::string`; any other must outlive it.
struct TableKey {
  TableKey(std::uint64_t n, std::string_view view = {}) : number(n), text(view) {}
  TableKey(std::uint64_t n, const std::string& string) : number(n), text(string), is_copied(true) {}
  TableKey(std::string_view view) : text(view) {}
  TableKey(const std::string& string) : text(string), is_copied(true) {}

  std::uint64_t number = 0;
  std::string_view text;
  bool is_copied = false;
};

/// Two 32-bit numbers as one key, such as a node and a port.
constexpr std::uint64_t pair_key(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }

/// A set that numbers its keys from 0, in the order in which they were added. A lookup takes constant time, or
/// logarithmic time among keys that were crafted to collide.
class KeyTable {
 public:
  static constexpr std::size_t kAbsent = ~std::size_t{0};

  /// The key's index, which is the old `size()` if the key is new.
  std::size_t add(const TableKey& key);
  /// Adds the key, and tells whether it is new.
  bool insert(const TableKey& key) {
    const std::size_t next = size();
    return add(key) == next;
  }
  /// The key's index, or `kAbsent`.
  std::size_t find(const TableKey& key) const;
  bool contains(const TableKey& key) const { return find(key) != kAbsent; }

  std::size_t size() const { return keys_.size(); }
  bool empty() const { return keys_.empty(); }
  std::uint64_t number(std::size_t index) const { return keys_[index].number; }
  std::string_view text(std::size_t index) const { return keys_[index].text; }
  /// All indices, by number and then by text.
  std::vector<std::size_t> sorted() const;

 private:
  struct Stored {
    std::uint64_t number;
    std::string_view text;
    bool operator<(const Stored& other) const {
      return number != other.number ? number < other.number : text < other.text;
    }
  };

  std::size_t slot_of(const Stored& key) const;
  void link(std::size_t index);

  Array<Stored> keys_;
  std::vector<std::uint32_t> slots_;       // Open-addressed, and at most half full. An index plus one, or 0.
  std::map<Stored, std::size_t> crowded_;  // The keys that found no slot near their own.
  Pool<std::string> copies_;
};

/// A map, whose values never move. To walk it, use the indices of `keys()`.
template <class Value>
class Table {
 public:
  /// Adds a default value if the key is new.
  Value& operator[](const TableKey& key) { return emplace(key); }
  /// Makes the value from `arguments` if the key is new.
  template <class... Arguments>
  Value& emplace(const TableKey& key, Arguments&&... arguments) {
    const std::size_t index = keys_.add(key);
    return index < values_.size() ? values_[index] : values_.emplace_back(static_cast<Arguments&&>(arguments)...);
  }
  /// The key's value, or null.
  Value* find(const TableKey& key) {
    const std::size_t index = keys_.find(key);
    return index < values_.size() ? &values_[index] : nullptr;
  }
  const Value* find(const TableKey& key) const {
    const std::size_t index = keys_.find(key);
    return index < values_.size() ? &values_[index] : nullptr;
  }
  bool contains(const TableKey& key) const { return keys_.contains(key); }

  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  const KeyTable& keys() const { return keys_; }
  Value& value(std::size_t index) { return values_[index]; }
  const Value& value(std::size_t index) const { return values_[index]; }

 private:
  KeyTable keys_;
  Pool<Value> values_;
};

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/base/detail/hosted/key_table.ipp"
#endif
