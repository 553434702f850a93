#include "tfgraph_lite/rewrite/save.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "rewrite/drafts.hpp"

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
  return drafts::with_no_op(load_to_replace(temp / "in"));
}

TEST_CASE("save writes binary or text, also over its input") {
  const TempFolder temp;
  const std::string path = temp.write("model.pb", drafts::large_constant("w", 'w'));
  const tfg::Draft draft = drafts::with_no_op(load_to_replace(path));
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
  for (const char* name : {"new", "net_1.0_224", "old", "empty.d"}) {
    CAPTURE(name);
    must(tfg::save(draft, temp / name));
    CHECK(files_in(temp / name) == Strings{"assets/deep/words.txt", "saved_model.pb", "variables/variables.index"});
    CHECK(read_file(temp / name + "/assets/deep/words.txt") == "assets/deep/words.txt");
    CHECK(testing::held(must(tfg::load(temp / name))).graph().find("new"));
  }
  CHECK(files_in(temp.path()).size() == 4 * 3 + 5);
}

TEST_CASE("saving into the model's own folder replaces only the model") {
  const TempFolder temp;
  temp.write("in/notes.txt", "mine");
  must(tfg::save(edited_model(temp), temp / "in/"));
  CHECK(files_in(temp / "in") ==
        Strings{"assets/deep/words.txt", "notes.txt", "saved_model.pb", "variables/variables.index"});
  CHECK(testing::held(must(tfg::load(temp / "in"))).graph().find("new"));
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
  temp.write("net_1.0", "mine");
  temp.write("site/assets/logo.png", "mine");
  const Strings before = files_in(temp.path());
  CHECK(has(to_string(tfg::save(draft, temp / "net_1.0").error()), "needs a folder"));
  for (const char* name : {"m.tflite", "m.ONNX", "m.safetensors"}) {
    CHECK(has(to_string(tfg::save(draft, temp / name).error()), "cannot write a ."));
  }
  CHECK(has(to_string(tfg::save(draft, temp / "site").error()), "'assets'"));
  CHECK(has(to_string(tfg::save(draft, temp.path()).error()), "the model itself"));
  CHECK(tfg::save(draft, temp / "no/such/").error().code() == tfg::Errc::io);
  CHECK(has(to_string(tfg::save(drafts::reload(draft), temp / "out").error()), "not read from a folder"));

#if !defined(_WIN32)
  fs::create_symlink(temp / "secret", temp / "in/assets/link");
  CHECK(has(to_string(tfg::save(must(tfg::load(temp / "in")), temp / "out").error()), "assets/link: a link leads out"));
  fs::remove(temp / "in/assets/link");
#endif
  CHECK(files_in(temp.path()) == before);
}

TEST_CASE("a copy has the folder's other files, and a replaced folder keeps its own") {
  const TempFolder temp;
  temp.write("in/labels.txt", "new labels");
  temp.write("in/docs/card.md", "card");
  const tfg::Draft draft = edited_model(temp);
  for (const char* name : {"saved_model.pb", "fingerprint.pb", "labels.txt", "notes.txt", "docs/mine.md",
                           "assets/stale", "assets.extra/warmup"}) {
    temp.write(std::string("out/") + name, "old");
  }
  must(tfg::save(draft, temp / "out"));
  CHECK(files_in(temp / "out") == Strings{"assets.extra/warmup", "assets/deep/words.txt", "docs/card.md",
                                          "docs/mine.md", "labels.txt", "notes.txt", "saved_model.pb",
                                          "variables/variables.index"});
  CHECK(read_file(temp / "out/labels.txt") == "new labels");

  for (int round = 0; round < 2; ++round) must(tfg::save(load_to_replace(temp / "in"), temp / "in/copy"));
  CHECK(files_in(temp / "in/copy").size() == 5);
  fs::rename(temp / "in/saved_model.pb", temp / "in/loose.pb");  // The folder is then not the model's own.
  must(tfg::save(load_to_replace(temp / "in/loose.pb"), temp / "bare"));
  CHECK(files_in(temp / "bare") == Strings{"assets/deep/words.txt", "saved_model.pb", "variables/variables.index"});
}

