/* tfgraph_lite for C99: reads a binary TensorFlow model as it arrives, with no heap.
 *
 * Compile tfgraph_lite.cpp as C++17 with -fno-exceptions; it then needs no C++ runtime. Start a stream with one of the
 * tfg_stream_init_ functions, feed it, and finish it. To do two jobs in one pass, feed each chunk to two streams.
 *
 * What a callback is given, and all that is read from it, is valid only during the call. A function that takes `out`
 * and `capacity` fills in at most that many elements, and gives the number that there are. */
#ifndef TFGRAPH_LITE_H
#define TFGRAPH_LITE_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Text from the model. It has no closing NUL: print it with "%.*s". */
typedef struct {
  const char* data;
  size_t size;
} tfg_text;

bool tfg_text_equals(tfg_text text, const char* string);

/* Errors. These numbers never change; base/error.hpp describes each. */

typedef int tfg_status;
enum {
  TFG_OK = 0,
  TFG_TRUNCATED = 1,
  TFG_BAD_TAG = 2,
  TFG_BAD_VARINT = 3,
  TFG_BAD_LENGTH = 4,
  TFG_BAD_GROUP = 5,
  TFG_BAD_PACKED = 6,
  TFG_BAD_UTF8 = 7,
  TFG_BAD_TEXT = 8,
  TFG_BAD_TENSOR = 9,
  TFG_BAD_GRAPH = 10,
  TFG_BAD_CHECKPOINT = 11,
  TFG_BAD_ARGUMENT = 12,
  TFG_TOO_DEEP = 13,
  TFG_TOO_LARGE = 14,
  TFG_NOT_A_MODEL = 15,
  TFG_NOT_FOUND = 16,
  TFG_WRONG_KIND = 17,
  TFG_PAYLOAD_LEFT_OUT = 18,
  TFG_WINDOW_TOO_SMALL = 19,
  TFG_OUT_OF_MEMORY = 20,
  TFG_UNSUPPORTED = 21,
  TFG_IO = 22,
  TFG_WRONG_FORMAT = 23,
  TFG_OUT_OF_ORDER = 24
};

/* Such as "truncated", and "the input is truncated". */
const char* tfg_status_name(tfg_status status);
const char* tfg_status_message(tfg_status status);

typedef struct {
  tfg_status status;
  tfg_text node;   /* The node at fault, if known. It lies in the window or the index's buffer. */
  uint64_t offset; /* The byte at which the input goes wrong, or UINT64_MAX. */
  uint64_t needed; /* For a window, buffer or input that is too short, the least size that it needs. */
} tfg_error;

/* Dtypes and shapes */

/* A number of TensorFlow's DataType. These are the common ones. */
typedef int32_t tfg_dtype;
enum {
  TFG_FLOAT32 = 1,
  TFG_FLOAT64 = 2,
  TFG_INT32 = 3,
  TFG_UINT8 = 4,
  TFG_INT16 = 5,
  TFG_INT8 = 6,
  TFG_STRING = 7,
  TFG_INT64 = 9,
  TFG_BOOL = 10,
  TFG_QINT8 = 11,
  TFG_QUINT8 = 12,
  TFG_QINT32 = 13,
  TFG_BFLOAT16 = 14,
  TFG_UINT16 = 17,
  TFG_FLOAT16 = 19,
  TFG_UINT32 = 22,
  TFG_UINT64 = 23
};

/* Such as "float32"; empty if unknown. */
tfg_text tfg_dtype_name(tfg_dtype dtype);
/* The bytes in one element, or 0 where that varies. */
size_t tfg_dtype_size(tfg_dtype dtype);

typedef union {
  unsigned char opaque[40 + 4 * sizeof(void*)];
  uint64_t aligned;
} tfg_shape;

/* Gives the rank, or -1 if that is unknown. An unknown size is -1. */
ptrdiff_t tfg_shape_sizes(const tfg_shape* shape, int64_t* out, size_t capacity);

/* Streams */

typedef int tfg_format;
enum { TFG_GRAPH_DEF = 0, TFG_META_GRAPH = 1, TFG_SAVED_MODEL = 2 };

