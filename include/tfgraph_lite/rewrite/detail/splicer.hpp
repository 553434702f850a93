#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/rewrite/detail/draft_data.hpp"

namespace tfgraph_lite::detail {

/// The writer in which every rewrite ends. It knows fields, not graphs.
///
/// Walks the fields of one stored message of a draft, and keeps each byte for byte unless it is told otherwise.
/// Nothing is copied until something changes. A message that is stored in pieces is edited a piece at a time.
class Splicer {
 public:
  Splicer(const Draft& draft, Bytes message)
      : draft_(&draft), message_(message), cursor_(message), kept_from_(message.begin()) {}

  /// Moves to the next field, or the next sized one with this number.
  bool next() {
    read_ahead(field_.body.end());
    return cursor_.next(field_);
  }
  bool next(std::uint32_t number) {
    while (next()) {
      if (is(number)) return true;
    }
    return false;
  }

  const Field& field() const { return field_; }
  /// Whether the field is a sized one with this number.
  bool is(std::uint32_t number) const { return field_.tag == sized_tag(number); }
  /// The field's body, to make a view of.
  Cursor element() const { return Cursor(field_.body); }

  /// Each of these may be called once for a field, and after `insert`.
  void drop() {
    insert();
    kept_from_ = field_.body.end();
  }
  template <class Body>
  void replace(const Body& body) {
    drop();
    out_.sized(field_.number(), body);
  }
  void replace_by_runs(std::initializer_list<std::string_view> body) {
    drop();
    out_.sized_runs(field_.number(), body);
  }
  /// Calls `change(Splicer&)` on the field's body, and replaces the field if anything changed.
  template <class Change>
  void edit(const Change& change) {
    Splicer inner(*draft_, field_.body);
    change(inner);
    if (inner.is_changed_) replace(inner.append());
  }
  /// The same for each field with this number that is yet to come.
  template <class Change>
  void edit_each(std::uint32_t number, const Change& change) {
    while (next(number)) edit(change);
  }

  /// Where to add fields before this one, or after all of them. `append` ends the walk.
  Patchwork& insert() { return keep_until(field_.start); }
  Patchwork& append() {
    cursor_ = Cursor();
    return keep_until(message_.end());
  }

  /// Before any change: says that most of the message will stay, and that about so many bytes will be added.
  void reserve(std::size_t added) { out_.reserve(DraftData::of(*draft_).skeleton_size(message_) + added); }

  const Draft& draft() const { return *draft_; }
  /// The message as it is stored.
  Cursor stored() const { return Cursor(message_); }
  bool is_changed() const { return is_changed_; }
  Patchwork finish() { return std::move(append()); }

 private:
  Patchwork& keep_until(const std::byte* end) {
    if (kept_from_ != end) DraftData::of(*draft_).copy({kept_from_, distance(kept_from_, end)}, out_);
    kept_from_ = end;
    is_changed_ = true;
    return out_;
  }

  const Draft* draft_;
  Bytes message_;
  Cursor cursor_;
  Field field_;
  const std::byte* kept_from_;  // What lies before this is in `out_`, or dropped.
  Patchwork out_;
  bool is_changed_ = false;
};

/// Rewrites the meta graph that was picked; a SavedModel's others are kept. `change_graph(Splicer&)` is called on each
/// stored piece of its GraphDef, and `change_field(Splicer&)` at each of its other fields.
template <class ChangeGraph, class ChangeField>
Result<Draft> splice_model(const Draft& draft, const ChangeGraph& change_graph, const ChangeField& change_field) {
  const Model& model = draft.skeleton();
  const auto change_meta_graph = [&](Splicer& meta) {
    bool has_graph = false;
    while (meta.next()) {
      has_graph |= meta.is(pb::MetaGraphDef::graph_def);
      if (meta.is(pb::MetaGraphDef::graph_def)) {
        meta.edit(change_graph);
      } else {
        change_field(meta);
      }
    }
    Splicer absent(draft, {});
    if (!has_graph) change_graph(absent);
    if (absent.is_changed()) meta.append().sized(pb::MetaGraphDef::graph_def, absent.finish());
  };
  Splicer root(draft, model.view().bytes());
  if (model.format() == Format::graph_def) change_graph(root);
  if (model.format() == Format::meta_graph) change_meta_graph(root);
  while (model.format() == Format::saved_model && root.next(pb::SavedModel::meta_graphs)) {
    if (root.field().body.begin() == message_of(model.meta_graph()).rest().begin()) root.edit(change_meta_graph);
  }
  return root.is_changed() ? successor(draft, root.finish(), model.format()) : draft;
}

template <class ChangeGraph>
Result<Draft> splice_graph(const Draft& draft, const ChangeGraph& change_graph) {
  return splice_model(draft, change_graph, [](Splicer& /*meta*/) {});
}

/// How often `splice_model` calls `change_graph`. Additions go in the last piece.
inline std::size_t graph_piece_count(const Draft& draft) {
  const Cursor meta_graph = message_of(draft.skeleton().meta_graph());
  return std::max<std::size_t>(1, repeated<Cursor>(meta_graph, pb::MetaGraphDef::graph_def).count());
}

/// An `OpDef.ArgDef`.
inline std::string encode_argument(std::string_view name, DType dtype) {
  return Encoder()
      .sized(pb::OpDefArgDef::name, name)
      .integer(pb::OpDefArgDef::type, static_cast<std::int64_t>(dtype))
      .take();
}

/// A GraphDef's `versions` field, or nothing if they are all 0.
inline std::string encode_versions(const Versions& versions) {
  Encoder numbers;
  if (versions.producer != 0) numbers.integer(pb::VersionDef::producer, versions.producer);
  if (versions.min_consumer != 0) numbers.integer(pb::VersionDef::min_consumer, versions.min_consumer);
  return numbers.bytes().empty() ? "" : Encoder().message(pb::GraphDef::versions, numbers).take();
}

/// A GraphDef of no bytes.
inline Draft empty_draft(const Limits& limits) {
  LoadOptions options;
  options.limits = limits;
  return *make_model(SharedBytes(), Format::graph_def, {}, options);
}

}  // namespace tfgraph_lite::detail
