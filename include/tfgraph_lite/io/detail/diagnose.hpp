#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tfgraph_lite/io/detail/lookalikes.hpp"
#include "tfgraph_lite/io/detail/native_path.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"
#include "tfgraph_lite/io/detail/stdio.hpp"
#include "tfgraph_lite/text/detail/names.hpp"

// Says why an input is no model. Nothing here is asked about one in which a node with an op was found.
namespace tfgraph_lite::detail {

template <class... Parts>
Error not_a_graph(const Parts&... reason) {
  return make_error(Errc::not_a_model, describe(Errc::not_a_model), ": ", reason...);
}

inline Error ends_before_graph(Bytes bytes) {
  return with_cause(Error(Errc::truncated, bytes.size()), "the input is truncated: it ends before its first node");
}

/// Whether all that there is of a message of `size` bytes agrees with the schema, down to `levels` below it.
inline bool could_start(Bytes bytes, std::uint64_t size, MessageId type, unsigned levels) {
  PrefixCursor cursor(bytes);
  for (Field stored; cursor.next(stored);) {
    const FieldInfo* const field = message_info(type).find(stored.number());
    if (field == nullptr || stored.type() != wire_type_of(field->type)) return false;
    if (stored.body_size > size - distance(bytes.begin(), stored.body.begin())) return false;
    if (field->type != FieldType::message || levels == 0) continue;
    if (!could_start(stored.body, stored.body_size, field->message, levels - 1)) return false;
  }
  return !cursor.malformed();
}

/// Whether the bytes are how a binary model starts, and no more.
inline bool is_cut_off_model(Bytes bytes) {
  const bool has_schema_version = starts_with(bytes.text(), "\x08\x01");
  if (bytes.text() == "\x08" || (has_schema_version && bytes.size() == 2)) return true;
  if (!has_schema_version && !contains("\n\x12", head(bytes.text(), 1))) return false;
  for (const Format format : {Format::graph_def, Format::meta_graph, Format::saved_model}) {
    const bool fits = could_start(bytes, Limits().max_model_bytes, root_message(format), 2);
    if (fits && verify(bytes, format).error().code() == Errc::truncated) return true;
  }
  // A MetaGraphDef's first field comes whole before its graph.
  const Cursor info = Cursor(bytes).message(pb::MetaGraphDef::meta_info_def);
  return could_start(bytes, bytes.size(), MessageId::meta_graph_def, 3) && verify(bytes, Format::meta_graph) &&
         !info.text(pb::MetaGraphDefMetaInfoDef::stripped_op_list).empty();
}

/// A few stray control characters are allowed, unless the first byte is one that a binary model starts with.
inline bool looks_like_text(std::string_view bytes) {
  const std::string_view start = head(bytes, 4096);
  std::size_t controls = 0;
  for (const char c : start) {
    if (static_cast<unsigned char>(c) < ' ' && !is_one_of<BlankCharacters>(c)) ++controls;
  }
  return controls <= (contains("\x08\n\x12", head(start, 1)) ? 0 : start.size() / 16);
}

/// For text that does not start with a field of any container.
inline Error diagnose_text(std::string_view text) {
  TextScanner scanner(text);
  if (scanner.is_at_end()) {
    return with_cause(Error(Errc::truncated), "the text is empty or truncated: it has only comments and white space");
  }
  const char* const start = scanner.at();
  const std::string_view name = scanner.take_name();
  Suggestions nearest(name);
  bool starts_real_name = false;
  for (const Format format : {Format::graph_def, Format::meta_graph, Format::saved_model}) {
    for (const FieldInfo& field : message_info(root_message(format)).fields) {
      starts_real_name |= !name.empty() && starts_with(field.name, name);
      if (name.size() > 3 && head(field.name, 2) == head(name, 2)) nearest.offer(field.name);
    }
  }
  if (starts_real_name && scanner.is_at_end()) {
    scanner.fail_as_truncated();
    return scanner.error();
  }
  scanner.move_to(start);
  return scanner.located(not_a_graph("it is text, but no GraphDef, MetaGraphDef or SavedModel starts with ",
                                     scanner.describe_token(), nearest.hint()),
                         start);
}

/// The error for bytes that are no text model, and for which `guess` is not certain; or none if they are a model.
inline Status diagnose(Bytes bytes, Guess guess, const std::string& path) {
  if (bytes.empty()) return not_a_graph("it is empty");
  const bool has_evidence = guess.evidence != Evidence::none;
  const std::string file_name = has_evidence ? "" : native_path(path).filename().string();
  if (const std::string_view what = describe_lookalike(bytes.text(), file_name); !what.empty()) {
    return not_a_graph("it is ", what);
  }
  const Format likeliest = has_evidence                ? guess.format
                           : bytes.text()[0] == '\x08' ? Format::saved_model
                                                       : Format::graph_def;
  const Error fault = verify(bytes, likeliest).error();
  if (has_evidence && (fault.code() == Errc::ok || fault.code() == Errc::too_large)) return {};
  if (is_cut_off_model(bytes)) return fault.code() == Errc::truncated ? fault : ends_before_graph(bytes);
  if (looks_like_text(bytes.text())) return diagnose_text(bytes.text());
  if (fault.code() == Errc::ok || (fault.code() == Errc::truncated && !has_evidence)) {
    return not_a_graph("it is no GraphDef, MetaGraphDef or SavedModel");
  }
  return with_cause(has_evidence ? fault : Error(Errc::not_a_model, fault.offset()),
                    concat(describe(Errc::not_a_model), ", or a damaged one: ", fault.cause()));
}

/// The error for a path that names no file, but is the prefix of a checkpoint's; otherwise none.
inline Status diagnose_absence(const std::string& path) {
  const std::string prefix = ShardSuffix(file_name_of(path)).prefix, graph = path + ".meta";
  const auto is_part = [&](const std::string& name) { return name != prefix && names_checkpoint_file(name, prefix); };
  if (prefix.empty() || !any_of(files_named(folder_of(path), prefix, {}), is_part)) return {};
  return not_a_graph("it is the prefix of a checkpoint, which holds only variables; their graph is in ",
                     is_plain_file(graph) ? in_quotes(graph) : "a .meta file or a SavedModel folder");
}

/// The error for a folder that has no saved_model.pb or saved_model.pbtxt, which points to a model in or around it.
inline Error diagnose_folder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code code;
  std::error_code ignored;
  std::string subfolder;  // Of those that hold a model, the highest number.
  std::string file;
  for (fs::directory_iterator entry(folder, code); !code && entry != fs::directory_iterator(); entry.increment(code)) {
    const std::string path = entry->path().string();
    const bool is_higher = path.size() != subfolder.size() ? path.size() > subfolder.size() : path > subfolder;
    const auto has = [&](const char* name) { return fs::exists(entry->path() / name, ignored); };
    if (is_higher && (has("saved_model.pb") || has("saved_model.pbtxt"))) subfolder = path;
    const bool is_graph_file = ends_with(path, ".pb") || ends_with(path, ".pbtxt") || ends_with(path, ".meta");
    if (is_graph_file && path > file) file = path;
  }
  if (code) return os_error("read it", code, {});
  const fs::path parent = (folder / "..").lexically_normal();
  if (subfolder.empty() && file.empty() && fs::exists(parent / "saved_model.pb", ignored)) subfolder = parent.string();
  const std::string& best = subfolder.empty() ? file : subfolder;
  return not_a_graph("the folder has no saved_model.pb or saved_model.pbtxt",
                     best.empty() ? "" : "; did you mean " + in_quotes(best) + "?");
}

}  // namespace tfgraph_lite::detail
