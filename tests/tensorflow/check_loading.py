"""Feeds and fixes tensors that a model's init op shares with its outputs, and has TensorFlow confirm the rewrites.

python tests/tensorflow/check_loading.py TFGRAPH [COUNT [FIRST_SEED]]

Each seeded model sets a variable and fills a table when it is loaded. The right result is what the original gives when
it is loaded first and fed afterwards.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
Feeds = dict[str, list[float]]
X: Feeds = {"x:0": [0.5, -1.5]}
MOST_REFUSED = 0.25  # A larger share means that little is being compared.


def after(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    with tf.control_dependencies([b]):
        return tf.identity(a)


def loop(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    return v1.while_loop(lambda i, _: i < 2, lambda i, total: (i + 1, total + b), (0, a))[1]


def second_output(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    return tf.unstack(tf.stack([a, b]), name=f"rows{a.graph.version}")[1]  # So that no node is called NAME_1.


STEPS: list[Callable[[tf.Tensor, tf.Tensor], tf.Tensor]] = [
    lambda a, _: -a,
    tf.add,
    after,
    loop,
    lambda a, b: v1.while_loop(lambda i, _: i < 2, lambda i, total: (i + 1, loop(total, b)), (0, a))[1],
    lambda a, b: v1.cond(tf.reduce_sum(a) > 0, lambda: a - b, lambda: a + 2 * b),
    lambda a, b: tf.function(lambda c, d: 3 * c - d)(a, b),
    second_output,
    lambda a, _: v1.placeholder_with_default(a, [2]),
]


def pair(rng: random.Random) -> list[float]:
    return [rng.randint(-9, 9) + 0.25, rng.randint(-9, 9) + 0.5]


def save_model(rng: random.Random, folder: str) -> list[str]:
    """Gives the names of the tensors that may be cut."""
    (v1.enable_control_flow_v2 if rng.random() < 0.4 else v1.disable_control_flow_v2)()
    with tf.Graph().as_default(), v1.Session() as session:
        saved, loaded = (v1.Variable(pair(rng), use_resource=rng.random() < 0.5) for _ in range(2))
        pool = [tf.constant(pair(rng)), tf.constant(pair(rng)), tf.identity(saved)]
        for _ in range(rng.randint(2, 6)):
            pool.append(rng.choice(STEPS)(rng.choice(pool), rng.choice(pool)))
        keys = tf.constant([0, 1], tf.int64)
        table = v1.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, rng.choice(pool[2:])), 0.0)
        init = tf.group(loaded.assign(rng.choice(pool[2:])), table.initializer)
        x = v1.placeholder(tf.float32, [2], "x")
        y = tf.stack([x, loaded, table.lookup(keys), pool[-1], rng.choice(pool), rng.choice(pool)], name="y")
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(folder)
        signature = v1.saved_model.predict_signature_def({"x": x}, {"y": y})
        builder.add_meta_graph_and_variables(session, ["serve"], {"serving_default": signature}, main_op=init)
        builder.save()
        return [tensor.name for tensor in pool if tensor.graph.is_feedable(tensor)]


def run_saved(folder: str, feeds: Feeds) -> np.ndarray:
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True  # It cancels two Negs, though the first is fed.
    with tf.Graph().as_default() as graph, v1.Session(config=config) as session:
        v1.saved_model.load(session, ["serve"], folder)
        names = {tensor.name for op in graph.get_operations() for tensor in op.outputs}
        return np.asarray(session.run("y:0", {name: value for name, value in feeds.items() if name in names}))


@dataclass
class Trial:
    tfgraph: str
    rng: random.Random
    folder: str
    tensors: list[str]

    def rewrite(self, command: str, *flags: str) -> str | None:
        """Gives the report, or None for a refusal."""
        done = subprocess.run([self.tfgraph, command, f"{self.folder}/model", *flags], capture_output=True, check=False)
        if done.returncode not in (0, 2):
            raise RuntimeError(f"{command} ended with {done.returncode}")
        return done.stdout.decode() if done.returncode == 0 else None

    def freeze(self, command: str) -> bool:
        """Whether it was not refused."""
        cuts = {name: pair(self.rng) for name in self.rng.sample(self.tensors, self.rng.randint(0, 2))}
        fed = [name for name in cuts if self.rng.random() < 0.5]
        flags = [f"--input={name}" if name in fed else f"--set={name}={value}" for name, value in cuts.items()]
        flags += self.rng.choice([[], ["--output=y"]])
        report = self.rewrite(command, *flags, "--json", "-o", f"{self.folder}/frozen.pb")
        if report is None:
            return False
        names = json.loads(report)
        feeds = {}
        for key, tensor in names["inputs"].items():  # A second output's Placeholder is called NODE_PORT.
            original = next((name for name in fed if key in (name.removesuffix(":0"), name.replace(":", "_"))), None)
            original = original or f"{key}:0"
            feeds[tensor] = X.get(original) or cuts.setdefault(original, pair(self.rng))
        with tf.Graph().as_default(), v1.Session() as session, open(f"{self.folder}/frozen.pb", "rb") as file:
            tf.import_graph_def(v1.GraphDef.FromString(file.read()), name="")
            session.run(names["initializers"])
            result = session.run(names["outputs"]["y"], feeds)
        right = run_saved(f"{self.folder}/model", X | cuts)
        np.testing.assert_allclose(result, right, rtol=1e-5, err_msg=f"{command} {flags}")
        return True

    def prune(self) -> bool:
        name, value = self.rng.choice(self.tensors), pair(self.rng)
        if self.rewrite("prune", f"--input={name}", "--output=y", "-o", f"{self.folder}/pruned/") is None:
            return False
        feed = name if name.endswith(":0") else name.replace(":", "_") + ":0"
        result = run_saved(f"{self.folder}/pruned", X | {feed: value})
        np.testing.assert_allclose(result, run_saved(f"{self.folder}/model", X | {name: value}), rtol=1e-5)
        return True


def main() -> int:
    v1.disable_eager_execution()
    v1.logging.set_verbosity(v1.logging.ERROR)
    count, first = (int(number) for number in [*sys.argv[2:], *["25", "0"][len(sys.argv) - 2 :]])
    results: Counter[tuple[str, bool]] = Counter()
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            rng = random.Random(seed)
            trial = Trial(sys.argv[1], rng, folder, save_model(rng, f"{folder}/model"))
            try:
                results.update((command, trial.freeze(command)) for command in ("freeze", "optimize"))
                results["prune", trial.prune()] += 1
            except (AssertionError, RuntimeError, tf.errors.OpError) as error:
                print(f"FAILED with seed {seed}: {str(error)[:600]}")
                results["failed", True] += 1
    for command in ("freeze", "optimize", "prune"):
        print(f"{command} beside an init op: {results[command, True]} same, {results[command, False]} refused")
    return int(results["failed", True] > 0 or results["freeze", False] > count * MOST_REFUSED)


if __name__ == "__main__":
    sys.exit(main())
