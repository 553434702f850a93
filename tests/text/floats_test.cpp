#include "tfgraph_lite/text/detail/floats.hpp"

#include <cmath>

#include "support/testing.hpp"

namespace floats_test {

TEST_CASE("a real number is taken off the front of a text") {
  struct Case {
    std::string_view text;
    double value;
    std::string_view rest;
  };
  for (Case each : {Case{"-1.25e+3]", -1250, "]"}, Case{".5,1", 0.5, ",1"}, Case{"2.", 2, ""}, Case{"3e", 3, "e"},
                    Case{"4E-x", 4, "E-x"}, Case{"5,-1", 5, ",-1"}, Case{"0x10", 0, "x10"}, Case{"0.1", 0.1, ""},
                    Case{"4.9e-324", 0x1p-1074, ""}, Case{"-Infinity]", -HUGE_VAL, "]"}, Case{"inf", HUGE_VAL, ""}}) {
    CAPTURE(each.text);
    double value = 0;
    REQUIRE(tfg::detail::take_real(each.text, value));
    CHECK(value == each.value);
    CHECK(each.text == each.rest);
  }
  for (std::string_view text : {"", "-", ".", "e5", "+1", " 1", "in", "1e999", "1e-999"}) {
    double value = 0;
    CHECK_FALSE_MESSAGE(tfg::detail::take_real(text, value), text);
  }
}

}  // namespace floats_test
