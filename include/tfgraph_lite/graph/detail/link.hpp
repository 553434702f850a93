#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>
#include <utility>

#include "tfgraph_lite/graph/graph.hpp"

// The last steps of building an index, once all nodes and their names are in.
namespace tfgraph_lite::detail {

/// Resolves those of `inputs` that are still text, one at a time.
inline void resolve_each(const GraphArrays& arrays, Span<InputRecord> inputs) {
  for (InputRecord& input : inputs) {
    if (input.is_resolved()) continue;
    const InputName name = parse_input(arrays.text(input.text()));
    if (const NodeId producer = arrays.find(name.node); producer != kNoNode) input.resolve(producer, name.port);
  }
}

/// The fast path of `resolve_each`. An input is a chain of four cache misses (its text, its slot, the producer's record
/// and the producer's name), so each step asks for what the next needs, and that next step runs a few inputs behind.
class PipelinedResolver {
 public:
  [[gnu::noinline]] static void resolve(const GraphArrays& arrays, Span<InputRecord> inputs) {
    const PipelinedResolver self(arrays);  // Its copy of the arrays stays in registers.
    Lookup batch[kBatchSize];
    while (!inputs.empty()) {
      const std::size_t count = fill(batch, inputs);
      for (std::size_t i = 0; i < count + 4 * kLag; ++i) {  // A place before the first wraps round, past the last.
        if (i < count) self.fetch(batch[i].input->text());
        if (i - kLag < count) self.hash(batch[i - kLag]);
        if (i - 2 * kLag < count) self.guess(batch[i - 2 * kLag]);
        if (i - 3 * kLag < count) self.fetch_name(batch[i - 3 * kLag].guess);
        if (i - 4 * kLag < count && rarely(!self.confirm(batch[i - 4 * kLag]))) {
          resolve_each(arrays, {batch[i - 4 * kLag].input, 1});
        }
      }
    }
  }

 private:
  static constexpr std::size_t kBatchSize = 256, kLag = 8;

  struct Lookup {
    InputRecord* input;
    const char* name;
    std::uint32_t name_size;
    std::int32_t port;
    std::uint32_t hash;
    NodeId guess;
  };

  explicit PipelinedResolver(const GraphArrays& arrays) : arrays_(arrays) {}

  // Takes from the front of `inputs` until the batch is nearly full of those that are still text.
  static std::size_t fill(Lookup (&batch)[kBatchSize], Span<InputRecord>& inputs) {
    std::size_t count = 0;
    while (count <= kBatchSize * 3 / 4 && !inputs.empty()) {
      const Span<InputRecord> some = inputs.subspan(0, kBatchSize - count);
      for (InputRecord& input : some) {
        batch[count].input = &input;
        count += input.is_resolved() ? 0U : 1U;  // A branch here would be mispredicted.
      }
      inputs = inputs.subspan(some.size());
    }
    return count;
  }

  [[gnu::always_inline]] void fetch(Extent text) const {
    prefetch(arrays_.source, text.start);
    prefetch(arrays_.source, text.start + text.size);
  }

  [[gnu::always_inline]] void hash(Lookup& lookup) const {
    const InputName name = split_input(arrays_.text(lookup.input->text()));
    lookup.name = name.node.data();
    lookup.name_size = static_cast<std::uint32_t>(name.node.size());
    lookup.port = name.port;
    lookup.hash = NameHasher::hash(name.node);
    arrays_.names.expect(lookup.hash);
  }

  [[gnu::always_inline]] void guess(Lookup& lookup) const {
    lookup.guess = arrays_.names.guess(lookup.hash);
    if (lookup.guess != kNoNode) prefetch(&arrays_.node(lookup.guess));
  }

  [[gnu::always_inline]] void fetch_name(NodeId id) const {
    if (id != kNoNode) fetch(arrays_.node(id).name);
  }

  [[gnu::always_inline]] bool confirm(const Lookup& lookup) const {
    if (lookup.guess == kNoNode) return true;
    if (!is_same_text({lookup.name, lookup.name_size}, arrays_(lookup.guess))) return false;
    lookup.input->resolve(lookup.guess, lookup.port);
    return true;
  }

  GraphArrays arrays_;
};

/// Where names repeat, an edge belongs to the first node of its name.
inline void move_to_first_of_name(const GraphArrays& arrays, Span<InputRecord> inputs) {
  for (InputRecord& input : inputs) {
    if (input.is_resolved()) input.node = arrays.find(arrays(input.node));
  }
}

inline void resolve_in_function(const GraphArrays& arrays, Span<InputRecord> inputs, const PortResolver* resolver) {
  for (InputRecord& input : inputs) {
    const Edge edge = Access::make<Graph>(&arrays).find_tensor(arrays.text(input.text()), resolver);
    if (edge.node) input.resolve(edge.node.id(), edge.port);
  }
}

// Listing the uses is a counting sort of the edges by producer. Each of `uses_ends` is first its node's count, then its
// start, and moves up to its end as the uses are listed.

inline void count_uses(const GraphArrays& arrays, Span<InputRecord> inputs) {
  std::uint32_t* const counts = arrays.uses_ends;
  for (const InputRecord& input : inputs) {
    if (!rarely(!input.is_resolved())) ++counts[input.node];
  }
}

inline void make_counts_starts(const GraphArrays& arrays) {
  std::uint32_t start = 0;
  for (std::uint32_t& count : Span<std::uint32_t>(arrays.uses_ends, arrays.id_count)) {
    const std::uint32_t next = start + count;
    count = std::exchange(start, next);
  }
}

/// A processor holds back the reading of `uses_ends` until it knows where the last use went, so a few are read before
/// any is written.
inline void list_uses(const GraphArrays& arrays, Span<InputRecord> inputs) {
  constexpr std::size_t kAtOnce = kFastPaths ? 16 : 1;
  constexpr std::uint32_t kNowhere = ~std::uint32_t{0};
  std::uint32_t* const ends = arrays.uses_ends;
  InputPlace* const uses = arrays.uses;
  for (InputPlace place = arrays.place_of(inputs.data()); !inputs.empty(); inputs = inputs.subspan(kAtOnce)) {
    const Span<InputRecord> some = inputs.subspan(0, kAtOnce);
    std::uint32_t to[kAtOnce];
    for (std::size_t i = 0; i < some.size(); ++i)
      to[i] = rarely(!some[i].is_resolved()) ? kNowhere : ends[some[i].node]++;
    for (std::size_t i = 0; i < some.size(); ++i, place += InputPlace{sizeof(InputRecord)}) {
      if (!rarely(to[i] == kNowhere)) new (uses + to[i]) InputPlace(place);
    }
  }
}

}  // namespace tfgraph_lite::detail
