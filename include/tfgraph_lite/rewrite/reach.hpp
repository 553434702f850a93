#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite::detail {

/// Names that lead to other names, and those that have been reached so far.
class NameReach {
 public:
  /// Links must all be made before the first `reach`.
  void link(std::string_view from, std::string_view to) { links_[from].targets.push_back(to); }

  void reach(std::string_view root) {
    for (std::vector<std::string_view> pending = {root}; !pending.empty();) {
      Links& links = links_[pending.back()];
      pending.pop_back();
      if (!links.is_reached) pending.insert(pending.end(), links.targets.begin(), links.targets.end());
      links.is_reached = true;
    }
  }

  bool has(std::string_view name) const {
    const auto found = links_.find(name);
    return found != links_.end() && found->second.is_reached;
  }

 private:
  struct Links {
    std::vector<std::string_view> targets;
    bool is_reached = false;
  };

  std::map<std::string_view, Links> links_;
};

/// What a node can make TensorFlow call: the functions that its op and attrs name, and the name under which its
/// gradient is registered. Names of no function are among them.
inline std::vector<std::string_view> callees_of(const Draft& draft, const NodeView& node) {
  std::vector<std::string_view> names = NameList::of(draft, node.message(), MessageId::node_def, NameKind::function);
  if (const Result<std::string_view> gradient = node.attr("_gradient_op_type").as_string()) names.push_back(*gradient);
  return names;
}

/// Calls `link(user, used)` wherever one function of the library needs another: to call it, as its gradient, or as
/// another implementation of the same interface. Registered gradients and interfaces stand in between, by name.
template <class Link>
void for_each_function_link(const Draft& draft, const Link& link) {
  for (const FunctionView& function : draft.outline().functions()) {
    const std::string_view name = function.name();
    for (const NodeView& node : function.nodes()) {
      for (const std::string_view callee : callees_of(draft, node)) link(name, callee);
    }
    for (const AttrView& attr : function.attrs()) {
      for (const std::string_view callee :
           NameList::of(draft, attr.message(), MessageId::attr_value, NameKind::function)) {
        link(name, callee);
      }
    }
    if (const Result<std::string_view> api = function.attr("api_implements").as_string()) {
      link(name, *api);
      link(*api, name);
    }
  }
  const Cursor library = draft.outline().meta_graph().graph().message().message(pb::GraphDef::library);
  for (const Cursor& gradient : repeated<Cursor>(library, pb::FunctionDefLibrary::gradient)) {
    link(gradient.text(pb::GradientDef::function_name), gradient.text(pb::GradientDef::gradient_func));
  }
  for (const Cursor& gradient : repeated<Cursor>(library, pb::FunctionDefLibrary::registered_gradients)) {
    link(gradient.text(pb::RegisteredGradient::registered_op_type),
         gradient.text(pb::RegisteredGradient::gradient_func));
  }
}

}  // namespace tfgraph_lite::detail
