#include "differential_libprotobuf.hpp"

#include <absl/log/globals.h>
#include <tensorflow/core/protobuf/saved_model.pb.h>

namespace differential_fuzzer {
namespace {

PeerAttr copy_attr(const tensorflow::AttrValue& value) {
  using Value = tensorflow::AttrValue;
  PeerAttr attr;
  attr.kind = value.value_case();
  attr.text = value.s() + value.placeholder() + value.func().name() + value.tensor().tensor_content();
  if (attr.kind == Value::kI) attr.numbers = {value.i()};
  if (attr.kind == Value::kB) attr.numbers = {value.b() ? 1 : 0};
  if (attr.kind == Value::kType) attr.numbers = {value.type()};
  if (attr.kind == Value::kTensor) attr.numbers = {value.tensor().dtype()};
  if (attr.kind == Value::kList) attr.numbers.assign(value.list().i().begin(), value.list().i().end());
  if (attr.kind == Value::kShape && !value.shape().unknown_rank()) {
    for (const auto& dim : value.shape().dim()) attr.numbers.push_back(dim.size());
  }
  return attr;
}

void add_nodes(const tensorflow::NodeDef& node, PeerModel& to) {
  PeerNode copy{node.name(), node.op(), node.device(), {node.input().begin(), node.input().end()}, {}};
  for (const auto& [key, value] : node.attr()) copy.attrs[key] = copy_attr(value);
  to.nodes.push_back(std::move(copy));
}

void add_nodes(const tensorflow::GraphDef& graph, PeerModel& to) {
  for (const auto& node : graph.node()) add_nodes(node, to);
  for (const auto& function : graph.library().function()) {
    for (const auto& node : function.node_def()) add_nodes(node, to);
  }
}

void add_nodes(const tensorflow::MetaGraphDef& meta, PeerModel& to) { add_nodes(meta.graph_def(), to); }

void add_nodes(const tensorflow::SavedModel& model, PeerModel& to) {
  for (const auto& meta : model.meta_graphs()) add_nodes(meta, to);
}

template <class Message>
std::optional<PeerModel> read_as(std::string_view bytes) {
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);  // Each string that is not UTF-8 would be logged.
  google::protobuf::Arena arena;
  Message& message = *google::protobuf::Arena::Create<Message>(&arena);
  if (!message.ParseFromString(bytes)) return std::nullopt;
  PeerModel model;
  add_nodes(message, model);
  message.DiscardUnknownFields();
  model.rewritten = message.SerializeAsString();
  return model;
}

}  // namespace

std::optional<PeerModel> read_graph_def(std::string_view bytes) { return read_as<tensorflow::GraphDef>(bytes); }
std::optional<PeerModel> read_meta_graph(std::string_view bytes) { return read_as<tensorflow::MetaGraphDef>(bytes); }
std::optional<PeerModel> read_saved_model(std::string_view bytes) { return read_as<tensorflow::SavedModel>(bytes); }

}  // namespace differential_fuzzer
