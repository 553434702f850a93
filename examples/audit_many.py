"""Audits many models on all of this machine's cores, with Dask. A model that cannot be read stops no other.

python audit_many.py downloads/*
"""

import sys

import dask.bag

import tfgraph_lite as tfg


def audit(path: str) -> tfg.Audit | Exception:
    try:
        return tfg.audit(path)
    except (tfg.Error, MemoryError) as error:
        return error


def main(paths: list[str]) -> int:
    results = dask.bag.from_sequence(paths).map(audit).compute(scheduler="processes")
    passed = 0
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, Exception):
            print(f"{path!a}: unreadable {result!a}")
            continue
        # Names come from the model, so they are printed escaped.
        reasons = [each.op for each in result.findings] + result.unknown_ops + [each.reason for each in result.doubts]
        print(f"{path!a}: {result.verdict}", *map(ascii, reasons))
        passed += result.verdict == "nothing_found"
    print(f"nothing found in {passed} of {len(paths)} models")
    return 0 if passed == len(paths) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
