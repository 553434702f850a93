#include "model.hpp"
#include "tfgraph_lite/stream/hosted/auto_stream.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"
#include "values.hpp"

namespace binding {
namespace {

nb::object type_only(const tfg::TensorView& view) { return to_python({view.dtype(), tfg::Shape(view.shape())}); }

struct CollectNodes : tfg::Visitor {
  void node(const tfg::NodeView& view) { add(view, nb::none()); }
  void begin_function() { function = text({}); }
  void function_name(std::string_view name) { function = text(name); }
  void function_node(const tfg::NodeView& view) { add(view, function); }

  void add(const tfg::NodeView& view, const nb::object& owner) {
    nodes.append(record("StreamedNode", {{"name", text(view.name())},
                                         {"op", text(view.op())},
                                         {"device", text(view.device())},
                                         {"inputs", list_of(view.inputs(), text)},
                                         {"attrs", to_python(tfg::unique_entries(view.attrs()), type_only)},
                                         {"function", owner}}));
  }

  nb::object function;
  nb::list nodes;
};

/// Appends to a list the nodes that each chunk completes.
class NodeStream {
 public:
  explicit NodeStream(const nb::list& nodes) { visitor_.nodes = nodes; }

  void feed(const nb::bytes& chunk) { must(stream_.feed(bytes_of(chunk))); }
  void finish() { must(stream_.finish()); }

 private:
  CollectNodes visitor_;
  tfg::AutoStream<CollectNodes> stream_{visitor_};
};

}  // namespace

void bind_stream(nb::module_& module) {
  nb::class_<NodeStream>(module, "NodeStream")
      .def(nb::init<const nb::list&>())
      .def("feed", &NodeStream::feed)
      .def("finish", &NodeStream::finish);
}

}  // namespace binding
