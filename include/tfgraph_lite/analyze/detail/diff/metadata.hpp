#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/references.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"

namespace tfgraph_lite::detail::diffing {

/// TensorFlow compares tags as sets.
inline std::vector<std::string_view> tags_of(const MetaGraphView& meta_graph) {
  const Repeated<std::string_view> tags = meta_graph.tags();
  return as_set<std::string_view>({tags.begin(), tags.end()});
}

/// Compares what two meta graphs hold besides nodes, functions, signatures and objects. All of those must be paired.
class MetadataDiff : Comparison {
 public:
  explicit MetadataDiff(const Comparison& sides)
      : Comparison(sides), meta_(first_.program.meta_graph()), other_meta_(second_.program.meta_graph()) {}

  void run() {
    if (tags_of(meta_) != tags_of(other_meta_))
      note("tags", became(in_quotes(join(tags_of(meta_), ",")), in_quotes(join(tags_of(other_meta_), ","))));
    for (const std::uint32_t number : {Info::meta_graph_version, Info::any_info}) {
      const MessageId type = MessageId::meta_graph_def_meta_info_def;
      note(message_info(type).find(number)->name,
           references_.change({meta_info_of(meta_), type, number}, {meta_info_of(other_meta_), type, number}));
    }
    const auto saver_of = [](const MetaGraphView& meta) {
      return Spelling(message_of(meta).message(pb::MetaGraphDef::saver_def), MessageId::saver_def);
    };
    note("saver", references_.change(saver_of(meta_), saver_of(other_meta_)));
    compare_versions();
    compare_custom_ops();
    compare_function_tables();
    compare_collections();
    compare_assets();
  }

 private:
  using Info = pb::MetaGraphDefMetaInfoDef;

  // An entry of a map, or an op's definition: the first field of each is its key.
  struct Keyed {
    std::string_view name;
    Cursor message;

    std::string_view key() const { return name; }
  };

  static std::vector<Keyed> keyed(const Cursor& owner, std::uint32_t number) {
    std::vector<Keyed> all;
    for (const Cursor& each : repeated<Cursor>(owner, number)) all.push_back({each.text(MapEntry::key), each});
    return unique_entries(all);
  }

  void note(std::string_view part, std::string change) {
    if (!change.empty()) add(DifferenceKind::meta_graph_changed, part, std::move(change));
  }

  // The producer's number grows every day. It decides what `shape {}` means, and whether a removed op may be used.
  bool has_other_meaning(const Versions& one, const Versions& other) const {
    if (one.producer == other.producer) return false;
    const auto [older, newer] = std::minmax(one.producer, other.producer);
    const bool moves_scalars = one.empty_shape_is_scalar() != other.empty_shape_is_scalar();
    for (const OwnedGraph& graph : first_.graphs) {
      for (const Node& node : graph.nodes()) {
        const OpDef* op = first_.program.ops().find(node.op());
        if (op != nullptr && op->removed_in > older && op->removed_in <= newer) return true;
        if (moves_scalars && node.op() == "Placeholder" &&
            node.view().attr("shape").as_shape().value_or({}).is_scalar())
          return true;
      }
    }
    return older < 0;
  }

  void compare_versions() {
    constexpr std::int32_t kOldestConsumer = 12;  // TensorFlow asks for this one as soon as a graph has functions.
    const Versions a = meta_.graph().versions(), b = other_meta_.graph().versions();
    if (has_other_meaning(a, b)) note("versions", concat("producer: ", a.producer, " -> ", b.producer));
    if (std::max(a.min_consumer, kOldestConsumer) != std::max(b.min_consumer, kOldestConsumer))
      note("versions", concat("min_consumer: ", a.min_consumer, " -> ", b.min_consumer));
    const auto refused_by = [](const MetaGraphView& meta) {
      const Repeated<std::int32_t> all = repeated<std::int32_t>(
          message_of(meta.graph()).message(pb::GraphDef::versions), pb::VersionDef::bad_consumers);
      std::string text;
      for (const std::int32_t version : as_set<std::int32_t>({all.begin(), all.end()}))
        text += concat("bad_consumers: ", version, ' ');
      return text;
    };
    note("versions", first_change(refused_by(meta_), refused_by(other_meta_)));
  }

  // TensorFlow's own ops mean what the loader says. A custom one's defaults are those of the file.
  void compare_custom_ops() {
    const auto ops_of = [](const MetaGraphView& meta) {
      return keyed(meta_info_of(meta).message(Info::stripped_op_list), pb::OpList::op);
    };
    const std::vector<Keyed> ops = ops_of(meta_), others = ops_of(other_meta_);
    for_each_key(ops, others, [&](const Keyed* a, const Keyed* b) {
      if (a == nullptr || b == nullptr || is_builtin_op(a->name)) return;
      note(concat("op ", a->name),
           references_.change({a->message, MessageId::op_def}, {b->message, MessageId::op_def}));
    });
  }

