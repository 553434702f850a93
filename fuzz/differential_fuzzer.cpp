// `verify` and the views against libprotobuf: the same verdict, the same nodes, and the same from every view whether
// it reads the input or what libprotobuf writes back.
// seeds: fuzz/seeds/*.pb tests/data/odd/graphdef/*.pb tests/data/odd/saved_model/embedding/saved_model.pb
// flags: -max_len=12000
#include <algorithm>

#include "differential_libprotobuf.hpp"
#include "support/streaming.hpp"
#include "support/transcript.hpp"

namespace differential_fuzzer {

using fuzz::require;

void compare_attr(const tfg::AttrView& attr, const PeerAttr& peer) {
  require(static_cast<int>(attr.kind()) == peer.kind, "an attr is of the same kind");
  std::string_view text;
  std::vector<std::int64_t> numbers;
  if (const auto string = attr.as_string()) text = *string;
  if (const auto placeholder = attr.as_placeholder()) text = *placeholder;
  if (const auto func = attr.as_func()) text = func->name();
  if (const auto integer = attr.as_int()) numbers = {*integer};
  if (const auto boolean = attr.as_bool()) numbers = {*boolean ? 1 : 0};
  if (const auto dtype = attr.as_dtype()) numbers = {static_cast<std::int64_t>(*dtype)};
  if (const auto shape = attr.as_shape()) numbers.assign(shape->begin(), shape->end());
  if (const auto ints = attr.as_ints()) numbers.assign(ints->begin(), ints->end());
  if (const auto tensor = attr.as_tensor()) {
    text = tensor->content().text();
    numbers = {static_cast<std::int64_t>(tensor->dtype())};
  }
  require(text == peer.text && numbers == peer.numbers, "an attr has the same value");
}

void compare_node(const tfg::NodeView& node, const PeerNode& peer) {
  require(node.name() == peer.name && node.op() == peer.op && node.device() == peer.device, "the same name and op");
  const auto inputs = node.inputs();
  require(std::equal(inputs.begin(), inputs.end(), peer.inputs.begin(), peer.inputs.end()), "the same inputs");
  for (const tfg::AttrView& attr : node.attrs())
    require(peer.attrs.count(std::string(attr.key())) == 1, "no other attr");
  for (const auto& [key, attr] : peer.attrs) compare_attr(node.attr(key), attr);
}

void compare_nodes(const tfg::ModelView& model, const std::vector<PeerNode>& peers) {
  std::size_t count = 0;
  const auto compare = [&](const tfg::Repeated<tfg::NodeView>& nodes) {
    for (const tfg::NodeView& node : nodes) {
      require(count < peers.size(), "no more nodes than libprotobuf");
      compare_node(node, peers[count++]);
    }
  };
  const auto compare_graph = [&](const tfg::GraphView& graph) {
    compare(graph.nodes());
    for (const tfg::FunctionView& function : graph.functions()) compare(function.nodes());
  };
  if (model.format() == tfg::Format::graph_def) compare_graph(model.default_meta_graph().graph());
  for (const tfg::MetaGraphView& meta : model.meta_graphs()) compare_graph(meta.graph());
  require(count == peers.size(), "no fewer nodes than libprotobuf");
}

void run(fuzz::Input& input) {
  const tfg::Format format = fuzz::choose_format(input);
  const auto read = format == tfg::Format::graph_def    ? read_graph_def
                    : format == tfg::Format::meta_graph ? read_meta_graph
                                                        : read_saved_model;
  const std::optional<PeerModel> peer = read(input.text());
  const tfg::Result<tfg::ModelView> model = tfg::ModelView::open(input.bytes(), format);
  if (!peer) return require(!model, "what libprotobuf refuses, verify refuses");
  require(static_cast<bool>(model), "what libprotobuf accepts, verify accepts");
  // A tensor that holds a stream's mark is reported as left out, by design.
  if (input.text().find(tfg::detail::kLeftOutMark) != std::string_view::npos) return;

  compare_nodes(*model, peer->nodes);
  const tfg::Result<tfg::ModelView> rewritten = tfg::ModelView::open(peer->rewritten, format);
  // Writing a map's absent value out can take the nesting past the limit.
  if (rewritten.error().code() == tfg::Errc::too_deep) return;
  require(static_cast<bool>(rewritten), "verify accepts what libprotobuf writes");
  if (peer->rewritten == input.text()) return;
  fuzz::require_same(fuzz::transcript(*model), fuzz::transcript(*rewritten), "the encoding changes no answer");
}

}  // namespace differential_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  differential_fuzzer::run(input);
  return 0;
}
