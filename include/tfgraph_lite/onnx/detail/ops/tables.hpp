#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "tfgraph_lite/onnx/detail/step.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/text/detail/floats.hpp"

// Tables that are filled once, as LabelEncoder, and the few ops on strings that ONNX has. The initializers are lowered
// first, and leave each table's keys and values with its handle.
namespace tfgraph_lite::detail::lowering {

/// Where each element of `x` is among the constant `keys`, or -1.
inline Value position_among(Value x, Value keys) {
  if (!x || !is_constant(keys)) return {};
  const Index count = keys->constant.element_count();
  if (count == 0) return expand(scalar(x, DType::int64, -1), shape_of(x));
  Attributes attributes = {{"values_int64s", counting(count)}, {"default_int64", -1}};
  if (keys.dtype() == DType::string) {
    attributes.emplace_back("keys_strings", keys->constant.values<std::string>().value_or({}));
  } else {
    attributes.emplace_back("keys_int64s", keys->constant.values<Index>().value_or({}));
    x = int64(x);
  }
  return typed(make("ai.onnx.ml::LabelEncoder", {x}, attributes), DType::int64, x.shape());
}

inline bool is_mutable(const Contents& table) { return starts_with(table.table.op(), "Mutable"); }

/// The shape of `count` of a table's values.
inline Ints values_shape(const Contents& table, Index count) {
  const Shape each(table.table.attr("value_shape").as_shape().value_or({}));
  return Ints{count} + each.sizes();
}

/// Nodes that name one table share its contents. A mutable one starts empty.
inline Value new_table(Lowering& to) {
  std::string_view shared = text_attr(to, "shared_name");
  if (shared.empty() && flag(to, "use_node_name_sharing")) shared = to.node().name();
  if (!all_of(to.inputs(), [](Value key) { return is_constant(key) && rank_of(key) == 0; }))
    return refuse(to, "its empty and deleted keys must be constant scalars");
  Value own, &handle = shared.empty() ? own : to->resources.tables[concat(text_attr(to, "container"), '/', shared)];
  if (handle) return handle;
  Contents table;
  table.table = to.node();
  if (is_mutable(table)) {
    const auto none = [&](std::string_view dtype, const Ints& sizes) {
      return to->builder.constant(TensorState::in_memory({dtype_attr(to, dtype), Shape(sizes)}, {}), {},
                                  &to->builder.top);
    };
    table.keys = none("key_dtype", {0});
    table.values = none("value_dtype", values_shape(table, 0));
  }
  return handle = to->builder.new_handle(DType::resource, table);
}

/// Adds entries to a table, or without `values` removes them. Each key stays once, with its last value.
template <class Key>
void change_entries(Lowering& to, Contents& table, Value keys, Value values) {
  const auto listed = [](const Tensor& tensor) { return tensor.values<Key>().value_or({}); };
  std::vector<Key> all = table.keys ? listed(table.keys->constant) : std::vector<Key>(), gone, kept;
  for (Key& key : listed(keys->constant)) (values ? all : gone).push_back(std::move(key));
  for (const TensorRef& marker : table.table.inputs()) {  // Those of a dense table's free buckets.
    for (Key& key : listed(graph_of(table.table).constant(marker).value_or(Tensor()))) gone.push_back(std::move(key));
  }
  KeyTable seen;
  for (const Key& key : gone) seen.add(concat(key));
  Ints places;
  for (std::size_t place = all.size(); place-- > 0;) {
    if (seen.insert(concat(all[place]))) places.push_back(static_cast<Index>(place));
  }
  std::reverse(places.begin(), places.end());
  for (const Index place : places) kept.push_back(std::move(all[to_size(place)]));
  if (values) table.values = table.keys ? join({table.values, values}, 0) : values;
  if (places.size() != all.size()) table.values = gather(table.values, ints(keys, places));
  table.keys = to.constant(Tensor::of({length(places)}, kept));
}

inline Values fill_table(Lowering& to, Value keys, Value values) {
  Contents* const table = to.input(0)->contents;
  if (!to->resources.is_initializing || to->builder.body != &to->builder.top)
    return refuse_all(to, "it changes a table while the model runs");
  const bool removes = is(to, "LookupTableRemoveV2");
  if (table == nullptr || !table->table || !is_constant(keys) || (!removes && !is_constant(values)))
    return refuse_all(to, "its keys and values must be constant");
  if (!is_one_of(keys.dtype(), kIndices | eval::kStrings))
    return refuse_all(to, "its keys are neither strings nor integers");
  // An earlier step was refused, or a static table is filled again, which TensorFlow allows only with the same entries.
  if (table->keys && (!is_constant(table->keys) || !is_mutable(*table))) return {};
  if (!removes) values = refolded(values, values_shape(*table, keys->constant.element_count()));
  if (removes ? !table->keys : !values) return refuse_all(to, "its keys and values do not pair up");
  if (!removes && !is(to, "LookupTableInsert LookupTableInsertV2")) table->keys = {};
  (keys.dtype() == DType::string ? change_entries<std::string> : change_entries<Index>)(to, *table, keys, values);
  return {};
}

inline bool is_integer(std::string_view text, Index& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

/// A column of a vocabulary file: -2 is the whole line, and -1 its number.
inline Value column_of(Lowering& to, const std::vector<std::string_view>& lines, Index column, DType dtype) {
  const auto count = static_cast<Index>(lines.size());
  if (column == -1) return cast(ints(to->builder, counting(count)) + int_attr(to, "offset"), dtype);
  const std::string_view delimiter = text_attr(to, "delimiter");
  std::vector<std::string> texts;
  Ints integers;
  std::vector<double> reals;
  for (std::string_view field : lines) {
    if (column >= 0 && (delimiter.size() != 1 || std::count(field.begin(), field.end(), delimiter[0]) < column))
      return refuse(to, concat("line ", texts.size() + 1, " of its file has too few columns"));
    for (Index skipped = 0; skipped < column; ++skipped) next_part(field, delimiter[0]);
    const std::string& text = texts.emplace_back(column >= 0 ? next_part(field, delimiter[0]) : field);
    if (dtype == DType::string) continue;
    std::string_view number = tail(text, text.find_first_not_of(" \t"));
    number = head(number, number.find_last_not_of(" \t") + 1);
    const bool is_number = is_one_of(dtype, kIntegers) ? is_integer(number, integers.emplace_back())
                                                       : take_real(number, reals.emplace_back()) && number.empty();
    if (!is_number) return refuse(to, concat("line ", texts.size(), " of its file has no number"));
  }
  if (dtype == DType::string) return to.constant(Tensor::of({count}, texts));
  return to.constant(
      cast(is_one_of(dtype, kIntegers) ? Tensor::of({count}, integers) : Tensor::of({count}, reals), dtype));
}

/// TensorFlow drops every carriage return, and refuses an empty line.
inline Values fill_table_from_file(Lowering& to) {
  const Value handle = to.input(0);
  const std::optional<SharedBytes> file = to.input(1)->contents != nullptr ? to.input(1)->contents->file : std::nullopt;
  if (!file || handle->contents == nullptr || !handle->contents->table)
    return refuse_all(to, "its file is not one of the model's assets");
  const Index wanted = int_attr(to, "vocab_size");
  std::string whole(file->text());
  whole.erase(std::remove(whole.begin(), whole.end(), '\r'), whole.end());
  std::vector<std::string_view> lines;
  for (std::string_view text = whole; !text.empty() && static_cast<Index>(lines.size()) != wanted;) {
    if (lines.emplace_back(next_part(text, '\n')).empty())
      return refuse_all(to, concat("line ", lines.size(), " of its file is empty"));
  }
  if (static_cast<Index>(lines.size()) < wanted) return refuse_all(to, "its file has fewer lines than `vocab_size`");
  const NodeRef table = handle->contents->table;
  const auto column = [&](std::string_view index, std::string_view dtype) {
    return column_of(to, lines, int_attr(to, index), table.attr(dtype).as_dtype().value_or(DType::invalid));
  };
  return fill_table(to, column("key_index", "key_dtype"), column("value_index", "value_dtype"));
}

/// What stands for the node's output if its table cannot be read: a refusal, or what follows a refused initializer.
inline std::optional<Value> if_unfilled(Lowering& to) {
  const Contents* table = to.input(0)->contents;
  if (table == nullptr || !table->keys)
    return refuse(to, "its table is not filled from constants or an asset when the model is loaded");
  if (is_constant(table->keys)) return std::nullopt;
  return to->builder.emit({}, {table->keys}, {}, {to.output_type()}).outputs[0];
}

inline Value look_up(Lowering& to) {
  if (const std::optional<Value> instead = if_unfilled(to)) return *instead;
  const Contents* table = to.input(0)->contents;
  const Value places = position_among(to.input(1), table->keys), values = table->values, fallback = to.input(2);
  if (rank_of(fallback) >= 0 && rank_of(fallback) < rank_of(values)) {
    const Value last = expand(fallback, sizes({1, sizes_of(values, 1, rank_of(values))}));
    return gather(join({values, last}, 0), places);  // -1 is the last.
  }
  const Value found = known_size(values, 0) == 0 ? fallback : gather(values, places);
  return where(unsqueeze(less(places, 0), part(Ints{-1}, 0, rank_of(values) - 1)), fallback, found);
}

inline Value table_size(Lowering& to) {
  if (const std::optional<Value> instead = if_unfilled(to)) return *instead;
  return scalar(to.input(0), DType::int64, known_size(to.input(0)->contents->keys, 0));
}

/// `freeze` copies what it gives a dense table in this way.
inline Value parse_tensor(Lowering& to) {
  const NodeRef source = to.node().input(0).node();
  const Value x = source.computes({"SerializeTensor"}) ? to->scope[source.input(0)] : Value();
  return x && x.dtype() == dtype_attr(to, "out_type") ? x : refuse(to, "ONNX has no such op");
}

inline Value join_strings(Lowering& to) {
  const std::string separator(text_attr(to, "separator"));
  Value joined = to.input(0);
  for (const Value next : inputs_of(to, 1, to.inputs().size())) {
    if (!separator.empty())
      joined = make("StringConcat", {joined, to.constant(Tensor::of<std::string>(Shape::scalar(), {separator}))});
    joined = make("StringConcat", {joined, next});
  }
  return joined;
}

inline Value as_string(Lowering& to) {
  const bool is_plain = int_attr(to, "width") < 0 && int_attr(to, "precision") < 0 && text_attr(to, "fill").empty();
  if (!is_plain || !is_one_of(to.input(0).dtype(), kIndices))
    return refuse(to, "only an integer is printed alike, with no width");
  return conversion("Cast", to.input(0), {{"to", onnx_number(DType::string)}}, {DType::string, to.input(0).shape()});
}

inline constexpr Row kTableRows[] = {
    {"HashTable HashTableV2 MutableDenseHashTableV2 MutableHashTableOfTensorsV2 MutableHashTableV2", new_table,
     "filled only when the model is loaded"},
    {"InitializeTable InitializeTableV2 LookupTableImport LookupTableImportV2 LookupTableInsert "
     "LookupTableInsertV2 LookupTableRemoveV2",
     [](Lowering& to) { return fill_table(to, to.input(1), to.input(2)); },
     "in an initializer, with constant keys and values"},
    {"InitializeTableFromTextFile InitializeTableFromTextFileV2", fill_table_from_file,
     "a file among the model's assets"},
    {"LookupTableFind LookupTableFindV2", look_up},
    {"LookupTableSize LookupTableSizeV2", table_size},
    {"ParseTensor", parse_tensor, "of a SerializeTensor"},
    {"StringJoin", join_strings, "opset 20"},
    {"AsString", as_string, "int32 or int64, with no width"},
};

}  // namespace tfgraph_lite::detail::lowering
