#pragma once

#include "tfgraph_lite/infer/detail/rules/slicing.hpp"
#include "tfgraph_lite/infer/detail/rules/sources.hpp"

namespace tfgraph_lite::detail::inference {

/// The first Variable op writes an unknown shape as it does a scalar's.
inline void legacy_variable(Context& c) {
  if (rank_of(c.shape_attr("shape")) != 0) c.out(0, c.shape_attr("shape"));
}

inline void variable_handle(Context& c) {
  c.out(0, Shape::scalar());
  c.hold(0, holding({{c.dtype("dtype"), c.shape_attr("shape")}}));
}

/// An argument of a graph that was made from a function's body may record what its handle holds.
inline void argument(Context& c) {
  const Result<Repeated<DType>> dtypes = c.stated_attr("_handle_dtypes").as_dtypes();
  if (!dtypes || !c.environment().trusts_records || c.result(0).type.dtype != DType::resource) return;
  const std::vector<Shape> shapes = c.shapes("_handle_shapes");
  if (shapes.size() == 1) c.hold(0, holding({{dtypes->front(), shapes[0]}}));
}

inline void read_variables(Context& c) {
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, held_shape(c.fact(port)));
}

inline void variable_shape(Context& c) { output_shape_of(c, 0, held_shape(c.fact(0))); }

inline void resource_gather(Context& c) { c.out(0, gathered_shape(c, held_shape(c.fact(0)), c.integer("batch_dims"))); }
inline void resource_gather_nd(Context& c) { c.out(0, gathered_nd_shape(c, held_shape(c.fact(0)))); }

inline void assign(Context& c) { c.out(0, c.flag("validate_shape") ? c.same(c.in(0), c.in(1)) : c.in(1)); }

inline void update_resource(Context& c) { c.same(held_shape(c.fact(0)), c.in(1)); }

inline constexpr Rule kVariableRules[] = {
    {"Variable", legacy_variable},
    {"TemporaryVariable VariableV2", "-> @shape"},
    {"_Arg", argument},
    {"VarHandleOp", variable_handle},
    {"ReadVariableOp _ReadVariablesOp", read_variables},
    {"VariableShape", variable_shape},
    {"ResourceGather", resource_gather},
    {"ResourceGatherNd", resource_gather_nd},
    {"Assign", assign},
    {"AssignAdd AssignSub", "A A -> A"},
    {"AssignAddVariableOp AssignSubVariableOp AssignVariableOp", update_resource},
    {"DestroyTemporaryVariable ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul ScatterNdAdd ScatterNdMax "
     "ScatterNdMin ScatterNdSub ScatterNdUpdate ScatterSub ScatterUpdate",
     unchanged},
    {"AccumulatorNumAccumulated CountUpTo IsVariableInitialized MutexLock MutexV2 ResourceAccumulatorNumAccumulated "
     "ResourceCountUpTo VarIsInitializedOp",
     "-> []"},
    {"ConditionalAccumulator ResourceConditionalAccumulator SparseConditionalAccumulator", "-> [2]"},
    // An optimizer's slots and dense gradient have the variable's shape.
    {"ApplyGradientDescent", "A [] A -> A"},
    {"ApplyProximalGradientDescent", "A [] [] [] A -> A"},
    {"ApplyAdagrad ApplyMomentum", "A A [] A -> A"},
    {"ApplyAdagradV2", "A A [] [] A -> A"},
    {"ApplyProximalAdagrad", "A A [] [] [] A -> A"},
    {"ApplyAddSign ApplyPowerSign", "A A [] [] [] [] A -> A"},
    {"ApplyAdagradDA ApplyFtrl ApplyFtrlV2", "A A A A -> A"},
    {"ApplyAdadelta", "A A A [] [] [] A -> A"},
    {"ApplyRMSProp", "A A A [] [] [] [] A -> A"},
    {"ApplyAdaMax", "A A A [] [] [] [] [] A -> A"},
    {"ApplyAdam", "A A A [] [] [] [] [] [] A -> A"},
    {"ApplyCenteredRMSProp", "A A A A [] [] [] [] A -> A"},
    {"SparseApplyProximalGradientDescent", "[n,A] [] [] [] [?,A] -> [n,A]"},
    {"SparseApplyAdagrad SparseApplyAdagradV2 SparseApplyMomentum SparseApplyProximalAdagrad", "A A -> A"},
    {"SparseApplyAdadelta SparseApplyAdagradDA SparseApplyCenteredRMSProp SparseApplyFtrl SparseApplyFtrlV2 "
     "SparseApplyRMSProp",
     "A A A -> A"},
};

}  // namespace tfgraph_lite::detail::inference
