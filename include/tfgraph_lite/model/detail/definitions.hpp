#pragma once

#include <cstdint>

#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/view/meta_graph.hpp"

namespace tfgraph_lite::detail {

/// Holds a meta graph and its function library to `Limits::max_definitions`, before any of them is decoded.
inline Status check_definitions(const MetaGraphView& meta_graph, const Cursor& library, std::uint64_t model_size,
                                const Limits& limits) {
  constexpr std::uint64_t kBytesEach = 32;
  std::uint64_t count = meta_graph.assets().count() + meta_graph.collection("saved_model_assets").anys().count();
  const auto add = [&](Cursor op) {
    ++count;
    for (Field field; op.next(field);) count += field.number() != pb::OpDef::name ? 1U : 0U;
  };
  for (const Cursor& function : repeated<Cursor>(library, pb::FunctionDefLibrary::function)) {
    add(function.message(pb::FunctionDef::signature));
  }
  const Cursor info = message_of(meta_graph).message(pb::MetaGraphDef::meta_info_def);
  for (const Cursor& op : repeated<Cursor>(info.message(pb::MetaGraphDefMetaInfoDef::stripped_op_list), pb::OpList::op))
    add(op);
  if (count <= limits.max_definitions + model_size / kBytesEach) return {};
  return make_error(Errc::too_large,
                    past_limit(concat("the model declares ", count, " functions, ops, arguments and assets in ",
                                      model_size, " bytes"),
                               "max_definitions", limits.max_definitions));
}

}  // namespace tfgraph_lite::detail
