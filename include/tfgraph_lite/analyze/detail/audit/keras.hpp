#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/audit/dependents.hpp"
#include "tfgraph_lite/analyze/detail/audit/objects.hpp"
#include "tfgraph_lite/analyze/detail/audit/risks.hpp"
#include "tfgraph_lite/io/assets.hpp"

namespace tfgraph_lite::detail::audit {

/// Takes the next string out of JSON text. Escapes of ASCII are undone, since they could hide a word.
inline std::string take_json_string(std::string_view& json) {
  json = tail(tail(json, json.find('"')), 1);
  std::string text;
  while (!json.empty() && json.front() != '"') {
    const std::string_view digits = head(tail(json, 2), 4);
    unsigned code = 0;
    const bool is_code = starts_with(json, "\\u") &&
                         std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ec == std::errc();
    const std::size_t size = is_code ? 6 : json.front() == '\\' ? 2 : 1;
    text += !is_code ? head(json, size).back() : code < 0x80 ? static_cast<char>(code) : '?';
    json = tail(json, size);
  }
  json = tail(json, 1);
  return text;
}

/// Whether a name under `tf.`, as a `TFOpLambda` layer holds it, is known only to compute.
inline bool only_computes(std::string_view symbol) {
  constexpr std::string_view kKnown =  // Modules, then functions and classes.
      " __operators__. bitwise. dtypes. image. linalg. math. nn. quantization. ragged. random. signal. sparse."
      " strings. RaggedTensor SparseTensor argsort batch_gather batch_to_space batch_to_space_nd bitcast boolean_mask"
      " broadcast_dynamic_shape broadcast_to cast clip_by_global_norm clip_by_norm clip_by_value concat"
      " convert_to_tensor div dynamic_partition dynamic_stitch edit_distance einsum ensure_shape expand_dims"
      " extract_volume_patches eye fill floor_div gather gather_nd histogram_fixed_width identity identity_n linspace"
      " meshgrid norm one_hot ones ones_like pad range rank realdiv repeat reshape reverse reverse_sequence roll"
      " scatter_nd searchsorted sequence_mask shape shape_n size slice sort space_to_batch space_to_batch_nd split"
      " squeeze stack stop_gradient strided_slice tensor_scatter_nd_add tensor_scatter_nd_max tensor_scatter_nd_min"
      " tensor_scatter_nd_sub tensor_scatter_nd_update tensordot tile transpose truncatediv truncatemod unique"
      " unique_with_counts unravel_index unstack where zeros zeros_like ";
  if (ends_with(symbol, "fixed_unigram_candidate_sampler")) return false;  // It can read its vocabulary from a file.
  if (starts_with(symbol, "compat.v1.")) symbol = tail(symbol, 10);
  const std::string_view first = contains(symbol, ".") ? head(symbol, symbol.find('.') + 1) : symbol;
  return is_among(first, kKnown);
}

/// Reads the configurations from which Keras builds a model's layers.
class KerasCheck {
 public:
  explicit KerasCheck(Audit& report) : report_(report) {}

  /// Before TensorFlow 2.5 they are in the object graph.
  void read_objects(const MetaGraphView& meta_graph) {
    for (const Cursor& object : objects_of(meta_graph)) {
      const Cursor user = object.message(pb::SavedObject::user_object);
      const std::string_view json = user.text(pb::SavedUserObject::metadata);
      const bool is_keras = starts_with(user.text(pb::SavedUserObject::identifier), "_tf_keras");
      needs_file_ |= is_keras && json.empty();
      read_json(json, "the object graph's Keras metadata");
    }
  }

  /// Reads the files beside the graph, and gives the names of all Lambda layers, whose stored Python Keras runs.
  std::vector<std::string> finish(const Model& model) {
    constexpr std::uint32_t kObjects = 1, kMetadata = 5;  // Keras's `SavedMetadata.nodes` and `SavedObject.metadata`.
    constexpr std::string_view kFile = "keras_metadata.pb", kOldFile = "assets/saved_model.json";
    if (needs_file_ && model.directory().empty()) doubt(report_, "the model was read without its folder", kFile);
    const SharedBytes metadata = read_file(model, kFile);
    Cursor objects(metadata);
    bool is_damaged = false;
    for (Field object; objects.next(object);) {
      if (object.tag != sized_tag(kObjects)) continue;
      Cursor fields(object.body);
      for (Field field; fields.next(field);) {
        if (field.tag == sized_tag(kMetadata)) read_json(field.text(), kFile);
      }
      is_damaged |= fields.failed();
    }
    if (is_damaged || objects.failed()) doubt(report_, "it is damaged", kFile);
    const SharedBytes config = read_file(model, kOldFile);
    read_json(config.text(), kOldFile);
    return std::move(lambdas_);
  }

 private:
  SharedBytes read_file(const Model& model, std::string_view name) {
    const Result<SharedBytes> bytes = read_side_file(model, name);
    if (!bytes) doubt(report_, bytes.error().cause(), name);
    return bytes.value_or({});
  }

  void read_json(std::string_view json, std::string_view place) {
    if (json.empty()) return;
    std::string previous, last_name, suspect;
    bool awaits_name = false, has_op_layer = false;
    std::ptrdiff_t open = 0;
    for (;;) {
      const std::string_view gap = head(json, json.find('"'));
      for (const char c : gap) open += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
      if (!contains(json, "\"")) break;
      std::string text = take_json_string(json);
      if (!contains(gap, ":")) previous.clear();  // It was no key.
      if (is_among(previous, "vocabulary vocabulary_file ckpt_to_load_from") &&
          gap.find_first_of(",[{") == std::string_view::npos)
        doubt(report_, "a layer names the file " + in_quotes(text) + ", which Keras may read", place);
      if (previous == "class_name" &&
          (text == "Lambda" || ends_with(text, ">Lambda") || (text == "__lambda__" && !awaits_name))) {
        if (text != "__lambda__" || lambdas_.empty() || lambdas_.back() != last_name) lambdas_.push_back(last_name);
        awaits_name = text != "__lambda__";
      } else if (previous == "name") {
        last_name = head(text, 256);
        if (std::exchange(awaits_name, false)) lambdas_.back() = last_name;
      } else if (previous == "op" ? builtin_op(text) == nullptr || !risks_of(text).empty()
                                  : (previous == "function" || previous == "cls_symbol") && !only_computes(text)) {
        suspect = in_quotes(text);
      }
      has_op_layer |=
          ends_with(text, "OpLambda") || ends_with(text, "TensorFlowOpLayer") || ends_with(text, "ClassMethod");
      previous = std::move(text);
    }
    if (open != 0 || !contains(json, "}")) doubt(report_, "a layer's configuration is damaged", place);
    if (has_op_layer && !suspect.empty())
      doubt(report_, "a layer calls " + suspect + ", which may not only compute", place);
  }

  Audit& report_;
  std::vector<std::string> lambdas_;
  bool needs_file_ = false;
};

}  // namespace tfgraph_lite::detail::audit
