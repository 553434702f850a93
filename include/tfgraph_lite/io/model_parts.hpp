#pragma once

// What a SavedModel's folder holds.
namespace tfgraph_lite::detail {

inline constexpr const char* kBinaryModelFile = "saved_model.pb";
inline constexpr const char* kTextModelFile = "saved_model.pbtxt";
/// Hashes of the model, which loaders do not need.
inline constexpr const char* kFingerprintFile = "fingerprint.pb";
/// The files and folders that go with the model wherever it is saved.
inline constexpr const char* kModelParts[] = {"variables",         "assets",         "assets.extra", "debug",
                                              "keras_metadata.pb", "tfhub_module.pb"};

}  // namespace tfgraph_lite::detail
