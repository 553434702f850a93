#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/infer/rules/array.hpp"
#include "tfgraph_lite/infer/rules/blocks.hpp"
#include "tfgraph_lite/infer/rules/control_flow.hpp"
#include "tfgraph_lite/infer/rules/convolution.hpp"
#include "tfgraph_lite/infer/rules/data.hpp"
#include "tfgraph_lite/infer/rules/distributed.hpp"
#include "tfgraph_lite/infer/rules/elementwise.hpp"
#include "tfgraph_lite/infer/rules/image.hpp"
#include "tfgraph_lite/infer/rules/linear_algebra.hpp"
#include "tfgraph_lite/infer/rules/lists.hpp"
#include "tfgraph_lite/infer/rules/lookup.hpp"
#include "tfgraph_lite/infer/rules/normalization.hpp"
#include "tfgraph_lite/infer/rules/parsing.hpp"
#include "tfgraph_lite/infer/rules/quantized.hpp"
#include "tfgraph_lite/infer/rules/ragged.hpp"
#include "tfgraph_lite/infer/rules/random.hpp"
#include "tfgraph_lite/infer/rules/recurrent.hpp"
#include "tfgraph_lite/infer/rules/reduction.hpp"
#include "tfgraph_lite/infer/rules/slicing.hpp"
#include "tfgraph_lite/infer/rules/sources.hpp"
#include "tfgraph_lite/infer/rules/sparse.hpp"
#include "tfgraph_lite/infer/rules/string.hpp"
#include "tfgraph_lite/infer/rules/variables.hpp"
#include "tfgraph_lite/infer/untrusted_ops.hpp"

namespace tfgraph_lite::detail::inference {

inline constexpr Span<const Rule> kRuleFamilies[] = {
    kArrayRules,       kBlockRules,     kControlFlowRules,   kConvolutionRules, kDataRules,      kDistributedRules,
    kElementwiseRules, kImageRules,     kLinearAlgebraRules, kListRules,        kLookupRules,    kNormalizationRules,
    kParsingRules,     kQuantizedRules, kRaggedRules,        kRandomRules,      kRecurrentRules, kReductionRules,
    kSlicingRules,     kSourceRules,    kSparseRules,        kStringRules,      kVariableRules,
};

/// Finds the rule for one of TensorFlow's ops, by open addressing.
class RuleTable {
 public:
  RuleTable() {
    for (const Span<const Rule> family : kRuleFamilies) {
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
