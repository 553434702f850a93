#pragma once

#include <memory>
#include <optional>
#include <string>

#include "convert.hpp"
#include "tfgraph_lite/analyze/support.hpp"
#include "tfgraph_lite/infer/inference.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"

namespace binding {

/// Python's `Model`: one that was loaded, or the draft that a rewrite gave. Use it only with the GIL held, and hand
/// copies of what it gives to a call that lets go of that.
class Model {
 public:
  explicit Model(const tfg::Model& loaded) : state_(std::make_shared<State>(State{loaded, {}, {}})) {}
  explicit Model(const tfg::Draft& draft) : state_(std::make_shared<State>(State{draft.skeleton(), draft, {}})) {}

  /// After a rewrite, this lacks the values of large tensors.
  const tfg::Model& skeleton() const { return state_->skeleton; }
  tfg::Draft draft() const;
  /// The model with all of its values, which after a rewrite is a copy in memory.
  tfg::Model whole() const;
  tfg::Result<tfg::Tensor> tensor(const tfg::TensorView& view) const;
  /// Of a function, or of the top level for an empty name. Each is inferred once.
  tfg::Inference inference(const std::string& function) const;

 private:
  struct State {
    tfg::Model skeleton;
    std::optional<tfg::Draft> draft;
    std::map<std::string, tfg::Inference> inferred;
  };

  std::shared_ptr<State> state_;
};

std::vector<tfg::OpDef> parse_ops(const std::vector<std::string>& declarations);
/// None for a part with no nodes.
nb::object part_record(const tfg::SupportedPart& part, bool is_after_optimize);

void bind_graph(nb::class_<Model>& model, nb::module_& module);
void bind_model(nb::module_& module);
void bind_stream(nb::module_& module);
void bind_analyses(nb::module_& module);
void bind_mutable_graph(nb::module_& module);
void bind_rewrites(nb::module_& module);
void bind_export(nb::module_& module);

}  // namespace binding
