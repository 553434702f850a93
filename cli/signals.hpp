#pragma once

namespace tfgraph {

/// Turns a file-size limit, and a mapped file that is cut short, from signals into errors with a message.
void handle_signals();

/// Leaves interrupts to the main thread, which may have files to tidy up. Every other thread that runs meanwhile calls
/// this.
void leave_signals_to_main_thread();

}  // namespace tfgraph
