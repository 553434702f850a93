#pragma once

#include <string_view>

#include "tfgraph_lite/view/collection.hpp"
#include "tfgraph_lite/view/graph.hpp"
#include "tfgraph_lite/view/signature.hpp"

// The views here are made only from verified bytes, so their accessors cannot fail.
namespace tfgraph_lite {

/// How a graph saves and restores its variables. All are empty if it has no saver.
struct SaverNames {
  std::string_view filename_tensor, save_tensor, restore_op;
};

/// A file in a SavedModel's `assets` folder, and the tensor that is fed its path.
class AssetView {
 public:
  AssetView() = default;

  /// As the model states it, so it may lead anywhere.
  std::string_view filename() const { return asset_.text(detail::pb::AssetFileDef::filename); }
  std::string_view tensor() const {
    return detail::make_view<TensorInfoView>(asset_.message(detail::pb::AssetFileDef::tensor_info)).name();
  }

 private:
  friend struct detail::Access;

  // An `AssetFileDef`.
  explicit AssetView(const detail::Cursor& asset) : asset_(asset) {}

  detail::Cursor asset_;
};

/// A graph with its tags, signatures, collections, saver and assets. A bare GraphDef is seen as one with none of those.
class MetaGraphView {
 public:
  MetaGraphView() = default;

  GraphView graph() const { return graph_; }
  Repeated<std::string_view> tags() const { return detail::repeated<std::string_view>(info(), Info::tags); }
  /// The release that wrote it, such as `2.19.1`, if recorded.
  std::string_view tensorflow_version() const { return info().text(Info::tensorflow_version); }

  /// Maps, as stored: a key may come twice, and the last counts.
  Repeated<SignatureView> signatures() const { return detail::repeated<SignatureView>(meta_, Fields::signature_def); }
  Repeated<CollectionView> collections() const {
    return detail::repeated<CollectionView>(meta_, Fields::collection_def);
  }
  /// The collection with this key, which is empty if there is none.
  CollectionView collection(std::string_view key) const {
    CollectionView found;
    for (const CollectionView& candidate : collections()) {
      if (candidate.key() == key) found = candidate;
    }
    return found;
  }

  /// Those in `asset_file_def`. TensorFlow 1 models list theirs in the `saved_model_assets` collection instead.
  Repeated<AssetView> assets() const { return detail::repeated<AssetView>(meta_, Fields::asset_file_def); }
  SaverNames saver() const {
    using Saver = detail::pb::SaverDef;
    const detail::Cursor def = meta_.message(Fields::saver_def);
    return {def.text(Saver::filename_tensor_name), def.text(Saver::save_tensor_name), def.text(Saver::restore_op_name)};
  }

 private:
  friend struct detail::Access;

  using Fields = detail::pb::MetaGraphDef;
  using Info = detail::pb::MetaGraphDefMetaInfoDef;

  // A `MetaGraphDef`.
  explicit MetaGraphView(const detail::Cursor& meta)
      : meta_(meta), graph_(detail::make_view<GraphView>(meta.message(Fields::graph_def))) {}
  // A bare `GraphDef`.
  explicit MetaGraphView(const GraphView& bare) : graph_(bare) {}
  // The `MetaGraphDef`, and its `MetaInfoDef`.
  const detail::Cursor& message() const { return meta_; }
  detail::Cursor info() const { return meta_.message(Fields::meta_info_def); }

  detail::Cursor meta_;
  GraphView graph_;
};

namespace detail {
template <>
inline constexpr bool kMayBeWholeInput<MetaGraphView> = true;
}  // namespace detail

}  // namespace tfgraph_lite
