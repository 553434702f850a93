#!/usr/bin/env python3
"""Prints the project's files that match the given glob patterns, for meson.build."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    matches = {path.relative_to(ROOT).as_posix() for pattern in sys.argv[1:] for path in ROOT.glob(pattern)}
    print("\n".join(sorted(matches)))
