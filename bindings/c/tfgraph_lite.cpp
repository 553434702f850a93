// The C interface. Each job is its own `Stream`, so a linker can leave out those that a program does not start.

#include "tfgraph_lite.h"

#include <cstring>
#include <new>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/core.hpp"

struct tfg_node {
  const tfgraph_lite::NodeView* view;
  bool is_last_part, is_in_function;
};

struct tfg_index {
  tfgraph_lite::Metadata metadata;
};

namespace tfgraph_lite::c {
namespace {

static_assert(TFG_OUT_OF_ORDER == static_cast<int>(Errc::out_of_order) && TFG_STOP == static_cast<int>(Flow::stop) &&
              TFG_SAVED_MODEL == static_cast<int>(Format::saved_model) && TFG_NO_NODE == kNoNode);

constexpr char kNoText[1] = {};  // A literal would share its section with all others.

// From C++ to C. A shape or an attr is its view's bytes.

template <class Opaque, class View>
Opaque hide(const View& view) {
  static_assert(sizeof(View) <= sizeof(Opaque) && std::is_trivially_copyable_v<View>);
  Opaque opaque;
  new (opaque.opaque) View(view);
  return opaque;
}

template <class View, class Opaque>
View reveal(const Opaque* opaque) {
  View view;
  std::memcpy(static_cast<void*>(&view), opaque, sizeof view);
  return view;
}

template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
Number to_c(Number number) {
  return number;
}
tfg_status to_c(Errc code) { return static_cast<tfg_status>(code); }
tfg_dtype to_c(DType dtype) { return static_cast<tfg_dtype>(dtype); }
tfg_text to_c(std::string_view text) { return {text.empty() ? kNoText : text.data(), text.size()}; }
tfg_text to_c(const FuncRefView& function) { return to_c(function.name()); }
tfg_shape to_c(const ShapeView& shape) { return hide<tfg_shape>(shape); }
tfg_attr to_c(const AttrView& attr) { return hide<tfg_attr>(attr); }
tfg_edge to_c(const Edge& edge) { return {edge.node.id(), edge.port, edge.slot}; }
tfg_op_count to_c(const Metadata::OpCount& ops) { return {to_c(ops.op), ops.count}; }
tfg_error to_c(const Error& error) { return {to_c(error.code()), to_c(error.node()), error.offset(), error.needed()}; }
const tfg_signature* to_c(const SignatureView& view) { return reinterpret_cast<const tfg_signature*>(&view); }
tfg_tensor_info to_c(const Metadata::Input& input) {
  return {to_c(input.name), to_c(input.name), to_c(input.dtype), to_c(input.shape)};
}
tfg_tensor_info to_c(const SignatureTensorView& tensor) {
  return {to_c(tensor.key()), to_c(tensor.name()), to_c(tensor.dtype()), to_c(tensor.shape())};
}

template <class Elements, class Out>
std::size_t fill(const Elements& elements, Out* out, std::size_t capacity) {
  std::size_t count = 0;
  for (const auto& element : elements) {
    if (count < capacity) out[count] = to_c(element);
    ++count;
  }
  return count;
}

template <class T, class Out>
tfg_status get(const Result<T>& result, Out* value) {
  if (result) *value = to_c(*result);
  return to_c(result.error().code());
}

template <class T, class Out>
tfg_status get(const Result<T>& list, Out* out, std::size_t capacity, std::size_t* count) {
  if (list) *count = fill(*list, out, capacity);
  return to_c(list.error().code());
}

AttrView view_of(const tfg_attr* attr) { return reveal<AttrView>(attr); }
const SignatureView& view_of(const tfg_signature* signature) {
  return *reinterpret_cast<const SignatureView*>(signature);
}
Flow flow_from(tfg_flow flow) { return flow == TFG_NEXT || flow == TFG_SKIP ? static_cast<Flow>(flow) : Flow::stop; }
Span<std::byte> span_of(void* memory, std::size_t size) { return {static_cast<std::byte*>(memory), size}; }

// The visitors.

struct Tensors : Visitor {
  tfg_on_tensor on_tensor;
  tfg_on_data on_data;
  void* user;

  [[gnu::noinline]] Flow begin_tensor(const TensorHeader& header) const {
    const tfg_tensor tensor = {to_c(header.node),     to_c(header.attr), to_c(header.dtype),
                               header.is_in_function, header.size,       to_c(header.shape)};
    return flow_from(on_tensor(user, &tensor));
  }
  Flow tensor_data(const TensorPiece& piece) const {
    return flow_from(on_data(user, piece.position, piece.bytes.data(), piece.bytes.size()));
  }
};

struct Nodes : Visitor {
  tfg_on_node on_node;
  void* user;

