"""Rewrites one program with each command, and compares the results with the original's."""

import json
import random
import re
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from .program import WIDTH, Program
from .running import Runner, Values, exported_loaded, frozen_loaded, tf1_loaded, tf2_loaded
from .state_steps import CHECK_MESSAGE, FAILS_ASSERT, FAILS_NUMERICS

Outcome = Values | None  # None: one of the program's checks failed.
Loaded = AbstractContextManager[Runner]
NO_ONNX_FORM = re.compile(r"StringLength: ONNX has no such op|\w+Call: the model has XLA compile it")


class Unsuitable(Exception):
    """TensorFlow itself cannot run the program."""


@dataclass(frozen=True)
class Verdict:
    command: str
    result: str  # "same", "refused" or "FAILED".
    cause: str = ""
    line: str = ""


@dataclass
class Fixed:
    """What a rewrite is told about the inputs."""

    values: dict[str, Any] = field(default_factory=dict)
    batch: int | None = None

    def flags(self) -> list[str]:
        shape = [f"--input=x={self.batch}x{WIDTH}"] if self.batch else []
        return shape + [f"--set={key}={json.dumps(value)}" for key, value in self.values.items()]


def choose_fixed(rng: random.Random) -> Fixed:
    values: dict[str, Any] = {"flag": rng.random() < 0.3} if rng.random() < 0.7 else {}
    if rng.random() < 0.2:
        values["k"] = rng.choice((0, 1, 2, 3, FAILS_ASSERT))
    return Fixed(values, rng.choice((1, 2, 3)) if not values or rng.random() < 0.5 else None)


def make_calls(seed: int, fixed: Fixed) -> list[Values]:
    """The second call repeats the first, and the ones that fail a check come last."""
    numbers, calls = np.random.default_rng(seed), []
    settings = [(1, False), (2, True), (0, True), (3, False), (2, False), (1, True)]
    settings += [(k, flag) for k in (FAILS_ASSERT, FAILS_NUMERICS) for flag in (False, True)]
    for number, (k, flag) in enumerate(settings):
        x = numbers.uniform(-2, 2, (fixed.batch or (2, 1)[number % 2], WIDTH)).astype(np.float32)
        given = {"k": k, "flag": flag} | fixed.values
        calls.append({"x": x, "k": np.array(given["k"], np.int32), "flag": np.array(given["flag"])})
    return [calls[0], *calls]


def outcomes(loaded: Loaded, calls: list[Values], stops_at_failure: bool) -> list[Outcome]:
    """After a failed call it is not settled which of its writes were made, so a program that writes stops there."""
    found: list[Outcome] = []
    with loaded as run:
        for feeds in calls:
            try:
                found.append(run(feeds))
            except tf.errors.OpError as error:
                if CHECK_MESSAGE not in error.message:
                    raise
                found.append(None)
                if stops_at_failure:
                    break
    return found


def is_close(ours: np.ndarray, right: np.ndarray) -> bool:
    if (ours.shape, ours.dtype) != (right.shape, right.dtype):
        return False
    if right.dtype.kind != "f":
        return bool(np.array_equal(ours, right))
    scale = float(np.abs(right[np.isfinite(right)]).max(initial=1))
    return bool(np.allclose(ours, right, rtol=1e-3, atol=2e-4 * scale, equal_nan=True))


def difference(ours: Outcome, right: Outcome) -> str | None:
    if ours is None or right is None:
        return None if ours is right else f"a check fails only in {'the original' if ours else 'the rewrite'}"
    if ours.keys() != right.keys():
        return f"the outputs are {sorted(ours)}, for {sorted(right)}"
    for key in sorted(right):
        a, b = (np.asarray(each, object if isinstance(each, bytes) else None) for each in (ours[key], right[key]))
        if not is_close(a, b):
            return f"{key} is {a.dtype}{list(a.shape)} {a.ravel()[:4]}, for {b.dtype}{list(b.shape)} {b.ravel()[:4]}"
    return None


def brief(error: Exception) -> str:
    message = error.message if isinstance(error, tf.errors.OpError) else str(error)
    noise = (" ", "Detected at node", "Node: ", "Graph execution error")
    lines = [line for line in message.splitlines() if line and not line.startswith(noise)] or [message]
    return f"{type(error).__name__}: {' '.join(lines)[:600]}"


def cause_of(message: str, path: Path) -> str:
    """A refusal without its names and numbers, so that like ones are counted together."""
    last = message.strip().splitlines()[-1].partition(str(path))[2].partition(": ")[2] or message.strip()
    last = re.sub(r"(node|in the function) '[^']*': ", "", last)
    return re.sub(r"\d+", "N", re.sub(r"(?<!\w)'[^']*'", "'…'", last))[:200]


