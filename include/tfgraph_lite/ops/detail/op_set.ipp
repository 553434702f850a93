#pragma once

#include <algorithm>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/ops/op_set.hpp"

namespace tfgraph_lite {

namespace detail {

inline constexpr std::size_t kFewArguments = 64;

TFGRAPH_LITE_DEFINE bool is_too_elaborate(const OpDef& op) {
  constexpr std::size_t kLongestText = 1024;
  std::size_t attr_uses = 0;
  for (const std::vector<ArgumentDef>* arguments : {&op.inputs, &op.outputs}) {
    for (const ArgumentDef& argument : *arguments) {
      if (argument.is_list() && arguments->size() > kFewArguments) return true;
      if (argument.is_list() || !argument.type_attr.empty()) ++attr_uses;
    }
  }
  if (attr_uses == 0) return false;
  for (const AttrDef& attr : op.attrs) {
    if (attr.name.size() + (attr.encoded_default ? attr.encoded_default->size() : 0) > kLongestText) return true;
  }
  return attr_uses > 2 * kFewArguments || op.attrs.size() > 2 * kFewArguments;
}

inline std::vector<FunctionView> functions_of(const MetaGraphView& meta_graph) {
  const auto functions = meta_graph.graph().functions();
  return {functions.begin(), functions.end()};
}

inline AttrView default_attr(const OpDef* op, std::string_view key) {
  const AttrDef* def = op != nullptr ? op->find_attr(key) : nullptr;
  return def != nullptr ? def->default_value() : AttrView();
}

inline AttrView attr_or_default(const NodeView& node, const OpDef& op, std::string_view key) {
  const AttrView stated = node.attr(key);
  return stated.kind() == AttrKind::missing ? default_attr(&op, key) : stated;
}

// The number of tensors in an argument, which is negative if unknown.
inline std::int64_t argument_size(const NodeView& node, const OpDef& op, const ArgumentDef& argument) {
  if (!argument.is_list()) return 1;
  if (argument.type_list_attr.empty()) return attr_or_default(node, op, argument.number_attr).as_int().value_or(-1);
  const Result<Repeated<DType>> list = attr_or_default(node, op, argument.type_list_attr).as_dtypes();
  return list ? static_cast<std::int64_t>(list->count()) : -1;
}

}  // namespace detail

struct OpSet::Entry {
  using Positions = detail::Table<std::size_t>;

  static constexpr std::size_t kNone = ~std::size_t{0};

  const OpDef* def = nullptr;
  OpOrigin origin = OpOrigin::unknown;
  bool is_too_elaborate = false;
  const Positions* outputs = nullptr;  // Only where there are many, and none is a list.

  const OpDef* countable() const { return is_too_elaborate ? nullptr : def; }

  std::size_t output_index(std::string_view name) const {
    if (outputs != nullptr) {
      const std::size_t* found = outputs->find(name);
      return found == nullptr ? kNone : *found;
    }
    for (std::size_t i = 0; countable() != nullptr && i < def->outputs.size(); ++i) {
      if (def->outputs[i].name == name) return i;
    }
    return kNone;
  }

  bool has_list_before(std::size_t index) const {
    for (std::size_t i = 0; outputs == nullptr && i < index; ++i) {
      if (def->outputs[i].is_list()) return true;
    }
    return false;
  }
};

struct OpSet::Others {
  struct Kept {
    OpDef def;
    Entry::Positions outputs;
    Entry entry;
  };

  detail::Table<Kept> by_name;

