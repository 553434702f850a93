#pragma once

#include "tfgraph_lite/base/detail/hashing.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE std::size_t KeyTable::add(const TableKey& key) {
  if (const std::size_t known = find(key); known != kAbsent) return known;
  if (empty()) keys_.reserve(4);
  keys_.push_back({key.number, key.is_copied ? std::string_view(copies_.emplace_back(key.text)) : key.text});
  std::size_t unlinked = size() - 1;
  if (2 * size() > slots_.size()) {
    slots_ = std::vector<std::uint32_t>(slots_.empty() ? 8 : 2 * slots_.size());
    crowded_.clear();
    unlinked = 0;
  }
  for (; unlinked < size(); ++unlinked) link(unlinked);
  return size() - 1;
}

TFGRAPH_LITE_DEFINE std::size_t KeyTable::find(const TableKey& key) const {
  if (empty()) return kAbsent;
  const Stored sought{key.number, key.text};
  if (const std::size_t slot = slot_of(sought); slot != kAbsent) return std::size_t{slots_[slot]} - 1;
  const auto found = crowded_.find(sought);
  return found == crowded_.end() ? kAbsent : found->second;
}

TFGRAPH_LITE_DEFINE std::vector<std::size_t> KeyTable::sorted() const {
  return sorted_indices(size(), [&](std::size_t a, std::size_t b) { return keys_[a] < keys_[b]; });
}

// The slot that has the key or where it would go, or `kAbsent` if that is too far from its own.
TFGRAPH_LITE_DEFINE std::size_t KeyTable::slot_of(const Stored& key) const {
  constexpr std::size_t kLongestProbe = 16;
  const std::uint64_t hash = folded_product(key.number ^ hash_name(key.text), kGoldenRatio);
  for (std::size_t step = 0; step < kLongestProbe && step < slots_.size(); ++step) {
    const std::size_t slot = static_cast<std::size_t>(hash + step) & (slots_.size() - 1);
    if (slots_[slot] == 0) return slot;
    const Stored& other = keys_[slots_[slot] - 1];
    if (other.number == key.number && other.text == key.text) return slot;
  }
  return kAbsent;
}

TFGRAPH_LITE_DEFINE void KeyTable::link(std::size_t index) {
  if (const std::size_t slot = slot_of(keys_[index]); slot != kAbsent) {
    slots_[slot] = static_cast<std::uint32_t>(index + 1);
  } else {
    crowded_.emplace(keys_[index], index);
  }
}

}  // namespace tfgraph_lite::detail
