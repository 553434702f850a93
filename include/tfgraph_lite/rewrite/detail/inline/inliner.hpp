#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/rewrite/detail/inline/compiled.hpp"
#include "tfgraph_lite/rewrite/detail/inline/expansion.hpp"
#include "tfgraph_lite/rewrite/detail/inline/instance.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/node_writer.hpp"

namespace tfgraph_lite::detail {

/// What to do with a call whose function reads an op with no definition, when the ports cannot be told for sure.
enum class UnclearPorts : std::uint8_t {
  refuse,
  /// Leave the call, which gives the same results, and say so.
  make_do,
};

/// Inlines calls in the bodies of one `MutableGraph`, and holds all of that to its model's limits.
class Inliner {
 public:
  Inliner(const MutableGraph& graph, UnclearPorts unclear) : limits_(limits_of(graph)), unclear_(unclear) {}

  /// The call that a node stands for and that can be inlined, if any. XLA runs ops that TensorFlow itself cannot, so a
  /// call that must be compiled stays.
  static std::optional<Call> call_of(const NodeRef& node) {
    for (const Call& call : node.calls()) {
      if (call.kind != CallKind::call || !(call.key.empty() || is_partitioned_call_op(node.op()))) continue;
      if (!must_compile(node)) return call;
    }
    return std::nullopt;
  }

  /// Inlines those of these nodes that are calls, and the calls inside them.
  Status inline_among(const MutableGraph& graph, const std::vector<NodeRef>& nodes) {
    for (const NodeRef& node : nodes) {
      if (Status status = inline_whole(graph, node, CallStyle::partitioned); !status) return status;
    }
    return {};
  }

  /// The same for one node. If it is a PartitionedCall, it runs its function in this style.
  Status inline_whole(const MutableGraph& graph, const NodeRef& node, CallStyle style) {
    const std::optional<Call> outer = call_of(node);
    if (!outer) return {};
    const Result<Size> size = size_of(graph, node, *outer, 0);
    if (!size) return size.error();
    if (Status status = grow(size->nodes, 0); !status) return with_node(status.error(), node.name());
    std::vector<NodeRef> pending = {node};
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const NodeRef call = std::move(pending[next]);
      if (Status status = inline_one(graph, call, next == 0 ? style : CallStyle::partitioned, pending); !status)
        return status;
    }
    return {};
  }

  /// Counts what is added to the model.
  Status grow(std::uint64_t nodes, std::uint64_t bytes) {
    const std::uint32_t most_nodes = std::min(limits_.max_inlined_nodes, limits_.max_nodes);
    if ((nodes_ += nodes) > most_nodes) {
      return make_error(
          Errc::too_large,
          past_limit("inlining would add more nodes",
                     most_nodes == limits_.max_inlined_nodes ? "max_inlined_nodes" : "max_nodes", most_nodes));
    }
    const std::uint64_t most_bytes = std::min(limits_.max_model_bytes, Limits().max_model_bytes);
    if ((bytes_ += bytes) <= most_bytes) return {};
    return make_error(Errc::too_large, "inlining would add over ", most_bytes,
                      " bytes, which is Limits::max_model_bytes; keep the calls and use prune");
  }

  Instances& instances() { return instances_; }
  std::size_t call_count() const { return call_count_; }
  const Warnings& warnings() const { return warnings_; }

 private:
  // A call's name is repeated in each node of its body. Once long ones have cost this much, they are cut short.
  static constexpr std::size_t kLongName = 256;
  static constexpr std::uint64_t kLongNameBytes = std::uint64_t{16} << 20;

  // With all calls inside it inlined. A depth of 0 says that it is being measured.
  struct Size {
    std::uint64_t nodes = 0;
    std::uint32_t depth = 0;
  };

  Result<Size> size_of(const MutableGraph& graph, const NodeRef& caller, const Call& call, std::uint32_t outer_calls) {
    const Result<MutableGraph> callee = instances_.body_of(graph, caller, call);
    if (!callee) return callee.error();
    const Size* const known = sizes_.find(callee->name());
    const bool is_new = known == nullptr;
    if (outer_calls + (is_new ? 1 : known->depth) > limits_.max_call_depth) {
      return node_error(Errc::too_deep, caller,
                        past_limit("calls are nested more deeply", "max_call_depth", limits_.max_call_depth));
    }
    if (!is_new && known->depth != 0) return *known;
    if (!is_new)
      return with_node(function_error(Errc::unsupported, call.function, " is recursive, so it cannot be inlined"),
                       caller.name());
    Size& noted = sizes_[callee->name()];
    Size size{callee->id_count(), 1};
    for (const NodeRef& node : CalledNodes(*callee, true).needed) {
      const std::optional<Call> inner_call = call_of(node);
      Result<Size> inner = inner_call ? size_of(graph, node, *inner_call, outer_calls + 1) : Size();
      if (!inner) return inner;
      size = {std::min<std::uint64_t>(size.nodes + inner->nodes, kNoNode), std::max(size.depth, inner->depth + 1)};
    }
    return noted = size;
  }

