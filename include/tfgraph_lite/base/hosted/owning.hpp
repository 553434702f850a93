#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

namespace tfgraph_lite {

/// A view or range that keeps alive what it points into, and so do those that are taken from it. A temporary owner
/// gives these, so that `for (auto node : load(path)->graph().nodes())` is safe. It converts to the plain `View`, which
/// does not keep anything alive.
template <class View>
class Owning : public View {
 public:
  Owning() = default;
  Owning(View plain, std::shared_ptr<const void> owner = nullptr) : View(std::move(plain)), owner_(std::move(owner)) {}

  /// For `Result`, whose `->` gives this.
  const Owning* operator->() const { return this; }

  // Each is as in `View`, if that has it.
  auto arguments() const { return keep(View::arguments()); }
  auto assets() const { return keep(View::assets()); }
  auto attrs() const { return keep(View::attrs()); }
  auto collections() const { return keep(View::collections()); }
  auto default_meta_graph() const { return keep(View::default_meta_graph()); }
  auto duplicate_nodes() const { return keep(View::duplicate_nodes()); }
  auto functions() const { return keep(View::functions()); }
  auto graph() const { return keep(View::graph()); }
  auto inputs() const { return keep(View::inputs()); }
  auto meta_graphs() const { return keep(View::meta_graphs()); }
  auto nodes() const { return keep(View::nodes()); }
  auto nodes_with_unresolved_inputs() const { return keep(View::nodes_with_unresolved_inputs()); }
  auto signatures() const { return keep(View::signatures()); }
  auto tags() const { return keep(View::tags()); }
  auto view() const { return keep(View::view()); }
  auto collection(std::string_view key) const { return keep(View::collection(key)); }
  auto find(std::string_view name) const { return keep(View::find(name)); }
  auto nodes_with_op(std::string_view op) const { return keep(View::nodes_with_op(op)); }
  auto nodes_with_op_containing(std::string_view text) const { return keep(View::nodes_with_op_containing(text)); }
  auto producers(std::string_view name) const { return keep(View::producers(name)); }
  auto node(std::uint32_t id) const { return keep(View::node(id)); }
  template <class... Which>
  auto consumers(const Which&... which) const {
    return keep(View::consumers(which...));
  }

 private:
  template <class Part>
  Owning<Part> keep(Part part) const {
    return {std::move(part), owner_};
  }

  std::shared_ptr<const void> owner_;
};

}  // namespace tfgraph_lite
