#include <string>

#include "freezing.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace tfgraph {
namespace {

void print_frozen(const tfg::Frozen& frozen, bool as_json) {
  if (as_json) {
    Json json;
    add_how_to_run(json.begin_object(), frozen);
    json.end_object().print_line();
    return;
  }
  print(concat("Froze ", counted(frozen.variable_count, "variable"), " into a graph of ",
               counted(frozen.draft.skeleton().graph().node_count(), "node"), ", ", readable_size(frozen.draft.size()),
               '\n'));
  print_how_to_run(frozen);
}

tfg::Result<int> run_freeze(const Arguments& arguments) {
  const tfg::Result<FreezeRequest> request = read_freeze_request(arguments);
  if (!request) return request.error();
  const tfg::Result<tfg::Frozen> frozen =
      with_progress("freezing", [&] { return tfg::freeze(request->model, request->options); });
  if (!frozen) return frozen.error();
  if (tfg::Result<int> saved = save_frozen(*frozen, arguments); !saved) return saved;
  for (const std::string& warning : frozen->warnings) warn(warning);
  if (arguments.value("o") != "-") print_frozen(*frozen, arguments.has("json"));
  return kDone;
}

const Registration kFreeze({
    "freeze",
    "Make one self-contained GraphDef, with variables as constants",
    "MODEL [[--signature KEY] [--output NAME]... | --function NAME] -o OUT [flags]",
    "tfgraph freeze my_model/ --set is_training=false -o frozen.pb",
    freezing_flags(),
    run_freeze,
});

}  // namespace
}  // namespace tfgraph