/* What a callback returns. TFG_SKIP skips the tensor's values, or else the rest of the function or graph.
 * TFG_STOP ends the stream with success. */
typedef int tfg_flow;
enum { TFG_NEXT = 0, TFG_SKIP = 1, TFG_STOP = 2 };

/* All of a stream's state. It needs no cleanup. Do not move or copy it, or its window, once it has been started. */
typedef union {
  unsigned char opaque[320 + 40 * sizeof(void*)];
  uint64_t aligned_number;
  void* aligned_pointer;
} tfg_stream;

/* Takes the next chunk, of any size. After an error, also one from an init function, every call gives that error. */
tfg_status tfg_stream_feed(tfg_stream* stream, const void* chunk, size_t size);
/* Marks the end of the input. */
tfg_status tfg_stream_finish(tfg_stream* stream);
/* True after an error, TFG_STOP or tfg_stream_finish: further chunks are ignored. */
bool tfg_stream_is_done(const tfg_stream* stream);
tfg_error tfg_stream_error(tfg_stream* stream);

/* Decoded tensors */

/* A tensor attr, such as a Const's value. */
typedef struct {
  tfg_text node, attr;
  tfg_dtype dtype;
  bool is_in_function;
  uint64_t size; /* The bytes that will follow. 0 for strings, resources and variants, which are not decoded. */
  tfg_shape shape;
} tfg_tensor;

typedef tfg_flow (*tfg_on_tensor)(void* user, const tfg_tensor* tensor);
/* The tensor's elements from byte `position` on: little-endian, row-major and unaligned. `size` is a multiple of 64,
 * but for the last piece. */
typedef tfg_flow (*tfg_on_data)(void* user, uint64_t position, const void* data, size_t size);

/* The window must hold a node's name and a tensor's shape; 512 bytes do. A tensor of over `max_tensor_bytes` that is
 * not skipped is TFG_TOO_LARGE. */
tfg_status tfg_stream_init_tensors(tfg_stream* stream, tfg_format format, void* window, size_t window_size,
                                   uint64_t max_tensor_bytes, tfg_on_tensor on_tensor, tfg_on_data on_data, void* user);

/* Nodes and attrs */

typedef struct tfg_node tfg_node;
typedef tfg_flow (*tfg_on_node)(void* user, const tfg_node* node);

/* Gives each node of the graph and its functions. One that is too large for the window comes in parts, each with the
 * next few inputs and attrs. An attr, without a tensor's values, must fit half of the window. */
tfg_status tfg_stream_init_nodes(tfg_stream* stream, tfg_format format, void* window, size_t window_size,
                                 tfg_on_node on_node, void* user);

/* True for a whole node too. */
bool tfg_node_is_last_part(const tfg_node* node);
bool tfg_node_is_in_function(const tfg_node* node);
tfg_text tfg_node_name(const tfg_node* node);
tfg_text tfg_node_op(const tfg_node* node);
tfg_text tfg_node_device(const tfg_node* node);
/* As written, such as "x", "x:1" and "^x". */
size_t tfg_node_inputs(const tfg_node* node, tfg_text* out, size_t capacity);

typedef union {
  unsigned char opaque[64 + 14 * sizeof(void*)];
  uint64_t aligned;
} tfg_attr;

/* An op's defaults are not applied. If there is no such attr, the getters below give TFG_NOT_FOUND. */
tfg_attr tfg_node_attr(const tfg_node* node, const char* key);
size_t tfg_node_attrs(const tfg_node* node, tfg_attr* out, size_t capacity);
tfg_text tfg_attr_key(const tfg_attr* attr);

