"""Each released header path must still give its public names, and each class its public members."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from check_layers import Headers, reached_from

from .declarations import declarations


def public_names(headers: Headers) -> dict[str, set[str]]:
    return {
        header: {each.name for each in declarations(text) if each.is_public() and not each.owner}
        for header, text in headers.items()
    }


def promised_by(header: str, released: Headers, names: dict[str, set[str]]) -> set[str]:
    """An umbrella gives all that it reaches. Any other header gives its own names, and those of its own folder."""
    folder = header.removesuffix(".hpp") + "/" if "/" in header else ""
    parts = (each for each in reached_from(header, released) if each == header or each.startswith(folder))
    return {name for each in parts for name in names[each]}


def path_faults(released: Headers, today: Headers) -> Iterator[str]:
    """Without the .ipp files, so that the names are there for a user of the compiled library too."""
    today = {header: text for header, text in today.items() if header.endswith(".hpp")}
    then, now = public_names(released), public_names(today)
    for header in sorted(released):
        promised = promised_by(header, released, then)
        given = {name for each in reached_from(header, today) for name in now[each]}
        if promised and header not in today:
            yield f"{header} is gone"
        elif lost := promised - given:
            yield f"{header} no longer gives {', '.join(sorted(lost))}"


def member_probes(released: Headers) -> list[str]:
    """A line of C++ for each public member, which compiles only while that is there and not private."""
    texts = "".join(released.values())
    enums = set(re.findall(r"^enum (?:class )?(\w+)", texts, re.MULTILINE))
    found = [each for text in released.values() for each in declarations(text) if each.is_public()]
    types = {each.name for each in found if not each.owner}
    members = {(each.owner, each.name) for each in found if each.owner in types and not each.is_in_template}
    return [
        f"auto probe_{number} = tfg::{owner}::{name};"
        if owner in enums
        else f"struct Probe{number} : tfg::{owner} {{ using tfg::{owner}::{name}; }};"
        for number, (owner, name) in enumerate(sorted(members))
        if owner != name
    ]


def member_faults(released: Headers, include: Path) -> Iterator[str]:
    lines = ["#include <tfgraph_lite/tfgraph_lite.hpp>", "namespace tfg = tfgraph_lite;", *member_probes(released)]
    flags = ["-std=c++17", "-fsyntax-only", "-w", "-ferror-limit=0", "-DTFGRAPH_LITE_COMPILED", f"-I{include}"]
    flags += ["-Dfinal="]  # So that a probe can derive from any class.
    done = subprocess.run(
        ["clang++", *flags, "-xc++", "-"], input="\n".join(lines), capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        yield from re.findall(r"error: (.*)", done.stderr) or [done.stderr]
    print(f"{len(lines) - 2} public members")