  Flow node_part(const NodeView& part, bool is_last) const { return call({&part, is_last, false}); }
  Flow function_node_part(const NodeView& part, bool is_last) const { return call({&part, is_last, true}); }
  Flow call(const tfg_node& part) const { return flow_from(on_node(user, &part)); }
};

struct Signatures : Visitor {
  tfg_on_signature on_signature;
  void* user;

  Flow signature(const SignatureView& view) const {
    return view.is_internal() ? Flow::next : flow_from(on_signature(user, to_c(view)));
  }
};

/// It is too large for a `tfg_stream`, so it lies at the start of the caller's buffer.
struct Indexing {
  Arena arena;
  MetadataReader reader;
  tfg_index index;
  Status outcome;

  explicit Indexing(const Arena& rest) : arena(rest), reader(arena) {}
};

constexpr std::size_t kIndexingRoom = sizeof(Indexing) + alignof(Indexing);

// What a `tfg_stream` holds.

struct State {
  /// Feeds a chunk, or finishes if there is none. An empty chunk only asks for the status.
  /// Null if an argument was bad, and in a static stream that was never started.
  Status (*step)(State& state, const Bytes* chunk) = nullptr;
  const tfg_index* index = nullptr;
  bool is_done = false;

  template <class V>
  Status advance(Stream<V>& stream, const Bytes* chunk) {
    if (chunk != nullptr) static_cast<void>(stream.feed(*chunk));
    if (chunk == nullptr) static_cast<void>(stream.finish());
    is_done = stream.is_done();
    return stream.feed({});
  }
};

template <class V>
struct CallbackJob : State {
  V visitor;
  Stream<V> stream;

  CallbackJob(Format format, Span<std::byte> window, const V& callbacks, const Limits& limits = {})
      : visitor(callbacks), stream(format, window, visitor, limits) {}

  static Status run(State& state, const Bytes* chunk) {
    return state.advance(static_cast<CallbackJob&>(state).stream, chunk);
  }
};

struct IndexJob : State {
  Indexing* indexing;
  Stream<MetadataReader> stream;

  IndexJob(Format format, Span<std::byte> window, Indexing* memory)
      : indexing(memory), stream(format, window, memory->reader) {}

