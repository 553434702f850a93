#pragma once

#include <type_traits>

#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/view/meta_graph.hpp"

namespace tfgraph_lite {

/// A verified model in memory, in any binary container. The bytes must outlive it and every view taken from it.
class ModelView {
 public:
  ModelView() = default;

  /// Verifies `bytes` as the container given.
  static Result<ModelView> open(Bytes bytes, Format format, const Limits& limits = {}) {
    if (Status status = verify(bytes, format, limits); !status) return status.error();
    return ModelView(bytes, format);
  }
  /// Verifies `bytes` as the container that `detect_format` finds.
  static Result<ModelView> open(Bytes bytes, const Limits& limits = {}) {
    const Result<Format> detected = detect_format(bytes);
    return detected ? open(bytes, *detected, limits) : detected.error();
  }
  /// A temporary string or mapping would be gone before the view is used.
  template <class Owner, class... Rest, class = std::enable_if_t<!std::is_trivially_destructible_v<Owner>>>
  static void open(Owner&&, Rest&&...) = delete;

  Bytes bytes() const { return bytes_; }
  Format format() const { return format_; }

  /// Any number for a SavedModel, one for a MetaGraphDef, and none for a GraphDef.
  Repeated<MetaGraphView> meta_graphs() const {
    if (format_ == Format::graph_def) return {};
    const bool is_root = format_ == Format::meta_graph;
    return detail::repeated<MetaGraphView>(
        detail::Cursor(bytes_),
        is_root ? detail::Items<MetaGraphView>::kSelf : std::uint32_t{detail::pb::SavedModel::meta_graphs});
  }

  /// The meta graph tagged exactly `serve`, else the first. For a GraphDef, one that holds only the graph.
  MetaGraphView default_meta_graph() const {
    if (format_ == Format::graph_def)
      return detail::make_view<MetaGraphView>(detail::make_view<GraphView>(detail::Cursor(bytes_)));
    for (const MetaGraphView& meta : meta_graphs()) {
      std::size_t others = 0;  // TensorFlow compares tags as sets, so `serve` may come twice.
      for (const std::string_view tag : meta.tags()) others += tag == "serve" ? 0U : 1U;
      if (others == 0 && !meta.tags().empty()) return meta;
    }
    return meta_graphs().front();
  }

 private:
  ModelView(Bytes verified, Format container) : bytes_(verified), format_(container) {}

  Bytes bytes_;
  Format format_ = Format::graph_def;
};

}  // namespace tfgraph_lite
