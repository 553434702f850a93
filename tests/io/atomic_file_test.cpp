#include "tfgraph_lite/io/atomic_file.hpp"

#include <filesystem>
#include <string>

#include "support/testing.hpp"

namespace atomic_file_test {

namespace fs = std::filesystem;
using testing::must;
using testing::read_file;

void save(const std::string& path, tfg::Bytes bytes) {
  tfg::AtomicFile file = must(tfg::AtomicFile::create(path));
  must(file.write(bytes));
  must(file.commit());
}

std::ptrdiff_t count_files(const testing::TempFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

TEST_CASE("an atomic file changes nothing until it is committed") {
  const testing::TempFolder folder;
  const std::string path = folder.write("model.pb", "old");
  for (const std::string& target : {path, folder / "new.pb"}) {
    tfg::AtomicFile file = must(tfg::AtomicFile::create(target));
    must(file.write(std::string(100000, 'x')));
    CHECK(read_file(path) == "old");
  }
  CHECK(count_files(folder) == 1);
  save(path, std::string("new"));
  CHECK(read_file(path) == "new");
  CHECK(count_files(folder) == 1);
}

TEST_CASE("an atomic file's errors name it") {
  const testing::TempFolder folder;
  const std::string path = folder / "absent/out.pb";
  CHECK(to_string(tfg::AtomicFile::create(path).error()) == path + ": cannot create it: No such file or directory");
  CHECK(!tfg::AtomicFile::create(folder.path()));
  tfg::AtomicFile file = must(tfg::AtomicFile::create(folder / "out.pb"));
  must(file.commit());
  CHECK(!file.write(std::string("late")));
  CHECK(read_file(folder / "out.pb").empty());
}

#if !defined(_WIN32)
TEST_CASE("an atomic file may replace the mapped file that it is written from") {
  const testing::TempFolder folder;
  const std::string path = folder.write("model.pb", std::string(50000, 'a') + "end");
  const tfg::SharedBytes mapped = must(tfg::map_file(path));
  save(path, mapped.subspan(50000));
  CHECK(read_file(path) == "end");
  CHECK(mapped.text().substr(49999) == "aend");
}

TEST_CASE("an atomic file follows links and keeps permissions") {
  const testing::TempFolder folder;
  const std::string real = folder.write("real.pb", "old");
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(real, mode);
  fs::create_symlink("real.pb", folder / "link.pb");
  save(folder / "link.pb", std::string("new"));
  CHECK(fs::is_symlink(folder / "link.pb"));
  CHECK(read_file(real) == "new");
  CHECK(fs::status(real).permissions() == mode);

  fs::create_symlink("later.pb", folder / "dangling.pb");
  save(folder / "dangling.pb", std::string("made"));
  CHECK(read_file(folder / "later.pb") == "made");
  fs::create_symlink("loop.pb", folder / "loop.pb");
  CHECK(!tfg::AtomicFile::create(folder / "loop.pb"));
}
#endif

}  // namespace atomic_file_test
