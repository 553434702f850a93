#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/freezer.hpp"
#include "tfgraph_lite/rewrite/detail/importable.hpp"
#include "tfgraph_lite/rewrite/freeze.hpp"

namespace tfgraph_lite {
namespace detail {

/// What an attempt to freeze found out, whether or not it failed.
struct FreezeFindings {
  std::vector<std::string> flags;  ///< Where it failed for a write, the boolean inputs that are in use.
};

inline Result<Frozen> freeze_graph(const Draft& draft, const Draft& bare, const FreezeOptions& options,
                                   FreezeFindings& findings) {
  constexpr int kMostAttempts = 8;
  std::map<std::string, std::size_t> written;
  for (int attempt = 1;; ++attempt) {
    Freezer freezer(draft, bare, options, written);
    Result<Frozen> frozen = freezer.run();
    findings = {freezer.flags()};
    if (frozen || !freezer.must_retry() || attempt == kMostAttempts) return frozen;
  }
}

/// Tries the few ways to fix boolean inputs, and adds the first that would freeze to the error.
inline Error suggest_setting(const Error& error, const Draft& draft, const Draft& bare, const FreezeOptions& options,
                             const std::vector<std::string>& flags) {
  constexpr std::size_t kMostFlags = 3;
  const std::size_t singles = flags.size() > 1 ? std::min(flags.size(), kMostFlags) : 0;
  for (const char* value : {"false", "true"}) {
    for (std::size_t choice = 0; choice <= singles && !flags.empty(); ++choice) {  // Each alone, and then all.
      FreezeOptions tried = options;
      std::string advice;
      for (std::size_t flag = 0; flag < flags.size(); ++flag) {
        if (choice != singles && flag != choice) continue;
        tried.values[flags[flag]] = value;
        advice += concat(" --set ", flags[flag], '=', value);
      }
      if (FreezeFindings unused; freeze_graph(draft, bare, tried, unused))
        return with_cause(error, concat(error.cause(), ", or rule the write out with", advice));
    }
  }
  return error;
}

/// Refuses a graph whose shapes no longer fit, even where TensorFlow's import could not tell.
inline Status check_shapes(const Model& frozen) {
  const Result<Inference> inferred = infer(frozen);
  if (!inferred) return inferred.error();
  if (misfits_of(*inferred).empty()) return {};
  const ShapeMismatch& first = misfits_of(*inferred)[0];
  return with_node(
      make_error(Errc::bad_argument, first.message, "; the model cannot take the shapes or values that were given"),
      frozen.graph().node(first.node).name());
}

inline Result<Frozen> freeze_model(const Draft& draft, const FreezeOptions& options) {
  const Result<Draft> bare = graph_only(draft);
  if (!bare) return bare.error();
  FreezeFindings findings;
  Result<Frozen> frozen = freeze_graph(draft, *bare, options, findings);
  if (!frozen) return suggest_setting(frozen.error(), draft, *bare, options, findings.flags);
  Result<Draft> annotated = splice_graph(frozen->draft, [](Splicer& graph) {
    while (graph.next(pb::GraphDef::debug_info)) graph.drop();  // It is of the old nodes.
  });
  if (annotated && !(options.inputs.empty() && options.values.empty())) {
    if (Status status = check_shapes(annotated->skeleton()); !status) return status.error();
  }
  if (annotated) annotated = annotate_importable(*annotated, draft.skeleton());
  if (!annotated) return annotated.error();
  frozen->draft = *annotated;
  return frozen;
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Frozen> freeze(const Draft& draft, const FreezeOptions& options) {
  Result<Frozen> frozen = detail::freeze_model(draft, options);
  return frozen ? std::move(frozen) : with_path(frozen.error(), draft.skeleton().path());
}

}  // namespace tfgraph_lite
