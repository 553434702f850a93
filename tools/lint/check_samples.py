"""Compiles the ```cpp blocks of Markdown pages. docs/contributing.md gives the rules."""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRELUDE = """
#include <cstdio>
#include <string>
#include <tfgraph_lite/onnx.hpp>
#include <vector>
namespace tfg = tfgraph_lite;
"""
BLOCK = re.compile(r"(?:<!-- given:(?P<given>(?:(?!-->).)*)-->\s*)?^ *```cpp\n(?P<code>.*?)^ *```", re.M | re.S)
INCLUDE = re.compile(r"^ *#include.*$", re.M)
SINGLE_HEADER = re.compile(r'[<"]tfgraph_lite(_core|_onnx)?\.hpp[>"]')
FUNCTION_DEFINITION = re.compile(r"^(template\b|(?!else\b)[\w:]+(<.*>)?[\w:&* ]* [&*]?\w+\([^=;\[]*\) *\{)", re.M)


@dataclass
class Sample:
    page: Path
    line: int
    given: str
    code: str

    def located_code(self) -> str:
        return f'#line {self.line} "{self.page}"\n{INCLUDE.sub("", self.code)}'


def read_samples(page: Path) -> list[Sample]:
    text = page.read_text(encoding="utf-8")
    return [
        Sample(page, text.count("\n", 0, block.start("code")) + 1, block["given"] or "", block["code"])
        for block in BLOCK.finditer(text)
    ]


def page_source(samples: list[Sample], name: str) -> str:
    """Nests each sample's scope in the one before, so that it may use or redeclare what that one declared."""
    definitions = [sample for sample in samples if FUNCTION_DEFINITION.search(sample.code)]
    statements = [sample for sample in samples if sample not in definitions]
    source = "".join(f"namespace {name}_{sample.line} {{\n{sample.located_code()}" for sample in definitions)
    source += f"void {name}() {{\n"
    source += "".join(f"[&]({sample.given}) {{{{\n{sample.located_code()}" for sample in statements)
    return source + "}};" * len(statements) + "}" + "}" * len(definitions) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    pages = [read_samples(page) for page in parser.parse_args().pages]

    includes = [line for samples in pages for sample in samples for line in INCLUDE.findall(sample.code)]
    source = PRELUDE + "".join(f"{line}\n" for line in includes if not SINGLE_HEADER.search(line))
    source += "".join(page_source(samples, f"page_{number}") for number, samples in enumerate(pages))
    flags = ["-std=c++17", "-fsyntax-only", "-w", "-DTFGRAPH_LITE_COMPILED", f"-I{ROOT}/include"]
    command = [os.environ.get("CXX", "c++"), *flags, "-xc++", "-"]
    if subprocess.run(command, input=source, text=True, check=False).returncode != 0:
        return 1
    print(f"{sum(map(len, pages))} samples compile")
    return 0


if __name__ == "__main__":
    sys.exit(main())
