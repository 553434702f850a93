#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/ops/declaration.hpp"
#include "tfgraph_lite/text/detail/floats.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

namespace tfgraph_lite {

namespace detail {

/// Reads the one-line language of the op table. After a fault it sees only the end of the text, so every loop ends.
class DeclarationParser {
 public:
  explicit DeclarationParser(std::string_view text) : text_(text), rest_(text) {}

  Result<OpDef> parse() {
    OpDef op;
    op.name = word("the op's name");
    each_in("(", ")", [&] { op.inputs.push_back(argument()); });
    expect("->");
    each_in("(", ")", [&] { op.outputs.push_back(argument()); });
    if (is_next("{")) each_in("{", "}", [&] { op.attrs.push_back(attr()); });
    op.is_commutative = take("commutative");
    op.is_stateful = take("stateful");
    if (take("removed")) op.removed_in = number<std::int32_t>();
    if (!is_next("") || !rest_.empty()) fail("the end");
    if (!status_) return status_.error();
    for (std::vector<ArgumentDef>* arguments : {&op.inputs, &op.outputs}) {
      for (ArgumentDef& argument : *arguments) {
        if (Status status = bind(argument, op); !status) return status.error();
      }
    }
    return op;
  }

 private:
  void fail(std::string_view expected) {
    const auto column = static_cast<std::uint32_t>(text_.size() - rest_.size() + 1);
    if (status_)
      status_ = make_error(Errc::bad_text, "expected ", expected, " in an op's declaration").at_line(1, column);
    rest_ = {};
  }

  bool is_next(std::string_view token) {
    rest_ = tail(rest_, rest_.find_first_not_of(" \t\r\n"));
    return starts_with(rest_, token);
  }
  bool take(std::string_view token) {
    if (!is_next(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) fail(in_quotes(token));
  }

  template <class Item>
  void each_in(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    if (take(close)) return;
    do {
      item();
    } while (take(","));
    expect(close);
  }

  std::string_view word(std::string_view what) {
    is_next("");
    const std::string_view found = head(rest_, rest_.find_first_of(" \t\r\n()[]{},:*='"));
    if (found.empty()) fail(what);
    rest_ = tail(rest_, found.size());
    return found;
  }

  template <class T>
  T number() {
    is_next("");
    T value{};
    const auto [end, code] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    rest_.remove_prefix(distance(rest_.data(), end));
    if (code != std::errc()) fail("a number");
    return value;
  }

  float real() {
    is_next("");
    double value = 0;
    const bool is_number = take_real(rest_, value);
    const auto narrow = static_cast<float>(value);
    if (!is_number || std::isinf(narrow) != std::isinf(value) || (narrow == 0) != (value == 0)) fail("a number");
    return narrow;
  }

  DType dtype() {
    const DType found = dtype_from_name(word("a dtype"));
    if (found == DType::invalid) fail("a dtype such as float32");
    return found;
  }

  std::string string() {
    std::string text;
    expect("'");
    while (!rest_.empty() && rest_.front() != '\'') {
      auto byte = static_cast<unsigned char>(rest_.front());
      const bool is_escape = starts_with(rest_, "\\x") && rest_.size() >= 4 &&
                             std::from_chars(&rest_[2], &rest_[2] + 2, byte, 16).ptr == &rest_[2] + 2;
      text += static_cast<char>(byte);
      rest_.remove_prefix(is_escape ? 4 : 1);
    }
    expect("'");
    return text;
  }

  Encoder shape() {
    using Fields = pb::TensorShapeProto;
    Encoder message;
    if (take("unknown")) return message.varint(Fields::unknown_rank, 1);
    each_in("[", "]", [&] {
      message.message(Fields::dim, Encoder().integer(pb::TensorShapeProtoDim::size, number<std::int64_t>()));
    });
    return message;
  }

  // A list numbers these fields as a single value does.
  void element(std::string_view type, Encoder& to) {
    using Fields = pb::AttrValue;
    if (type == "int") return void(to.integer(Fields::i, number<std::int64_t>()));
    if (type == "float") return void(to.float32(Fields::f, real()));
    if (type == "type") return void(to.integer(Fields::type, static_cast<std::int64_t>(dtype())));
    if (type == "shape") return void(to.message(Fields::shape, shape()));
    if (type == "string" || type == "tensor")
      return void(to.sized(type == "string" ? Fields::s : Fields::tensor, string()));
    if (type != "bool") return fail("no default for an attr of this type");
    const bool is_true = take("true");
    if (!is_true) expect("false");
    to.varint(Fields::b, is_true ? 1 : 0);
  }

  AttrDef attr() {
    AttrDef def;
    def.name = word("an attr's name");
    expect(":");
    const bool is_list = take("list(");
    const std::string_view type = word("an attr's type");
    if (!is_among(type, "int float bool string type shape tensor func")) fail("a type such as int");
    if (is_list) expect(")");
    def.type = is_list ? concat("list(", type, ")") : std::string(type);
    if (take("in")) {
      each_in("{", "}", [&] {
        if (type == "string") {
          def.allowed_strings.push_back(string());
        } else {
          def.allowed_dtypes.push_back(dtype());
        }
      });
    }
    if (take(">=")) def.minimum = number<std::int64_t>();
    if (take("=")) {
      Encoder value;
      if (is_list) {
        each_in("[", "]", [&] { element(type, value); });
      } else {
        element(type, value);
      }
      def.encoded_default = is_list ? Encoder().message(pb::AttrValue::list, value).take() : value.take();
    }
    return def;
  }

  // Leaves the type in `type_attr`: only the attrs, which come later, tell what it names.
  ArgumentDef argument() {
    ArgumentDef def;
    def.name = word("an argument's name");
    expect(":");
    def.is_ref = take("ref(");
    def.type_attr = word("a dtype or an attr");
    if (take("*")) def.number_attr = std::exchange(def.type_attr, word("a dtype or an attr"));
    if (def.is_ref) expect(")");
    return def;
  }

  static Status bind(ArgumentDef& argument, const OpDef& op) {
    const auto type_of = [&](std::string_view name) {
      const AttrDef* def = op.find_attr(name);
      return def != nullptr ? std::string_view(def->type) : "";
    };
    const std::string type = std::exchange(argument.type_attr, {});
    if (type_of(type) == "type") {
      argument.type_attr = type;
    } else if (type_of(type) == "list(type)") {
      argument.type_list_attr = type;
    } else if (argument.dtype = dtype_from_name(type); argument.dtype == DType::invalid) {
      return make_error(Errc::bad_text, in_quotes(type), " is neither a dtype nor a type attr of ", op.name);
    }
    if (argument.number_attr.empty() || type_of(argument.number_attr) == "int") return {};
    return make_error(Errc::bad_text, in_quotes(argument.number_attr), " is not an int attr of ", op.name);
  }

  std::string_view text_, rest_;
  Status status_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<OpDef> parse_op(std::string_view declaration) {
  return detail::DeclarationParser(declaration).parse();
}

}  // namespace tfgraph_lite
