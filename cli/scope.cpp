#include "tfgraph_lite/rewrite/scope.hpp"

#include "save_result.hpp"

namespace tfgraph {
namespace {

tfg::Result<int> run_scope(const Arguments& arguments) {
  if (!arguments.has("prefix")) return usage_error("name the scope, with --prefix P");
  if (const tfg::Status status = require_output(arguments); !status) return status.error();
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::needed);
  if (!model) return model.error();
  const auto rewrite = arguments.has("shared-names-only") ? tfg::scope_shared_names : tfg::scope;
  return save_result(rewrite(*model, arguments.value("prefix")), arguments);
}

const Registration kScope({
    "scope",
    "Move the graph under a name scope",
    "MODEL --prefix P [--shared-names-only] -o OUT",
    "tfgraph scope model.pb --prefix left -o left.pb",
    {
        {"prefix", "P", "The scope, such as tower_0 or outer/inner"},
        {"shared-names-only", nullptr, "Prefix only the shared_name attrs, which TensorFlow's importer leaves alone"},
        kOutputFlag,
    },
    run_scope,
});

}  // namespace
}  // namespace tfgraph
