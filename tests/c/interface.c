/* The C interface on the bundled models. Run it from the project's root. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tfgraph_lite.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

static const char kGraph[] = "examples/models/digits.pb";
static const char kSavedModel[] = "examples/models/digits/saved_model.pb";

static int failures;
static char window[1024];
static tfg_stream stream;

static void check(bool holds, const char* condition, int line) {
  if (holds) return;
  printf("line %d: %s\n", line, condition);
  ++failures;
}

static tfg_status feed_file(const char* path) {
  char chunk[37];
  FILE* file = fopen(path, "rb");
  if (file == NULL) abort();
  for (size_t size; !tfg_stream_is_done(&stream) && (size = fread(chunk, 1, sizeof chunk, file)) != 0;) {
    tfg_stream_feed(&stream, chunk, size);
  }
  fclose(file);
  return tfg_stream_finish(&stream);
}

static bool is_image(const tfg_shape* shape) {
  int64_t sizes[4];
  return tfg_shape_sizes(shape, sizes, 4) == 4 && sizes[0] == -1 && sizes[1] == 28 && sizes[2] == 28 && sizes[3] == 1;
}

typedef struct {
  uint64_t tensors, declared, received;
} Totals;

static tfg_flow count_tensor(void* user, const tfg_tensor* tensor) {
  Totals* totals = user;
  int64_t sizes[4];
  uint64_t size = tfg_dtype_size(tensor->dtype);
  for (ptrdiff_t axis = tfg_shape_sizes(&tensor->shape, sizes, 4); axis-- > 0;) size *= (uint64_t)sizes[axis];
  CHECK(size == tensor->size && tfg_text_equals(tensor->attr, "value") && !tensor->is_in_function);
  ++totals->tensors;
  if (tensor->dtype != TFG_FLOAT32) return TFG_SKIP;
  totals->declared += size;
  return TFG_NEXT;
}

static tfg_flow count_data(void* user, uint64_t position, const void* data, size_t size) {
  CHECK(data != NULL && position % 64 == 0);
  ((Totals*)user)->received += size;
  return TFG_NEXT;
}

static void test_tensors(void) {
  Totals totals = {0, 0, 0};
  CHECK(tfg_stream_init_tensors(&stream, TFG_GRAPH_DEF, window, 512, 1 << 20, count_tensor, count_data, &totals) == 0);
  CHECK(feed_file(kGraph) == TFG_OK);
  CHECK(totals.tensors == 7 && totals.declared == sizeof(float) * 4266 && totals.received == totals.declared);

  tfg_stream_init_tensors(&stream, TFG_GRAPH_DEF, window, 512, 1, count_tensor, count_data, &totals);
  CHECK(feed_file(kGraph) == TFG_TOO_LARGE);
  const tfg_error error = tfg_stream_error(&stream);
  CHECK(error.status == TFG_TOO_LARGE && error.node.size != 0 && error.offset != UINT64_MAX);
}

static tfg_flow check_node(void* user, const tfg_node* node) {
  CHECK(tfg_node_is_last_part(node) && !tfg_node_is_in_function(node) && tfg_node_device(node).size == 0);
  ++*(int*)user;
  if (tfg_text_equals(tfg_node_name(node), "image")) {
    tfg_attr attrs[2];
    tfg_shape shape;
    tfg_dtype dtype = 0;
    CHECK(tfg_node_attrs(node, attrs, 2) == 2);
    const int first = tfg_text_equals(tfg_attr_key(&attrs[0]), "dtype") ? 0 : 1;
    CHECK(tfg_attr_dtype(&attrs[first], &dtype) == TFG_OK && tfg_text_equals(tfg_dtype_name(dtype), "float32"));
    CHECK(tfg_attr_shape(&attrs[1 - first], &shape) == TFG_OK && is_image(&shape));
  }
  if (!tfg_text_equals(tfg_node_op(node), "MaxPool")) return TFG_NEXT;

  const tfg_attr strides = tfg_node_attr(node, "strides");
  const tfg_attr padding = tfg_node_attr(node, "padding");
  const tfg_attr missing = tfg_node_attr(node, "missing");
  int64_t numbers[3] = {0, 0, 0};
  size_t count = 0;
  tfg_text text;
  CHECK(tfg_attr_ints(&strides, numbers, 2, &count) == TFG_OK && count == 4 && numbers[1] == 2 && numbers[2] == 0);
  CHECK(tfg_attr_string(&padding, &text) == TFG_OK && tfg_text_equals(text, "VALID"));
  CHECK(tfg_attr_int(&padding, numbers) == TFG_WRONG_KIND && tfg_attr_int(&missing, numbers) == TFG_NOT_FOUND);
  CHECK(tfg_node_inputs(node, &text, 1) == 1 && tfg_text_equals(text, "conv1/Relu"));
  *(int*)user = -1;
  return TFG_STOP;
}

static void test_nodes(void) {
  int count = 0;
  tfg_stream_init_nodes(&stream, TFG_GRAPH_DEF, window, 512, check_node, &count);
  CHECK(feed_file(kGraph) == TFG_OK && count == -1);
}

static tfg_flow check_signature(void* user, const tfg_signature* signature) {
  tfg_tensor_info input;
  if (!tfg_text_equals(tfg_signature_key(signature), "serving_default")) return TFG_NEXT;
  CHECK(tfg_signature_inputs(signature, &input, 1) == 1 && tfg_signature_outputs(signature, NULL, 0) == 1);
  CHECK(tfg_text_equals(input.key, "image") && tfg_text_equals(input.name, "serving_default_image:0"));
  CHECK(input.dtype == TFG_FLOAT32 && is_image(&input.shape));
  ++*(int*)user;
  return TFG_NEXT;
}

static void test_signatures_and_index(void) {
  static char buffer[32768];
  int found = 0;
  tfg_stream_init_signatures(&stream, TFG_SAVED_MODEL, window, sizeof window, check_signature, &found);
  CHECK(feed_file(kSavedModel) == TFG_OK && found == 1);

  const tfg_signature* signatures[4];
  tfg_stream_init_index(&stream, TFG_SAVED_MODEL, window, sizeof window, buffer + 1, sizeof buffer - 1);
  CHECK(feed_file(kSavedModel) == TFG_OK);
  for (size_t i = tfg_index_signatures(tfg_stream_index(&stream), signatures, 4); i-- > 0;) {
    check_signature(&found, signatures[i]);
  }
  CHECK(found == 2);

  tfg_stream_init_index(&stream, TFG_GRAPH_DEF, window, 512, buffer, sizeof buffer);
  CHECK(tfg_stream_index(&stream) == NULL && feed_file(kGraph) == TFG_OK && tfg_stream_finish(&stream) == TFG_OK);
  const tfg_index* index = tfg_stream_index(&stream);
  tfg_tensor_info input;
  tfg_text output;
  tfg_op_count op;
  tfg_edge edge;
  CHECK(tfg_index_inputs(index, &input, 1) == 1 && tfg_text_equals(input.name, "image") && is_image(&input.shape));
  CHECK(tfg_index_outputs(index, &output, 1) == 1 && tfg_text_equals(output, "scores"));
  CHECK(tfg_index_op_counts(index, &op, 1) == 9 && tfg_text_equals(op.op, "BiasAdd") && op.count == 3);
  CHECK(tfg_index_node_count(index) == 20 && tfg_index_find(index, "imag", 4) == TFG_NO_NODE);
  const tfg_node_id image = tfg_index_find(index, "image", 5);
  CHECK(tfg_index_consumers(index, image, &edge, 1) == 1 && edge.port == 0 && edge.slot == 0);
  CHECK(tfg_text_equals(tfg_index_name(index, edge.node), "conv1/Conv2D"));
  CHECK(tfg_text_equals(tfg_index_op(index, edge.node), "Conv2D"));
  CHECK(tfg_index_producers(index, edge.node, &edge, 1) == 2 && edge.node == image);
  CHECK(tfg_index_name(index, 20).size == 0 && tfg_index_producers(index, TFG_NO_NODE, NULL, 0) == 0);

  tfg_stream_init_index(&stream, TFG_GRAPH_DEF, window, 512, buffer, 2000);
  CHECK(feed_file(kGraph) == TFG_OUT_OF_MEMORY && tfg_stream_error(&stream).needed > 2000);
  CHECK(tfg_stream_index(&stream) == NULL);
}

static void test_errors(void) {
  int count = 0;
  memset(&stream, 0, sizeof stream); /* As if never started. */
  CHECK(feed_file(kGraph) == TFG_BAD_ARGUMENT && tfg_stream_error(&stream).status == TFG_BAD_ARGUMENT);
  CHECK(tfg_stream_init_index(&stream, TFG_GRAPH_DEF, window, 512, window + 512, 8) == TFG_OUT_OF_MEMORY);
  CHECK(feed_file(kGraph) == TFG_OUT_OF_MEMORY && tfg_stream_error(&stream).needed > 8);
  CHECK(tfg_stream_init_nodes(&stream, 3, window, 512, check_node, &count) == TFG_BAD_ARGUMENT);
  CHECK(tfg_stream_init_nodes(&stream, TFG_GRAPH_DEF, window, 512, NULL, NULL) == TFG_BAD_ARGUMENT);
  CHECK(feed_file(kGraph) == TFG_BAD_ARGUMENT);
  tfg_stream_init_nodes(&stream, TFG_GRAPH_DEF, window, 512, check_node, &count);
  CHECK(feed_file(kSavedModel) == TFG_WRONG_FORMAT && count == 0);
  tfg_stream_init_nodes(&stream, TFG_GRAPH_DEF, window, 512, check_node, &count);
  CHECK(tfg_stream_feed(&stream, NULL, 0) == TFG_OK && tfg_stream_finish(&stream) == TFG_WRONG_FORMAT);

  CHECK(strcmp(tfg_status_name(TFG_WINDOW_TOO_SMALL), "window_too_small") == 0);
  CHECK(strcmp(tfg_status_name(TFG_OUT_OF_ORDER), "out_of_order") == 0);
  CHECK(strcmp(tfg_status_name(-1), "unknown") == 0 && strcmp(tfg_status_name(257), "unknown") == 0);
  CHECK(strcmp(tfg_status_message(TFG_TRUNCATED), "the input is truncated") == 0);
  CHECK(strcmp(tfg_status_message(257), "unknown error") == 0);
}

int main(void) {
  test_tensors();
  test_nodes();
  test_signatures_and_index();
  test_errors();
  return failures != 0;
}
