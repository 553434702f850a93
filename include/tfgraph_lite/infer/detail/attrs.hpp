#pragma once

#include <charconv>
#include <string_view>
#include <vector>

#include "tfgraph_lite/infer/detail/values.hpp"
#include "tfgraph_lite/ops/op_set.hpp"

namespace tfgraph_lite::detail::inference {

inline MaybeInt parse_integer(std::string_view text) {
  std::int64_t number = 0;
  return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() ? number : kUnknown;
}

[[gnu::noinline]] inline Shape to_shape(const ShapeView& view) {
  return view.rank() <= kMaxRank ? Shape(view) : Shape();
}

/// Adds the shapes that an attr lists. False if it is no such list.
[[gnu::noinline]] inline bool read_shapes(const AttrView& attr, std::vector<Shape>& shapes) {
  const Result<Repeated<ShapeView>> listed = attr.as_shapes();
  if (!listed) return false;
  for (const ShapeView& shape : *listed) shapes.push_back(to_shape(shape));
  return true;
}

/// What an attr such as `_output_shapes` records. It is only a hint, so one of another kind records nothing.
[[gnu::noinline]] inline std::vector<Shape> recorded_shapes(const AttrView& record) {
  std::vector<Shape> shapes;
  read_shapes(record, shapes);
  return shapes;
}

/// Reads one node's attrs for a rule. An attr that the op does not take reads as empty, so that related ops can share
/// a rule. One that the op does take, but that is missing or of another kind, leaves the node's outputs unknown.
class Attrs {
 public:
  Attrs(const OpSet& ops, const Node& node) : ops_(ops), node_(node) {}

  std::string_view op() const { return node_.op(); }
  /// Whether the op is one of these, which are separated by spaces.
  [[gnu::noinline]] bool is_one_of(std::string_view ops) const { return is_among(op(), ops); }
  /// Whether the op's definition has an input of this name.
  [[gnu::noinline]] bool takes(std::string_view input) const {
    const OpDef* definition = ops_.find(op());
    return definition != nullptr &&
           any_of(definition->inputs, [&](const ArgumentDef& one) { return one.name == input; });
  }
  /// Says that the outputs follow from more than the node's kind and its inputs' facts, as asking for the node does.
  void mark_unique() { is_unique_ = true; }
  bool is_unique() const { return is_unique_; }
  const Node& node() {
    mark_unique();
    return node_;
  }

  /// Leaves the node's outputs unknown.
  void give_up() { has_given_up_ = true; }
  bool has_given_up() const { return has_given_up_; }

  /// With the op's default, and without.
  [[gnu::noinline]] AttrView attr(std::string_view key) { return ops_.attr(view(), key); }
  [[gnu::noinline]] AttrView stated_attr(std::string_view key) { return view().attr(key); }
  bool has_read_attrs() const { return !view_.bytes().empty(); }

  [[gnu::noinline]] MaybeInt integer(std::string_view key) {
    const Result<std::int64_t> number = attr(key).as_int();
    return is_usable(!!number, key) ? *number : kUnknown;
  }
  [[gnu::noinline]] bool flag(std::string_view key) { return checked(attr(key).as_bool(), key); }
  [[gnu::noinline]] DType dtype(std::string_view key) { return checked(attr(key).as_dtype(), key); }
  [[gnu::noinline]] std::string_view text(std::string_view key) { return checked(attr(key).as_string(), key); }
  [[gnu::noinline]] std::string_view function(std::string_view key) { return checked(attr(key).as_func(), key).name(); }

  /// A shape, or an int as the size of one axis.
  [[gnu::noinline]] Shape shape_attr(std::string_view key) {
    const AttrView value = attr(key);
    if (value.kind() == AttrKind::integer) return dims({value.as_int().value_or(-1)});
    return to_shape(checked(value.as_shape(), key));
  }

  /// A list of ints, such as strides, as the sizes of a shape.
  [[gnu::noinline]] Shape sizes(std::string_view key) {
    ShapeBuilder shape;
    for (const std::int64_t size : checked(attr(key).as_ints(), key)) shape.add(size);
    return shape.take();
  }

  /// A float, or a list of ints, floats or dtypes.
  [[gnu::noinline]] Values numbers(std::string_view key) {
    const AttrView value = attr(key);
    Values list;
    if (value.kind() == AttrKind::floating) {
      list.push_back(eval::lane_of(value.as_float().value_or(0)));
    } else if (value.element_kind() == AttrKind::floating) {
      for (const float number : checked(value.as_floats(), key)) list.push_back(eval::lane_of(number));
    } else if (value.element_kind() == AttrKind::dtype) {
      for (const DType type : checked(value.as_dtypes(), key)) list.push_back(static_cast<std::int64_t>(type));
    } else {
      for (const std::int64_t number : checked(value.as_ints(), key)) list.push_back(number);
    }
    return list;
  }

  [[gnu::noinline]] std::vector<Shape> shapes(std::string_view key) {
    std::vector<Shape> list;
    is_usable(read_shapes(attr(key), list), key);
    return list;
  }

  /// A list of strings, or the names in a list of functions.
  [[gnu::noinline]] std::vector<std::string_view> texts(std::string_view key) {
    const AttrView value = attr(key);
    std::vector<std::string_view> list;
    if (value.element_kind() == AttrKind::func) {
      for (const FuncRefView& func : checked(value.as_funcs(), key)) list.push_back(func.name());
    } else {
      for (const std::string_view item : checked(value.as_strings(), key)) list.push_back(item);
    }
    return list;
  }

  [[gnu::noinline]] TensorView tensor(std::string_view key) { return checked(attr(key).as_tensor(), key); }

 private:
  [[gnu::noinline]] const NodeView& view() {
    if (view_.bytes().empty()) view_ = node_.view();
    return view_;
  }

  [[gnu::noinline]] bool is_usable(bool is_read, std::string_view key) {
    const OpDef* definition = is_read ? nullptr : ops_.find(op());
    if (definition != nullptr && definition->find_attr(key) != nullptr) give_up();
    return is_read;
  }

  template <class T>
  T checked(const Result<T>& value, std::string_view key) {
    return is_usable(!!value, key) ? *value : T();
  }

  const OpSet& ops_;
  Node node_;
  NodeView view_;  // Made on first use: most rules read no attr.
  bool has_given_up_ = false, is_unique_ = false;
};

}  // namespace tfgraph_lite::detail::inference
