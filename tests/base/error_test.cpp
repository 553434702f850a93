#include "support/proto.hpp"
#include "support/testing.hpp"

namespace error_test {

TEST_CASE("an error's line has each part that is known") {
  CHECK(to_string(tfg::Error(tfg::Errc::not_found)) == "not found");
  CHECK(to_string(tfg::Error(tfg::Errc::window_too_small, 7, 900).in_node("a")) ==
        "byte offset 7: node 'a': the stream's window is too small (it needs at least 900 bytes)");
  CHECK(to_string(tfg::Error(tfg::Errc::bad_text, 7).at_line(2, 3)) == "line 2, column 3: malformed text");
}

TEST_CASE("an error from load outlives the model's bytes, and its copies") {
  tfg::Error kept;
  {
    const std::string bytes = proto::node("first", "NoOp") + proto::node("second", "NoOp", {"\xff"});
    const tfg::Error error = tfg::load(tfg::SharedBytes(bytes)).error();
    kept = error;
  }
  CHECK(kept.code() == tfg::Errc::bad_utf8);
  CHECK(kept.node() == "second");
}

TEST_CASE("printable keeps text and escapes whatever could steer a terminal") {
  CHECK(tfg::printable("caf\xc3\xa9/x:0") == "caf\xc3\xa9/x:0");
  CHECK(tfg::printable("\x1b[2J\n\x7f") == "\\x1b[2J\\x0a\\x7f");
  CHECK(tfg::printable("\xc2\x9b") == "\\xc2\\x9b");
  CHECK(tfg::printable("a\xff") == "a\\xff");
}

}  // namespace error_test
