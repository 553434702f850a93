#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/check.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"

// Tells the problems that edits made from those that the model came with.
namespace tfgraph_lite::detail {

/// What `check` finds in a workspace's base.
class OldProblems {
 public:
  OldProblems(const Workspace& space, const std::vector<Problem>& problems) : space_(space) {
    for (const Problem& problem : problems) {
      keys_.insert(key_of(problem, problem.function, problem.node));
      const BodyId body = problem.function.empty() ? kTopLevel : space.program.find(problem.function);
      if (body == kNoBody || problem.node.empty()) continue;
      if (const Result<OwnedGraph> graph = space.program.graph(body))
        op_keys_.insert(key_of(problem, {}, graph->find(problem.node).op()));
    }
  }

  /// A stored node must have had the problem itself. Any other may have taken it over from a node of the same op.
  bool has(const Problem& problem) const {
    const BodyId body_id = problem.function.empty() ? kTopLevel : space_.find_function(problem.function);
    const Overlay* body = body_id != kNoBody ? space_.bodies[body_id].get() : nullptr;
    const NodeId id = body != nullptr ? body->find(problem.node) : kNoNode;
    const std::string_view function = body != nullptr ? body->function.name() : std::string_view(problem.function);
    if (id == kNoNode) return keys_.contains(key_of(problem, function, problem.node));
    if (id < body->sink && !body->nodes[id].stored.empty())
      return keys_.contains(key_of(problem, function, body->index.node(id).name()));
    return op_keys_.contains(key_of(problem, {}, body->nodes[id].op->name));
  }

 private:
  // Other messages name nodes and give shapes, which an edit nearby may change.
  static std::string key_of(const Problem& problem, std::string_view function, std::string_view name) {
    const bool is_of_attr = problem.kind == ProblemKind::missing_attr || problem.kind == ProblemKind::bad_attr;
    return concat(problem_kind_name(problem.kind), '\0', function, '\0', name, '\0',
                  is_of_attr ? problem.message : std::string());
  }

  const Workspace& space_;
  KeyTable keys_, op_keys_;
};

/// The first problem of an edited model that its base lacks. Where the base is too large to check, so may the result
/// be.
inline Status refuse_new_problems(const Workspace& space, const Model& edited) {
  const Result<std::vector<Problem>> problems = check(edited);
  if (problems && problems->empty()) return {};
  const Result<std::vector<Problem>> before = check(space.model());
  if (!problems) return before ? problems.error() : Status();
  const OldProblems old(space, before.value_or({}));
  for (const Problem& problem : *problems) {
    if (old.has(problem)) continue;
    const Error error = with_node(make_error(Errc::bad_graph, problem.message), problem.node);
    return with_path(in_function(error, problem.function), space.model().path());
  }
  return {};
}

}  // namespace tfgraph_lite::detail
