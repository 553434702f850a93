// A model keeps the files that it was loaded with.
#include <filesystem>

#include "support/bundle.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

#if !defined(_WIN32)
#include <sys/resource.h>
#endif

namespace model_files_test {

using namespace testing;
namespace fs = std::filesystem;

constexpr std::size_t kLarge = 700001;  // Too large to be copied at load, and more than one chunk.
const std::string kShard = "/variables/variables.data-00000-of-00001";
const std::string kPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4000\n";

std::string pattern(std::size_t size, std::uint64_t seed) {
  Random random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.next());
  return bytes;
}

void write_checkpoint(const TempFolder& temp, const std::string& prefix, const std::string& values) {
  bundle::Writer writer;
  writer.rows["v"] = proto::tensor(4, {static_cast<std::int64_t>(values.size())}, writer.store(values));
  temp.write(prefix + ".index", bundle::index(writer.rows));
  temp.write(prefix + ".data-00000-of-00001", writer.shard);
}

std::string write_model(const TempFolder& temp, const std::string& name, const std::string& values) {
  temp.write(name + "/saved_model.pb", proto::saved_model({proto::meta_graph({"serve"}, proto::node("x", "NoOp"))}));
  temp.write(name + "/assets/words.txt", name);
  write_checkpoint(temp, name + "/variables/variables", values);
  return temp / name;
}

/// The variable's bytes, or else the error.
std::string values_of(const tfg::Result<tfg::Checkpoint>& checkpoint, const tfg::Slice& slice = {}) {
  if (!checkpoint) return to_string(checkpoint.error());
  tfg::StringSink sink;
  const tfg::Status status = checkpoint->write_content(*must(checkpoint->variable_named("v")), sink, slice);
  return status ? sink.take() : to_string(status.error());
}
std::string values_of(const tfg::Model& model) { return values_of(tfg::open_checkpoint(model)); }

std::string asset_of(const tfg::Model& model, const std::string& name) {
  const tfg::Result<tfg::SharedBytes> bytes = tfg::read_asset(model, name);
  return bytes ? std::string(bytes->text()) : to_string(bytes.error());
}

TEST_CASE("a change of folder does not change a model's weights") {
  const TempFolder temp;
  const std::string own = pattern(kLarge, 1);
  write_model(temp, "one/m", own);
  write_model(temp, "two/m", pattern(kLarge, 2));
  const fs::path home = fs::current_path();
  fs::current_path(temp / "one");
  const tfg::Result<tfg::Model> model = tfg::load("m");
  fs::current_path(temp / "two");
  CHECK((model && values_of(*model) == own && asset_of(*model, "words.txt") == "one/m"));
  fs::current_path(home);
}

TEST_CASE("a checkpoint that is cut short or written over gives an error") {
  const TempFolder temp;
  const std::string own = pattern(kLarge, 1);
  const tfg::Model model = must(tfg::load(write_model(temp, "m", own)));
  CHECK((values_of(tfg::open_checkpoint(model), {{262143, 300000}}) == own.substr(262143, 300000)));
  write_checkpoint(temp, "m/variables/variables", pattern(kLarge, 2));
  CHECK(has(values_of(model).substr(0, 300), kShard + ": "));
  fs::resize_file(temp / "m" + kShard, 10);
  CHECK(has(values_of(model), "variable 'v': the file was cut short"));
}

TEST_CASE("strings and slices that span many reads are read whole") {
  bundle::Writer writer;
  const std::string text = pattern(kLarge, 3), grid = pattern(600000, 4);
  writer.rows["s"] = proto::tensor(7, {2}, writer.store_strings({text, "end"}));
  writer.rows["v"] = proto::tensor(4, {1000, 600}, writer.store(grid));
  const TempFolder temp;
  temp.write("c.data-00000-of-00001", writer.shard);
  const tfg::Checkpoint checkpoint = must(tfg::open_checkpoint(temp.write("c.index", bundle::index(writer.rows))));
  CHECK((must(must(checkpoint.tensor(*checkpoint.find("s"))).values<std::string>()) == Strings{text, "end"}));
  std::string columns;
  for (std::size_t row = 0; row < 1000; ++row) columns += grid.substr(row * 600 + 7, 590);
  CHECK((values_of(checkpoint, {{}, {7, 590}}) == columns));
}

TEST_CASE("an asset is a file or a folder of them, and a missing one is named") {
  const TempFolder temp;
  temp.write("m/assets/set/b/2", "two");
  temp.write("m/assets/set/a", "one");
  temp.write("m/assets/set.txt", kPointer);
  const tfg::Model model = must(tfg::load(write_model(temp, "m", "x")));
  const std::vector<tfg::AssetFile> set = must(tfg::open_asset(model, "set"));
  REQUIRE(set.size() == 2);
  CHECK((set[0].name == "set/a" && set[1].name == "set/b/2" && set[1].content->size() == 3));
  CHECK(asset_of(model, "./set//a") == "one");
  CHECK(has(asset_of(model, "gone.txt"), "m/assets/gone.txt: this asset of the model is missing"));
  CHECK(has(asset_of(model, "set.txt"), "Git LFS"));
  CHECK(has(asset_of(model, "../saved_model.pb"), "outside the model's folder"));
  CHECK(has(asset_of(model_from(read_file(temp / "m/saved_model.pb")), "words.txt"), "not read from"));
}

