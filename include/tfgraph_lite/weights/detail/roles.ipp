#pragma once

#include <algorithm>
#include <cstddef>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/weights/detail/object_graph.hpp"
#include "tfgraph_lite/weights/roles.hpp"

namespace tfgraph_lite {

namespace detail {

/// What TensorFlow 1's optimizers call their variables and scopes, apart from a suffix such as `_1`.
inline constexpr std::string_view kOptimizerWords =
    "Adadelta Adagrad AdagradDA Adam AdamW Adamax ExponentialMovingAverage Ftrl Momentum Nadam ProximalAdagrad RMSProp "
    "RMSprop SGD adam_m adam_v beta1_power beta2_power";
/// The names of variables that count, carry a recurrent layer's state, or draw random numbers.
inline constexpr std::string_view kBookkeepingNames = "global_step rnn_state save_counter seed_generator_state";
/// The attributes under which Keras keeps metrics, random generators and recurrent states.
inline constexpr std::string_view kBookkeepingChildren =
    "_compile_loss _compile_metrics _loss_tracker _metrics _random_generator layer_metrics metrics states";

inline bool has_bookkeeping_name(std::string_view name) {
  return is_among(tail(name, name.rfind('/') + 1), kBookkeepingNames);
}

inline VariableRole role_by_key(std::string_view key) {
  if (has_bookkeeping_name(key)) return VariableRole::bookkeeping;
  for (std::string_view rest = key; !rest.empty();) {
    std::string_view word = next_part(rest, '/');
    const std::size_t last = word.find_last_not_of("0123456789");
    if (last != std::string_view::npos && word[last] == '_') word = head(word, last);
    if (is_among(word, kOptimizerWords)) return VariableRole::optimizer;
  }
  return VariableRole::parameter;
}

inline bool is_optimizer(const TrackedObject& object) {
  const bool counts_steps =
      object.has_child("_iterations") || object.has_child("iterations") || object.has_child("iter");
  return !object.slots.empty() ||
         (counts_steps && (object.has_child("_learning_rate") || object.has_child("learning_rate")));
}

/// The role of each object: the first in the enumeration's order that some path from the root gives it.
inline Array<VariableRole> object_roles(const Array<TrackedObject>& objects) {
  Array<VariableRole> roles(objects.size(), VariableRole::bookkeeping);
  std::vector<std::size_t> pending;
  const auto reach = [&](std::size_t id, VariableRole role) {
    if (role >= roles[id]) return;
    roles[id] = role;
    pending.push_back(id);
  };
  if (!objects.empty()) reach(0, VariableRole::parameter);
  while (!pending.empty()) {
    const std::size_t id = pending.back();
    pending.pop_back();
    const bool optimizes = is_optimizer(objects[id]);
    for (const std::size_t slot : objects[id].slots) reach(slot, VariableRole::optimizer);
    for (const ObjectChild& child : objects[id].children) {
      if (is_among(child.name, kBookkeepingChildren)) continue;
      const bool is_state = child.name == "optimizer" || (optimizes && child.name != "_trainable_variables");
      const bool is_copy = id == 0 && child.name == "_all_variables";
      reach(child.id, is_state ? VariableRole::optimizer : is_copy ? VariableRole::copy : roles[id]);
    }
  }
  return roles;
}

/// What may be a copy is one only if a parameter has its name and type.
inline void confirm_copies(Span<const Variable> variables, std::vector<VariableInfo>& infos) {
  KeyTable parameters;
  const auto identity = [&](std::size_t i) { return concat(to_string(variables[i].type), infos[i].name); };
  for (std::size_t i = 0; i < infos.size(); ++i) {
    if (infos[i].role == VariableRole::parameter) parameters.add(identity(i));
  }
  for (std::size_t i = 0; i < infos.size(); ++i) {
    if (infos[i].role == VariableRole::copy && !parameters.contains(identity(i)))
      infos[i].role = VariableRole::parameter;
  }
}

inline Result<std::string> read_encoded_objects(const Checkpoint& checkpoint, const Variable& variable) {
  const Result<Tensor> tensor = checkpoint.tensor(variable);
  Result<std::vector<std::string>> strings = tensor ? tensor->values<std::string>() : tensor.error();
  if (!strings) return with_path(strings.error(), checkpoint.path());
  if (strings->size() == 1 && verify_message(Cursor(strings->front()), MessageId::trackable_object_graph))
    return std::move(strings->front());
  return file_error(checkpoint.path(), Errc::bad_checkpoint, "the checkpoint's object graph is damaged");
}

}  // namespace detail

TFGRAPH_LITE_DEFINE std::string_view role_name(VariableRole role) {
  constexpr std::string_view kNames[] = {"parameter", "copy", "optimizer", "bookkeeping"};
  return kNames[static_cast<std::size_t>(role)];
}

TFGRAPH_LITE_DEFINE Result<std::vector<VariableInfo>> describe_variables(const Checkpoint& checkpoint) {
  const Span<const Variable> variables = checkpoint.variables();
  const Variable* const graph = checkpoint.find(detail::kObjectGraphKey);
  std::vector<VariableInfo> infos;
  for (const Variable& variable : variables) {
    infos.push_back({variable.key, graph != nullptr ? VariableRole::bookkeeping : detail::role_by_key(variable.key)});
  }
  if (graph == nullptr) return infos;
  const Result<std::string> encoded = detail::read_encoded_objects(checkpoint, *graph);
  if (!encoded) return encoded.error();
  const detail::Array<detail::TrackedObject> objects = detail::read_object_graph(detail::Cursor(*encoded));
  const detail::Array<VariableRole> roles = detail::object_roles(objects);
  for (std::size_t id = 0; id < objects.size(); ++id) {
    const Variable* const variable = objects[id].key.empty() ? nullptr : checkpoint.find(objects[id].key);
    if (variable == nullptr) continue;
    VariableInfo& info = infos[detail::distance(variables.data(), variable)];
    if (!objects[id].name.empty()) info.name = objects[id].name;
    info.role = detail::has_bookkeeping_name(info.name) ? VariableRole::bookkeeping : roles[id];
  }
  detail::confirm_copies(variables, infos);
  return infos;
}

TFGRAPH_LITE_DEFINE Result<ParameterCount> count_parameters(const Checkpoint& checkpoint) {
  const Result<std::vector<VariableInfo>> infos = describe_variables(checkpoint);
  if (!infos) return infos.error();
  ParameterCount total;
  for (std::size_t i = 0; i < infos->size(); ++i) {
    if ((*infos)[i].role != VariableRole::parameter) continue;
    const TensorType& type = checkpoint.variables()[i].type;
    const auto count = static_cast<std::uint64_t>(type.shape.element_count());
    ++total.tensors;
    total.elements += std::min(count, ~total.elements);
    total.bytes += std::min<std::uint64_t>(count * dtype_size(type.dtype), ~total.bytes);
  }
  return total;
}

}  // namespace tfgraph_lite
