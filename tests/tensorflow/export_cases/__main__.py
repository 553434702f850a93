"""Holds each converter of `tfgraph export` against TensorFlow, on random graphs, at the lowest and highest opset.

    python -m export_cases TFGRAPH [--only PATTERN] [--seed N] [--count N] [--keep DIR]

Run it from tests/tensorflow, with a Python that has TensorFlow, ONNX and ONNX Runtime. The cases are in *_cases.py.
"""

import argparse
import importlib
import logging
import re
import sys
import tempfile
from pathlib import Path

import tensorflow as tf

from .drawing import CASES
from .running import Differs, Tally, try_case

MOST_REJECTIONS = 30


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tfgraph")
    parser.add_argument("--only", default="", help="a pattern for the cases' modules and names")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int, default=3, help="how many graphs to compare for each case")
    parser.add_argument("--keep", type=Path, help="a folder for the last graph and its export")
    parser.add_argument("--optimized", action="store_true", help="let ONNX Runtime optimize the models")
    args = parser.parse_args()
    tf.get_logger().setLevel(logging.ERROR)
    cases = []
    for module in sorted(path.stem for path in Path(__file__).parent.glob("*_cases.py")):
        known = len(CASES)
        importlib.import_module(f".{module}", __package__)
        cases += [case for case in CASES[known:] if re.search(args.only, f"{module}.{case.name}")]
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            seed, rejected = args.seed, tally.counts["rejected by TensorFlow"]
            try:
                while (rejections := tally.counts["rejected by TensorFlow"] - rejected) + args.count > seed - args.seed:
                    if rejections > MOST_REJECTIONS * args.count:
                        raise Differs("TensorFlow rejects nearly all of its graphs")
                    try_case(args.tfgraph, case, seed, args.keep or Path(scratch), tally, args.optimized)
                    seed += 1
            except Differs as fault:
                tally.counts["wrong"] += 1
                print(f"{case.name}, seed {seed}: {' '.join(str(fault).split())[:600]}", flush=True)
    print(f"{len(cases)} cases: " + ", ".join(f"{count} {verdict}" for verdict, count in tally.counts.most_common()))
    return 0 if tally.counts["right"] and not tally.counts["wrong"] else 1


if __name__ == "__main__":
    sys.exit(main())
