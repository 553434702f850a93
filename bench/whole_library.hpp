// Fills a file with the rest of the library, as in a converter. A compiler inlines less in a large file.
#pragma once

#include <string>

#include "tfgraph_lite/tfgraph_lite.hpp"

namespace bench {

/// Never called, but compiled.
[[gnu::used]] inline bool use_whole_library(const std::string& path, tfgraph_lite::Sink& sink) {
  namespace tfg = tfgraph_lite;
  const tfg::Result<tfg::Model> model = tfg::load(path);
  if (!model || !tfg::summarize(*model)) return false;
  const tfg::Result<tfg::ModelView> view = tfg::ModelView::open(path);
  return view && tfg::print_text(*view, sink) && tfg::optimize(*model);
}

}  // namespace bench
