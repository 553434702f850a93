#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/model/detail/object_graph.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/prune/plan.hpp"

namespace tfgraph_lite::detail {

/// Writes what a plan keeps, and takes out whatever names the rest.
class PruneWriter final : NameWalker {
 public:
  PruneWriter(const Draft& draft, const PrunePlan& plan)
      : draft_(draft), graph_(draft.skeleton().graph()), plan_(plan), keeps_object_graph_(plan.keeps_object_graph()) {}

  Result<Draft> run() {
    const Cursor& meta_graph = message_of(draft_.skeleton().meta_graph());
    for (const std::uint32_t number : {Meta::signature_def, Meta::collection_def}) {
      for (const Cursor& entry : repeated<Cursor>(meta_graph, number)) {
        last_entries_[{number, key_of(entry)}] = entry.rest().begin();
      }
    }
    for (const std::string_view name : NameList::in_meta_graph(draft_, Meta::saver_def, NameKind::node)) {
      keeps_saver_ &= rename(name, NameKind::node, MessageId::saver_def).has_value();
    }
    signature_map_ = find_signature_map(draft_.skeleton().meta_graph());
    return splice_model(
        draft_, [&](Splicer& graph) { change_graph(graph); }, [&](Splicer& meta) { change_field(meta); });
  }

 private:
  using Meta = pb::MetaGraphDef;

  static constexpr MessageId kCollection = MessageId::meta_graph_def_collection_def_entry;

  std::optional<std::string> rename(std::string_view name, NameKind kind, MessageId owner) override {
    if (kind == NameKind::function && owner != MessageId::op_def && !plan_.keeps_function(name)) return std::nullopt;
    if (kind != NameKind::node) return std::string(name);
    const Edge tensor = graph_.find_tensor(name);
    const bool takes_any_tensor = owner == MessageId::tensor_info || owner == MessageId::tensor_info_coo_sparse ||
                                  owner == MessageId::collection_def_node_list || owner == MessageId::saver_def;
    if (const Cut* cut = plan_.cut_at(tensor.node.id(), tensor.port); cut != nullptr && takes_any_tensor) {
      return cut->name == tensor.node.name() ? std::string(name) : cut->name + ":0";
    }
    return plan_.keeps(tensor.node.id()) ? std::optional<std::string>(name) : std::nullopt;
  }

  void change_graph(Splicer& graph) {
    while (graph.next()) {
      if (graph.is(pb::GraphDef::node)) change_node(graph, graph_.node(next_node_++));
      if (graph.is(pb::GraphDef::library)) graph.edit([&](Splicer& library) { change_library(library); });
      if (graph.is(pb::GraphDef::debug_info)) walk_field(graph, MessageId::graph_def);
    }
  }

  void change_node(Splicer& graph, const Node& node) const {
    if (node.op() == "Placeholder" && plan_.cut_in_place_of(node.id()) != nullptr && node.inputs().empty()) return;
    const Span<const Cut> cuts = plan_.cuts();
    for (const Cut* cut = plan_.first_cut_from(node.id(), 0); cut != cuts.end() && cut->node == node.id(); ++cut) {
      graph.insert().sized(pb::GraphDef::node, placeholder_for(*cut));
    }
    if (!plan_.keeps(node.id())) {
      graph.drop();
    } else if (!cuts.empty() || node.op() == "NoOp") {
      graph.edit([&](Splicer& fields) { change_inputs(fields, node); });
    }
  }

  static Patchwork placeholder_for(const Cut& cut) {
    Patchwork node;
    node.sized(pb::NodeDef::name, cut.name).sized(pb::NodeDef::op, "Placeholder");
    return node.entry(pb::NodeDef::attr, "dtype", encode(cut.type.dtype))
        .entry(pb::NodeDef::attr, "shape", encode(cut.type.shape));
  }

  // At a node's attr. A colocation with a node that is gone would stop the import.
  void change_colocation(Splicer& fields) const {
    const auto attr = make_view<AttrView>(fields.element());
    const Result<Repeated<std::string_view>> groups = attr.as_strings();
    if (attr.key() != "_class" || !groups) return;
    std::vector<std::string_view> left;
    for (const std::string_view group : *groups) {
      const NodeId leader = graph_.find(tail(group, kColocationPrefix.size())).id();
      if (leader == kNoNode || plan_.keeps(leader) || plan_.cut_in_place_of(leader) != nullptr) left.push_back(group);
    }
    if (left.size() == groups->count()) return;
    if (!left.empty()) fields.insert().entry(pb::NodeDef::attr, attr.key(), encode(AttrValue::list(left)));
    fields.drop();
  }

  void change_inputs(Splicer& fields, const Node& node) const {
    for (std::size_t slot = 0; fields.next();) {
      if (fields.is(pb::NodeDef::attr)) change_colocation(fields);
      if (!fields.is(pb::NodeDef::input)) continue;
      const Edge input = node.input(slot++);
      const NodeId producer = input.node.id();
      if (const Cut* cut = plan_.cut_at(producer, input.port)) {
        if (cut->name != input.node.name()) fields.replace(cut->name);
      } else if (input.node && !plan_.keeps(producer) && plan_.cut_in_place_of(producer) == nullptr) {
        fields.drop();  // An initializer that a group has lost.
      }
    }
  }

