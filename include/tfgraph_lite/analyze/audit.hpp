#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/capabilities.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

/// None of these means safe: an audit does not see bugs in TensorFlow's kernels, nor how much a model may consume.
enum class Verdict : std::uint8_t {
  nothing_found,
  findings,
  inconclusive,  ///< Nothing was found, but there are doubts, unknown ops or embedded programs.
};

/// The enumerator's own name.
constexpr std::string_view verdict_name(Verdict verdict) {
  return verdict == Verdict::nothing_found ? "nothing_found"
         : verdict == Verdict::findings    ? "findings"
                                           : "inconclusive";
}

/// All of its text comes from the model, so print it through `printable`.
struct Finding {
  Capability capability = Capability::read_files;
  std::string op;        ///< Or `Lambda` for a Keras layer, or `AssetFileDef` for an asset outside the model's folder.
  std::string node;      ///< Or the layer, or the asset's tensor.
  std::string function;  ///< Empty in the graph itself.
  std::vector<std::string> tags;  ///< Of its meta graph; the first 8.
  std::string argument;           ///< The path or address, where that is a constant.
};

/// Something that loaders may read in different ways, or that could not be looked at. Print it through `printable`.
struct Doubt {
  std::string reason;
  std::string place;  ///< A field, node, object or file of the model.
};

/// What `audit` found in a model.
struct Audit {
  Verdict verdict = Verdict::nothing_found;
  /// The first 10,000, as in the next two lists.
  std::vector<Finding> findings;
  /// The ops of a spare saver or of a variable's initializer, which no loader runs. They do not change the verdict.
  std::vector<Finding> dormant;
  /// Ops that are neither TensorFlow's nor the file's functions, sorted. They could do anything.
  std::vector<std::string> unknown_ops;
  /// Why the rest of the report may be incomplete; the first 100.
  std::vector<Doubt> doubts;
};

/// What a model could do besides compute, in all of its meta graphs and functions. Nothing in it is run.
Result<Audit> audit(const Model& model);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/audit.ipp"
#endif
