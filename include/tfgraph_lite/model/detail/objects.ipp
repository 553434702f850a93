#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/model/detail/object_graph.hpp"
#include "tfgraph_lite/model/detail/reach.hpp"
#include "tfgraph_lite/model/objects.hpp"

namespace tfgraph_lite {
namespace detail {

/// Reads a `StructuredValue`: what Python passed to a function, or got back. `verify` has bounded its nesting.
class Structure {
 public:
  struct Leaf {
    std::string path;
    std::string_view name;
    TensorType type;
  };

  Array<Leaf> leaves;  ///< Its tensors, in the order in which TensorFlow flattens them.

  /// Adds a value's tensors, and gives it in Python's words.
  std::string read(const Cursor& value, const std::string& path) {
    using Kind = pb::StructuredValue;
    Field field;
    for (Cursor fields = value; fields.next(field) && field.number() > Kind::numpy_value;) {
    }
    const Cursor inner =
        field.type() == WireType::sized && field.number() != Kind::string_value ? Cursor(field.body) : Cursor();
    switch (field.number()) {
      case Kind::none_value:
        return "None";
      case Kind::bool_value:
        return field.value != 0 ? "True" : "False";
      case Kind::int64_value:
        return concat(static_cast<std::int64_t>(field.value >> 1) ^ -static_cast<std::int64_t>(field.value & 1));
      case Kind::float64_value:
        return field.body.size() == 8 ? real_text(load_little_endian<double>(field.body.data())) : "?";
      case Kind::string_value:
        return in_quotes(field.text());
      case Kind::tensor_spec_value:
      case Kind::bounded_tensor_spec_value:
        return add_leaf(inner, path);
      case Kind::list_value:
        return concat('[', read_list(inner, path), ']');
      case Kind::tuple_value:
        return concat('(', read_list(inner, path), ')');
      case Kind::dict_value:
        return concat('{', read_dict(inner, path), '}');
      case Kind::named_tuple_value:
        return concat('(', read_pairs(inner, path), ')');
      default:
        return "?";
    }
  }

  std::string read_list(const Cursor& list, const std::string& path) {
    std::vector<std::string> parts;
    for (const Cursor& item : repeated<Cursor>(list, pb::ListValue::values))
      parts.push_back(read(item, below(path, concat(parts.size()))));
    return join(parts, ", ");
  }

  std::string read_dict(const Cursor& dict, const std::string& path) {
    Table<std::string_view> entries;
    for (const Cursor& entry : repeated<Cursor>(dict, pb::DictValue::fields))
      entries[entry.text(MapEntry::key)] = entry.rest().text();
    std::vector<std::string> parts;
    for (const std::size_t i : entries.keys().sorted()) parts.push_back(read_entry(Cursor(entries.value(i)), path));
    return join(parts, ", ");
  }

 private:
  static std::string below(const std::string& path, std::string_view key) {
    constexpr std::size_t kLongest = 512;
    return path.empty() ? std::string(head(key, kLongest)) : concat(head(path, kLongest), '/', head(key, kLongest));
  }

  static std::string real_text(double number) {
    char text[32];
    return {text, std::to_chars(text, text + sizeof text, number).ptr};
  }

  // A `PairValue` has the fields of a map's entry.
  std::string read_entry(const Cursor& entry, const std::string& path) {
    const std::string_view key = entry.text(MapEntry::key);
    return concat(key, '=', read(entry.message(MapEntry::value), below(path, key)));
  }

  std::string read_pairs(const Cursor& tuple, const std::string& path) {
    std::vector<std::string> parts;
    for (const Cursor& pair : repeated<Cursor>(tuple, pb::NamedTupleValue::values))
      parts.push_back(read_entry(pair, path));
    return join(parts, ", ");
  }

