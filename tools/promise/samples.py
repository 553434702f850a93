"""Runs the release's samples. Each function is given its pages, works in its folder, and yields what is broken."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from check_samples import FUNCTION_DEFINITION, INCLUDE, PRELUDE, ROOT

from .release import BROKEN, COPIES, GIVEN, OWN_MODEL, OWN_MODEL_NAMES, PROLOGUES, RENAMED

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)


def write_stand_ins() -> None:
    for name in OWN_MODEL_NAMES:
        Path(name).write_text(OWN_MODEL, encoding="utf-8")
    for name, source in COPIES.items():
        Path(name).parent.mkdir(exist_ok=True)
        if (ROOT / source).is_dir():
            shutil.copytree(ROOT / source, name)
        else:
            shutil.copy(ROOT / source, name)


def blocks(page: Path, *languages: str) -> Iterator[tuple[int, str]]:
    """The first line and the text of each, but for those that are broken on purpose."""
    text = page.read_text("utf-8")
    for old, new in RENAMED.items():
        text = text.replace(old, new)
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start()) + 1
        if block[1] in languages and f"{page}:{line}" not in BROKEN:
            yield line + 1, block[2]


def python_faults(pages: list[Path]) -> Iterator[str]:
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for page in pages:
        text = "\n".join(code for _, code in blocks(page, "pycon"))
        if runner.run(doctest.DocTestParser().get_doctest(text, {}, str(page), str(page), 0)).failed:
            yield f"{page}: its Python does not give what it shows"
    print(f"{runner.tries} Python statements")


def command_lines(pages: list[Path]) -> Iterator[tuple[list[str], int]]:
    """The arguments and exit code of each `tfgraph` that is shown. The files that are shown with `cat` are written."""
    for page in pages:
        shown = [part for _, text in blocks(page, "console") for part in re.split(r"^\$ ", text, flags=re.M)]
        for part in shown + [line for _, text in blocks(page, "sh") for line in text.splitlines()]:
            line, _, output = part.partition("\n")
            if name := re.fullmatch(r"cat (\S+)", line):
                Path(name[1]).write_text(output, encoding="utf-8")
            if found := re.search(r"(?:^|&& build/)tfgraph ([^|#]*)", line):
                words = shlex.split(found[1])
                yield words, 1 if output and words[0] in ("check", "audit", "diff") else 0


def command_faults(pages: list[Path], tfgraph: Path) -> Iterator[str]:
    lines = list(command_lines(pages))
    for words, exit_code in lines:
        done = subprocess.run([tfgraph, *words], capture_output=True, text=True, check=False)
        if done.returncode != exit_code:
            yield f"tfgraph {shlex.join(words)} exits {done.returncode}, not {exit_code}: {done.stderr.strip()}"
    print(f"{len(lines)} command lines")


def cpp_programs(pages: list[Path]) -> Iterator[str]:
    """Each whole program, and then one of all other samples. A sample sees what its page's earlier ones declared."""
    source, calls = "", ""
    for number, page in enumerate(pages):
        definitions, statements = [], []
        for line, code in blocks(page, "cpp"):
            located = f'#line {line} "{page}"\n{INCLUDE.sub("", code)}'
            if "int main(" in code:
                yield PRELUDE + located
            elif FUNCTION_DEFINITION.search(code):
                definitions.append(located)
            else:
                statements.append("{\n" + located)
        body = PROLOGUES.get(str(page), "") + "".join(statements) + "}" * len(statements)
        source += f"namespace page_{number} {{\n{''.join(definitions)}int run() {{ {body} return 0; }} }}\n"
        calls += f'if (page_{number}::run() != 0) status = 1, std::fputs("{page}: a sample fails\\n", stderr);\n'
    yield f"#include <fstream>\n{PRELUDE}{GIVEN}{source}int main() {{ int status = 0;\n{calls}return status; }}\n"


def cpp_faults(pages: list[Path], library: Path) -> Iterator[str]:
    flags = ["-std=c++17", "-w", "-DTFGRAPH_LITE_COMPILED", f"-I{ROOT}/include", "-o", "sample"]
    for source in cpp_programs(pages):
        build = [os.environ.get("CXX", "c++"), *flags, "-xc++", "-", "-xnone", str(library)]
        if subprocess.run(build, input=source, text=True, check=False).returncode != 0:
            yield "its C++ does not build"
        elif subprocess.run(["./sample"], stdout=subprocess.DEVNULL, check=False).returncode != 0:
            yield "its C++ fails"
    print(f"{sum(1 for page in pages for _ in blocks(page, 'cpp'))} C++ samples")
