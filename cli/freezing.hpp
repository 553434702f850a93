#pragma once

#include <vector>

#include "command.hpp"
#include "json.hpp"
#include "tfgraph_lite/rewrite/freeze.hpp"

// What `freeze` and `optimize` share.
namespace tfgraph {

/// The flags that say what to freeze, then `more`, then `-o` and `--json`.
std::vector<Flag> freezing_flags(const std::vector<Flag>& more = {});

struct FreezeRequest {
  tfg::Model model;
  tfg::FreezeOptions options;
};

/// Checks the flags, and loads the model and any checkpoint that they name.
tfg::Result<FreezeRequest> read_freeze_request(const Arguments& arguments);

/// Saves to `-o`: the GraphDef, or a SavedModel of it if that names a folder.
tfg::Result<int> save_frozen(const tfg::Frozen& frozen, const Arguments& arguments);

/// Adds `inputs`, `outputs`, `initializers`, `assets` and `state` to an open object.
void add_how_to_run(Json& json, const tfg::Frozen& frozen);
/// The same for people.
void print_how_to_run(const tfg::Frozen& frozen);

}  // namespace tfgraph
