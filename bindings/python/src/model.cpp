#include "model.hpp"

#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/ops/declaration.hpp"
#include "tfgraph_lite/rewrite/save.hpp"
#include "tfgraph_lite/weights/weights.hpp"
#include "values.hpp"

namespace binding {

tfg::Draft Model::draft() const {
  if (!state_->draft) state_->draft.emplace(skeleton());
  return *state_->draft;
}

tfg::Model Model::whole() const {
  if (!state_->draft || state_->draft->is_whole()) return skeleton();
  const tfg::Draft written = draft();
  tfg::LoadOptions options = skeleton().options();
  options.format = skeleton().format();
  options.needs_weights = true;
  return must(without_gil([&]() -> tfg::Result<tfg::Model> {
    tfg::Result<std::string> bytes = written.to_bytes();
    return bytes ? tfg::load(tfg::SharedBytes(*std::move(bytes)), options) : bytes.error();
  }));
}

tfg::Result<tfg::Tensor> Model::tensor(const tfg::TensorView& view) const {
  if (view.is_left_out()) return draft().tensor(view);
  return tfg::Tensor::from_view(view, std::make_shared<tfg::Model>(skeleton()), skeleton().limits());
}

tfg::Inference Model::inference(const std::string& function) const {
  if (const auto found = state_->inferred.find(function); found != state_->inferred.end()) return found->second;
  const auto infer = [&] {
    return function.empty() ? tfg::infer(skeleton()) : tfg::infer_function(skeleton(), function);
  };
  return state_->inferred.emplace(function, must(without_gil(infer))).first->second;
}

std::vector<tfg::OpDef> parse_ops(const std::vector<std::string>& declarations) {
  std::vector<tfg::OpDef> ops;
  ops.reserve(declarations.size());
  for (const std::string& declaration : declarations) ops.push_back(must(tfg::parse_op(declaration)));
  return ops;
}

namespace {

tfg::Limits limits_of(const nb::dict& given) {
  tfg::Limits limits;
  std::size_t taken = 0;
  std::string names;
  const auto take = [&](const char* name, auto& limit) {
    names += std::string(names.empty() ? "" : ", ") + name;
    if (!given.contains(name)) return;
    if (!nb::try_cast(given[name], limit)) raise_error(tfg::Errc::bad_argument, std::string(name) + " is out of range");
    ++taken;
  };
  take("max_depth", limits.max_depth);
  take("max_model_bytes", limits.max_model_bytes);
  take("max_nodes", limits.max_nodes);
  take("max_inlined_nodes", limits.max_inlined_nodes);
  take("max_ports", limits.max_ports);
  take("max_tensors", limits.max_tensors);
  take("max_tensor_bytes", limits.max_tensor_bytes);
  take("max_call_depth", limits.max_call_depth);
  take("max_definitions", limits.max_definitions);
  if (taken != given.size()) raise_error(tfg::Errc::bad_argument, "unknown limit; the limits are " + names);
  return limits;
}

tfg::SharedBytes share_bytes(const nb::bytes& bytes) {
  return tfg::SharedBytes(bytes_of(bytes), std::shared_ptr<PyObject>(bytes.inc_ref().ptr(), drop_reference));
}

nb::tuple load(const nb::bytes& source, bool is_path, bool maps, const std::optional<std::vector<std::string>>& tags,
               const std::vector<std::string>& custom_ops, const nb::dict& limits) {
  tfg::LoadOptions options;
  if (tags) options.tags = *tags;
  options.untagged = tags && tags->empty();
  options.custom_ops = parse_ops(custom_ops);
  options.limits = limits_of(limits);
  const tfg::SharedBytes bytes = share_bytes(source);
  const tfg::Model model = must(without_gil([&] {
    if (!is_path) return tfg::load(bytes, options);
    const std::string path(bytes.text());
    return maps ? tfg::load(path, options) : tfg::load_copy(path, options);
  }));
  return nb::make_tuple(Model(model), texts(model.warnings()));
}

nb::object save(const Model& model, const nb::bytes& path) {
  const tfg::Draft draft = model.draft();
  const std::string target = string_of(path);
  return texts(must(without_gil([&] { return tfg::save(draft, target); })));
}

nb::bytes to_bytes(const Model& model) {
  const tfg::Draft draft = model.draft();
  const std::string bytes = must(without_gil([&] { return draft.to_bytes(); }));
  return nb::bytes(bytes.data(), bytes.size());
}

nb::dict by_name(const std::vector<tfg::Weight>& listed, const tfg::WeightOptions& options, const tfg::Limits& limits) {
  const bool is_as_listed = !options.by_variable_name && !options.only_parameters;
  nb::dict all;
  for (const tfg::Weight& weight : is_as_listed ? listed : must(tfg::identify_weights(listed, options))) {
    const nb::object name = text(weight.name());
    if (all.contains(name)) raise_error(tfg::Errc::unsupported, "two weights are called '" + weight.name() + "'");
    all[name] = Tensor{weight.type(), weight.tensor(limits)};
  }
  return all;
}

nb::dict model_weights(const Model& model, bool by_variable_name, bool only_parameters) {
  const tfg::Model whole = model.whole();
  const tfg::Checkpoint checkpoint = must(without_gil([&] { return tfg::open_checkpoint(model.skeleton()); }));
  return by_name(must(without_gil([&] { return tfg::list_weights(whole, checkpoint); })),
                 {by_variable_name, only_parameters}, whole.limits());
}

nb::dict checkpoint_weights(const nb::bytes& path, bool by_variable_name, bool only_parameters) {
  const std::string prefix = string_of(path);
  const tfg::Checkpoint checkpoint = must(without_gil([&] { return tfg::open_checkpoint(prefix); }));
  return by_name(tfg::list_weights(checkpoint), {by_variable_name, only_parameters}, {});
}

std::string describe_model(const Model& self) {
  return "<Model: a " + std::string(format_name(self.skeleton().format())) + " of " +
         std::to_string(self.skeleton().graph().node_count()) + " nodes>";
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<Model> model(module, "Model", "A model that `load` read or a rewrite made. It never changes.");
  model
      .def_prop_ro(
          "format", [](const Model& self) { return format_name(self.skeleton().format()); },
          "'graphdef', 'metagraph' or 'saved_model'.")
      .def_prop_ro(
          "tags", [](const Model& self) { return list_of(self.skeleton().meta_graph().tags(), text); },
          "The tags of the meta graph that was picked.")
      .def_prop_ro(
          "function_names",
          [](const Model& self) {
            return list_of(self.skeleton().functions(),
                           [](const tfg::FunctionView& each) { return text(each.name()); });
          },
          "The functions of its library, in stored order.")
      .def("__bytes__", to_bytes, "The model in binary form.")
      .def("__repr__", describe_model)
      .def("_repr_svg_",
           [](const Model& self) { return call(from_package("tfgraph_lite._analyze", "picture"), &self); });
  bind_graph(model, module);

  module.def("load", load).def("save", save);
  module.def("model_weights", model_weights).def("checkpoint_weights", checkpoint_weights);
}

}  // namespace binding
