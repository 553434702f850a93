#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"

namespace tfgraph_lite::detail {

/// Makes a plain function of one that has attrs or lists: its placeholders are filled in from a call's attrs, and each
/// tensor of a list becomes an argument, a result or an input of its own.
class Instantiation {
 public:
  Instantiation(const Draft& draft, const FunctionView& function, const OpDef& signature,
                const std::vector<AttrView>& given)
      : draft_(draft), function_(function), signature_(signature), room_(draft.skeleton().limits().max_inlined_nodes) {
    for (const AttrDef& def : signature_.attrs) {
      if (def.encoded_default) bindings_[def.name] = def.default_value();
    }
    for (const AttrView& attr : given) bindings_[attr.key()] = attr;
    for (const NodeView& node : function.nodes()) nodes_.emplace(node.name(), node);
  }

  /// The `FunctionDef`, or the first fault.
  Patchwork run() {
    using Fields = pb::FunctionDef;
    Encoder signature;
    Patchwork out;
    signature.sized(pb::OpDef::name, function_.name());
    for (const ArgumentDef& argument : signature_.inputs)
      arguments_[argument.name] = declare(argument, pb::OpDef::input_arg, signature);
    Table<std::string_view> sources;
    for (const ReturnView& entry : function_.returns()) sources[entry.key()] = entry.source();
    for (const ArgumentDef& result : signature_.outputs) {
      const std::vector<std::string> names = declare(result, pb::OpDef::output_arg, signature);
      const std::vector<std::string> tensors = expand(sources[result.name]);
      if (tensors.size() != names.size())
        fail(Errc::bad_graph, " returns ", tensors.size(), " tensors for ", in_quotes(result.name), ", which has ",
             names.size());
      for (std::size_t place = 0; place < names.size() && status_; ++place)
        out.entry(Fields::ret, names[place], tensors[place]);
    }
    out.sized(Fields::signature, signature.varint(pb::OpDef::is_stateful, signature_.is_stateful ? 1 : 0).bytes());
    for (const ReturnView& entry : function_.control_returns())
      out.entry(Fields::control_ret, entry.key(), entry.source());
    for (const NodeView& node : function_.nodes()) out.sized(Fields::node_def, instantiate(node));
    return status_ ? out : Patchwork(status_.error());
  }

 private:
  template <class... Parts>
  void fail(Errc code, const Parts&... parts) {
    if (status_) status_ = function_error(code, function_.name(), parts...);
  }

  bool take_room(std::int64_t amount) {
    if (amount < 0) fail(Errc::bad_graph, " has a list whose length its call does not give");
    if ((room_ -= amount) < 0)
      fail(Errc::too_large, ": ",
           past_limit("its lists expand to more tensors", "max_inlined_nodes",
                      draft_.skeleton().limits().max_inlined_nodes));
    return static_cast<bool>(status_);
  }

  AttrView bound(std::string_view name) const {
    const AttrView* found = bindings_.find(name);
    return found == nullptr ? AttrView() : *found;
  }

  AttrView resolved(const AttrView& attr) const {
    const Result<std::string_view> name = attr.as_placeholder();
    return name && bound(*name).exists() ? bound(*name) : attr;
  }

  // Adds an argument for each tensor of one, and gives their names.
  std::vector<std::string> declare(const ArgumentDef& argument, std::uint32_t number, Encoder& signature) {
    std::vector<DType> dtypes;
    if (!argument.type_list_attr.empty()) {
      const Result<Repeated<DType>> list = bound(argument.type_list_attr).as_dtypes();
      if (take_room(list ? static_cast<std::int64_t>(list->count()) : -1)) dtypes.assign(list->begin(), list->end());
    } else {
      const Result<DType> dtype = argument.type_attr.empty() ? argument.dtype : bound(argument.type_attr).as_dtype();
      if (!dtype) fail(Errc::bad_graph, " is given no dtype for ", in_quotes(argument.type_attr));
      const std::int64_t count = argument.is_list() ? bound(argument.number_attr).as_int().value_or(-1) : 1;
      if (take_room(count)) dtypes.assign(static_cast<std::size_t>(count), *dtype);
    }
    std::vector<std::string> names;
    for (const DType dtype : dtypes) {
      names.push_back(argument.is_list() ? concat(argument.name, "_item_", names.size()) : argument.name);
      if (argument.is_list() && (nodes_.contains(names.back()) || arguments_.contains(names.back()))) {
        fail(Errc::unsupported, " already uses the name ", in_quotes(names.back()));
      }
      signature.sized(number, encode_argument(names.back(), dtype));
    }
    return names;
  }

