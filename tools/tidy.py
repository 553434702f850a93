"""Runs clang-tidy on C++ files, joined into few translation units, since each unit pays to parse the library.

A folder with a compile_flags.txt is checked file by file with those flags.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FLAGS = ["-std=c++17", "-Iinclude", "-Itests", '-DTFGRAPH_TEST_DATA="data"', '-DTFGRAPH_COMMAND="tfgraph"']
JOINED_FOLDERS = ("include", "tests", "examples/tfgraph", "bench", "fuzz")
SEPARATE_PROGRAMS = ("tests/main.cpp", "tests/packaging")


def has_own_flags(path: Path) -> bool:
    return (path.parent / "compile_flags.txt").exists()


def unit_name(path: Path) -> str:
    """Files with the same unit name are checked together."""
    if has_own_flags(path) or any(path.is_relative_to(program) for program in SEPARATE_PROGRAMS):
        return str(path)
    return next((folder for folder in JOINED_FOLDERS if path.is_relative_to(folder)), str(path))


def join(paths: list[Path]) -> str:
    """Source that includes every path, with each fuzz target's entry point renamed."""
    return "".join(
        f"#define LLVMFuzzerTestOneInput fuzz_target_{number}\n"
        f'#include "{path.resolve()}"\n'
        "#undef LLVMFuzzerTestOneInput\n"
        for number, path in enumerate(paths)
    )


def tidy(paths: list[Path], flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy"]
    with tempfile.TemporaryDirectory() as scratch:
        if has_own_flags(paths[0]):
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
        units[unit_name(path)].append(path)
    flags = FLAGS + [f"-isystem{folder}" for folder in args.system_include]
    largest_first = sorted(units.values(), key=len, reverse=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda paths: tidy(paths, flags), largest_first))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
