"""Checks what the library's headers include against its layers, and that their messages name no flag."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "include/tfgraph_lite"
ROOT = LIBRARY.parent.parent
CORE_LAYERS = ("base", "wire", "schema", "view", "stream", "graph")
HOSTED_LAYERS = ("text", "ops", "eval", "model", "io", "weights", "infer", "analyze", "rewrite", "onnx")
LAYERS = CORE_LAYERS + HOSTED_LAYERS
CORE_UMBRELLA = "core.hpp"
HOSTED_UMBRELLA = "tfgraph_lite.hpp"
EXPORT_UMBRELLA = "onnx.hpp"

# Standard headers that are usable with no heap and no operating system.
FREESTANDING = {
    *("algorithm", "array", "cassert", "cfloat", "climits", "cstddef", "cstdint", "cstring", "initializer_list"),
    *("iterator", "limits", "new", "optional", "string_view", "tuple", "type_traits", "utility"),
}
FILE_ACCESS = {"filesystem", "fstream"}
FILE_CALL = re.compile(r"\b(?:std::)?(fopen|freopen|tmpfile|popen|getenv)\(")
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"][^>"]+)[>"]', re.MULTILINE)
STRING_OR_COMMENT = re.compile(r"""//.*|'(?:\\.|[^'\\\n])'|("(?:\\.|[^"\\\n])*")""")
COMMAND_WORDS = re.compile(r"(?<![\w-])--[a-z][a-z-]+|\btfgraph [a-z]+")
OWN_PREFIX = '"tfgraph_lite/'
ENDING = '#ifndef TFGRAPH_LITE_COMPILED\n#include "tfgraph_lite/{}"\n#endif\n'

Headers = dict[str, str]  # From a path below include/tfgraph_lite/ to the file's text.


def read_headers(folder: Path = LIBRARY) -> Headers:
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.[hi]pp")}


def layer_of(header: str) -> str:
    return header.partition("/")[0]


def is_core(header: str) -> bool:
    return header == CORE_UMBRELLA or (layer_of(header) in CORE_LAYERS and "/hosted/" not in header)


def definitions_of(header: str) -> str:
    layer, _, rest = header.replace("/detail/", "/").partition("/")
    return f"{layer}/detail/{rest.removesuffix('.hpp')}.ipp"


def is_public(header: str) -> bool:
    return "/detail/" not in header


def own_includes(header: str, headers: Headers) -> list[str]:
    names = (spelling.removeprefix(OWN_PREFIX) for spelling in INCLUDE.findall(headers[header]))
    return [name for name in names if name in headers]


def is_compiler_intrinsics(name: str) -> bool:
    return name.endswith("intrin.h") or name.startswith("arm_")


def own_include_fault(header: str, included: str, headers: Headers) -> str | None:
    if included not in headers:
        return "does not exist"
    if included.endswith(".ipp") and included != definitions_of(header):
        return "only its own header may include"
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
    if "/" in header and is_public(header) and "namespace tfgraph_lite {" not in text:
        yield "declares nothing public, so it belongs in detail/"
    if "#pragma once\n" not in text:
        yield "lacks #pragma once"
    if (
        header.endswith(".hpp")
        and definitions_of(header) in headers
        and not text.endswith(ENDING.format(definitions_of(header)))
    ):
        yield "must end by including its .ipp file, under #ifndef TFGRAPH_LITE_COMPILED"
    if header.endswith(".ipp") and is_core(header):
        yield "is in the core, which is always header-only"
    if layer_of(header) != "io" and (call := FILE_CALL.search(text)):
        yield f"calls {call[1]}, which only io/ may do"
    for words in COMMAND_WORDS.findall("".join(STRING_OR_COMMENT.findall(text))):
        yield f"says '{words}', which only the command's users have; take the name from option_names()"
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
            pending += own_includes(header, headers)
    return reached


def include_cycle(entry: str, headers: Headers) -> list[str]:
    """Follows the preprocessor from `entry`, to find a file included again before its own declarations are reached."""
    seen: set[str] = set()
    undeclared: set[str] = set()

    def enter(header: str) -> list[str]:
        if header in seen:
            return [header] if header in undeclared else []
        seen.add(header)
        undeclared.add(header)
        for included in own_includes(header, headers):
            if included.endswith(".ipp"):
                undeclared.discard(header)
            if cycle := enter(included):
                return [header, *cycle]
        undeclared.discard(header)
        return []

    path = enter(entry)
    return path[path.index(path[-1]) :] if path else []


def cycle_faults(checked: list[str], headers: Headers) -> Iterator[str]:
    entries = (header for header in checked if is_public(header))
    cycles = {" -> ".join(include_cycle(entry, headers)) for entry in entries if entry.endswith(".hpp")}
    return (f"header-only, these include each other: {cycle}" for cycle in sorted(cycles) if cycle)


def find_faults(checked: list[str], headers: Headers) -> Iterator[str]:
    reached = {umbrella: reached_from(umbrella, headers) for umbrella in (HOSTED_UMBRELLA, EXPORT_UMBRELLA)}
    for header in checked:
        yield from (f"{header}: {fault}" for fault in header_faults(header, headers))
        umbrella = EXPORT_UMBRELLA if layer_of(header) in ("onnx", EXPORT_UMBRELLA) else HOSTED_UMBRELLA
        if header not in reached[umbrella]:
            yield f"{header}: is not reached from {umbrella}"
        if umbrella == EXPORT_UMBRELLA and header in reached[HOSTED_UMBRELLA]:
            yield f"{header}: is reached from {HOSTED_UMBRELLA}, whose users do not export"
    yield from cycle_faults(checked, headers)


def example_faults(files: set[Path]) -> Iterator[str]:
    for path in sorted(path for folder in ("cli", "examples") for path in (ROOT / folder).rglob("*.[ch]pp")):
        if (not files or path in files) and re.search(r"\bdetail::|::detail\b", path.read_text("utf-8")):
            yield f"{path.relative_to(ROOT)}: uses `detail`, but it has only the public API"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="check only the library's headers among these")
    parser.add_argument("--examples", action="store_true", help="also hold cli/ and examples/ to the public API")
    args = parser.parse_args()
    files = {path.resolve() for path in args.files}
    headers = read_headers()
    faults = list(find_faults([name for name in sorted(headers) if not files or LIBRARY / name in files], headers))
    if args.examples:
        faults += example_faults(files)
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