  void change_library(Splicer& library) const {
    using Fields = pb::FunctionDefLibrary;
    while (library.next()) {
      const Cursor item = library.element();
      std::optional<std::string_view> name;
      if (library.is(Fields::function)) name = make_view<FunctionView>(item).name();
      if (library.is(Fields::gradient)) name = item.text(pb::GradientDef::function_name);
      if (library.is(Fields::registered_gradients)) name = item.text(pb::RegisteredGradient::gradient_func);
      if (name && !plan_.keeps_function(*name)) library.drop();
    }
  }

  void change_field(Splicer& meta) {
    if (meta.is(Meta::signature_def) || meta.is(Meta::collection_def)) {
      change_entry(meta);
    } else if (meta.is(Meta::object_graph_def) && keeps_object_graph_) {
      meta.edit([&](Splicer& objects) { change_object_graph(objects); });
    } else if (meta.is(Meta::object_graph_def) || (meta.is(Meta::saver_def) && !keeps_saver_) ||
               !walk_field(meta, MessageId::meta_graph_def)) {
      meta.drop();
    }
  }

  // A signature or a collection goes if it loses all of its outputs or members. One that a later entry replaces goes
  // too, or it might come to count.
  void change_entry(Splicer& meta) {
    Splicer entry(draft_, meta.field().body);
    const bool is_signature = meta.is(Meta::signature_def);
    const bool counts = last_entries_[{meta.field().number(), key_of(entry.stored())}] == meta.field().body.begin();
    if (!counts || !(is_signature ? change_signature(entry) : walk(entry, kCollection))) {
      meta.drop();
    } else if (entry.is_changed()) {
      const Patchwork changed = entry.finish();
      const Cursor left(changed.skeleton());
      const bool is_emptied =
          is_signature ? make_view<SignatureView>(left).outputs().empty() : is_empty(make_view<CollectionView>(left));
      if (!is_emptied) meta.insert().sized(meta.field().number(), changed);
      meta.drop();
    }
  }

  static bool is_empty(const CollectionView& collection) {
    return collection.nodes().empty() && collection.strings().empty() && collection.anys().empty();
  }

  bool change_signature(Splicer& entry) {
    const auto signature = make_view<SignatureView>(entry.stored());
    if (!signature.is_internal() && !plan_.keeps_signature(signature.key())) return false;
    if (signature.key() == kInitOpSignature && hinders_loading(signature)) return false;
    const Patchwork new_inputs = signature.is_internal() ? Patchwork() : cuts_missing_from(signature);
    entry.edit_each(MapEntry::value, [&](Splicer& fields) {
      walk(fields, MessageId::signature_def);
      if (!new_inputs.is_empty()) fields.append().raw(new_inputs);
    });
    return true;
  }

  // Without an object graph, `tf.saved_model.load` takes the init op's signature for one to call, and fails because
  // it does not feed the assets. TensorFlow 2 lists the same op in a collection, which every loader reads too.
  bool hinders_loading(const SignatureView& init) const {
    const MetaGraphView& meta = draft_.skeleton().meta_graph();
    if (keeps_object_graph_ || meta.assets().empty()) return false;
    KeyTable listed;
    for (const std::string_view name : meta.collection("saved_model_main_op").nodes()) listed.add(name);
    return any_of(init.outputs(), [&](const SignatureTensorView& output) { return listed.contains(output.name()); });
  }

  // An input for each cut that the signature does not feed already, keyed by its name.
  Patchwork cuts_missing_from(const SignatureView& signature) const {
    Patchwork inputs;
    for (const Cut& cut : plan_.cuts()) {
      std::string key = cut.name;
      bool is_fed = false;
      for (const SignatureTensorView& input : unique_entries(signature.inputs())) {
        const Edge fed = graph_.find_tensor(input.name());
        is_fed |= plan_.cut_at(fed.node.id(), fed.port) == &cut;
        if (input.key() == key) key += '_';  // They are sorted, so the longer key is compared too.
      }
      Encoder info;
      info.sized(pb::TensorInfo::name, cut.name + ":0");
      info.integer(pb::TensorInfo::dtype, static_cast<std::int64_t>(cut.type.dtype));
      info.sized(pb::TensorInfo::tensor_shape, encode_shape(cut.type.shape));
      if (!is_fed) inputs.entry(pb::SignatureDef::inputs, key, info.bytes());
    }
    return inputs;
  }

  // The object that `tf.saved_model.load` gives as `signatures`.
  static std::optional<std::uint64_t> find_signature_map(const MetaGraphView& meta_graph) {
    for (const ObjectChild& child : children_of(objects_of(meta_graph).front())) {
      if (child.name == "signatures") return child.id;
    }
    return std::nullopt;
  }

  void change_object_graph(Splicer& objects) {
    while (objects.next(pb::SavedObjectGraph::nodes)) {
      if (next_object_++ != signature_map_) continue;
      objects.edit([&](Splicer& map) {
        while (map.next(pb::SavedObject::children)) {
          if (!plan_.keeps_signature(ObjectChild(map.element()).name)) map.drop();
        }
      });
    }
  }

  const Draft& draft_;
  const Graph& graph_;
  const PrunePlan& plan_;
  bool keeps_object_graph_, keeps_saver_ = true;
  Table<const std::byte*> last_entries_;  // By map and key.
  std::optional<std::uint64_t> signature_map_;
  NodeId next_node_ = 0;
  std::uint64_t next_object_ = 0;
};

}  // namespace tfgraph_lite::detail