/* Each gives TFG_WRONG_KIND for a value of another kind, and writes nothing after an error. */
tfg_status tfg_attr_int(const tfg_attr* attr, int64_t* value);
tfg_status tfg_attr_float(const tfg_attr* attr, float* value);
tfg_status tfg_attr_bool(const tfg_attr* attr, bool* value);
tfg_status tfg_attr_dtype(const tfg_attr* attr, tfg_dtype* value);
tfg_status tfg_attr_string(const tfg_attr* attr, tfg_text* value);
/* As stated. For a Placeholder use tfg_index_inputs, which knows what an empty shape means. */
tfg_status tfg_attr_shape(const tfg_attr* attr, tfg_shape* value);
tfg_status tfg_attr_function(const tfg_attr* attr, tfg_text* name);
tfg_status tfg_attr_ints(const tfg_attr* attr, int64_t* out, size_t capacity, size_t* count);
tfg_status tfg_attr_floats(const tfg_attr* attr, float* out, size_t capacity, size_t* count);
tfg_status tfg_attr_dtypes(const tfg_attr* attr, tfg_dtype* out, size_t capacity, size_t* count);
tfg_status tfg_attr_strings(const tfg_attr* attr, tfg_text* out, size_t capacity, size_t* count);
tfg_status tfg_attr_shapes(const tfg_attr* attr, tfg_shape* out, size_t capacity, size_t* count);

/* Signatures */

typedef struct tfg_signature tfg_signature;
typedef tfg_flow (*tfg_on_signature)(void* user, const tfg_signature* signature);

/* Gives each signature of each meta graph, but for the loader's own. It must fit the window. */
tfg_status tfg_stream_init_signatures(tfg_stream* stream, tfg_format format, void* window, size_t window_size,
                                      tfg_on_signature on_signature, void* user);

/* An input or output. In a signature, `name` is such as "x:0", and empty for a sparse or composite tensor. For a
 * graph's input, both `key` and `name` are the node's name. */
typedef struct {
  tfg_text key, name;
  tfg_dtype dtype;
  tfg_shape shape;
} tfg_tensor_info;

tfg_text tfg_signature_key(const tfg_signature* signature);
size_t tfg_signature_inputs(const tfg_signature* signature, tfg_tensor_info* out, size_t capacity);
size_t tfg_signature_outputs(const tfg_signature* signature, tfg_tensor_info* out, size_t capacity);

/* The index and the metadata */

typedef struct tfg_index tfg_index;

/* Indexes the graph in `buffer`; of a SavedModel, the one tagged "serve", or else the first. Allow 1.5 KB, and about
 * 120 bytes for each node. If that runs out, tfg_stream_finish gives TFG_OUT_OF_MEMORY. */
tfg_status tfg_stream_init_index(tfg_stream* stream, tfg_format format, void* window, size_t window_size, void* buffer,
                                 size_t buffer_size);
/* NULL unless such a stream has finished with success. It is valid for as long as the buffer. */
const tfg_index* tfg_stream_index(const tfg_stream* stream);

typedef struct {
  tfg_text op;
  uint32_t count;
} tfg_op_count;

size_t tfg_index_inputs(const tfg_index* index, tfg_tensor_info* out, size_t capacity);
/* The nodes whose port 0 is a likely output. */
size_t tfg_index_outputs(const tfg_index* index, tfg_text* out, size_t capacity);
size_t tfg_index_op_counts(const tfg_index* index, tfg_op_count* out, size_t capacity);
size_t tfg_index_signatures(const tfg_index* index, const tfg_signature** out, size_t capacity);

/* A node's place in the graph, counted from 0. An id that is no node's has no name and no edges. */
typedef uint32_t tfg_node_id;
#define TFG_NO_NODE UINT32_MAX

typedef struct {
  tfg_node_id node; /* The other end, or TFG_NO_NODE for an input that names no node. */
  int32_t port;     /* The producer's output, or -1 for a control edge. */
  uint32_t slot;    /* Its place among the consumer's inputs. */
} tfg_edge;

size_t tfg_index_node_count(const tfg_index* index);
tfg_node_id tfg_index_find(const tfg_index* index, const char* name, size_t name_size);
tfg_text tfg_index_name(const tfg_index* index, tfg_node_id node);
tfg_text tfg_index_op(const tfg_index* index, tfg_node_id node);
size_t tfg_index_producers(const tfg_index* index, tfg_node_id node, tfg_edge* out, size_t capacity);
size_t tfg_index_consumers(const tfg_index* index, tfg_node_id node, tfg_edge* out, size_t capacity);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
