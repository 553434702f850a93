"""The check of a release finds the public names, and objects when one is lost."""

import unittest

from promise.command import flags_in, key_paths
from promise.declarations import declarations
from promise.headers import path_faults

HEADER = """namespace tfgraph_lite {
namespace detail {
inline int hidden() { return 0; }
}  // namespace detail

enum class Color { red, green = 2 };

class Box {
 public:
  /// Internal: the parts.
  int parts() const;
  [[nodiscard]] std::function<void(int)> opener() const;
  int size = 0;

 private:
  int secret_ = 0;
};

Result<Box> make_box(int size,
                     Color color);
}  // namespace tfgraph_lite
"""


class Promise(unittest.TestCase):
    def test_public_names(self) -> None:
        names = [f"{each.owner}.{each.name}" for each in declarations(HEADER) if each.is_public()]
        self.assertEqual(names, [".Color", "Color.red", "Color.green", ".Box", "Box.opener", "Box.size", ".make_box"])

    def test_paths(self) -> None:
        released = {"io/box.hpp": HEADER, "io/parts.hpp": "namespace tfgraph_lite::detail {\nint f();\n"}
        for today, faults in (
            ({"io/box.hpp": '#include "tfgraph_lite/model/box.hpp"', "model/box.hpp": HEADER}, []),
            ({"model/box.hpp": HEADER}, ["io/box.hpp is gone"]),
            ({"io/box.hpp": HEADER.replace("make_box", "box")}, ["io/box.hpp no longer gives make_box"]),
        ):
            self.assertEqual(list(path_faults(released, today)), faults)

    def test_flags_and_keys(self) -> None:
        self.assertEqual(flags_in("  -o OUT  Where\n  --json  Print JSON\n"), {"-o": True, "--json": False})
        printed = {"inputs": {"image": [{"dtype": None}]}}
        self.assertEqual(list(key_paths(printed, {"inputs", "dtype"})), [".inputs", ".inputs.*", ".inputs.*.dtype"])