TEST_CASE("a graph without its variables does not take away those of the folder that it replaces") {
  const TempFolder temp;
  fs::copy(testing::data_path("selection/keras_cnn"), temp / "out", fs::copy_options::recursive);
  temp.write("edited/saved_model.pb", read_file(temp / "out/saved_model.pb"));
  const tfg::Model model = must(tfg::load(temp / "edited"));
  const Strings before = files_in(temp / "out");
  CHECK(has(to_string(tfg::save(model, temp / "out").error()), "without its variables"));
  must(tfg::save(model, temp / "out/saved_model.pb"));
  CHECK(files_in(temp / "out") == before);
}

TEST_CASE("a replaced folder's other file does not give way to a folder, nor the reverse") {
  const TempFolder temp;
  temp.write("in/notes/a.txt", "new");
  temp.write("in/logs", "new");
  const tfg::Draft draft = edited_model(temp);
  for (const char* name : {"a/saved_model.pb", "a/notes", "b/saved_model.pb", "b/logs/run"}) temp.write(name, "old");
  const Strings before = files_in(temp.path());
  CHECK(has(to_string(tfg::save(draft, temp / "a").error()), "'notes', and the model has a folder"));
  CHECK(has(to_string(tfg::save(draft, temp / "b").error()), "'logs', and the model has a file"));
  CHECK(files_in(temp.path()) == before);
}

TEST_CASE("a model is saved with the files that it was loaded with") {
  const TempFolder temp;
  const tfg::Draft draft = edited_model(temp);
  fs::remove(temp / "in/variables/variables.index");
  temp.write("in/variables/variables.index", "a later export's");
  CHECK(has(to_string(tfg::save(draft, temp / "in").error()), "checkpoint has changed"));
  fs::remove_all(temp / "in");
  must(tfg::save(draft, temp / "in"));
  CHECK(read_file(temp / "in/variables/variables.index") == "variables/variables.index");
}

TEST_CASE("a rewrite in place that would drop what text cannot carry is refused") {
  const TempFolder temp;
  for (const char* text : {"graph_def { node { name: 'x' op: 'NoOp' } } "
                           "collection_def { key: 'c' value { any_list { value { [a.com/my.Type] { n: 1 } } } } }",
                           "node { name: 'x' op: 'NoOp' attr { key: 'f' value { f: -nan } } }"}) {
    const std::string path = temp.write("m.pbtxt", text);
    const tfg::Draft draft = drafts::with_no_op(load_to_replace(path));
    CHECK(has(to_string(tfg::save(draft, path).error()), "in place would lose data"));
    CHECK(read_file(path) == text);
    must(tfg::save(draft, temp / "other.pbtxt"));
  }
}

#if !defined(_WIN32)
TEST_CASE("a copy has its source's modes, and a replaced folder keeps its own unless the source is more private") {
  const TempFolder temp;
  const auto set = [&](const char* name, unsigned mode) { fs::permissions(temp / name, static_cast<fs::perms>(mode)); };
  const auto mode = [&](const char* name) { return static_cast<unsigned>(fs::status(temp / name).permissions()); };
  const auto group = [&](const char* name) {
    struct stat status = {};
    return stat((temp / name).c_str(), &status) == 0 ? status.st_gid : ~gid_t{0};
  };
  edited_model(temp);
  const bool may_give = chown((temp / "in/assets/deep/words.txt").c_str(), getuid(), 4321) == 0;
  set("in", 0750);
  set("in/saved_model.pb", 0644);
  set("in/variables", 0710);
  set("in/variables/variables.index", 0600);
  must(tfg::save(must(tfg::load(temp / "in")), temp / "out"));
  CHECK(mode("out") == 0750);
  CHECK(mode("out/variables") == 0710);
  CHECK(mode("out/variables/variables.index") == 0600);
  CHECK(group("out/assets/deep/words.txt") == group("in/assets/deep/words.txt"));

  if (may_give) REQUIRE(chown((temp / "out").c_str(), getuid(), 1234) == 0);
  const gid_t before = group("out");
  set("out", 0775);
  set("out/saved_model.pb", 0660);
  set("out/variables/variables.index", 0644);
  must(tfg::save(must(tfg::load(temp / "in")), temp / "out"));
  CHECK((mode("out") == 0775 && group("out") == before));
  CHECK(mode("out/saved_model.pb") == 0660);
  CHECK(mode("out/variables/variables.index") == 0600);
}
#endif

}  // namespace save_test