  void add(OpDef op, OpOrigin from) {
    if (by_name.contains(op.name)) return;
    Kept& added = by_name[op.name];
    added.def = std::move(op);
    Entry& entry = added.entry;
    entry = {&added.def, from, from != OpOrigin::custom && detail::is_too_elaborate(added.def)};
    const std::vector<ArgumentDef>& outputs = added.def.outputs;
    if (outputs.size() > detail::kFewArguments && !entry.is_too_elaborate && !entry.has_list_before(outputs.size())) {
      for (std::size_t i = 0; i < outputs.size(); ++i) added.outputs.emplace(std::string_view(outputs[i].name), i);
      entry.outputs = &added.outputs;
    }
  }
};

TFGRAPH_LITE_DEFINE OpSet::Entry OpSet::look_up(std::string_view op) const {
  if (const OpDef* def = builtin_op(op)) return {def, OpOrigin::builtin};
  if (others_ == nullptr) return {};
  const Others::Kept* found = others_->by_name.find(op);
  return found == nullptr ? Entry() : found->entry;
}

TFGRAPH_LITE_DEFINE OpSet::OpSet(const MetaGraphView& meta_graph, Span<const OpDef> custom_ops, const Limits& limits)
    : OpSet(meta_graph, detail::functions_of(meta_graph), custom_ops, limits) {}

TFGRAPH_LITE_DEFINE OpSet::OpSet(const MetaGraphView& meta_graph, const std::vector<FunctionView>& functions,
                                 Span<const OpDef> custom_ops, const Limits& limits)
    : max_ports_(limits.max_ports) {
  const auto others = detail::share_new<Others>();
  for (const OpDef& op : custom_ops) others->add(op, OpOrigin::custom);
  for (const FunctionView& function : functions) {
    others->add(detail::decode_op_def(detail::op_def_of(function)), OpOrigin::function);
  }
  const detail::Cursor op_list =
      detail::meta_info_of(meta_graph).message(detail::pb::MetaGraphDefMetaInfoDef::stripped_op_list);
  for (const detail::Cursor& op : detail::repeated<detail::Cursor>(op_list, detail::pb::OpList::op)) {
    const bool is_builtin = detail::is_builtin_op(op.text(detail::pb::OpDef::name));
    if (!is_builtin) others->add(detail::decode_op_def(op), OpOrigin::op_list);
  }
  others_ = others;
}

TFGRAPH_LITE_DEFINE const OpDef* OpSet::find(std::string_view op) const { return look_up(op).def; }
TFGRAPH_LITE_DEFINE OpOrigin OpSet::origin(std::string_view op) const { return look_up(op).origin; }

TFGRAPH_LITE_DEFINE AttrView OpSet::attr(const NodeView& node, std::string_view key) const {
  const AttrView stated = node.attr(key);
  return stated.kind() == AttrKind::missing ? detail::default_attr(find(node.op()), key) : stated;
}

TFGRAPH_LITE_DEFINE std::vector<DType> OpSet::output_dtypes(const Node& node) const {
  std::vector<DType> dtypes;
  const OpDef* op = look_up(node.op()).countable();
  if (op == nullptr || node.is_argument() || !expand(node.view(), *op, op->outputs, dtypes)) {
    dtypes.assign(ports_in_use(node), DType::invalid);
  }
  return dtypes;
}

TFGRAPH_LITE_DEFINE Result<std::vector<DType>> OpSet::input_dtypes(const NodeView& node) const {
  std::vector<DType> dtypes;
  const OpDef* op = look_up(node.op()).countable();
  if (op == nullptr || !expand(node, *op, op->inputs, dtypes, node.inputs().size())) return Error(Errc::not_found);
  return dtypes;
}

TFGRAPH_LITE_DEFINE std::int32_t OpSet::count_outputs(const Node& node) const {
  const Entry entry = look_up(node.op());
  const bool is_known = entry.countable() != nullptr && !node.is_argument();
  const std::int32_t count = is_known ? ports_before(node, entry, entry.def->outputs.size()) : -1;
  return count >= 0 ? count : static_cast<std::int32_t>(ports_in_use(node));
}

TFGRAPH_LITE_DEFINE std::int32_t OpSet::find_port(const Node& node, std::string_view argument) const {
  const Entry entry = look_up(node.op());
  const std::size_t index = entry.output_index(argument);
  return index == Entry::kNone ? -1 : ports_before(node, entry, index);
}

// The number of tensors in the first `index` output arguments, or -1 if that is unknown or past the limit.
TFGRAPH_LITE_DEFINE std::int32_t OpSet::ports_before(const Node& node, const Entry& entry, std::size_t index) const {
  if (!entry.has_list_before(index)) return index <= max_ports_ ? static_cast<std::int32_t>(index) : -1;
  const NodeView view = node.view();
  std::int64_t count = 0;
  for (std::size_t i = 0; i < index; ++i) {
    const std::int64_t size = detail::argument_size(view, *entry.def, entry.def->outputs[i]);
    if (size < 0 || size > max_ports_ - count) return -1;
    count += size;
  }
  return static_cast<std::int32_t>(count);
}

TFGRAPH_LITE_DEFINE std::uint32_t OpSet::ports_in_use(const Node& node) const {
  std::uint32_t count = 1;
  for (const Edge& use : node.consumers()) {
    if (use.port >= 0) count = std::max(count, std::min(static_cast<std::uint32_t>(use.port) + 1, max_ports_));
  }
  return count;
}

// Appends a dtype for each tensor of `arguments`. False if their number is unknown, or past both limits.
TFGRAPH_LITE_DEFINE bool OpSet::expand(const NodeView& node, const OpDef& op, Span<const ArgumentDef> arguments,
                                       std::vector<DType>& dtypes, std::size_t also_allowed) const {
  const std::size_t most = std::max<std::size_t>(max_ports_, also_allowed);
  for (const ArgumentDef& argument : arguments) {
    const auto add = [&](DType dtype, std::int64_t count) {
      if (count < 0 || static_cast<std::uint64_t>(count) > most - dtypes.size()) return false;
      dtypes.insert(dtypes.end(), static_cast<std::size_t>(count), argument.is_ref ? ref_dtype(dtype) : dtype);
      return true;
    };
    if (!argument.type_list_attr.empty()) {
      const Result<Repeated<DType>> list = detail::attr_or_default(node, op, argument.type_list_attr).as_dtypes();
      if (!list || !detail::all_of(*list, [&](DType dtype) { return add(dtype, 1); })) return false;
      continue;
    }
    const DType dtype = argument.type_attr.empty()
                            ? argument.dtype
                            : detail::attr_or_default(node, op, argument.type_attr).as_dtype().value_or(DType::invalid);
    if (!add(dtype, detail::argument_size(node, op, argument))) return false;
  }
  return true;
}

TFGRAPH_LITE_DEFINE std::int32_t detail::PortCache::find_port(const Node& node, std::string_view argument) const {
  const OpSet::Entry entry = ops_->look_up(node.op());
  const std::size_t index = entry.output_index(argument);
  if (index == OpSet::Entry::kNone) return -1;
  if (!entry.has_list_before(index)) return ops_->ports_before(node, entry, index);
  if (node.id() >= ends_.size()) ends_.resize(node.id() + std::size_t{1});
  std::int64_t& end = ends_[node.id()];
  if (end == 0) {
    ports_.resize(ports_.size() + entry.def->outputs.size(), kNotAsked);
    end = static_cast<std::int64_t>(ports_.size());
  }
  std::int64_t& port = ports_[static_cast<std::size_t>(end) - 1 - index];
  if (port == kNotAsked) port = ops_->ports_before(node, entry, index);
  return static_cast<std::int32_t>(port);
}

}  // namespace tfgraph_lite
