"""Takes out of a release's tests and examples what was never promised: `detail`, and members marked Internal."""

import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from check_layers import Headers

from .declarations import declarations

DETAIL = re.compile(r"\bdetail::((?:\w+::)*\w+)")
ASSERTION = re.compile(r"\s*(CHECK|REQUIRE)\w*\(.*\);$")
PLACE_FOR_ATTRIBUTE = re.compile(r"^\s*(?:template <.*?> )?(?:struct |class |using \w+ )?")
EMPTY_EXAMPLE = "int main() {}\n"
LOCAL_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def programs_of(tree: Path) -> list[Path]:
    return sorted([*tree.glob("tests/*/*.[ch]pp"), *tree.glob("examples/*.cpp")])


def lines_using_internal(tree: Path, released: Headers) -> dict[Path, set[int]]:
    """Marks the Internal members of the release's own headers as deprecated, and has the compiler find their uses."""
    with tempfile.TemporaryDirectory() as scratch:
        for header, text in released.items():
            lines = text.splitlines(keepends=True)
            for number in {each.line for each in declarations(text) if each.is_internal}:
                lines[number] = PLACE_FOR_ATTRIBUTE.sub(r'\g<0>[[deprecated("Internal")]] ', lines[number])
            marked = Path(scratch, "tfgraph_lite", header)
            marked.parent.mkdir(parents=True, exist_ok=True)
            marked.write_text("".join(lines), encoding="utf-8")
        sources = [path for path in programs_of(tree) if path.suffix == ".cpp"]
        tests = [path for path in sources if path.name.endswith("_test.cpp")]
        flags = ["-std=c++17", "-fsyntax-only", f"-I{scratch}", f"-I{tree}/tests"]
        flags += ['-DTFGRAPH_TEST_DATA=""', '-DTFGRAPH_COMMAND=""']
        found: dict[Path, set[int]] = defaultdict(set)
        for unit in (tests, *([path] for path in sources if path not in tests)):
            source = "".join(f'#include "{path}"\n' for path in unit)
            done = subprocess.run(
                ["clang++", *flags, "-xc++", "-"], input=source, capture_output=True, text=True, check=True
            )
            for path, number in re.findall(r"^(.*?):(\d+):\d+: warning: .* is deprecated: Internal", done.stderr, re.M):
                found[Path(path)].add(int(number) - 1)
        return found


def detail_headers(today: Headers) -> dict[str, str]:
    """From each name in `detail` to a header that has it today."""
    return {
        f"{each.namespace}::{each.name}".removeprefix("tfgraph_lite::detail::"): header
        for header, text in sorted(today.items())
        for each in declarations(text)
        if header.endswith(".hpp") and "::detail" in each.namespace and not each.owner
    }


def make_public(path: Path, internal: set[int], defined_in: dict[str, str]) -> str | None:
    """The file without its assertions about private things; or None if it needs those for more than that.

    A support header stays while the names that it takes from `detail` last, since many tests would go with it.
    """
    lines, needed = path.read_text("utf-8").splitlines(keepends=True), set()
    for number, line in enumerate(lines):
        names = DETAIL.findall(line)
        if not names and number not in internal:
            continue
        if ASSERTION.match(line):
            lines[number] = ";\n"
            print(f"Left out, as it checks what is private: {path.parent.name}/{path.name}:{number + 1}")
        elif path.suffix == ".hpp" and number not in internal and all(name in defined_in for name in names):
            needed |= {defined_in[name] for name in names}
        else:
            return None
    includes = "".join(f'#include "tfgraph_lite/{header}"\n' for header in sorted(needed))
    return f"{includes}#line 1\n{''.join(lines)}" if includes else "".join(lines)


def public_programs(tree: Path, released: Headers, today: Headers) -> dict[Path, str | None]:
    """The text of each test and example, by its path in the release; None for one that is left out."""
    internal, defined_in = lines_using_internal(tree, released), detail_headers(today)
    texts = {path: make_public(path, internal[path], defined_in) for path in programs_of(tree)}

    def is_usable(path: Path) -> bool:
        included = [folder / name for name in LOCAL_INCLUDE.findall(texts[path] or "") for folder in path.parents[:2]]
        return texts[path] is not None and all(is_usable(each) for each in included if each in texts)

    for path in texts:
        if not is_usable(path):
            print(f"Left out, as it needs what is private: {path.relative_to(tree)}")
    return {path.relative_to(tree): text if is_usable(path) else None for path, text in texts.items()}


def copy_public_part(tree: Path, copy: Path, released: Headers, today: Headers) -> None:
    """A file that is left out is emptied, so that the release's build files still work."""
    texts = public_programs(tree, released, today)
    shutil.copytree(tree, copy, ignore=shutil.ignore_patterns("include", "build"))
    for path, text in texts.items():
        (copy / path).write_text(text or (EMPTY_EXAMPLE if path.parent.name == "examples" else ""), "utf-8")
