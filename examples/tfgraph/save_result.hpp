#pragma once

#include <string>

#include "command.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"

namespace tfgraph {

inline constexpr Flag kOutputFlag = {
    "o", "OUT", "Where to write: a file (text if it ends in .pbtxt or .txt), or a folder for a whole SavedModel"};

/// What `-o` names, which for `-` is standard output.
std::string output_path(const Arguments& arguments);

/// Fails unless `-o` names something. Call it before any work.
tfg::Status require_output(const Arguments& arguments);

/// Saves to `-o`, which is standard output for `-`, and prints any warnings. An error in `result` is passed on.
tfg::Result<int> save_result(const tfg::Result<tfg::Draft>& result, const Arguments& arguments);

/// Whether what `-o` names will be loaded with variables: a folder, or the model file in one.
bool writes_saved_model(const tfg::Draft& draft, const Arguments& arguments);

}  // namespace tfgraph
