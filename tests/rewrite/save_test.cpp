#include "tfgraph_lite/rewrite/save.hpp"

#include "rewrite/drafts.hpp"
#include "tfgraph_lite/rewrite/builder.hpp"

namespace save_test {

using namespace testing;
namespace fs = std::filesystem;

Strings files_in(const std::string& folder) {
  Strings files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path().lexically_relative(folder).generic_string());
  }
  std::sort(files.begin(), files.end());
  return files;
}

tfg::Model load_to_replace(const std::string& path) {
#if defined(_WIN32)
  return must(tfg::load_copy(path));  // Windows does not replace a file that is mapped.
#else
  return must(tfg::load(path));
#endif
}

/// Writes the SavedModel `in`, whose asset has a name that leads out of it, and gives it with a node added.
tfg::Draft edited_model(const TempFolder& temp) {
  const std::string asset = proto::sized(6, proto::sized(2, "../../secret"));
  temp.write("in/saved_model.pb",
             proto::saved_model({proto::meta_graph({"serve"}, drafts::large_constant("w", 'w'), asset)}));
  for (const char* name : {"fingerprint.pb", "variables/variables.index", "assets/deep/words.txt"}) {
    temp.write(std::string("in/") + name, name);
  }
  temp.write("secret", "secret");
  return must(tfg::GraphBuilder(load_to_replace(temp / "in")).add({"new", "NoOp"}).finish());
}

TEST_CASE("save writes binary or text, also over its input") {
  const TempFolder temp;
  const std::string path = temp.write("model.pb", drafts::large_constant("w", 'w'));
  const tfg::Draft draft = must(tfg::GraphBuilder(load_to_replace(path)).add({"new", "NoOp"}).finish());
  must(tfg::save(draft, path));
  CHECK(read_file(path) == drafts::large_constant("w", 'w') + proto::node("new", "NoOp"));
  must(tfg::save(draft, temp / "model.pbtxt"));
  CHECK(read_file(temp / "model.pbtxt") == drafts::text_of(must(tfg::load(path))));
  CHECK(tfg::save(draft, temp / "folder/").error().code() == tfg::Errc::bad_argument);
  CHECK(files_in(temp.path()) == Strings{"model.pb", "model.pbtxt"});
}

TEST_CASE("save makes a folder with the variables and assets, or replaces one") {
  const TempFolder temp;
  const tfg::Draft draft = edited_model(temp);
  temp.write("old/saved_model.pbtxt", "old");
  temp.write("old/variables/variables.data-00001-of-00002", "old");
  fs::create_directory(temp / "empty.d");
  for (const char* name : {"new", "new.v2/", "old", "empty.d"}) {
    CAPTURE(name);
    must(tfg::save(draft, temp / name));
    CHECK(files_in(temp / name) == Strings{"assets/deep/words.txt", "saved_model.pb", "variables/variables.index"});
    CHECK(read_file(temp / name + "/assets/deep/words.txt") == "assets/deep/words.txt");
    CHECK(must(tfg::load(temp / name)).graph().find("new"));
  }
  CHECK(files_in(temp.path()).size() == 4 * 3 + 5);
}

TEST_CASE("saving into the model's own folder replaces only the model") {
  const TempFolder temp;
  temp.write("in/notes.txt", "mine");
  must(tfg::save(edited_model(temp), temp / "in/"));
  CHECK(files_in(temp / "in") ==
        Strings{"assets/deep/words.txt", "notes.txt", "saved_model.pb", "variables/variables.index"});
  CHECK(must(tfg::load(temp / "in")).graph().find("new"));
}

TEST_CASE("save spares the model's other files, and any checkpoint") {
  const TempFolder temp;
  const tfg::Draft draft = edited_model(temp);
  temp.write("far.index", read_file(data_path("checkpoints/plain.index")));
  temp.write("far.data-00000-of-00001", "values");
  for (const char* name : {"in/variables/variables.index", "in/assets/deep/words.txt", "in/assets/deep/", "far.index",
                           "far.data-00000-of-00001"}) {
    CHECK_MESSAGE(tfg::save(draft, temp / name).error().code() == tfg::Errc::bad_argument, name);
  }
  CHECK(read_file(temp / "in/assets/deep/words.txt") == "assets/deep/words.txt");
}

TEST_CASE("a folder that cannot be saved leaves everything as it was") {
  const TempFolder temp;
  const tfg::Draft draft = edited_model(temp);
  temp.write("other/saved_model.pb", "old");
  temp.write("other/notes.txt", "mine");
  temp.write("site/assets/logo.png", "mine");
  const Strings before = files_in(temp.path());
  CHECK(has(to_string(tfg::save(draft, temp / "other").error()), "'notes.txt'"));
  CHECK(has(to_string(tfg::save(draft, temp / "site").error()), "'assets'"));
  CHECK(has(to_string(tfg::save(draft, temp.path()).error()), "the model itself"));
  CHECK(tfg::save(draft, temp / "no/such/").error().code() == tfg::Errc::io);
  CHECK(has(to_string(tfg::save(drafts::reload(draft), temp / "out").error()), "not read from a folder"));

#if !defined(_WIN32)
  fs::create_symlink(temp / "secret", temp / "in/assets/link");
  CHECK(has(to_string(tfg::save(draft, temp / "out").error()), "not a plain file inside"));
  fs::remove(temp / "in/assets/link");
#endif
  CHECK(files_in(temp.path()) == before);
}

}  // namespace save_test
