#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/infer/detail/rules/array.hpp"
#include "tfgraph_lite/infer/detail/rules/control_flow.hpp"
#include "tfgraph_lite/infer/detail/rules/convolution.hpp"
#include "tfgraph_lite/infer/detail/rules/data.hpp"
#include "tfgraph_lite/infer/detail/rules/distributed.hpp"
#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"
#include "tfgraph_lite/infer/detail/rules/image.hpp"
#include "tfgraph_lite/infer/detail/rules/linear_algebra.hpp"
#include "tfgraph_lite/infer/detail/rules/lists.hpp"
#include "tfgraph_lite/infer/detail/rules/lookup.hpp"
#include "tfgraph_lite/infer/detail/rules/normalization.hpp"
#include "tfgraph_lite/infer/detail/rules/parsing.hpp"
#include "tfgraph_lite/infer/detail/rules/quantized.hpp"
#include "tfgraph_lite/infer/detail/rules/ragged.hpp"
#include "tfgraph_lite/infer/detail/rules/random.hpp"
#include "tfgraph_lite/infer/detail/rules/recurrent.hpp"
#include "tfgraph_lite/infer/detail/rules/reduction.hpp"
#include "tfgraph_lite/infer/detail/rules/slicing.hpp"
#include "tfgraph_lite/infer/detail/rules/sources.hpp"
#include "tfgraph_lite/infer/detail/rules/sparse.hpp"
#include "tfgraph_lite/infer/detail/rules/string.hpp"
#include "tfgraph_lite/infer/detail/rules/variables.hpp"
#include "tfgraph_lite/infer/detail/untrusted_ops.hpp"

namespace tfgraph_lite::detail::inference {

inline constexpr Span<const Rule> kRuleFamilies[] = {
    kArrayRules,     kControlFlowRules,   kConvolutionRules, kDataRules,      kDistributedRules,   kElementwiseRules,
    kImageRules,     kLinearAlgebraRules, kListRules,        kLookupRules,    kNormalizationRules, kParsingRules,
    kQuantizedRules, kRaggedRules,        kRandomRules,      kRecurrentRules, kReductionRules,     kSlicingRules,
    kSourceRules,    kSparseRules,        kStringRules,      kVariableRules,
};

/// Finds the rule for one of TensorFlow's ops, by open addressing.
class RuleTable {
 public:
  RuleTable() {
    for (const Span<const Rule>& family : kRuleFamilies) {
      for (const Rule& rule : family) {
        for (std::string_view ops = rule.ops; !ops.empty();) {
          const std::string_view op = next_part(ops, ' ');
          slots_[slot_of(op)] = {op, &rule, is_untrusted_family(family)};
        }
      }
    }
    for (std::string_view ops = kUntrustedOps; !ops.empty();) slots_[slot_of(next_part(ops, ' '))].is_untrusted = true;
  }

  /// Null if there is none.
  const Rule* find(std::string_view op) const { return slots_[slot_of(op)].rule; }
  bool is_untrusted(std::string_view op) const { return slots_[slot_of(op)].is_untrusted; }

 private:
  static constexpr std::size_t kSlots = 4096;

  struct Slot {
    std::string_view op;
    const Rule* rule = nullptr;
    bool is_untrusted = false;
  };

  std::size_t slot_of(std::string_view op) const {
    std::size_t slot = std::hash<std::string_view>()(op) % kSlots;
    while (slots_[slot].rule != nullptr && slots_[slot].op != op) slot = (slot + 1) % kSlots;
    return slot;
  }

  Slot slots_[kSlots];
};

inline const RuleTable& rule_table() {
  static const RuleTable table;
  return table;
}

inline const Rule* builtin_rule(std::string_view op) { return rule_table().find(op); }

}  // namespace tfgraph_lite::detail::inference