  std::string add_leaf(const Cursor& spec, const std::string& path) {
    using Spec = pb::TensorSpecProto;
    leaves.push_back(
        {path,
         spec.text(Spec::name),
         {static_cast<DType>(spec.varint(Spec::dtype)), Shape(make_view<ShapeView>(spec.message(Spec::shape)))}});
    return to_string(leaves.back().type);
  }
};

inline Trace read_trace(const ObjectGraph& objects, const FunctionView& function) {
  Trace trace{std::string(function.name()), {}, {}, {}};
  const Cursor saved = objects.trace(trace.function);
  const auto member = [](const Cursor& value, std::uint32_t kind) { return Cursor(value.last(sized_tag(kind)).body); };
  const Cursor both =
      member(saved.message(pb::SavedConcreteFunction::canonicalized_input_signature), pb::StructuredValue::tuple_value);
  Structure given, returned;
  for (const Cursor& part :
       repeated<Cursor>(both, pb::TupleValue::values)) {  // The positional ones, then the keywords.
    std::string text = given.read_list(member(part, pb::StructuredValue::tuple_value), {});
    text += given.read_list(member(part, pb::StructuredValue::list_value), {});
    text += given.read_dict(member(part, pb::StructuredValue::dict_value), {});
    trace.arguments += trace.arguments.empty() || text.empty() ? text : ", " + text;
  }
  const std::size_t count =
      function.inputs().count() - std::min(function.inputs().count(), objects.captures(trace.function).size());
  for (const ArgumentView& argument : function.inputs()) {
    if (trace.inputs.size() == count) break;
    const Structure::Leaf leaf = given.leaves.size() == count ? given.leaves[trace.inputs.size()] : Structure::Leaf();
    trace.inputs.push_back(
        {std::string(leaf.name.empty() ? argument.name() : leaf.name), {argument.dtype(), leaf.type.shape}});
  }
  returned.read(saved.message(pb::SavedConcreteFunction::output_signature), {});
  const std::size_t results = function.outputs().count();
  for (std::size_t place = 0; place < results; ++place) {
    const std::string path = returned.leaves.size() == results ? returned.leaves[place].path : "";
    trace.outputs.push_back(path.empty() || is_digit(path.front()) ? concat("output_", place) : path);
  }
  return trace;
}

/// What a checkpoint's keys call a child.
inline std::string escaped_name(const ObjectChild& child) {
  std::string name;
  for (const char c : child.name) name += c == '.' ? ".." : c == '/' ? ".S" : std::string(1, c);
  return name;
}

/// `objects.size()` if the path leads to none.
inline std::uint64_t object_at(const ObjectGraph& objects, std::string_view path) {
  std::uint64_t id = 0;
  while (!path.empty() && id < objects.size()) {
    const std::string_view step = next_part(path, '/');
    const Cursor parent = objects.object(std::exchange(id, objects.size()));
    for (const ObjectChild& child : children_of(parent)) id = escaped_name(child) == step ? child.id : id;
  }
  return id;
}

TFGRAPH_LITE_DEFINE std::vector<std::uint64_t> saved_variables_called(const Model& model, std::string_view name) {
  constexpr std::string_view kKeyEnd = "/.ATTRIBUTES/VARIABLE_VALUE";
  const ObjectGraph objects(model);
  const auto name_of = [&](std::uint64_t id) {
    return objects.object(id).message(pb::SavedObject::variable).text(pb::SavedVariable::name);
  };
  std::vector<std::uint64_t> found;
  if (!ends_with(name, kKeyEnd)) {
    for (std::uint64_t id = 0; id < objects.size() && !name.empty(); ++id) {
      if (name_of(id) == name) found.push_back(id);
    }
    return found;
  }
  const std::uint64_t own = object_at(objects, head(name, name.size() - kKeyEnd.size()));
  if (name_of(own).empty()) return found;
  found.push_back(own);
  for (const ObjectChild& copy : children_of(objects.object(object_at(objects, "_all_variables")))) {
    if (copy.id != own && name_of(copy.id) == name_of(own)) found.push_back(copy.id);
  }
  return found;
}

}  // namespace detail

TFGRAPH_LITE_DEFINE std::vector<SavedFunction> saved_functions(const Model& model) {
  namespace pb = detail::pb;
  constexpr std::size_t kLongestName = 1024;
  const detail::ObjectGraph objects(model);
  std::vector<std::string> names(objects.size());
  detail::Table<std::size_t> listed;  // How many objects have named each function, which is bounded.
  std::vector<SavedFunction> found;
  detail::Reach().add({objects.size() == 0 ? kNoNode : 0}, [&](NodeId id, const detail::Reach::Next& next) {
    const detail::Cursor object = objects.object(id);
    for (const auto& [name, to] : detail::children_of(object)) {
      if (to == 0 || to >= objects.size() || !names[to].empty() || name.empty() || (id == 0 && name == "signatures"))
        continue;
      const bool is_for_loader = detail::is_among(name, "_create_resource _initialize _destroy_resource");
      if (is_for_loader || names[id].size() + name.size() > kLongestName) continue;
      names[to] = detail::concat(names[id], id == 0 ? "" : ".", name);
      next.anywhere(to);
    }
    SavedFunction function{names[id], {}};
    const auto add = [&](std::string_view name) {
      const FunctionView* body = model.find_function(name);
      constexpr std::size_t kMostOwners = 8;
      if (body != nullptr && ++listed[name] <= kMostOwners)
        function.traces.push_back(detail::read_trace(objects, *body));
    };
    const detail::Cursor traces = object.message(pb::SavedObject::function);
    for (const std::string_view name :
         detail::repeated<std::string_view>(traces, pb::SavedFunction::concrete_functions))
      add(name);
    add(object.message(pb::SavedObject::bare_concrete_function)
            .text(pb::SavedBareConcreteFunction::concrete_function_name));
    if (!function.traces.empty()) found.push_back(std::move(function));
  });
  return found;
}

}  // namespace tfgraph_lite