  Status inline_one(const MutableGraph& graph, const NodeRef& node, CallStyle style, std::vector<NodeRef>& pending) {
    const std::optional<Call> call = call_of(node);
    if (!call) return {};
    const Result<MutableGraph> callee = instances_.body_of(graph, node, *call);
    if (!callee) return callee.error();
    if (const std::size_t count = callee->arguments().size(); node.input_count() != count) {
      return node_error(Errc::bad_graph, node, "it gives ", node.input_count(), " inputs to ",
                        in_quotes(call->function), ", which takes ", count);
    }
    const bool is_never_inlined = Handles::body(*callee).function.attr("_noinline").as_bool().value_or(false);
    const CalledNodes called(*callee, style == CallStyle::whole || call->key.empty() || is_never_inlined);
    if (called.in_loop) {
      return node_error(
          Errc::unsupported, node, "its function runs ", in_quotes(called.in_loop.name()),
          " inside a loop that no result waits for; make a result depend on it, or keep the call and use prune");
    }
    const bool numbers_ports = graph.name().empty();
    const Result<bool> is_possible = check_edges(node, *callee, called, numbers_ports);
    if (!is_possible || !*is_possible) return is_possible ? Status() : is_possible.error();

    std::uint64_t mentions = 0, bytes = 0;
    for (const NodeRef& each : called.needed) {
      mentions += 2 + each.input_count() + each.controls().size();
      bytes += Handles::body(*callee).nodes[each.id()].stored.size() + node.device().size();
    }
    if (node.name().size() > kLongName) long_name_bytes_ += mentions * node.name().size();
    const std::string prefix = concat(long_name_bytes_ > kLongNameBytes ? cut_short(node.name()) : node.name(), '/');
    if (Status status = grow(0, bytes + mentions * prefix.size()); !status)
      return with_node(status.error(), node.name());
    ++call_count_;
    for (const NodeRef& copy :
         CallExpansion(graph, node, *callee, prefix, numbers_ports, style).run(called, effects_)) {
      if (may_call(copy.traits())) pending.push_back(copy);
    }
    return {};
  }

  static std::string_view cut_short(std::string_view name) {
    std::size_t size = std::min(name.size(), kLongName);
    while (size < name.size() && size != 0 && (static_cast<unsigned char>(name[size]) & 0xc0U) == 0x80) --size;
    return head(name, size);
  }

  // False if the call has to stay.
  Result<bool> check_edges(const NodeRef& call, const MutableGraph& callee, const CalledNodes& called,
                           bool numbers_ports) {
    const NodeWriter writer(Handles::body(callee));
    for (const NodeRef& node : called.needed) {
      if (Status status = writer.check_producers(node.id()); !status) return in_function(status.error(), callee.name());
      if (!numbers_ports || has_known_ports(node)) continue;
      const std::string doubt = concat("cannot tell which output of the op ", in_quotes(node.op()), " is read from ",
                                       in_quotes(node.name()), " in ", in_quotes(callee.name()));
      if (unclear_ == UnclearPorts::refuse)
        return node_error(Errc::unsupported, call, doubt, "; declare the op with ", option_names().custom_ops);
      warn(concat(doubt, ", so the call stays; to inline it, declare the op with ", option_names().custom_ops));
      return false;
    }
    return true;
  }

  void warn(const std::string& text) {
    constexpr std::size_t kMostWarnings = 16;
    if (warnings_.size() < kMostWarnings && std::find(warnings_.begin(), warnings_.end(), text) == warnings_.end())
      warnings_.push_back(text);
  }

  Limits limits_;
  UnclearPorts unclear_;
  Instances instances_;
  EffectFinder effects_;
  Table<Size> sizes_;
  std::uint64_t nodes_ = 0, bytes_ = 0, long_name_bytes_ = 0;
  std::size_t call_count_ = 0;
  Warnings warnings_;
};

}  // namespace tfgraph_lite::detail
