"""The layer check objects to each kind of fault, and to nothing else."""

import unittest

from check_layers import find_faults

HEADERS = ("base/a.hpp", "base/hosted/b.hpp", "view/c.hpp", "text/d.hpp", "io/e.hpp", "core.hpp")
PUBLIC = "#pragma once\nnamespace tfgraph_lite {}\n"


def faults_after_adding(header: str, line: str) -> list[str]:
    headers = dict.fromkeys(HEADERS, PUBLIC)
    headers["tfgraph_lite.hpp"] = "#pragma once\n" + "".join(f'#include "tfgraph_lite/{name}"\n' for name in HEADERS)
    headers["onnx/f.hpp"] = PUBLIC
    headers["onnx.hpp"] = '#pragma once\n#include "tfgraph_lite/onnx/f.hpp"\n'
    headers[header] = headers.get(header, PUBLIC) + line
    return list(find_faults(sorted(headers), headers))


class LayerCheck(unittest.TestCase):
    def test_allowed(self) -> None:
        for header, line in (
            ("view/c.hpp", '#include "tfgraph_lite/base/a.hpp"'),
            ("text/d.hpp", '#include "tfgraph_lite/base/hosted/b.hpp"'),
            ("onnx/f.hpp", '#include "tfgraph_lite/io/e.hpp"'),
            ("base/a.hpp", "#include <cstdint>"),
            ("base/hosted/b.hpp", "#include <vector>"),
            ("io/e.hpp", "#include <unistd.h>"),
            ("text/d.hpp", """if (c == '"' && --steps < 0) f("a");  // As "--input" does."""),
        ):
            with self.subTest(header=header, line=line):
                self.assertEqual(faults_after_adding(header, line), [])

    def test_refused(self) -> None:
        for header, line, reason in (
            ("base/a.hpp", '#include "tfgraph_lite/view/c.hpp"', "not in this layer or an earlier one"),
            ("text/d.hpp", '#include "tfgraph_lite/core.hpp"', "not in this layer or an earlier one"),
            ("view/c.hpp", '#include "tfgraph_lite/base/hosted/b.hpp"', "is hosted"),
            ("core.hpp", '#include "tfgraph_lite/text/d.hpp"', "is hosted"),
            ("view/c.hpp", '#include "../text/d.hpp"', "must be written as"),
            ("view/c.hpp", "#  include <vector>", "not freestanding"),
            ("text/d.hpp", "#include <filesystem>", "only io/"),
            ("text/d.hpp", "#include <sys/mman.h>", "only io/"),
            ("text/d.hpp", 'auto* file = std::fopen("x", "r");', "only io/"),
            ("view/new.hpp", "", "not reached"),
            ("onnx/new.hpp", "", "not reached from onnx.hpp"),
            ("tfgraph_lite.hpp", '#include "tfgraph_lite/onnx/f.hpp"', "whose users do not export"),
            ("text/d.hpp", 'fail("cut it with --input");', "option_names"),
            ("text/d.hpp", 'fail("see tfgraph inspect");', "option_names"),
        ):
            with self.subTest(header=header, line=line):
                (fault,) = faults_after_adding(header, line)
                self.assertIn(reason, fault)

    def test_definitions(self) -> None:
        def include(name: str) -> str:
            return f'#include "tfgraph_lite/text/{name}"\n'

        def public(name: str, top: str = "") -> str:
            return f"{top}namespace tfgraph_lite {{}}\n#ifndef TFGRAPH_LITE_COMPILED\n{include(name)}#endif\n"

        good = {
            "tfgraph_lite.hpp": include("a.hpp") + include("b.hpp"),
            "text/a.hpp": public("detail/a.ipp"),
            "text/detail/a.ipp": include("a.hpp") + include("b.hpp"),
            "text/b.hpp": public("detail/b.ipp"),
            "text/detail/b.ipp": include("b.hpp") + include("a.hpp"),
        }
        for change, reason in (
            ({}, ""),
            ({"text/a.hpp": public("detail/a.ipp") + "\n"}, "must end by including"),
            ({"text/detail/b.ipp": include("detail/a.ipp")}, "only its own header"),
            (
                {"text/a.hpp": public("detail/a.ipp", include("b.hpp"))},
                "text/a.hpp -> text/b.hpp -> text/detail/b.ipp -> text/a.hpp",
            ),
        ):
            with self.subTest(reason=reason):
                headers = {name: "#pragma once\n" + text for name, text in (good | change).items()}
                faults = list(find_faults(sorted(headers), headers))
                self.assertEqual([reason in fault for fault in faults[:1]], [True] if reason else [])
