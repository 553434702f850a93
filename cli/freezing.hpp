#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "json.hpp"
#include "save_result.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

// What `freeze`, `optimize` and `export` share.
namespace tfgraph {

inline constexpr Flag kModelFlag = {
    "o", "OUT", "The file to write, as text if it ends in .pbtxt or .txt; or DIR/ for a SavedModel"};

/// The flags that say what to freeze, then `more`, then `out` and `--json`.
std::vector<Flag> freezing_flags(const std::vector<Flag>& more = {}, const Flag& out = kModelFlag);
/// The same, with those that say how to optimize before `more`.
std::vector<Flag> optimizing_flags(std::vector<Flag> more = {}, const Flag& out = kModelFlag);

struct FreezeRequest {
  tfg::Model model;
  tfg::FreezeOptions options;
};

/// Checks the flags, and loads the model and any checkpoint that they name.
tfg::Result<FreezeRequest> read_freeze_request(const Arguments& arguments,
                                               NameCheck check_name = tfg::check_model_name);
/// Adds the flags of `optimize`.
tfg::Status read_optimize_flags(const Arguments& arguments, tfg::OptimizeOptions& options);

/// Saves to `-o`: the GraphDef, or a SavedModel of it if that names a folder.
tfg::Result<int> save_frozen(const tfg::Frozen& frozen, const Arguments& arguments);

/// Adds `inputs`, `outputs`, `initializers`, `assets` and `state` to an open object.
void add_how_to_run(Json& json, const tfg::Frozen& frozen);
/// Two of its parts.
void add_names(Json& json, std::string_view key, const std::map<std::string, std::string>& names);
void add_state(Json& json, const std::vector<tfg::CarriedState>& carried);
/// The same for people.
void print_state(const std::vector<tfg::CarriedState>& carried);
void print_how_to_run(const tfg::Frozen& frozen);

}  // namespace tfgraph