class Comparison:
    def __init__(self, tfgraph: str, seed: int, path: Path, program: Program) -> None:
        self.tfgraph, self.seed, self.path, self.program = tfgraph, seed, path, program
        self.writes = program.has_writes
        self.fixed = choose_fixed(program.rng)
        self.load = tf2_loaded if program.needs_tf2_loader else tf1_loaded
        self.known: dict[bool, list[Outcome]] = {}

    def original(self, is_fixed: bool) -> list[Outcome]:
        """Without writes, one load serves both lists of calls."""
        if is_fixed not in self.known:
            lists = {each: self.calls(each) for each in ((is_fixed,) if self.writes else (False, True))}
            loaded = self.load(self.path)
            try:
                found = outcomes(loaded, [call for calls in lists.values() for call in calls], self.writes)
            except Exception as error:
                raise Unsuitable(brief(error)) from error
            for each, calls in lists.items():
                self.known[each], found = found[: len(calls)], found[len(calls) :]
        return self.known[is_fixed]

    def calls(self, is_fixed: bool) -> list[Values]:
        return make_calls(self.seed, self.fixed if is_fixed else Fixed())

    def may_refuse(self, right: list[Outcome], is_fixed: bool) -> bool:
        flag = self.fixed.values.get("flag") if is_fixed else None
        may_write = self.writes if flag is None else flag in self.program.writes_when
        return may_write or (len(right) > 1 and bool(difference(right[0], right[1])))

    def fault(self, loaded: Loaded, right: list[Outcome], is_fixed: bool, is_stripped: bool = False) -> str | None:
        calls = self.calls(is_fixed)
        try:
            ours = outcomes(loaded, calls, self.writes)
        except Exception as error:
            return f"the result does not run: {brief(error)}"
        for number, (call, a, b) in enumerate(zip(calls, ours, right, strict=False)):
            if is_stripped and b is None:
                return None if all(ours) else "a check is left"
            if found := difference(a, b):
                return f"in call {number} (k={call['k']}, flag={call['flag']}) {found}"
        return None

    def layer_fault(self, exported: Path, report: Any) -> str | None:
        """Each output must be the tensor of that name in the graph that `freeze` writes, unless it is random."""
        path = exported.with_suffix(".pb")
        words = [self.tfgraph, "freeze", str(self.path), "-o", str(path), "--json"]
        frozen = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
        types = report["types"]
        report["outputs"] = {key: name for key, name in report["outputs"].items() if "bfloat" not in types[name]}
        frozen["outputs"] = {key: key for key in report["outputs"]} | frozen["outputs"]
        try:
            with exported_loaded(exported, report) as ours, frozen_loaded(path, frozen) as right:
                feeds = self.calls(False)[0]
                found, first, second = ours(feeds), right(feeds), right(feeds)
                settled = [key for key in first if not difference({key: first[key]}, {key: second[key]})]
                return difference({key: found[key] for key in settled}, {key: first[key] for key in settled})
        except Exception as error:
            return f"the layers do not run: {brief(error)}"

    def verdict(self, command: str, is_fixed: bool) -> Verdict:
        label, is_inline = command.replace(" ", "") + "_fixed" * is_fixed, command == "inline"
        right = self.original(is_fixed)
        is_export = command.startswith("export")
        out = self.path.with_name(label + ("" if is_inline else ".onnx" if is_export else ".pb"))
        words = [self.tfgraph, *command.split(), str(self.path), *self.fixed.flags() * is_fixed, "-o", str(out)]
        words += [] if is_inline else ["--json"]
        words += [f"--opset={(16, 18, 21)[self.seed % 3]}"] if is_export else []

        def failed(cause: str) -> Verdict:
            return Verdict(label, "FAILED", cause, " ".join(words))

        try:
            done = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=120, check=False)
        except subprocess.TimeoutExpired:
            return failed("it did not end")
        if done.returncode == 2 and is_export and done.stdout:
            reasons = [f"{each['op']}: {each['reason']}" for each in json.loads(done.stdout)["unsupported"]]
            is_state = self.may_refuse(right, is_fixed)
            if all(NO_ONNX_FORM.match(each) or (is_state and "changes a table" in each) for each in reasons):
                return Verdict(label, "refused", reasons[0])
            return failed(f"it refused {'; '.join(reasons)}")
        if done.returncode == 2 and done.stderr.strip():
            if "--state" in command and "--state" in cause_of(done.stderr, self.path):
                return failed(f"it gave no reason not to carry the state: {done.stderr.strip()}")
            if self.may_refuse(right, is_fixed):
                return Verdict(label, "refused", cause_of(done.stderr, self.path))
            return failed(f"it refused a program that writes no state: {done.stderr.strip()}")
        if done.returncode != 0:
            return failed(f"it ended with {done.returncode}: {done.stderr.strip()[-400:]}")
        load = exported_loaded if is_export else frozen_loaded
        if "--layerwise" in command:
            fault = self.layer_fault(out, json.loads(done.stdout))
        else:
            loaded = self.load(out) if is_inline else load(out, json.loads(done.stdout))
            fault = self.fault(loaded, right, is_fixed, is_export or "--strip-checks" in command)
        return failed(fault) if fault else Verdict(label, "same")

    def verdicts(self, commands: dict[str, bool]) -> Iterator[Verdict]:
        """`commands` tells for each whether it takes --set and --input."""
        for command, can_fix in commands.items():
            if "--state" in command and not self.writes and len(commands) > 1:
                continue
            if "--layerwise" in command and self.seed % 3 != 0 and len(commands) > 1:
                continue
            yield self.verdict(command, False)
            if can_fix and "--layerwise" not in command:
                yield self.verdict(command, True)
