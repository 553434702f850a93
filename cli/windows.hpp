#pragma once

namespace tfgraph {

/// On Windows, makes standard input and output binary, and replaces the arguments, which have lost whatever the user's
/// code page lacks, with ones in the library's encoding of paths.
void prepare_for_windows(int& argc, char**& argv);

}  // namespace tfgraph