  // One of the tables that say something of functions, as sorted lines that have the second model's names.
  template <class Line>
  void compare_table(std::string_view name, Cursor (*owner)(const MetaGraphView&), std::uint32_t number,
                     const Line& line_of) {
    const auto lines_of = [&](const Side& side) {
      const auto function = [&](std::string_view own) {
        const BodyId body = side.program.find(own);
        if (body == kNoBody) return stem_of(own);  // An alias may name a trace that was not saved.
        const bool has_other_name = &side == &first_ && first_.partners[body] != kNoBody;
        return std::string(has_other_name ? second_.names[first_.partners[body]] : own);
      };
      std::vector<std::string> lines;
      for (const Cursor& row : repeated<Cursor>(owner(side.program.meta_graph()), number))
        lines.push_back(line_of(row, function) + ' ');
      return join(as_set(std::move(lines)), "");
    };
    note(name, first_change(lines_of(first_), lines_of(second_)));
  }

  void compare_function_tables() {
    using Library = pb::FunctionDefLibrary;
    const auto library = [](const MetaGraphView& meta) {
      return message_of(meta.graph()).message(pb::GraphDef::library);
    };
    const auto info = [](const MetaGraphView& meta) { return meta_info_of(meta); };
    compare_table("gradients", library, Library::gradient, [](const Cursor& row, const auto& function) {
      return concat(function(row.text(pb::GradientDef::function_name)), ": ",
                    function(row.text(pb::GradientDef::gradient_func)));
    });
    compare_table("gradients", library, Library::registered_gradients, [](const Cursor& row, const auto& function) {
      return concat(stem_of(row.text(pb::RegisteredGradient::registered_op_type)), ": ",
                    function(row.text(pb::RegisteredGradient::gradient_func)));
    });
    compare_table("function_aliases", info, Info::function_aliases, [](const Cursor& row, const auto& function) {
      return concat(row.text(MapEntry::value), ": ", function(row.text(MapEntry::key)));
    });
  }

  void compare_collections() {
    const auto spelled = [](const Keyed* entry) {
      return Spelling(entry != nullptr ? entry->message.message(MapEntry::value) : Cursor(), MessageId::collection_def,
                      0, entry != nullptr ? collected_message(entry->name) : MessageId::none);
    };
    const auto is_empty = [](const Spelling& list) {
      return !contains(tail(list.text(), list.text().find('{')), "value");
    };
    const std::vector<Keyed> all = keyed(message_of(meta_), pb::MetaGraphDef::collection_def);
    const std::vector<Keyed> others = keyed(message_of(other_meta_), pb::MetaGraphDef::collection_def);
    for_each_key(all, others, [&](const Keyed* a, const Keyed* b) {
      const std::string_view key = (a != nullptr ? a : b)->name;
      const Spelling before = spelled(a), after = spelled(b);
      if (is_empty(before) && is_empty(after)) return;
      if (is_empty(before)) return add(DifferenceKind::collection_added, key, {});
      if (is_empty(after)) return add(DifferenceKind::collection_removed, key, {});
      std::string change = references_.change(before, after);
      if (!change.empty()) add(DifferenceKind::collection_changed, key, std::move(change));
    });
  }

  // Which tensor the loader feeds with which file. TensorFlow 1 says that in a collection.
  void compare_assets() {
    const auto sorted = [](const MetaGraphView& meta) {
      std::vector<Keyed> all;
      for (const Cursor& asset : repeated<Cursor>(message_of(meta), pb::MetaGraphDef::asset_file_def))
        all.push_back({asset.text(pb::AssetFileDef::filename), asset});
      sort_by(all, [](const Keyed& a, const Keyed& b) { return a.name < b.name; });
      return all;
    };
    const auto tensor_of = [](const Keyed* asset) { return make_view<AssetView>(asset->message).tensor(); };
    const std::vector<Keyed> assets = sorted(meta_), others = sorted(other_meta_);
    for_each_key(assets, others, [&](const Keyed* a, const Keyed* b) {
      if (a == nullptr) return add(DifferenceKind::asset_added, b->name, "fed to " + excerpt(tensor_of(b)));
      if (b == nullptr) return add(DifferenceKind::asset_removed, a->name, "fed to " + excerpt(tensor_of(a)));
      if (!references_.are_same_tensor(tensor_of(a), tensor_of(b)))
        add(DifferenceKind::asset_changed, a->name, "fed to " + became(tensor_of(a), tensor_of(b)));
    });
  }

  const MetaGraphView& meta_;
  const MetaGraphView& other_meta_;
};

}  // namespace tfgraph_lite::detail::diffing
