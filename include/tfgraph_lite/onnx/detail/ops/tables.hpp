#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/step.hpp"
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
  if (const Result<std::vector<std::string>> texts = keys->constant.values<std::string>()) {
    attributes.emplace_back("keys_strings", *texts);
  } else if (const Result<Ints> numbers = keys->constant.values<Index>()) {
    attributes.emplace_back("keys_int64s", *numbers);
    x = int64(x);
  } else {
    return refuse(x, "its keys are neither strings nor integers");
  }
  return typed(make("ai.onnx.ml::LabelEncoder", {x}, attributes), DType::int64, x.shape());
}

/// Nodes that name one table share its contents.
inline Value new_table(Lowering& to) {
  const std::string_view shared = text_attr(to, "shared_name");
  Value own, &handle = shared.empty() ? own : to->resources.tables[concat(text_attr(to, "container"), '/', shared)];
  Contents contents;
  contents.table = to.node();
  if (!handle) handle = to->builder.new_handle(DType::resource, contents);
  return handle;
}

inline Values fill_table(Lowering& to, Value keys, Value values) {
  const Value handle = to.input(0);
  if (!to->resources.is_initializing || to->builder.body != &to->builder.top)
    return refuse_all(to, "it changes a table while the model runs");
  if (handle->contents == nullptr || !handle->contents->table || !is_constant(keys) || !is_constant(values))
    return refuse_all(to, "its keys and values must be constant");
  if (rank_of(keys) != 1 || known_size(keys, 0) != known_size(values, 0))
    return refuse_all(to, "its keys and values do not pair up");
  if (handle->contents->keys && !starts_with(handle->contents->table.op(), "Mutable"))
    return refuse_all(to, "it fills a table that is filled already");
  handle->contents->keys = keys;
  handle->contents->values = values;
  return {};
}

/// A column of a vocabulary file: -2 is the whole line, and -1 its number.
inline Value column_of(Lowering& to, const std::vector<std::string>& lines, Index column, DType dtype) {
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
    const char* const end = number.data() + number.size();
    const bool is_number =
        is_one_of(dtype, kIntegers)
            ? !number.empty() && std::from_chars(number.data(), end, integers.emplace_back()).ptr == end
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
  if (!file || handle->contents == nullptr) return refuse_all(to, "its file is not one of the model's assets");
  const Index wanted = int_attr(to, "vocab_size");
  std::vector<std::string> lines;
  for (std::string_view text = file->text(); !text.empty() && static_cast<Index>(lines.size()) != wanted;) {
    std::string line(next_part(text, '\n'));
    line.erase(std::remove(line.begin(), line.end(), '\r'), line.end());
    if (line.empty()) return refuse_all(to, concat("line ", lines.size() + 1, " of its file is empty"));
    lines.push_back(std::move(line));
  }
  if (static_cast<Index>(lines.size()) < wanted) return refuse_all(to, "its file has fewer lines than `vocab_size`");
  const NodeRef table = handle->contents->table;
  const auto column = [&](std::string_view index, std::string_view dtype) {
    return column_of(to, lines, int_attr(to, index), table.attr(dtype).as_dtype().value_or(DType::invalid));
  };
  return fill_table(to, column("key_index", "key_dtype"), column("value_index", "value_dtype"));
}

/// Null, and refused, unless the table is filled.
inline const Contents* filled_table(Lowering& to) {
  const Contents* contents = to.input(0)->contents;
  if (contents == nullptr || !contents->keys)
    to.refuse("its table is not filled from constants or an asset when the model is loaded");
  return contents != nullptr && contents->keys ? contents : nullptr;
}

inline Value look_up(Lowering& to) {
  const Contents* table = filled_table(to);
  if (table == nullptr) return {};
  const Value places = position_among(to.input(1), table->keys), values = table->values, fallback = to.input(2);
  if (rank_of(fallback) >= 0 && rank_of(fallback) < rank_of(values)) {
    const Value last = expand(fallback, sizes({1, sizes_of(values, 1, rank_of(values))}));
    return gather(join({values, last}, 0), places);  // -1 is the last.
  }
  const Value found = known_size(values, 0) == 0 ? fallback : gather(values, places);
  return where(unsqueeze(less(places, 0), part(Ints{-1}, 0, rank_of(values) - 1)), fallback, found);
}

inline Value table_size(Lowering& to) {
  const Contents* table = filled_table(to);
  if (table == nullptr) return {};
  KeyTable distinct;  // A file may repeat a line.
  for (const std::string& key : table->keys->constant.values<std::string>().value_or({})) distinct.add(key);
  for (const Index key : table->keys->constant.values<Index>().value_or({}))
    distinct.add(static_cast<std::uint64_t>(key));
  return scalar(table->keys, DType::int64, distinct.size());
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
    {"HashTable HashTableV2 MutableHashTableOfTensorsV2 MutableHashTableV2", new_table,
     "filled only when the model is loaded"},
    {"InitializeTable InitializeTableV2 LookupTableImport LookupTableImportV2",
     [](Lowering& to) { return fill_table(to, to.input(1), to.input(2)); }, "constant keys and values"},
    {"InitializeTableFromTextFile InitializeTableFromTextFileV2", fill_table_from_file,
     "a file among the model's assets"},
    {"LookupTableFind LookupTableFindV2", look_up},
    {"LookupTableSize LookupTableSizeV2", table_size},
    {"StringJoin", join_strings, "opset 20"},
    {"AsString", as_string, "int32 or int64, with no width"},
};

}  // namespace tfgraph_lite::detail::lowering
