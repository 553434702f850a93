"""Each released subcommand, flag and JSON key must still exist. The release's own command says which those are."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODELS = ("examples/models/*", "tests/data/odd/*/*", "tests/data/freeze/*")
FLAG = re.compile(r"^  (--?[a-z][\w-]*)( [^ ]+)?", re.MULTILINE)


def output_of(tfgraph: Path, *words: object) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        line = [str(each) for each in (tfgraph, *words)]
        return subprocess.run(line, cwd=scratch, capture_output=True, check=False).stdout.decode(errors="replace")


def flags_in(help_text: str) -> dict[str, bool]:
    """Whether each takes a value."""
    return {name: bool(value) for name, value in FLAG.findall(help_text)}


def key_paths(value: Any, keys: set[str], path: str = "") -> Iterator[str]:
    """Such as `signatures.*.inputs`. A key that is not among `keys` comes from the model, and is written as a star."""
    if isinstance(value, list):
        for each in value:
            yield from key_paths(each, keys, path)
    elif isinstance(value, dict):
        for key, each in value.items():
            inner = f"{path}.{key if key in keys else '*'}"
            yield inner
            yield from key_paths(each, keys, inner)


def json_keys(tfgraph: Path, lines: list[list[object]], keys: set[str]) -> set[str]:
    printed = (text for words in lines for text in output_of(tfgraph, *words, "--json").split("\n") if text)
    return {path for text in printed for path in key_paths(json.loads(text), keys)}


def lines_to_try(name: str, help_text: str, models: list[Path]) -> list[list[object]]:
    """Each model with no flag, with those of the help's example, and with each flag that takes no value."""
    example = help_text.partition("Example: ")[2].split()[3:]
    switches = [[flag] for flag, has_value in flags_in(help_text).items() if not has_value]
    choices = [each for each in ([], example, *switches) if each not in (["--help"], ["--json"])]
    return [[name, model, *flags] for model in models for flags in choices]


def command_faults(tree: Path, released: Path, today: Path) -> Iterator[str]:
    models = sorted(path for pattern in MODELS for path in tree.glob(pattern))
    sources = "".join(path.read_text("utf-8") for path in tree.glob("cli/*"))
    keys, flag_count, key_count = set(re.findall(r'"(\w+)"', sources)), 0, 0
    names = re.findall(r"^  (\w+)  ", output_of(released, "--help"), re.MULTILINE)
    for name in names:
        then, now = (output_of(each, name, "--help") for each in (released, today))
        flag_count += len(flags_in(then))
        for flag, has_value in flags_in(then).items():
            if flags_in(now).get(flag) != has_value:
                yield f"tfgraph {name} no longer takes {flag} {'with' if has_value else 'without'} a value"
        if "--json" in flags_in(then):
            lines = lines_to_try(name, then, models)
            promised = json_keys(released, lines, keys)
            key_count += len(promised)
            for path in sorted(promised - json_keys(today, lines, keys)):
                yield f"tfgraph {name} --json no longer prints {path[1:]}"
    print(f"{len(names)} subcommands, {flag_count} flags and {key_count} JSON keys")
    if not (flag_count and key_count):
        yield "its flags or JSON keys could not be found"
