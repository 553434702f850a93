#include <string>
#include <vector>

#include "save_result.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"
#include "tfgraph_lite/rewrite/portable.hpp"

namespace tfgraph {
namespace {

tfg::Result<int> run_convert(const Arguments& arguments) {
  const std::vector<std::string> collections = arguments.values("keep-collection");
  if (arguments.has("graph-only") && !collections.empty()) {
    return usage_error("--graph-only drops every collection, so it cannot go with --keep-collection");
  }
  if (const tfg::Status status = require_output(arguments); !status) return status.error();
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::needed);
  if (!model) return model.error();
  if (arguments.has("graph-only")) {
    if (const tfg::Status status = protect_container(*model, arguments); !status) return status.error();
  }
  for (const std::string& key : collections) {
    if (const auto found = model->collection_named(key); !found) return found.error();
  }
  tfg::Result<tfg::Draft> draft = tfg::Draft(*model);
  if (!collections.empty()) draft = tfg::keep_collections(*draft, collections);
  if (draft && arguments.has("graph-only")) draft = tfg::graph_only(*draft);
  if (draft && arguments.has("add-shapes")) draft = tfg::annotate(*draft);
  if (draft && arguments.has("clear-devices")) draft = tfg::clear_devices(*draft);
  if (draft && arguments.has("strip-default-attrs")) draft = tfg::strip_default_attrs(*draft);
  return save_result(draft, arguments);
}

const Registration kConvert({
    "convert",
    "Convert between binary and text, take out the graph, record shapes, or suit an older runtime",
    "MODEL -o OUT [flags]",
    "tfgraph convert model.pb -o model.pbtxt",
    {
        {"graph-only", nullptr, "Write the GraphDef alone"},
        {"add-shapes", nullptr, "Record each node's inferred shapes as _output_shapes"},
        {"clear-devices", nullptr, "Take the device from every node, so that the model loads anywhere"},
        {"strip-default-attrs", nullptr, "Leave out attrs that have their defaults, which older runtimes may not know"},
        {"keep-collection", "NAME", "Drop every collection but this; may be repeated"},
        kOutputFlag,
    },
    run_convert,
});

}  // namespace
}  // namespace tfgraph
