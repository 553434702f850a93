#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tfgraph_lite/base/detail/strings.hpp"

// Where the collections of a session bundle, which came before SavedModel, name tensors. TensorFlow's schema lacks
// them.
namespace tfgraph_lite::detail {

/// A second copy of the graph, which a loader takes in place of the first. It would be out of date after any rewrite.
inline constexpr std::string_view kBundleGraphCollection = "serving_graph";

enum class ManifestPart : std::uint8_t {
  asset,
  signatures,
  named_signature,
  signature,
  roles,
  generic,
  keyed_binding,
  binding
};

struct ManifestField {
  ManifestPart owner;
  std::uint32_t number;
  ManifestPart part;
  bool is_optional = false;  ///< If a tensor in it is gone, it goes alone and its owner stays.
};

/// A binding has the tensor's name in field 1.
inline constexpr ManifestField kManifestFields[] = {
    {ManifestPart::asset, 1, ManifestPart::binding},
    {ManifestPart::signatures, 1, ManifestPart::signature, true},
    {ManifestPart::signatures, 2, ManifestPart::named_signature, true},
    {ManifestPart::named_signature, 2, ManifestPart::signature},
    {ManifestPart::signature, 1, ManifestPart::roles},  // A regression.
    {ManifestPart::signature, 2, ManifestPart::roles},  // A classification.
    {ManifestPart::signature, 3, ManifestPart::generic},
    {ManifestPart::roles, 1, ManifestPart::binding},
    {ManifestPart::roles, 2, ManifestPart::binding},
    {ManifestPart::roles, 3, ManifestPart::binding},
    {ManifestPart::generic, 1, ManifestPart::keyed_binding, true},
    {ManifestPart::keyed_binding, 2, ManifestPart::binding},
};

/// What an `Any` holds, if that is a part of a manifest.
inline std::optional<ManifestPart> packed_manifest(std::string_view type_url) {
  if (ends_with(type_url, "/tensorflow.serving.Signatures")) return ManifestPart::signatures;
  if (ends_with(type_url, "/tensorflow.serving.AssetFile")) return ManifestPart::asset;
  return std::nullopt;
}

}  // namespace tfgraph_lite::detail
