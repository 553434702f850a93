"""The release's flags and JSON keys must still exist. command.json has them, as its own command gave them."""

import fnmatch
import json
import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

RECORD = Path(__file__).with_name("command.json")
MODELS = ("examples/models/*", "tests/data/odd/graphdef/*", "no_signature", "tests/data/odd/*/*", "tests/data/freeze/*")
COMMAND_SOURCES = ("cli/*pp", "examples/tfgraph/*pp")
FLAG = re.compile(r"^  (--?[a-z][\w-]*)( [^ ]+)?", re.MULTILINE)


def output_of(tfgraph: Path, *words: str) -> str:
    return subprocess.run([tfgraph, *words], capture_output=True, check=False).stdout.decode(errors="replace")


def flags_of(tfgraph: Path, name: str) -> list[str]:
    """One that takes a value ends in `=`."""
    return [flag + "=" * bool(value) for flag, value in FLAG.findall(output_of(tfgraph, name, "--help"))]


def key_paths(value: Any, keys: set[str] | None, path: str) -> Iterator[str]:
    """Such as `signatures.*.inputs`. A key that is not among `keys` comes from the model, and is written as a star."""
    if isinstance(value, list):
        for each in value:
            yield from key_paths(each, keys, path)
    elif isinstance(value, dict):
        for key, each in value.items():
            inner = path + (key if keys is None or key in keys else "*")
            yield inner
            yield from key_paths(each, keys, inner + ".")


def json_keys(tfgraph: Path, words: list[str], keys: set[str] | None = None) -> set[str]:
    lines = filter(None, output_of(tfgraph, *words, "--json").split("\n"))
    return {path for line in lines for path in key_paths(json.loads(line), keys, "") if not path.endswith("*")}


def record(released: Path, documented: list[list[str]]) -> None:
    """Tries the documented lines, and each model with each switch, and keeps the lines that show a new key."""
    sources = "".join(path.read_text("utf-8") for pattern in COMMAND_SOURCES for path in Path().glob(pattern))
    keys = set(re.findall(r'"([a-z_]+)"', sources))
    models = [str(path) for pattern in MODELS for path in sorted(Path().glob(pattern))]
    flags, shown = {}, {}
    for name in re.findall(r"^  (\w+)  ", output_of(released, "--help"), re.MULTILINE):
        own = flags_of(released, name)
        flags[name] = " ".join(own)
        example = output_of(released, name, "--help").partition("Example: ")[2].split()[3:]
        choices = [[], example, *([flag] for flag in own if flag[-1] != "=" and flag not in ("--help", "--json"))]
        lines = [words for words in documented if words[0] == name]
        lines += [[name, model, *choice] for model in models for choice in choices]
        lines += [[name, "examples/models/digits", model] for model in models if name == "diff"]
        seen: set[str] = set()
        for words in lines if "--json" in own else ():
            if new := json_keys(released, words, keys) - seen:
                shown[shlex.join(words)] = " ".join(sorted(new))
                seen |= new
    RECORD.write_text(json.dumps({"flags": flags, "keys": shown}, indent=1) + "\n", encoding="utf-8")


def contract_faults(tfgraph: Path) -> Iterator[str]:
    promised = json.loads(RECORD.read_text("utf-8"))
    for name, flags in promised["flags"].items():
        for flag in sorted(set(flags.split()) - set(flags_of(tfgraph, name))):
            yield f"tfgraph {name} no longer takes {flag}"
    for line, paths in promised["keys"].items():
        printed = json_keys(tfgraph, shlex.split(line))
        for path in paths.split():
            if not fnmatch.filter(printed, path):
                yield f"tfgraph {line} --json no longer prints {path}"
    print(", ".join(f"{len(' '.join(entries.values()).split())} {kind}" for kind, entries in promised.items()))
