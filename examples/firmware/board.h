/* What a C program needs from the hardware. board.cpp has it. */
#pragma once

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the size of the model's next few bytes, which is 0 at its end. They are valid until the next call. */
size_t board_receive(const void** data);
/* The name of a layer that was asked for, or NULL after the last. */
const char* board_layer(size_t number);
/* Writes the next bytes of the flash. */
void board_write_flash(const void* data, size_t size);

/* The program, which the board runs after a reset. It returns an exit code. */
int run(void); /* NOLINT(modernize-redundant-void-arg) */

#ifdef __cplusplus
}
#endif
