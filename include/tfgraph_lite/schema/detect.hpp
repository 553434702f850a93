#pragma once

#include <cstdint>

#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/schema/format.hpp"
#include "tfgraph_lite/wire/detail/cursor.hpp"

// The containers have no magic number, and each parses without error as the others. So this follows each container's
// path to where its nodes would be, and sees whether what lies there looks like one.
namespace tfgraph_lite {
namespace detail {

enum class Evidence : std::uint8_t {
  none,
  versions,  ///< A version number where a graph keeps it: perhaps a graph of no nodes.
  name,      ///< A node with a name but no op.
  certain,   ///< A node with an op, or a function with a name.
};

/// Like `Cursor`, but gives as much as there is of a field that is cut off, and stops quietly at malformed bytes.
class PrefixCursor {
 public:
  explicit PrefixCursor(Bytes bytes) : at_(bytes.begin()), end_(bytes.end()) {}

  bool next(Field& field) {
    std::size_t groups = 0;
    do {
      const Errc code = read_header(at_, end_, field);
      malformed_ = code != Errc::ok && code != Errc::truncated;
      if (code != Errc::ok) return false;
      const std::size_t left = distance(at_, end_);
      field.body = Bytes(at_, field.body_size < left ? static_cast<std::size_t>(field.body_size) : left);
      at_ = field.body.end();
      if (field.type() == WireType::start_group) ++groups;
      if (field.type() == WireType::end_group && groups-- == 0) {
        malformed_ = true;
        return false;
      }
    } while (groups != 0);
    return true;
  }

  bool malformed() const { return malformed_; }

 private:
  const std::byte* at_;
  const std::byte* end_;
  bool malformed_ = false;
};

/// Whether a field is a whole, non-empty line of text. An encoded message nearly always has a control character.
inline bool is_plain_text(const Field& field) {
  for (const std::byte byte : field.body) {
    if (to_unsigned(byte) < 0x20) return false;
  }
  return !field.body.empty() && field.body.size() == field.body_size;
}

/// The best evidence that `weigh` finds among the fields of `message`.
inline Evidence best_evidence(Bytes message, Evidence (*weigh)(const Field&)) {
  Evidence best = Evidence::none;
  PrefixCursor cursor(message);
  for (Field field; best != Evidence::certain && cursor.next(field);) {
    if (const Evidence found = weigh(field); found > best) best = found;
  }
  return best;
}

inline Evidence weigh_node(Bytes node) {
  bool named = false;
  bool has_op = false;
  PrefixCursor cursor(node);
  for (Field field; cursor.next(field);) {
    if (field.tag == sized_tag(pb::NodeDef::name)) named = !field.body.empty() && field.body.size() == field.body_size;
    if (field.tag == sized_tag(pb::NodeDef::op)) has_op = is_plain_text(field);
    if (named && has_op) return Evidence::certain;
    if (field.number() <= pb::NodeDef::attr && field.type() != WireType::sized) named = false;
  }
  if (cursor.malformed()) return Evidence::none;
  return named || has_op ? Evidence::name : Evidence::none;
}

inline Evidence weigh_signature_field(const Field& field) {
  return field.tag == sized_tag(pb::OpDef::name) && is_plain_text(field) ? Evidence::certain : Evidence::none;
}

inline Evidence weigh_function_field(const Field& field) {
  if (field.tag != sized_tag(pb::FunctionDef::signature)) return Evidence::none;
  return best_evidence(field.body, weigh_signature_field);
}

inline Evidence weigh_library_field(const Field& field) {
  if (field.tag != sized_tag(pb::FunctionDefLibrary::function)) return Evidence::none;
  return best_evidence(field.body, weigh_function_field);
}

inline Evidence weigh_versions(Bytes versions) {
  Field first;
  const bool has_producer = PrefixCursor(versions).next(first) && first.tag == varint_tag(pb::VersionDef::producer);
  return has_producer ? Evidence::versions : Evidence::none;
}

inline Evidence weigh_graph_field(const Field& field) {
  if (field.tag == sized_tag(pb::GraphDef::node)) return weigh_node(field.body);
  if (field.tag == sized_tag(pb::GraphDef::library)) return best_evidence(field.body, weigh_library_field);
  return field.tag == sized_tag(pb::GraphDef::versions) ? weigh_versions(field.body) : Evidence::none;
}

inline Evidence weigh_meta_graph_field(const Field& field) {
  if (field.tag != sized_tag(pb::MetaGraphDef::graph_def)) return Evidence::none;
  return best_evidence(field.body, weigh_graph_field);
}

inline Evidence weigh_saved_model_field(const Field& field) {
  if (field.tag != sized_tag(pb::SavedModel::meta_graphs)) return Evidence::none;
  return best_evidence(field.body, weigh_meta_graph_field);
}

struct Guess {
  Format format = Format::graph_def;
  Evidence evidence = Evidence::none;
};

/// The likeliest container for input that starts with `bytes`. A tie goes to the outer one.
inline Guess guess_format(Bytes bytes) {
  Guess best;
  bool foreign = false;  // Whether there is a field that no container has.
  const auto consider = [&](Format format, Evidence evidence) {
    if (evidence > best.evidence || (evidence == best.evidence && format > best.format)) best = {format, evidence};
  };
  PrefixCursor cursor(bytes);
  for (Field field; best.evidence != Evidence::certain && cursor.next(field);) {
    consider(Format::graph_def, weigh_graph_field(field));
    consider(Format::meta_graph, weigh_meta_graph_field(field));
    consider(Format::saved_model, weigh_saved_model_field(field));
    foreign |= field.number() > pb::MetaGraphDef::object_graph_def;
  }
  if (best.evidence != Evidence::certain && (foreign || cursor.malformed())) return {};
  return best;
}

}  // namespace detail

/// Tells the binary containers apart by content, or gives `Errc::not_a_model`.
/// It reads up to the first node, so the start of a file is enough.
inline Result<Format> detect_format(Bytes bytes) {
  const detail::Guess guess = detail::guess_format(bytes);
  if (guess.evidence == detail::Evidence::none) return Error(Errc::not_a_model);
  return guess.format;
}

}  // namespace tfgraph_lite
