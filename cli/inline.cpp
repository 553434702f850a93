#include "tfgraph_lite/rewrite/inline.hpp"

#include "save_result.hpp"

namespace tfgraph {
namespace {

tfg::Result<int> run_inline(const Arguments& arguments) {
  if (const tfg::Status status = require_output(arguments); !status) return status.error();
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::needed);
  return model ? save_result(tfg::inline_calls(*model), arguments) : model.error();
}

const Registration kInline({
    "inline",
    "Replace calls with the bodies of their functions",
    "MODEL -o OUT",
    "tfgraph inline my_model/ -o inlined/",
    {kOutputFlag},
    run_inline,
});

}  // namespace
}  // namespace tfgraph