TEST_CASE("a Git LFS pointer for a file of a checkpoint is called one") {
  for (const std::string& name : {kShard, std::string("/variables/variables.index")}) {
    const TempFolder temp;
    write_model(temp, "m", "x");
    temp.write("m" + name, kPointer);
    const std::string error = values_of(must(tfg::load(temp / "m")));
    CHECK_MESSAGE((has(error, name + ": ") && has(error, "Git LFS pointer")), error);
  }
}

TEST_CASE("a checkpoint may have an empty prefix, and a prefix is no model") {
  const TempFolder temp;
  const std::string graph = proto::meta_graph({}, proto::node("x", "NoOp"));
  write_checkpoint(temp, "run/", "own");
  CHECK(values_of(must(tfg::load(temp.write("run/.meta", graph)))) == "own");
  temp.write("run/checkpoint", "model_checkpoint_path: '/far/run/'");
  for (const char* name : {"run", "run/", "run/.meta", "run/.index", "run/.data-00000-of-00001", "run/checkpoint"}) {
    CHECK_MESSAGE(values_of(tfg::open_checkpoint(temp / name)) == "own", name);
  }
  write_checkpoint(temp, "m.ckpt-5", "own");
  CHECK(has(to_string(tfg::load(temp / "m.ckpt-5").error()), "the prefix of a checkpoint"));
  temp.write("m.ckpt-5.meta", graph);
  CHECK(has(to_string(tfg::load(temp / "m.ckpt-5").error()), "m.ckpt-5.meta'"));
  CHECK(tfg::load(temp / "m.ckpt").error().code() == tfg::Errc::io);
}

#if !defined(_WIN32)

TEST_CASE("a later export does not change a model's weights") {
  const TempFolder temp;
  const std::string own = pattern(kLarge, 1);
  const tfg::Model model = must(tfg::load(write_model(temp, "m", own)));
  const tfg::Checkpoint checkpoint = must(tfg::open_checkpoint(temp / "m"));
  fs::remove_all(temp / "m");
  fs::rename(write_model(temp, "next", pattern(kLarge, 2)), temp / "m");
  CHECK((values_of(model) == own && values_of(checkpoint) == own && asset_of(model, "words.txt") == "m"));
}

TEST_CASE("more models may be loaded than files may be open") {
  const TempFolder temp;
  const std::string own = pattern(kLarge, 1);
  write_model(temp, "m", own);
  rlimit before = {};
  REQUIRE(getrlimit(RLIMIT_NOFILE, &before) == 0);
  const rlimit low = {64, before.rlim_max};
  REQUIRE(setrlimit(RLIMIT_NOFILE, &low) == 0);
  std::vector<tfg::Result<tfg::Model>> models;
  while (models.size() < 100) models.push_back(tfg::load(temp / "m"));
  REQUIRE(setrlimit(RLIMIT_NOFILE, &before) == 0);
  CHECK((values_of(must(models.back())) == own));
  fs::remove_all(temp / "m");
  write_model(temp, "m", pattern(kLarge, 2));
  CHECK((values_of(must(models.front())) == own));
  CHECK(has(values_of(must(models.back())).substr(0, 300), kShard + ": "));
}

TEST_CASE("a link may lead into the model's folder, and no message quotes what another leads to") {
  const TempFolder temp;
  write_model(temp, "m", "own");
  fs::rename(temp / "m/variables", temp / "m/v2");
  fs::create_directory_symlink("v2", temp / "m/variables");
  fs::create_symlink(temp.write("m2/secret", "password: 1"), temp / "m/assets/out");
  fs::create_directory_symlink(temp / "m2", temp / "m/assets/far");
  fs::create_directory_symlink("..", temp / "m/assets/loop");
  fs::create_symlink("nowhere", temp / "m/assets/dangling");
  const tfg::Model model = must(tfg::load(temp / "m"));
  CHECK(values_of(model) == "own");
  CHECK(has(asset_of(model, "out"), "assets/out: a link leads out"));
  CHECK(has(asset_of(model, "far/secret"), "assets/far: a link leads out"));
  CHECK(has(asset_of(model, "loop"), "assets/loop: a link leads back"));
  CHECK(has(asset_of(model, "dangling"), "assets/dangling: cannot follow the link"));

  fs::create_directory(temp / "n");
  fs::create_symlink(temp / "m2/secret", temp / "n/saved_model.pb");
  fs::create_symlink(temp / "m2/secret", temp / "n/checkpoint");
  for (const tfg::Error& error : {tfg::load(temp / "n").error(), tfg::open_checkpoint(temp / "n").error()}) {
    CHECK_MESSAGE((has(to_string(error), "a link") && !has(to_string(error), "password")), to_string(error));
  }
}

#endif

}  // namespace model_files_test
