#pragma once

#include <map>
#include <string>

#include "convert.hpp"
#include "mutable_graph.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

// What `optimize` and `export` share.
namespace binding {

/// What it raises passes through the library.
class PythonPass final : public tfg::Pass {
 public:
  explicit PythonPass(nb::handle function)
      : function_(nb::borrow(function)),
        name_(nb::str(nb::getattr(function, "__name__", nb::type_name(function.type()))).c_str()) {}

  std::string_view name() const override { return name_; }

  bool rewrite(const tfg::MutableGraph& graph, const tfg::NodeRef& node) override {
    const nb::object changed = call(function_, tfg::MutableGraph(graph), NodeRef{graph, node});
    if (!nb::isinstance<nb::bool_>(changed)) throw nb::type_error("a pass must return whether it changed the graph");
    return nb::cast<bool>(changed);
  }

 private:
  nb::object function_;
  std::string name_;
};

nb::object dict_of(const std::map<std::string, std::string>& entries, nb::object (*convert)(std::string_view));
nb::object state_record(const tfg::CarriedState& state);

}  // namespace binding
