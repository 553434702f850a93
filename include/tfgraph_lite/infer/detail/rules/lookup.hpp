#pragma once

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

/// The handle holds the type of one key and of one value.
inline void table(Context& c) {
  const Shape key = c.takes("empty_key") ? c.in(0) : Shape::scalar();
  const bool has_value_shape =
      c.takes("empty_key") ||
      c.is_one_of("AnonymousMutableHashTableOfTensors MutableHashTableOfTensors MutableHashTableOfTensorsV2");
  const Shape value = has_value_shape ? c.shape_attr("value_shape") : Shape::scalar();
  c.out(0, is_ref(c.result(0).type.dtype) ? dims({2}) : Shape::scalar());
  c.hold(0, holding({{c.dtype("key_dtype"), key}, {c.dtype("value_dtype"), value}}));
}

inline void table_find(Context& c) {
  c.go_beyond_import();
  c.out(0, before(c.in(1), maybe_rank(c.in(1)) - maybe_rank(held_shape(c.fact(0), 0))) + held_shape(c.fact(0), 1));
}

inline constexpr Rule kLookupRules[] = {
    {"AnonymousHashTable AnonymousMutableDenseHashTable AnonymousMutableHashTable AnonymousMutableHashTableOfTensors "
     "HashTable HashTableV2 MutableDenseHashTable MutableDenseHashTableV2 MutableHashTable MutableHashTableOfTensors "
     "MutableHashTableOfTensorsV2 MutableHashTableV2",
     table},
    {"LookupTableFindV2", table_find},
    {"LookupTableSize LookupTableSizeV2", "-> []"},
    {"LookupTableExport", "-> [?] *"},
    {"GenerateVocabRemapping", "-> [@num_new_vocab] []"},
    {"LoadAndRemapMatrix", "-> [@num_rows,@num_cols]"},
};

}  // namespace tfgraph_lite::detail::inference
