"""Runs the last release's documented samples against today's code, and looks for its flags and JSON keys."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

from check_samples import ROOT

from .command import contract_faults, record
from .release import BROKEN, COMMIT
from .samples import command_faults, command_lines, cpp_faults, python_faults, write_stand_ins


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tfgraph", type=Path, help="check the commands, with this one of today")
    parser.add_argument("--library", type=Path, help="check the C++, with this compiled library of today")
    parser.add_argument("--python", action="store_true", help="check the Python, with the package that is installed")
    parser.add_argument("--record", type=Path, metavar="TFGRAPH", help="write command.json from the release's command")
    args = parser.parse_args()
    tfgraph, library, released = (path and path.resolve() for path in (args.tfgraph, args.library, args.record))
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], capture_output=True, check=False)
    if archive.returncode != 0:
        sys.exit(f"This needs the commit {COMMIT} from git's history. In a shallow clone: git fetch --unshallow")

    faults, changelog = [], (ROOT / "CHANGELOG.md").read_text("utf-8")
    for place, (reason, step) in BROKEN.items():
        print(f"Not run: {place}. {reason}")
        if step not in changelog:
            faults.append(f"{place}: CHANGELOG.md has no upgrade step that says '{step}'")
    with tempfile.TemporaryDirectory() as tree, contextlib.chdir(tree):
        subprocess.run(["tar", "-x"], input=archive.stdout, check=True)
        write_stand_ins()
        pages = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
        if released:
            faults += command_faults(pages, released)
            record(released, [words for words, _ in command_lines(pages)])
        if tfgraph:
            faults += [*command_faults(pages, tfgraph), *contract_faults(tfgraph)]
        if library:
            faults += cpp_faults(pages, library)
        if args.python:
            faults += python_faults(pages)
    for fault in faults:
        print(f"BROKEN since {COMMIT}: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
