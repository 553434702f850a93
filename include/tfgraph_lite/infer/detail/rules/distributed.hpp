#pragma once

#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"

namespace tfgraph_lite::detail::inference {

/// Each replica gives a tensor of the same shape.
inline void replicated(Context& c) {
  Shape shape;
  for (Index i = 0; i < c.inputs(); ++i) shape = refined(shape, c.in(i));
  c.out_all(shape);
  c.hold(0, c.fact(0).contents);
}

inline void collective_gather(Context& c) {
  c.out(0, with_size(c.in(0), 0, c.inputs() == 1 ? at(c.in(0), 0) * c.integer("group_size") : kUnknown));
}

inline constexpr Rule kDistributedRules[] = {
    {"CollectiveAllToAllV2 CollectiveBcastSendV2 CollectivePermute CollectiveReduce CollectiveReduceV2 "
     "CollectiveReduceV3 CopyToMesh CrossReplicaSum NcclAllReduce NcclBroadcast Relayout RelayoutLike XlaSharding",
     unchanged},
    {"NcclReduce TPUReplicatedInput TPUReplicatedOutput", replicated},
    {"CollectiveBcastRecv CollectiveBcastSend", "-> @shape"},
    {"CollectiveBcastRecvV2", "-> $3"},
    {"CollectiveGather CollectiveGatherV2", collective_gather},
    {"TPUCompilationResult", "-> []"},
};

}  // namespace tfgraph_lite::detail::inference
