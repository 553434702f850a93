/* Writes the named layers' weights to flash, one after another, or all weights if no layer is named. */

#include <string.h>

#include "board.h"
#include "tfgraph_lite.h"

enum { kFlashSize = 1 << 24 };

/* "conv1" names the nodes "conv1" and "conv1/kernel", but not "conv10". */
static bool is_in_layer(tfg_text node, const char* layer) {
  const size_t size = strlen(layer);
  return node.size >= size && memcmp(node.data, layer, size) == 0 && (node.size == size || node.data[size] == '/');
}

static tfg_flow on_tensor(void* user, const tfg_tensor* tensor) {
  (void)user;
  if (tensor->is_in_function) return TFG_SKIP;
  size_t count = 0;
  for (const char* layer; (layer = board_layer(count)) != NULL; ++count) {
    if (is_in_layer(tensor->node, layer)) return TFG_NEXT;
  }
  return count == 0 ? TFG_NEXT : TFG_SKIP;
}

static tfg_flow on_data(void* user, uint64_t position, const void* data, size_t size) {
  (void)user, (void)position;
  board_write_flash(data, size);
  return TFG_NEXT;
}

int run(void) {
  static char window[512];
  static tfg_stream stream;
  tfg_stream_init_tensors(&stream, TFG_GRAPH_DEF, window, sizeof window, kFlashSize, on_tensor, on_data, NULL);
  const void* chunk;
  for (size_t size; (size = board_receive(&chunk)) != 0;) {
    if (tfg_stream_feed(&stream, chunk, size) != TFG_OK) break;
  }
  return tfg_stream_finish(&stream); /* tfg_status_name has the words, for more flash. */
}
