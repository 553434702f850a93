// A pass: folds a Mul by a constant into the kernel of the Conv2D before it.   fold_scale FROZEN.pb OUT.pb
#include <cstdio>

#include "tfgraph_lite/tfgraph_lite.hpp"

namespace tfg = tfgraph_lite;

static bool is_channels_last(const tfg::NodeRef& node) {
  return node.attr("data_format").as_string().value_or("") == "NHWC";
}

// Mul(BiasAdd(Conv2D(x, kernel), bias), factor)  ->  BiasAdd(Conv2D(x, kernel * factor), bias * factor)
// The BiasAdd may be absent.
static tfg::Result<tfg::Draft> fold_scales(const tfg::Draft& draft) {
  const tfg::MutableGraph graph(draft);
  for (const tfg::NodeRef& scale : graph.nodes_with_op("Mul")) {
    const tfg::NodeRef last = scale.input(0).node();
    const tfg::NodeRef conv = last.op() == "BiasAdd" ? last.input(0).node() : last;
    if (conv.op() != "Conv2D" || !is_channels_last(conv) || !is_channels_last(last)) continue;
    if (!graph.has_one_use(conv.output()) || !graph.has_one_use(last.output())) continue;
    const auto factor = constant_value(graph, scale.input(1));
    const auto kernel = graph.constant(conv.input(1)), bias = graph.constant(last.input(1));
    if (!factor || !kernel || !bias || kernel->shape().rank() != 4 || factor->shape().rank() > 4) continue;
    const std::int64_t count = factor->element_count();  // One for each output channel, or one for all.
    if (count != 1 && (count != kernel->shape()[3] || count != factor->shape().sizes().back())) continue;

    const tfg::Tensor factors = tfg::reshape(*factor, {count});
    conv.replace_input(1, tfg::multiply(*kernel, factors), "kernel");  // Computed as it is written.
    if (last != conv) last.replace_input(1, tfg::multiply(*bias, factors), "bias");
    scale.replace_with(last.output());
    std::printf("folded %s\n", tfg::printable(conv.name()).c_str());
  }
  graph.remove_unused();
  return graph.commit();
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: fold_scale FROZEN.pb OUT.pb\n", stderr);
    return 2;
  }
  const tfg::Result<tfg::Model> model = tfg::load(argv[1]);
  const tfg::Result<tfg::Draft> folded = model ? fold_scales(*model) : model.error();
  const tfg::Result<tfg::Warnings> saved = folded ? tfg::save(*folded, argv[2]) : folded.error();
  if (!saved) std::fprintf(stderr, "%s\n", to_string(saved.error()).c_str());
  return saved ? 0 : 2;
}
