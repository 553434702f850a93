#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/canonical.hpp"
#include "tfgraph_lite/analyze/detail/check/problem_list.hpp"
#include "tfgraph_lite/model/program.hpp"

// What TensorFlow asks of a file before it looks at any node: its versions, and a library that names each thing once.
namespace tfgraph_lite::detail {

inline void check_versions(const Model& model, const ProblemList& list) {
  constexpr std::int32_t kConsumer = 2129;
  constexpr std::string_view kWho = "TensorFlow 2.19 reads GraphDef version 2129";
  const Versions& versions = model.versions();
  if (versions.producer < 0) list.add(ProblemKind::bad_version, {}, "the producer's version is ", versions.producer);
  if (versions.min_consumer > kConsumer) {
    list.add(ProblemKind::bad_version, {}, kWho, ", but the graph needs ", versions.min_consumer, " or later");
  }
  const Cursor stated = message_of(model.meta_graph().graph()).message(pb::GraphDef::versions);
  for (const std::int32_t refused : repeated<std::int32_t>(stated, pb::VersionDef::bad_consumers)) {
    if (refused == kConsumer) return list.add(ProblemKind::bad_version, {}, kWho, ", which the graph rules out");
  }
}

/// Equal for two functions that differ only in encoding and in the order of their nodes.
inline std::uint64_t digest_of_definition(const Program& program, const FunctionView& function) {
  const auto add_attrs = [](Digest& digest, const Repeated<AttrView>& attrs) {
    for (const AttrView& attr : unique_entries(attrs)) digest.add(attr.key()).add(CanonicalAttr::of(attr));
  };
  Digest whole;
  for (const Repeated<ArgumentView>& arguments : {function.inputs(), function.outputs()}) {
    for (const ArgumentView& one : arguments) whole.add(one.name()).add(static_cast<std::uint64_t>(one.dtype()));
    whole.add("");
  }
  for (const Repeated<ReturnView>& returns : {function.returns(), function.control_returns()}) {
    for (const ReturnView& one : unique_entries(returns)) whole.add(one.key()).add(one.source());
  }
  add_attrs(whole, function.attrs());
  for (const NodeView& node : function.nodes()) {
    Digest digest;
    digest.add(node.name()).add(node.op()).add(node.device());
    for (const std::string_view input : node.inputs()) digest.add(input);
    for (const Call& call : program.calls(node)) digest.add(call.function);
    add_attrs(digest, node.attrs());
    whole.value += digest.value;
  }
  return whole.value;
}

inline void check_function_names(const Program& program, std::vector<Problem>& problems) {
  std::vector<std::uint64_t> digests(program.body_count());
  for (BodyId body = 1; body < program.body_count(); ++body) {
    const FunctionView function = program.function(body);
    const ProblemList list{problems, function.name()};
    if (program.ops().origin(list.function) == OpOrigin::builtin) {
      list.add(ProblemKind::duplicate_function, {}, "one of TensorFlow's ops has this name");
    }
    const BodyId first = program.find(list.function);
    if (first == body) continue;
    if (digests[first] == 0) digests[first] = digest_of_definition(program, program.function(first));
    if (digests[first] == digest_of_definition(program, function)) continue;
    list.add(ProblemKind::duplicate_function, {}, "an earlier function has this name, and another definition");
  }
}

inline void check_gradients(const Program& program, std::vector<Problem>& problems) {
  if (program.body_count() == 1) return;  // The importer then ignores them.
  std::vector<BodyId> gradient_of(program.body_count(), kNoBody);
  const Cursor library = message_of(program.meta_graph().graph()).message(pb::GraphDef::library);
  for (const Cursor& entry : repeated<Cursor>(library, pb::FunctionDefLibrary::gradient)) {
    const ProblemList list{problems, entry.text(pb::GradientDef::function_name)};
    const std::string_view name = entry.text(pb::GradientDef::gradient_func);
    const BodyId function = program.find(list.function);
    const BodyId gradient = program.find(name);
    if (function == kNoBody) {
      list.add(ProblemKind::bad_gradient, {}, "it is given a gradient, but the library lacks it");
    } else if (gradient == kNoBody) {
      list.add(ProblemKind::bad_gradient, {}, "the library lacks its gradient, ", in_quotes(name));
    } else if (gradient_of[function] != kNoBody && gradient_of[function] != gradient) {
      list.add(ProblemKind::bad_gradient, {}, "it is given a second gradient, ", in_quotes(name));
    } else {
      gradient_of[function] = gradient;
    }
  }
  for (BodyId body = 1; body < gradient_of.size(); ++body) {
    if (gradient_of[body] == kNoBody && program.find(program.function(body).name()) == body) return;
  }
  ProblemList{problems, {}}.add(ProblemKind::bad_gradient, {}, "every function has a gradient, so they form a cycle");
}

}  // namespace tfgraph_lite::detail
