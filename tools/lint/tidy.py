"""Runs clang-tidy on C and C++ files, joined into few translation units, since each unit pays to parse the headers.

An .ipp file is parsed only where it is named.
A folder with a compile_flags.txt is checked file by file with those flags. So is each C file, as C99.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FLAGS = ["-std=c++17", "-Iinclude", "-Itests", "-DTFGRAPH_LITE_COMPILED"]
FLAGS += ['-DTFGRAPH_TEST_DATA="data"', '-DTFGRAPH_COMMAND="tfgraph"']
C_FLAGS = ["-std=c99", "-Ibindings/c"]
# The first folder that holds a file names its unit. Short programs ride along with the library's headers.
UNITS = {
    "tests/packaging": "library",
    "tests": "tests",
    "cli": "command",
    "bench": "bench",
    "fuzz": "fuzz",
    "bindings/c": "c",
    "bindings": "bindings",
    ".": "library",
}
ALL_DEFINITIONS = Path("include/tfgraph_lite/compiled.cpp")  # It would have the library parsed once more.
ENTRY_POINTS = ("main", "LLVMFuzzerTestOneInput")


def has_own_flags(path: Path) -> bool:
    return (path.parent / "compile_flags.txt").exists()


def unit_name(path: Path) -> str:
    """Files with the same unit name are checked together."""
    if has_own_flags(path) or path.suffix == ".c":
        return str(path)
    return next(name for folder, name in UNITS.items() if path.is_relative_to(folder))


def join(paths: list[Path]) -> str:
    """Source that includes every path, with each program's entry point renamed."""
    source = ""
    for number, path in enumerate(paths):
        source += "".join(f"#undef {name}\n#define {name} {name}_{number}\n" for name in ENTRY_POINTS)
        source += f'#include "{path.resolve()}"\n'
    return source


def tidy(paths: list[Path], flags: list[str], header_filter: str) -> bool:
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", f"--header-filter={header_filter}"]
    with tempfile.TemporaryDirectory() as scratch:
        if paths[0].suffix == ".c":
            command += [str(paths[0]), "--", *C_FLAGS]
        elif has_own_flags(paths[0]):
            command.append(str(paths[0]))
        else:
            unit = Path(scratch) / "unit.cpp"
            unit.write_text(join(paths), encoding="utf-8")
            command += [str(unit), "--", *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="relative to the project's root, the current folder")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--system-include", action="append", default=[], metavar="DIR")
    args = parser.parse_args()

    units: dict[str, list[Path]] = defaultdict(list)
    for path in args.files:
        if path != ALL_DEFINITIONS:
            units[unit_name(path)].append(path)
    flags = FLAGS + [f"-isystem{folder}" for folder in args.system_include]
    header_filter = "|".join(f"{re.escape(str(path))}$" for path in args.files)
    largest_first = sorted(units.values(), key=len, reverse=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda paths: tidy(paths, flags, header_filter), largest_first))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
