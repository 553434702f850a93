"""Checks what the library's headers include against the layers in docs/architecture.md."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "include/tfgraph_lite"
CORE_LAYERS = ("base", "wire", "schema", "view", "stream", "graph")
HOSTED_LAYERS = ("text", "ops", "eval", "model", "io", "weights", "infer", "analyze", "rewrite")
LAYERS = CORE_LAYERS + HOSTED_LAYERS
CORE_UMBRELLA = "core.hpp"
FULL_UMBRELLA = "tfgraph_lite.hpp"

# Standard headers that are usable with no heap and no operating system.
FREESTANDING = {
    *("algorithm", "array", "cassert", "cfloat", "climits", "cstddef", "cstdint", "cstring", "initializer_list"),
    *("iterator", "limits", "new", "optional", "string_view", "tuple", "type_traits", "utility"),
}
FILE_ACCESS = {"filesystem", "fstream"}
FILE_CALL = re.compile(r"\b(?:std::)?(fopen|freopen|tmpfile|popen|getenv)\(")
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"][^>"]+)[>"]', re.MULTILINE)
FORWARDING = "// A released path."
OWN_PREFIX = '"tfgraph_lite/'

Headers = dict[str, str]  # From a path below include/tfgraph_lite/ to the file's text.


def read_headers() -> Headers:
    return {path.relative_to(LIBRARY).as_posix(): path.read_text("utf-8") for path in LIBRARY.rglob("*.[hi]pp")}


def layer_of(header: str) -> str:
    return header.partition("/")[0]


def is_core(header: str) -> bool:
    return header == CORE_UMBRELLA or (layer_of(header) in CORE_LAYERS and "/hosted/" not in header)


def is_compiler_intrinsics(name: str) -> bool:
    return name.endswith("intrin.h") or name.startswith("arm_")


def own_include_fault(header: str, included: str, headers: Headers) -> str | None:
    if included not in headers:
        return "does not exist"
    if FORWARDING in headers[included]:
        return "only forwards to another header"
    if is_core(header) and not is_core(included):
        return "is hosted, and this header is core"
    if layer_of(header) not in LAYERS:
        return None
    if layer_of(included) not in LAYERS[: LAYERS.index(layer_of(header)) + 1]:
        return "is not in this layer or an earlier one"
    return None


def system_include_fault(header: str, name: str) -> str | None:
    if is_compiler_intrinsics(name):
        return None
    if is_core(header) and name not in FREESTANDING:
        return "is not freestanding, and this header is core"
    if layer_of(header) != "io" and (name in FILE_ACCESS or name.endswith(".h")):
        return "touches the operating system, which only io/ may do"
    return None


def header_faults(header: str, headers: Headers) -> Iterator[str]:
    text = headers[header]
    if "/" in header and layer_of(header) not in LAYERS:
        yield "is in a folder that is not a layer"
    if "#pragma once\n" not in text:
        yield "lacks #pragma once"
    if layer_of(header) != "io" and (call := FILE_CALL.search(text)):
        yield f"calls {call[1]}, which only io/ may do"
    for spelling in INCLUDE.findall(text):
        if spelling.startswith(OWN_PREFIX):
            fault = own_include_fault(header, spelling.removeprefix(OWN_PREFIX), headers)
        elif spelling.startswith(('"', "<tfgraph_lite/")):
            fault = 'must be written as "tfgraph_lite/LAYER/NAME.hpp"'
        else:
            fault = system_include_fault(header, spelling[1:])
        if fault:
            yield f"includes {spelling[1:]}, which {fault}"


def reached_from(umbrella: str, headers: Headers) -> set[str]:
    reached: set[str] = set()
    pending = [umbrella]
    while pending:
        header = pending.pop()
        if header in headers and header not in reached:
            reached.add(header)
            pending += [spelling.removeprefix(OWN_PREFIX) for spelling in INCLUDE.findall(headers[header])]
    return reached


def find_faults(checked: list[str], headers: Headers) -> Iterator[str]:
    reached = reached_from(FULL_UMBRELLA, headers)
    for header in checked:
        if FORWARDING in headers[header]:
            continue
        yield from (f"{header}: {fault}" for fault in header_faults(header, headers))
        if header not in reached:
            yield f"{header}: is not reached from {FULL_UMBRELLA}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="check only the library's headers among these")
    files = {path.resolve() for path in parser.parse_args().files}
    headers = read_headers()
    faults = list(find_faults([name for name in sorted(headers) if not files or LIBRARY / name in files], headers))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
