// Every accessor of the views, on verified and unverified bytes; the index against a plain map of names; `Indexer`
// against `index`; the traversals; and the op definitions that a file brings.
// seeds: fuzz/seeds/*.pb tests/data/odd/graphdef/*.pb tests/data/odd/saved_model/embedding/saved_model.pb
// flags: -max_len=12000
#include "support/graph_checks.hpp"
#include "support/streaming.hpp"
#include "support/transcript.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/graph/indexer.hpp"
#include "tfgraph_lite/ops/op_set.hpp"
#include "tfgraph_lite/stream/stream.hpp"

namespace views_fuzzer {

using fuzz::require;

template <class T>
void read_values(const tfg::TensorView& tensor) {
  T buffer[16];
  const tfg::Result<tfg::Span<T>> copied = tfg::copy_values<T>(tensor, buffer);
  if (copied) require(copied->size() == (*tfg::values<T>(tensor)).count(), "as many values are copied as walked");
  const tfg::Span<const T> in_place = tfg::values_in_place<T>(tensor).value_or({});
  fuzz::touch({in_place.data(), in_place.size() * sizeof(T)});
}

// Asks for every kind of value, not only the right one. Gives whether all that should be there was.
bool read_attr(const tfg::AttrView& attr) {
  const std::initializer_list<bool> answers = {
      bool(attr.as_string()), bool(attr.as_int()),         bool(attr.as_float()),
      bool(attr.as_bool()),   bool(attr.as_dtype()),       bool(attr.as_shape()),
      bool(attr.as_tensor()), bool(attr.as_placeholder()), bool(attr.as_func())};
  const auto count = std::count(answers.begin(), answers.end(), true);
  require(count <= 1 && attr.exists() == static_cast<bool>(attr.status()), "an attr has one kind");
  if (const tfg::Result<tfg::TensorView> tensor = attr.as_tensor()) {
    for (const tfg::Payload& payload : tensor->payloads()) fuzz::touch(payload.bytes);
    fuzz::touch(tfg::dtype_name(tensor->dtype()));
    if (tfg::dtype_size(tensor->dtype()) != 0) {
      require(tfg::dtype_from_name(tfg::dtype_name(tensor->dtype())) == tensor->dtype(), "a dtype's name leads back");
    }
    read_values<float>(*tensor);
    read_values<std::int32_t>(*tensor);
  }
  if (const tfg::Result<tfg::FuncRefView> func = attr.as_func()) fuzz::touch(func->attr("T").key());
  const bool is_list = attr.kind() == tfg::AttrKind::list || attr.kind() == tfg::AttrKind::empty;
  return is_list ? attr.element_kind() != tfg::AttrKind::malformed : count == 1 && !attr.as_ints();
}

struct Reader : tfg::Visitor {
  bool is_verified = false;

  void node(const tfg::NodeView& view) const {
    if (!is_verified) fuzz::transcript(view);
    fuzz::touch(view.bytes());
    fuzz::transcript(tfg::placeholder_shape(view, {}));
    for (const tfg::AttrView& attr : view.attrs()) require(read_attr(attr) || !is_verified, "a verified attr reads");
  }
  void function_node(const tfg::NodeView& view) const { node(view); }
};

void check_ops(const tfg::Graph& graph, const tfg::OpSet& ops) {
  for (const tfg::Node& node : graph.nodes()) {
    const auto count = static_cast<std::size_t>(ops.output_count(node));
    require(count == ops.output_dtypes(node).size(), "there is a dtype for each output");
    require(count <= fuzz::small_limits().max_ports, "no node has more ports than the limit");
    require((ops.find(node.op()) == nullptr) == (ops.origin(node.op()) == tfg::OpOrigin::unknown),
            "an op has an origin");
    static_cast<void>(ops.input_dtypes(node.view()));
    read_attr(ops.attr(node.view(), "N"));
  }
}

void check_verified(const tfg::ModelView& model, fuzz::Input& input) {
  fuzz::transcript(model);
  const tfg::MetaGraphView meta = model.default_meta_graph();
  const tfg::OpSet ops(meta, {}, fuzz::small_limits());
  const tfg::OpSet* const resolver = input.below(4) == 1 ? nullptr : &ops;
  const tfg::Result<tfg::OwnedGraph> graph = tfg::index(meta.graph());
  require(static_cast<bool>(graph), "a verified graph can be indexed");
  fuzz::check_index(*graph, meta.graph().nodes(), {});
  fuzz::check_queries(*graph, resolver, input);
  check_ops(*graph, ops);
  for (const tfg::FunctionView& function : meta.graph().functions()) {
    fuzz::touch(function.bytes());
    read_attr(function.attr("_noinline"));
    const tfg::Result<tfg::OwnedGraph> body = tfg::index(function, resolver);
    require(static_cast<bool>(body), "a verified function can be indexed");
    fuzz::check_index(*body, function.nodes(), function);
    fuzz::check_queries(*body, resolver, input);
    check_ops(*body, ops);
  }
}

// Indexes unverified bytes in place and from a stream, in memory that may not suffice.
void check_arenas(fuzz::Input& input, tfg::Format format) {
  tfg::Limits limits;
  if (input.below(16) == 1) limits.max_nodes = 4;
  tfg::Arena no_memory;
  const tfg::Error asked = tfg::index(input.bytes(), format, no_memory, limits).error();
  const std::size_t misalignment = input.below(8);
  const std::uint64_t needed = asked.code() == tfg::Errc::out_of_memory ? asked.needed() : 0;
  std::vector<std::byte> memory(misalignment + static_cast<std::size_t>(needed));
  tfg::Arena arena(tfg::Span<std::byte>(memory).subspan(misalignment));
  const tfg::Result<tfg::Graph> whole = tfg::index(input.bytes(), format, arena, limits);
  require(whole || asked.code() != tfg::Errc::out_of_memory, "the size that index asks for suffices");

  std::vector<std::byte> other_memory(input.below(2 * memory.size() + 2 * input.bytes().size() + 1));
  std::vector<std::byte> window(16 + fuzz::choose_size(input, 10));
  tfg::Arena other_arena(tfg::Span<std::byte>(other_memory).subspan(misalignment));
  tfg::Indexer indexer(other_arena, limits);
  tfg::Stream stream(format, window, indexer);
  const bool is_read = fuzz::feed_in_chunks(stream, input) && stream.finish();
  const tfg::Result<tfg::Graph> streamed = indexer.finish();
  if (!streamed) return;
  const std::string listed = fuzz::list_edges(*streamed);
  if (is_read && whole) fuzz::require_same(listed, fuzz::list_edges(*whole), "Indexer and index agree");
}

}  // namespace views_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  const bool is_told = input.flip();
  const tfg::Format format = is_told ? fuzz::choose_format(input) : tfg::detect_format(input.bytes()).value_or({});
  const auto model = is_told ? tfg::ModelView::open(input.bytes(), format) : tfg::ModelView::open(input.bytes());
  fuzz::touch(model.error().node());
  fuzz::touch(model.error().cause());
  views_fuzzer::Reader reader;
  reader.is_verified = static_cast<bool>(model);
  const tfg::Status visited = is_told ? tfg::visit(input.bytes(), format, reader) : tfg::visit(input.bytes(), reader);
  fuzz::require(visited || !model || visited.error().code() == tfg::Errc::wrong_format,
                "visit accepts what verify accepts");
  model&& input.flip() ? views_fuzzer::check_verified(*model, input) : views_fuzzer::check_arenas(input, format);
  return 0;
}
