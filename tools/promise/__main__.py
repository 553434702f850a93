"""Checks that what was written against each release in tools/releases.toml still works."""

import argparse
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from check_layers import LIBRARY, read_headers

from .command import command_faults
from .headers import member_faults, path_faults
from .private_uses import copy_public_part
from .programs import build, program_faults, use_todays_code

ROOT = LIBRARY.parent.parent
FOLDER = ROOT / "build-promise"


def check_out(commit: str) -> Path:
    tree = FOLDER / commit / "released"
    if not tree.exists():
        archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True, check=False)
        if archive.returncode != 0:
            sys.exit(f"This needs the commit {commit} from git's history. In a shallow clone: git fetch --unshallow")
        tree.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", tree], input=archive.stdout, check=True)
    return tree


def faults_of(commit: str, corrected: list[str], args: argparse.Namespace) -> Iterator[str]:
    tree = check_out(commit)
    released, today = read_headers(tree / "include/tfgraph_lite"), read_headers()
    yield from path_faults(released, today)
    yield from member_faults(released, LIBRARY.parent)
    if args.names_only:
        return

    if build(tree, args.jobs):
        yield from command_faults(tree, tree / "build/tfgraph", args.tfgraph.resolve())
    else:
        yield "its own command does not build"

    copy = tree.with_name("against_today")
    shutil.rmtree(copy, ignore_errors=True)
    copy_public_part(tree, copy, released, today)
    use_todays_code(copy, LIBRARY.parent, args.tfgraph.resolve())
    yield from program_faults(copy, args.library.resolve(), corrected, args.jobs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names-only", action="store_true", help="check only header paths, names and members")
    parser.add_argument("--tfgraph", type=Path, help="today's command")
    parser.add_argument("--library", type=Path, help="today's compiled library")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    if not (args.names_only or (args.tfgraph and args.library)):
        parser.error("give --names-only, or --tfgraph and --library")

    faults = []
    for commit, release in tomllib.loads((ROOT / "tools/releases.toml").read_text("utf-8")).items():
        print(f"== {commit}", flush=True)
        for name, reason in release["corrected"].items():
            print(f"Not run: '{name}'. {reason}")
        faults += [f"{commit}: {fault}" for fault in faults_of(commit, list(release["corrected"]), args)]
    print("\n".join(f"BROKEN: {fault}" for fault in faults) or "What each release promised still holds")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
