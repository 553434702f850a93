#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/check/problem_list.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph_lite::detail {

/// Holds nodes against the signatures of the functions that their attrs name.
class CallCheck {
 public:
  explicit CallCheck(const Program& program) : program_(program), last_use_(program.body_count()) {}

  /// `inputs` and `outputs` are the node's dtypes, or null where their number is unknown.
  void check(const Node& caller, const OpDef& op, const Span<const DType>* inputs, const Span<const DType>* outputs,
             const ProblemList& list) {
    if (!takes_function(op)) return;
    ++node_number_;
    const NodeView node = caller.view();
    for (const Call& call : program_.calls(node)) {
      if (op.find_attr(call.key) == nullptr) continue;
      const OpDef* callee = program_.ops().find(call.function);
      if (callee == nullptr) {
        list.add(ProblemKind::missing_function, node.name(), "attr ", in_quotes(call.key), " names the function ",
                 in_quotes(call.function), ", which the library lacks");
      }
      const BodyId body = program_.find(call.function);
      if (callee == nullptr || body == kNoBody || !call.is_bound()) continue;
      // One function can be any number of a node's branches.
      if (call.kind == CallKind::branch && std::exchange(last_use_[body], node_number_) == node_number_) continue;
      if (inputs != nullptr && inputs->size() >= call.first_input) {
        const Span<const ArgumentDef> arguments = callee->inputs;
        compare({node, call, list, "takes", "argument"}, arguments.subspan(call.first_argument),
                inputs->subspan(call.first_input));
      }
      const DType any[] = {DType::invalid};
      if (call.kind == CallKind::loop_condition) {
        compare({node, call, list, "gives", "result"}, callee->outputs, any);
      } else if (outputs != nullptr) {
        compare({node, call, list, "gives", "result"}, callee->outputs,
                call.kind == CallKind::call ? outputs->subspan(0, std::max(callee->outputs.size(), ports_read(caller)))
                                            : *outputs);
      }
    }
  }

 private:
  struct Place {
    const NodeView& node;
    const Call& call;
    const ProblemList& list;
    std::string_view verb, noun;
  };

  // A call may declare outputs beyond its function's results, as long as nothing reads them.
  static std::size_t ports_read(const Node& node) {
    std::int32_t last = kControlPort;
    for (const Edge& use : node.consumers()) last = std::max(last, use.port);
    return last < 0 ? 0 : static_cast<std::size_t>(last) + 1;
  }

  static void compare(const Place& place, Span<const ArgumentDef> declared, Span<const DType> stated) {
    const auto report = [&](const std::string& theirs, const std::string& ours) {
      place.list.add(ProblemKind::call_mismatch, place.node.name(), "the function ", in_quotes(place.call.function),
                     ' ', place.verb, ' ', theirs, ", not ", ours);
    };
    // A list has any length. A signature with many arguments and a list is not followed anywhere.
    constexpr std::size_t kMostWithList = 64;
    if (any_of(declared.subspan(0, kMostWithList), [](const ArgumentDef& one) { return one.is_list(); })) return;
    if (declared.size() != stated.size()) {
      return report(concat(declared.size(), ' ', place.noun, declared.size() == 1 ? "" : "s"), concat(stated.size()));
    }
    for (std::size_t i = 0; i < stated.size(); ++i) {
      const DType dtype = declared[i].dtype;
      if (dtype == DType::invalid || stated[i] == DType::invalid || dtype == base_dtype(stated[i])) continue;
      report(concat(to_string(dtype), " as ", place.noun, ' ', i), to_string(stated[i]));
    }
  }

  const Program& program_;
  std::vector<std::size_t> last_use_;  // By body.
  std::size_t node_number_ = 0;
};

}  // namespace tfgraph_lite::detail
