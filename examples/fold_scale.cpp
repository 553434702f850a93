// A pass: folds a Mul by a constant into the kernel of the Conv2D before it.   fold_scale FROZEN.pb OUT.pb
#include <cstdio>
#include <optional>

#include "tfgraph_lite/tfgraph_lite.hpp"

namespace tfg = tfgraph_lite;

// Whether a factor has one number for each output channel of an NHWC convolution, or one for all of them.
static bool is_per_channel(const tfg::Shape& factor, const tfg::Shape& kernel) {
  const std::int64_t last = factor.rank() == 0 ? 1 : factor.sizes().back();
  return kernel.rank() == 4 && factor.rank() <= 4 && factor.element_count() == last && (last == 1 || last == kernel[3]);
}

// Mul(Conv2D(x, kernel), factor)  ->  Conv2D(x, kernel * factor)
static tfg::Result<tfg::Draft> fold_scales(const tfg::Draft& draft) {
  const tfg::MutableGraph graph(draft);
  for (const tfg::NodeRef& scale : graph.nodes_with_op("Mul")) {
    const tfg::NodeRef conv = scale.input(0).node();
    if (conv.op() != "Conv2D" || conv.attr("data_format").as_string().value_or("") != "NHWC") continue;
    const std::optional<tfg::Tensor> factor = graph.constant(scale.input(1)), kernel = graph.constant(conv.input(1));
    if (!factor || !kernel || !graph.has_one_use(conv.output())) continue;
    if (!is_per_channel(factor->shape(), kernel->shape())) continue;

    conv.set_input(1, graph.add_constant(tfg::multiply(*kernel, *factor), "scaled"));  // Computed as it is written.
    graph.replace_uses(scale.output(), conv.output());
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
