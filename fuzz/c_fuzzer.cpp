// Each job of the C interface, with every getter: all that they give can be read, and a tensor gets the size it
// declares.
// seeds: fuzz/seeds/*.pb tests/data/odd/graphdef/*.pb
// flags: -max_len=5000
#include "../bindings/c/tfgraph_lite.cpp"
#include "support/streaming.hpp"

namespace c_fuzzer {

using fuzz::require;

struct Context {
  fuzz::Input& input;
  std::uint64_t size = 0, position = 0;  // Of the tensor that is arriving.

  tfg_flow choose_flow() { return input.below(64) == 1 ? static_cast<tfg_flow>(input.below(4)) : TFG_NEXT; }
};

template <class Plain>
void look_at(const Plain& /*plain*/) {}
void look_at(const tfg_text& text) { fuzz::touch({text.data, text.size}); }
void look_at(const tfg_op_count& ops) { look_at(ops.op); }
void look_at(const tfg_shape& shape) {
  std::int64_t sizes[2];
  require(tfg_shape_sizes(&shape, sizes, 2) >= -1, "a rank is a count, or unknown");
}
void look_at(const tfg_tensor_info& info) {
  for (const tfg_text& text : {info.key, info.name, tfg_dtype_name(info.dtype)}) look_at(text);
  look_at(info.shape);
}
void look_at(const tfg_attr& attr);
void look_at(const tfg_signature* signature);

template <class Owner, class T>
void look_at_all(const Owner* owner, std::size_t (*list)(const Owner*, T*, std::size_t)) {
  std::vector<T> all(list(owner, nullptr, 0));
  require(list(owner, all.data(), all.size()) == all.size(), "a list keeps its size");
  for (const T& element : all) look_at(element);
}

template <class T>
void look_at_value(const tfg_attr& attr, tfg_status (*get)(const tfg_attr*, T*)) {
  if (T value{}; get(&attr, &value) == TFG_OK) look_at(value);
}
template <class T>
void look_at_value(const tfg_attr& attr, tfg_status (*get)(const tfg_attr*, T*, std::size_t, std::size_t*)) {
  std::size_t count = 0;
  if (T first{}; get(&attr, &first, 1, &count) == TFG_OK && count != 0) look_at(first);
}

void look_at(const tfg_attr& attr) {
  look_at(tfg_attr_key(&attr));
  const auto with_each = [&](auto... getters) { (look_at_value(attr, getters), ...); };
  with_each(tfg_attr_int, tfg_attr_float, tfg_attr_bool, tfg_attr_dtype, tfg_attr_string, tfg_attr_shape,
            tfg_attr_function, tfg_attr_ints, tfg_attr_floats, tfg_attr_dtypes, tfg_attr_strings, tfg_attr_shapes);
}

void look_at(const tfg_signature* signature) {
  look_at(tfg_signature_key(signature));
  look_at_all(signature, tfg_signature_inputs);
  look_at_all(signature, tfg_signature_outputs);
}

void look_at_index(const tfg_index* index) {
  look_at_all(index, tfg_index_inputs);
  look_at_all(index, tfg_index_outputs);
  look_at_all(index, tfg_index_op_counts);
  look_at_all(index, tfg_index_signatures);
  for (tfg_node_id id = 0; id < tfg_index_node_count(index); ++id) {
    const tfg_text name = tfg_index_name(index, id);
    require(tfg_index_find(index, name.data, name.size) <= id, "the first node of a name is found");
    look_at(tfg_index_op(index, id));
    if (tfg_edge use; tfg_index_consumers(index, id, &use, 1) != 0) {
      require(tfg_index_producers(index, use.node, nullptr, 0) > use.slot, "a consumer has that input");
    }
  }
}

tfg_flow on_tensor(void* user, const tfg_tensor* tensor) {
  Context& context = *static_cast<Context*>(user);
  require(context.position == context.size, "the tensor before was whole");
  look_at(tfg_tensor_info{tensor->attr, tensor->node, tensor->dtype, tensor->shape});
  const tfg_flow flow = context.choose_flow();
  context.size = flow == TFG_NEXT ? tensor->size : 0;
  context.position = 0;
  return flow;
}

tfg_flow on_data(void* user, std::uint64_t position, const void* data, std::size_t size) {
  Context& context = *static_cast<Context*>(user);
  require(position == context.position && size <= context.size - position, "pieces come in order, within the size");
  context.position += size;
  fuzz::touch({data, size});
  return TFG_NEXT;
}

tfg_flow on_node(void* user, const tfg_node* node) {
  for (const tfg_text& text : {tfg_node_name(node), tfg_node_op(node), tfg_node_device(node)}) look_at(text);
  look_at_all(node, tfg_node_inputs);
  look_at_all(node, tfg_node_attrs);
  look_at(tfg_node_attr(node, "shape"));
  return static_cast<Context*>(user)->choose_flow();
}

tfg_flow on_signature(void* user, const tfg_signature* signature) {
  look_at(signature);
  return static_cast<Context*>(user)->choose_flow();
}

struct Feeder {
  tfg_stream stream;

  tfg::Status feed(tfg::Bytes chunk) {
    return tfg::Error(static_cast<tfg::Errc>(tfg_stream_feed(&stream, chunk.data(), chunk.size())));
  }
};

}  // namespace c_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  const auto format = static_cast<tfg_format>(fuzz::choose_format(input));
  std::vector<char> window(1 + 64 * input.below(9) + fuzz::choose_size(input, 9));
  std::vector<char> buffer(1 + input.below(12000));
  c_fuzzer::Context context{input};
  c_fuzzer::Feeder feeder;
  tfg_stream* const stream = &feeder.stream;
  void* const memory = window.data();
  switch (input.below(4)) {
    case 0:
      tfg_stream_init_tensors(stream, format, memory, window.size(), 1 << 14, c_fuzzer::on_tensor, c_fuzzer::on_data,
                              &context);
      break;
    case 1:
      tfg_stream_init_nodes(stream, format, memory, window.size(), c_fuzzer::on_node, &context);
      break;
    case 2:
      tfg_stream_init_signatures(stream, format, memory, window.size(), c_fuzzer::on_signature, &context);
      break;
    default:
      tfg_stream_init_index(stream, format, memory, window.size(), buffer.data(), buffer.size());
  }
  const auto fed = static_cast<tfg_status>(fuzz::feed_in_chunks(feeder, input).error().code());
  const tfg_status status = tfg_stream_finish(stream);
  fuzz::require(tfg_stream_is_done(stream) && (fed == TFG_OK || fed == status), "an error stays");
  fuzz::require(status != TFG_OK || context.position == context.size, "the last tensor was whole");
  c_fuzzer::look_at(tfg_stream_error(stream).node);
  if (const tfg_index* index = tfg_stream_index(stream)) c_fuzzer::look_at_index(index);
  return 0;
}
