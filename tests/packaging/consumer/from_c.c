/* A C program that links the C interface. An empty input is an error. */

#include <stdio.h>
#include <tfgraph_lite.h>

int main(void) {
  static char window[512], buffer[4096];
  tfg_stream stream;
  tfg_stream_init_index(&stream, TFG_GRAPH_DEF, window, sizeof window, buffer, sizeof buffer);
  puts(tfg_status_name(tfg_stream_finish(&stream)));
  return 0;
}
