#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/graph/graph.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/view/meta_graph.hpp"

namespace tfgraph_lite {

/// Where an op's definition comes from, in the order in which they are tried.
enum class OpOrigin : std::uint8_t { builtin, custom, function, op_list, unknown };

/// The ops that a model can use: TensorFlow's own, then the user's, then the file's functions, then its op list.
/// Copies are cheap, and it can be shared between threads.
class OpSet final : public PortResolver {
 public:
  /// Only TensorFlow's own ops.
  OpSet() = default;
  explicit OpSet(const MetaGraphView& meta_graph, Span<const OpDef> custom_ops = {}, const Limits& limits = {})
      : max_ports_(limits.max_ports) {
    const auto others = std::make_shared<Others>();
    for (const OpDef& op : custom_ops) others->add(op, OpOrigin::custom);
    for (const FunctionView& function : meta_graph.graph().functions()) {
      others->add(detail::decode_op_def(function.signature()), OpOrigin::function);
    }
    const detail::Cursor op_list = meta_graph.info().message(detail::pb::MetaGraphDefMetaInfoDef::stripped_op_list);
    for (const detail::Cursor& op : detail::repeated<detail::Cursor>(op_list, detail::pb::OpList::op)) {
      const bool is_builtin = detail::is_builtin_op(op.text(detail::pb::OpDef::name));
      if (!is_builtin) others->add(detail::decode_op_def(op), OpOrigin::op_list);
    }
    others_ = others;
  }

  /// An op's definition, or null.
  const OpDef* find(std::string_view op) const { return look_up(op).def; }
  OpOrigin origin(std::string_view op) const { return look_up(op).origin; }

  /// A node's attr, or else its op's default: exports leave defaults out.
  AttrView attr(const NodeView& node, std::string_view key) const {
    const AttrView stated = node.attr(key);
    return stated.kind() == AttrKind::missing ? default_of(find(node.op()), key) : stated;
  }

  /// The dtype of each output. Where the op or one of the attrs that count its outputs is unknown, there is one
  /// `DType::invalid` for each port up to the highest in use, and at least one.
  std::vector<DType> output_dtypes(const Node& node) const {
    std::vector<DType> dtypes;
    const OpDef* op = find(node.op());
    if (op != nullptr && !node.is_argument() && expand(node.view(), *op, op->outputs, dtypes)) return dtypes;
    std::uint32_t count = 1;
    for (const Edge& use : node.consumers()) {
      if (use.port >= 0) count = std::max(count, std::min(static_cast<std::uint32_t>(use.port) + 1, max_ports_));
    }
    dtypes.assign(count, DType::invalid);
    return dtypes;
  }

  /// The dtype that each data input should have, or `Errc::not_found` where the op or an attr that counts is unknown.
  Result<std::vector<DType>> input_dtypes(const NodeView& node) const {
    std::vector<DType> dtypes;
    const OpDef* op = find(node.op());
    if (op == nullptr || !expand(node, *op, op->inputs, dtypes, node.inputs().size())) return Error(Errc::not_found);
    return dtypes;
  }

  std::int32_t output_count(const Node& node) const override {
    return static_cast<std::int32_t>(output_dtypes(node).size());
  }

  std::int32_t first_port(const Node& node, std::string_view argument) const override {
    const OpDef* op = find(node.op());
    if (op == nullptr) return -1;
    const auto named = [&](const ArgumentDef& output) { return output.name == argument; };
    const auto found = std::find_if(op->outputs.begin(), op->outputs.end(), named);
    if (found == op->outputs.end()) return -1;
    const Span<const ArgumentDef> before(op->outputs.data(), static_cast<std::size_t>(found - op->outputs.begin()));
    std::vector<DType> dtypes;
    return before.empty() || expand(node.view(), *op, before, dtypes) ? static_cast<std::int32_t>(dtypes.size()) : -1;
  }

 private:
  struct Entry {
    const OpDef* def = nullptr;
    OpOrigin origin = OpOrigin::unknown;
  };

  struct Others {
    std::deque<OpDef> defs;
    std::map<std::string_view, Entry> by_name;

    void add(OpDef op, OpOrigin from) {
      const OpDef& kept = defs.emplace_back(std::move(op));
      by_name.emplace(kept.name, Entry{&kept, from});
    }
  };

  Entry look_up(std::string_view op) const {
    if (const OpDef* def = builtin_op(op)) return {def, OpOrigin::builtin};
    if (others_ == nullptr) return {};
    const auto found = others_->by_name.find(op);
    return found == others_->by_name.end() ? Entry() : found->second;
  }

  static AttrView default_of(const OpDef* op, std::string_view key) {
    const AttrDef* def = op != nullptr ? op->find_attr(key) : nullptr;
    return def != nullptr ? def->default_value() : AttrView();
  }

  // Appends a dtype for each tensor of `arguments`. False if their number is unknown, or past both limits.
  bool expand(const NodeView& node, const OpDef& op, Span<const ArgumentDef> arguments, std::vector<DType>& dtypes,
              std::size_t also_allowed = 0) const {
    const std::size_t most = std::max<std::size_t>(max_ports_, also_allowed);
    const auto attr_of = [&](std::string_view key) {
      const AttrView stated = node.attr(key);
      return stated.kind() == AttrKind::missing ? default_of(&op, key) : stated;
    };
    for (const ArgumentDef& argument : arguments) {
      const auto add = [&](DType dtype, std::int64_t count) {
        if (count < 0 || static_cast<std::uint64_t>(count) > most - dtypes.size()) return false;
        dtypes.insert(dtypes.end(), static_cast<std::size_t>(count), argument.is_ref ? ref_dtype(dtype) : dtype);
        return true;
      };
      if (!argument.type_list_attr.empty()) {
        const Result<Repeated<DType>> list = attr_of(argument.type_list_attr).as_dtypes();
        if (!list || !std::all_of(list->begin(), list->end(), [&](DType dtype) { return add(dtype, 1); })) return false;
        continue;
      }
      const DType dtype =
          argument.type_attr.empty() ? argument.dtype : attr_of(argument.type_attr).as_dtype().value_or(DType::invalid);
      if (!add(dtype, argument.number_attr.empty() ? 1 : attr_of(argument.number_attr).as_int().value_or(-1)))
        return false;
    }
    return true;
  }

  std::shared_ptr<const Others> others_;
  std::uint32_t max_ports_ = Limits().max_ports;
};

}  // namespace tfgraph_lite
