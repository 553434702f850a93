"""Compares tfgraph's rewrites of random programs with what TensorFlow makes of the originals.

Each program is called several times over, with inputs that pass and fail its checks. A rewrite must give the same
results and errors. It may refuse, with exit 2 and a message, only a program that writes state. An export leaves
the checks out, runs in ONNX Runtime, and may also refuse what NO_ONNX_FORM lists.
"""

import argparse
import gc
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from .comparing import Comparison, Unsuitable, Verdict, brief
from .program import KINDS
from .running import configure_tensorflow
from .saving import save_program

MOST_UNSUITABLE = 0.1  # A larger share means that the generator is broken.
COMMANDS = (
    *("freeze", "inline", "optimize", "optimize --unroll=3", "optimize --strip-checks", "optimize --state"),
    *("export", "export --state", "export --layerwise"),
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/dev random-programs", description=__doc__)
    parser.add_argument("--tfgraph", required=True, help="the command to test")
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed; the others count up from it")
    parser.add_argument("--count", type=int, default=25)
    parser.add_argument("--commands", default=",".join(COMMANDS))
    parser.add_argument("--without", default="", metavar="KIND,...", help=f"leave out some of: {', '.join(KINDS)}")
    parser.add_argument("--folder", type=Path, default=Path("build-random"), help="where failed programs stay")
    parser.add_argument("--keep", action="store_true", help="keep the programs that pass, too")
    args = parser.parse_args()
    args.without = frozenset(filter(None, args.without.split(",")))
    if unknown := args.without - KINDS.keys():
        parser.error(f"there is no kind of step called {', '.join(sorted(unknown))}")
    return args


def available(tfgraph: str, commands: list[str]) -> dict[str, bool]:
    """The commands that this tfgraph has, and whether each takes --set and --input."""
    found = {}
    for command in commands:
        done = subprocess.run([tfgraph, *command.split(), "--help"], capture_output=True, text=True, check=False)
        if done.returncode == 0:
            found[command] = "--set" in done.stdout and "--input" in done.stdout
        else:
            print(f"Skipping {command}, which {tfgraph} does not have")
    return found


def try_program(args: argparse.Namespace, commands: dict[str, bool], seed: int) -> list[Verdict]:
    """Gives no verdicts for a program that TensorFlow cannot save or run."""
    folder = args.folder / str(seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        program = save_program(seed, folder / "model", args.without)
    except Exception as error:
        print(f"seed {seed} is skipped, as TensorFlow cannot save it: {brief(error)}\n", flush=True)
        return []
    outline = "".join(f"    {line}\n" for line in program.outline)
    (folder / "outline.txt").write_text(outline, encoding="utf-8")
    verdicts = []
    try:
        verdicts = list(Comparison(args.tfgraph, seed, folder / "model", program).verdicts(commands))
    except Unsuitable as error:
        print(f"seed {seed} ({program.style}) is skipped, as TensorFlow cannot run it: {error}\n{outline}", flush=True)
    if failures := [each for each in verdicts if each.result == "FAILED"]:
        causes = "".join(f"  {each.line}\n    {each.cause}\n" for each in failures)
        print(f"seed {seed} ({program.style}) FAILED\n{outline}{causes}", flush=True)
    elif not args.keep:
        shutil.rmtree(folder)
    return verdicts


def print_summary(verdicts: list[Verdict]) -> None:
    refusals = Counter((each.command, each.cause) for each in verdicts if each.result == "refused")
    for (command, cause), count in refusals.most_common():
        print(f"{count:5} refused by {command}: {cause}")
    for command in sorted({each.command for each in verdicts}):
        results = Counter(each.result for each in verdicts if each.command == command)
        print(f"{command}: {results['same']} same, {results['refused']} refused, {results['FAILED']} failed")


def main() -> int:
    args = parse_arguments()
    commands = available(args.tfgraph, args.commands.split(","))
    if not commands:
        return 2
    configure_tensorflow()
    gc.freeze()  # Else each collection visits all of TensorFlow's modules.
    by_seed = {seed: try_program(args, commands, seed) for seed in range(args.seed, args.seed + args.count)}
    print_summary([verdict for verdicts in by_seed.values() for verdict in verdicts])
    failed = [seed for seed, verdicts in by_seed.items() if any(each.result == "FAILED" for each in verdicts)]
    skipped = sum(not verdicts for verdicts in by_seed.values())
    print(f"{args.count} programs, {skipped} skipped, {len(failed)} failed")
    if failed:
        print("Repeat one with --count 1 and --seed", *failed)
    return 1 if failed or skipped > args.count * MOST_UNSUITABLE else 0


if __name__ == "__main__":
    sys.exit(main())
