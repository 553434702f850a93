#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "command.hpp"
#include "tfgraph_lite/rewrite/save.hpp"

namespace tfgraph {

/// Fails if a path has the name of another format than the command writes.
using NameCheck = tfg::Status (*)(const std::string&);

inline constexpr Flag kOutputFlag = {
    "o", "OUT", "Where to write: a .pb file, a .pbtxt file for text, or a folder for a whole SavedModel"};

/// What `-o` names, which for `-` is standard output.
std::string output_path(const Arguments& arguments);

/// Fails if `-o` ends in one of these, which promise a format that the command does not write. `instead` says what it
/// does.
tfg::Status refuse_extensions(const Arguments& arguments, std::initializer_list<std::string_view> extensions,
                              std::string_view instead);

/// Fails unless `-o` names a place for a TensorFlow model. Call it before any work.
tfg::Status require_output(const Arguments& arguments, NameCheck check_name = tfg::check_model_name);

/// If `-o` is another name for standard output, such as /dev/stdout, keeps everything else out of that.
tfg::Status reserve_standard_output(const Arguments& arguments);

/// For a command that writes something other than a model: fails if `-o` would replace or shadow a part of the model.
tfg::Status protect_model(const tfg::Model& model, const Arguments& arguments);

/// For a command that writes a GraphDef: fails if that would replace the MetaGraphDef or SavedModel that it comes from.
tfg::Status protect_container(const tfg::Model& model, const Arguments& arguments);

/// Saves to `-o`, which is standard output for `-`, and prints any warnings. An error in `result` is passed on.
tfg::Result<int> save_result(const tfg::Result<tfg::Draft>& result, const Arguments& arguments);

/// Whether what `-o` names will be loaded with variables: a folder, or the model file in one.
bool writes_saved_model(const tfg::Draft& draft, const Arguments& arguments);

}  // namespace tfgraph