  static Status run(State& state, const Bytes* chunk) {
    auto& job = static_cast<IndexJob&>(state);
    Status status = job.advance(job.stream, chunk);
    if (chunk != nullptr || !status) return status;
    const Result<Metadata> metadata = job.indexing->reader.finish();
    const Error& error = metadata.error();
    const std::uint64_t needed = error.needed() == 0 ? 0 : error.needed() + kIndexingRoom;
    job.indexing->outcome = Error(error.code(), error.offset(), needed).in_node(error.node());
    if (metadata) job.indexing->index.metadata = *metadata;
    if (metadata) job.index = &job.indexing->index;
    job.step = outcome;
    return job.indexing->outcome;
  }
  static Status outcome(State& state, const Bytes* /*chunk*/) {
    return static_cast<IndexJob&>(state).indexing->outcome;
  }
};

State& state_of(tfg_stream* stream) { return *std::launder(reinterpret_cast<State*>(stream->opaque)); }
const State& state_of(const tfg_stream* stream) {
  return *std::launder(reinterpret_cast<const State*>(stream->opaque));
}

tfg_status refuse(tfg_stream* stream) {
  new (stream->opaque) State{nullptr, nullptr, true};
  return TFG_BAD_ARGUMENT;
}

tfg_status refuse_buffer(tfg_stream* stream) {
  const auto too_small = [](State& /*state*/, const Bytes* /*chunk*/) -> Status {
    return Error(Errc::out_of_memory, Error::kNoOffset, kIndexingRoom);
  };
  new (stream->opaque) State{too_small, nullptr, true};
  return TFG_OUT_OF_MEMORY;
}

template <class Job, class... Arguments>
tfg_status start(tfg_stream* stream, bool has_callbacks, tfg_format format, Span<std::byte> window,
                 const Arguments&... arguments) {
  static_assert(sizeof(Job) <= sizeof(tfg_stream));
  static_assert(alignof(tfg_stream) % alignof(Job) == 0);
  if (!has_callbacks || window.data() == nullptr || format < TFG_GRAPH_DEF || format > TFG_SAVED_MODEL) {
    return refuse(stream);
  }
  Job* const job = new (stream->opaque) Job(static_cast<Format>(format), window, arguments...);
  job->step = Job::run;
  return TFG_OK;
}

[[gnu::noinline]] tfg_status step(tfg_stream* stream, const Bytes* chunk) {
  State& state = state_of(stream);
  if (state.step == nullptr) return TFG_BAD_ARGUMENT;
  const Status status = state.step(state, chunk);
  return to_c(status.error().code());
}

}  // namespace

// A function with C linkage is the same function in any namespace.
extern "C" {

bool tfg_text_equals(tfg_text text, const char* string) { return std::string_view(text.data, text.size) == string; }

const char* tfg_status_name(tfg_status status) {
  // One text, as strings of their own would share a section with others that a linker must keep.
  static constexpr char kNames[] =
      "ok\0truncated\0bad_tag\0bad_varint\0bad_length\0bad_group\0bad_packed\0bad_utf8\0bad_text\0bad_tensor\0"
      "bad_graph\0bad_checkpoint\0bad_argument\0too_deep\0too_large\0not_a_model\0not_found\0wrong_kind\0"
      "payload_left_out\0window_too_small\0out_of_memory\0unsupported\0io\0wrong_format\0out_of_order\0unknown";
  const char* name = kNames;
  for (int i = 0; i != status && i <= TFG_OUT_OF_ORDER; ++i) name += std::strlen(name) + 1;
  return name;
}

const char* tfg_status_message(tfg_status status) {
  return describe(static_cast<Errc>(status >= TFG_OK && status <= TFG_OUT_OF_ORDER ? status : 255)).data();
}

tfg_text tfg_dtype_name(tfg_dtype dtype) { return to_c(dtype_name(static_cast<DType>(dtype))); }
size_t tfg_dtype_size(tfg_dtype dtype) { return dtype_size(static_cast<DType>(dtype)); }

ptrdiff_t tfg_shape_sizes(const tfg_shape* shape, int64_t* out, size_t capacity) {
  const auto view = reveal<ShapeView>(shape);
  fill(view, out, capacity);
  return view.rank();
}

tfg_status tfg_stream_feed(tfg_stream* stream, const void* chunk, size_t size) {
  const Bytes bytes(chunk, size);
  return step(stream, &bytes);
}
tfg_status tfg_stream_finish(tfg_stream* stream) { return step(stream, nullptr); }
bool tfg_stream_is_done(const tfg_stream* stream) { return state_of(stream).is_done; }
tfg_error tfg_stream_error(tfg_stream* stream) {
  const Bytes nothing;
  State& state = state_of(stream);
  if (state.step != nullptr) return to_c(state.step(state, &nothing).error());
  return to_c(Error(Errc::bad_argument));
}
const tfg_index* tfg_stream_index(const tfg_stream* stream) { return state_of(stream).index; }

// Flattened, so that no copy of the other limits is linked.
[[gnu::flatten]] tfg_status tfg_stream_init_tensors(tfg_stream* stream, tfg_format format, void* window,
                                                    size_t window_size, uint64_t max_tensor_bytes,
                                                    tfg_on_tensor on_tensor, tfg_on_data on_data, void* user) {
  Limits limits;
  limits.max_tensor_bytes = max_tensor_bytes;
  return start<CallbackJob<Tensors>>(stream, on_tensor != nullptr && on_data != nullptr, format,
                                     span_of(window, window_size), Tensors{{}, on_tensor, on_data, user}, limits);
}

tfg_status tfg_stream_init_nodes(tfg_stream* stream, tfg_format format, void* window, size_t window_size,
                                 tfg_on_node on_node, void* user) {
  return start<CallbackJob<Nodes>>(stream, on_node != nullptr, format, span_of(window, window_size),
                                   Nodes{{}, on_node, user});
}

tfg_status tfg_stream_init_signatures(tfg_stream* stream, tfg_format format, void* window, size_t window_size,
                                      tfg_on_signature on_signature, void* user) {
  return start<CallbackJob<Signatures>>(stream, on_signature != nullptr, format, span_of(window, window_size),
                                        Signatures{{}, on_signature, user});
}

tfg_status tfg_stream_init_index(tfg_stream* stream, tfg_format format, void* window, size_t window_size, void* buffer,
                                 size_t buffer_size) {
  if (buffer == nullptr) return refuse(stream);
  const Span<std::byte> room = Arena(span_of(buffer, buffer_size)).rest(alignof(Indexing));
  if (room.size() < sizeof(Indexing)) return refuse_buffer(stream);
  auto* const indexing = new (room.data()) Indexing(Arena(room.subspan(sizeof(Indexing))));
  return start<IndexJob>(stream, true, format, span_of(window, window_size), indexing);
}

bool tfg_node_is_last_part(const tfg_node* node) { return node->is_last_part; }
bool tfg_node_is_in_function(const tfg_node* node) { return node->is_in_function; }
tfg_text tfg_node_name(const tfg_node* node) { return to_c(node->view->name()); }
tfg_text tfg_node_op(const tfg_node* node) { return to_c(node->view->op()); }
tfg_text tfg_node_device(const tfg_node* node) { return to_c(node->view->device()); }
size_t tfg_node_inputs(const tfg_node* node, tfg_text* out, size_t capacity) {
  return fill(node->view->inputs(), out, capacity);
}
tfg_attr tfg_node_attr(const tfg_node* node, const char* key) { return to_c(node->view->attr(key)); }
size_t tfg_node_attrs(const tfg_node* node, tfg_attr* out, size_t capacity) {
  return fill(node->view->attrs(), out, capacity);
}

tfg_text tfg_attr_key(const tfg_attr* attr) { return to_c(view_of(attr).key()); }
tfg_status tfg_attr_int(const tfg_attr* attr, int64_t* value) { return get(view_of(attr).as_int(), value); }
tfg_status tfg_attr_float(const tfg_attr* attr, float* value) { return get(view_of(attr).as_float(), value); }
tfg_status tfg_attr_bool(const tfg_attr* attr, bool* value) { return get(view_of(attr).as_bool(), value); }
tfg_status tfg_attr_dtype(const tfg_attr* attr, tfg_dtype* value) { return get(view_of(attr).as_dtype(), value); }
tfg_status tfg_attr_string(const tfg_attr* attr, tfg_text* value) { return get(view_of(attr).as_string(), value); }
tfg_status tfg_attr_shape(const tfg_attr* attr, tfg_shape* value) { return get(view_of(attr).as_shape(), value); }
tfg_status tfg_attr_function(const tfg_attr* attr, tfg_text* name) { return get(view_of(attr).as_func(), name); }
tfg_status tfg_attr_ints(const tfg_attr* attr, int64_t* out, size_t capacity, size_t* count) {
  return get(view_of(attr).as_ints(), out, capacity, count);
}
tfg_status tfg_attr_floats(const tfg_attr* attr, float* out, size_t capacity, size_t* count) {
  return get(view_of(attr).as_floats(), out, capacity, count);
}
tfg_status tfg_attr_dtypes(const tfg_attr* attr, tfg_dtype* out, size_t capacity, size_t* count) {
  return get(view_of(attr).as_dtypes(), out, capacity, count);
}
tfg_status tfg_attr_strings(const tfg_attr* attr, tfg_text* out, size_t capacity, size_t* count) {
  return get(view_of(attr).as_strings(), out, capacity, count);
}
tfg_status tfg_attr_shapes(const tfg_attr* attr, tfg_shape* out, size_t capacity, size_t* count) {
  return get(view_of(attr).as_shapes(), out, capacity, count);
}

tfg_text tfg_signature_key(const tfg_signature* signature) { return to_c(view_of(signature).key()); }
size_t tfg_signature_inputs(const tfg_signature* signature, tfg_tensor_info* out, size_t capacity) {
  return fill(view_of(signature).inputs(), out, capacity);
}
size_t tfg_signature_outputs(const tfg_signature* signature, tfg_tensor_info* out, size_t capacity) {
  return fill(view_of(signature).outputs(), out, capacity);
}

size_t tfg_index_inputs(const tfg_index* index, tfg_tensor_info* out, size_t capacity) {
  return fill(index->metadata.inputs, out, capacity);
}
size_t tfg_index_outputs(const tfg_index* index, tfg_text* out, size_t capacity) {
  return fill(index->metadata.outputs, out, capacity);
}
size_t tfg_index_op_counts(const tfg_index* index, tfg_op_count* out, size_t capacity) {
  return fill(index->metadata.ops, out, capacity);
}
size_t tfg_index_signatures(const tfg_index* index, const tfg_signature** out, size_t capacity) {
  return fill(index->metadata.signatures, out, capacity);
}

size_t tfg_index_node_count(const tfg_index* index) { return index->metadata.graph.node_count(); }
tfg_node_id tfg_index_find(const tfg_index* index, const char* name, size_t name_size) {
  return index->metadata.graph.find({name, name_size}).id();
}
tfg_text tfg_index_name(const tfg_index* index, tfg_node_id node) {
  return to_c(index->metadata.graph.node(node).name());
}
tfg_text tfg_index_op(const tfg_index* index, tfg_node_id node) { return to_c(index->metadata.graph.node(node).op()); }
size_t tfg_index_producers(const tfg_index* index, tfg_node_id node, tfg_edge* out, size_t capacity) {
  return fill(index->metadata.graph.node(node).inputs(), out, capacity);
}
size_t tfg_index_consumers(const tfg_index* index, tfg_node_id node, tfg_edge* out, size_t capacity) {
  return fill(index->metadata.graph.node(node).consumers(), out, capacity);
}

}  // extern "C"
}  // namespace tfgraph_lite::c
