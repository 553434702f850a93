"""Compiles each of the library's public headers and .ipp files alone, with Clang, as the compiled library has them.

A header that is all `detail` is not public. The layer check sees to the order of includes when they are header-only.

Parsing standard headers is most of the cost, so headers that reach exactly the same ones share a precompiled copy.
None sees a standard header that it does not reach.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from check_layers import INCLUDE, LIBRARY, Headers, reached_from, read_headers

COMPILER = ["clang++", "-std=c++17", "-fno-exceptions", "-fno-rtti", "-Werror", "-DTFGRAPH_LITE_COMPILED"]
COMPILER += [f"-I{LIBRARY.parent}"]
WORTH_PRECOMPILING = 3


def standard_includes(header: str, headers: Headers) -> str:
    seen = {name: text for name, text in headers.items() if name == header or name.endswith(".hpp")}
    spellings = {spelling for each in reached_from(header, seen) for spelling in INCLUDE.findall(headers[each])}
    return "".join(f"#include {each}>\n" for each in sorted(spellings) if each.startswith("<") and "." not in each)


def compiles(source: str, *flags: str) -> bool:
    return subprocess.run([*COMPILER, *flags, "-"], input=source, text=True, check=False).returncode == 0


def failures(includes: str, group: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["-fsyntax-only", "-xc++"]
        precompiled = str(Path(scratch) / "standard.pch")
        if len(group) >= WORTH_PRECOMPILING and compiles(includes, "-o", precompiled, "-xc++-header"):
            flags += ["-include-pch", precompiled]
        return [header for header in group if not compiles(f"#include <tfgraph_lite/{header}>\n", *flags)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--declarations-only", action="store_true", help="leave out the .ipp files")
    args = parser.parse_args()

    headers = read_headers()
    groups: dict[str, list[str]] = defaultdict(list)
    public = [name for name, text in sorted(headers.items()) if "/" not in name or "namespace tfgraph_lite {" in text]
    public = [name for name in public if name.endswith(".hpp") or not args.declarations_only]
    for header in public:
        groups[standard_includes(header, headers)].append(header)
    with ThreadPoolExecutor(args.jobs) as pool:
        failed = [header for found in pool.map(failures, groups.keys(), groups.values()) for header in found]
    for header in failed:
        print(f"{header} does not compile alone")
    print(f"{len(public) - len(failed)} of {len(public)} files compile alone")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
