"""Builds a release's tests and examples, by its own CMake files, against today's library and command."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .private_uses import EMPTY_EXAMPLE

# In place of the release's command, whose sources may use `detail`.
STAND_IN = '#include <unistd.h>\nint main(int, char** argv) {{ return execv("{}", argv); }}\n'


def run_quietly(*words: object) -> bool:
    done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode != 0:
        print(done.stdout.decode(errors="replace"), flush=True)
    return done.returncode == 0


def build(tree: Path, jobs: int, *settings: str) -> bool:
    """With Clang, unoptimised, in the tree's build/."""
    common = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_COMPILER=clang++", "-DTFGRAPH_LITE_INSTALL=OFF"]
    return run_quietly("cmake", "-GNinja", "-S", tree, "-B", tree / "build", *common, *settings) and run_quietly(
        "cmake", "--build", tree / "build", "--parallel", jobs, "--", "-k0"
    )


def use_todays_code(tree: Path, include: Path, tfgraph: Path) -> None:
    (tree / "include").symlink_to(include)
    for source in (tree / "cli").iterdir():
        source.unlink()
    (tree / "cli/main.cpp").write_text(STAND_IN.format(tfgraph), encoding="utf-8")


def test_faults(tree: Path, corrected: list[str]) -> Iterator[str]:
    sources = "".join(path.read_text("utf-8") for path in tree.glob("tests/*/*.cpp"))
    for name in corrected:
        if f'TEST_CASE("{name}"' not in sources:
            yield f"the release has no test case called '{name}'"
    skipped = ",".join(name.replace(",", "\\,") for name in corrected)
    all_tests = tree / "build/tests/all_tests"
    if subprocess.run([all_tests, "--no-intro", f"--test-case-exclude={skipped}"], check=False).returncode != 0:
        yield "its tests fail"

    ctest = ["ctest", "--test-dir", str(tree / "build")]
    listed = json.loads(subprocess.run([*ctest, "--show-only=json-v1"], capture_output=True, check=True).stdout)
    others = [test["name"] for test in listed["tests"] if test["command"][0] != str(all_tests)]
    emptied = [f"{path.stem}_example" for path in tree.glob("examples/*.cpp") if path.read_text() == EMPTY_EXAMPLE]
    others = [name for name in others if name not in emptied]
    print("Further programs:", ", ".join(others), flush=True)
    if not run_quietly(*ctest, "--output-on-failure", "-R", f"^({'|'.join(others)})$"):
        yield "its examples or further test programs fail"


def program_faults(tree: Path, library: Path, corrected: list[str], jobs: int) -> Iterator[str]:
    settings = ["-DCMAKE_CXX_FLAGS=-w -DTFGRAPH_LITE_COMPILED", f"-DCMAKE_CXX_STANDARD_LIBRARIES={library}"]
    if not build(tree, jobs, "-DTFGRAPH_LITE_TESTS=ON", *settings):
        yield "its tests and examples do not build"
        return
    yield from test_faults(tree, corrected)
    firmware = [path for path in tree.glob("examples/firmware/*.cpp") if "tfg::" in path.read_text("utf-8")]
    if not run_quietly("clang++", "-std=c++17", "-fsyntax-only", f"-I{tree}/include", *firmware):
        yield "its firmware examples do not compile"
