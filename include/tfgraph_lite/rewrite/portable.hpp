#pragma once

#include "tfgraph_lite/rewrite/draft.hpp"

namespace tfgraph_lite {

/// Takes the device from every node, in functions too, and from every saved variable and resource, so that the model
/// loads on a machine that lacks those.
Result<Draft> clear_devices(const Draft& draft);

/// Leaves out each attr of TensorFlow's own ops that has its default value, in functions too, so that a runtime from
/// before that attr can load the model. A meta graph records that this was done.
Result<Draft> strip_default_attrs(const Draft& draft);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/portable.ipp"
#endif