  // How many tensors `node:output` is.
  std::int64_t size_of(const NodeView& node, std::string_view output) {
    const OpSet& ops = draft_.skeleton().ops();
    const OpDef* def = ops.find(node.op());
    if (def == nullptr) {
      fail(Errc::unsupported, " reads all of ", in_quotes(concat(node.name(), ':', output)),
           ", and only the definition of ", in_quotes(node.op()),
           " tells how many tensors that is; declare the op with ", option_names().custom_ops);
    }
    for (std::size_t index = 0; def != nullptr && index < def->outputs.size(); ++index) {
      const ArgumentDef& argument = def->outputs[index];
      if (argument.name != output || !argument.is_list()) continue;
      if (argument.type_list_attr.empty()) return resolved(ops.attr(node, argument.number_attr)).as_int().value_or(-1);
      const Result<Repeated<DType>> list = resolved(ops.attr(node, argument.type_list_attr)).as_dtypes();
      return list ? static_cast<std::int64_t>(list->count()) : -1;
    }
    return 1;
  }

  std::vector<std::string> expand(std::string_view input) {
    const InputName parts = parse_function_input(input);
    const bool has_index = parse_input(input).node != input && parts.port != kControlPort;
    std::vector<std::string> all;
    const std::vector<std::string>* argument = arguments_.find(parts.node);
    const NodeView* node = nodes_.find(parts.node);
    if (argument != nullptr && parts.argument.empty()) {
      if (!take_room(static_cast<std::int64_t>(argument->size()))) return all;
      for (std::size_t place = 0; place < argument->size(); ++place) {
        if (has_index && place != static_cast<std::size_t>(parts.port)) continue;
        all.push_back(concat(parts.port == kControlPort ? "^" : "", (*argument)[place]));
      }
    } else if (node != nullptr && !parts.argument.empty() && !has_index) {
      const std::int64_t size = size_of(*node, parts.argument);
      for (std::int64_t place = take_room(size) ? 0 : size; place < size; ++place)
        all.push_back(concat(input, ':', place));
    } else {
      all.emplace_back(input);
    }
    return all;
  }

  // `verify` has bounded this nesting.
  AttrValue filled(const AttrView& attr) {
    if (const Result<FuncRefView> func = attr.as_func()) return filled(*func);
    if (attr.element_kind() == AttrKind::func) {
      std::vector<AttrValue> funcs;
      for (const FuncRefView& func : *attr.as_funcs()) funcs.push_back(filled(func));
      return AttrValue::list(funcs);
    }
    AttrValue value(draft_, resolved(attr));
    if (attr.kind() == AttrKind::placeholder && encode(value).size() > kLargestInSkeleton) {
      fail(Errc::too_large, " is given an attr for ", in_quotes(attr.key()),
           " that is too large to copy into its body");
      return 0;
    }
    return value;
  }

  AttrValue filled(const FuncRefView& func) {
    std::map<std::string, AttrValue> attrs;
    for (const AttrView& attr : func.attrs()) attrs.insert_or_assign(std::string(attr.key()), filled(attr));
    return AttrValue::func(func.name(), attrs);
  }

  Patchwork instantiate(const NodeView& node) {
    using Fields = pb::NodeDef;
    Splicer fields(draft_, node.bytes());
    while (take_room(0) && fields.next()) {
      if (fields.is(Fields::input)) {
        for (const std::string& input : expand(fields.field().text())) fields.insert().sized(Fields::input, input);
        fields.drop();
      } else if (fields.is(Fields::attr)) {
        const auto attr = make_view<AttrView>(fields.element());
        if (attr.kind() != AttrKind::placeholder && attr.element_kind() != AttrKind::func) continue;
        fields.insert().entry(Fields::attr, attr.key(), encode(filled(attr)));
        fields.drop();
      }
    }
    return fields.finish();
  }

  const Draft& draft_;
  FunctionView function_;
  const OpDef& signature_;
  std::int64_t room_;
  Table<AttrView> bindings_;
  Table<NodeView> nodes_;
  Table<std::vector<std::string>> arguments_;
  Status status_;
};

/// Finds the bodies that calls run, and makes one instance for each template and set of attrs.
class Instances {
 public:
  Result<MutableGraph> body_of(const MutableGraph& graph, const NodeRef& caller, const Call& call) {
    Result<MutableGraph> plain = graph.function(call.function);
    if (plain.error().code() == Errc::not_found) {
      return node_error(Errc::bad_graph, caller, "it calls ", in_quotes(call.function),
                        ", which is not in the library");
    }
    if (plain.error().code() != Errc::unsupported) return plain;

    Workspace& space = *Handles::body(graph).space;
    const std::vector<AttrView> given = call.key.empty() ? caller.attrs() : unique_entries(call.ref.attrs());
    const FunctionView function = space.program.function(space.program.find(call.function));
    const OpDef signature = decode_op_def(op_def_of(function));
    Encoder key;
    key.sized(1, call.function);
    for (const AttrView& attr : given) {
      if (signature.find_attr(attr.key()) != nullptr)
        key.sized(2, attr.key()).sized(3, encode(AttrValue(space.draft, attr)).skeleton());
    }
    std::string_view& name = names_[key.take()];
    if (name.empty()) {
      const Result<Overlay*> made =
          add_function(space, Instantiation(space.draft, function, signature, given).run(), call.function);
      if (!made) return with_node(made.error(), caller.name());
      name = (*made)->name;
    }
    return graph.function(name);
  }

 private:
  Table<std::string_view> names_;
};

}  // namespace tfgraph_lite::detail
