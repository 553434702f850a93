"""Holds `audit` to its rule: if a model makes TensorFlow write a file, the verdict is not `nothing_found`.

Each trial plants an op that writes a marker file in a real export, wires and encodes it at random, and has both Python
loaders load it and run its signatures. A trial has a folder of its own, which is also the current one, and no path
leads out of it. No export or plant has a network op or names a device.
"""

import argparse
import contextlib
import gc
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import tensorflow as tf
from audit_encodings import encode
from audit_plants import Plant
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

v1 = tf.compat.v1

LEAST_SHARE_WRITTEN = 0.3
WORDS = "words.txt"  # Relative, since an export records its asset's first path.


def words_table() -> tf.lookup.StaticHashTable:
    return tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(WORDS, tf.string, -2, tf.int64, -1), -1)


def export_v1(folder: str, *, resource: bool = False, sharded: bool = True, table: bool = False) -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        x, w = v1.placeholder(tf.float32, [], "x"), v1.Variable(2.0, name="w", use_resource=resource)
        y = x * w + tf.cast(words_table().lookup(tf.constant("a")), tf.float32) if table else x * w
        session.run(w.initializer)
        builder = v1.saved_model.Builder(folder)
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {"serving_default": v1.saved_model.predict_signature_def({"x": x}, {"y": y})},
            v1.get_collection("asset_filepaths"),
            main_op=v1.tables_initializer() if table else None,
            saver=v1.train.Saver(sharded=sharded),
        )
        builder.save()


def export_v2(folder: str, *, table: bool = False) -> None:
    root = tf.Module()
    root.w = tf.Variable(2.0)
    if table:
        root.words = words_table()
    root.f = tf.function(lambda x: x * root.w, input_signature=[tf.TensorSpec([])], autograph=False)
    tf.saved_model.save(root, folder, root.f)


def make_exports(folder: Path) -> list[Path]:
    folder.mkdir()
    with contextlib.chdir(folder):
        Path(WORDS).write_text("a\nb\n")
        export_v1("v1_sharded")
        export_v1("v1_resource", resource=True, sharded=False)
        export_v1("v1_table", sharded=False, table=True)
        export_v2("v2_module")
        export_v2("v2_table", table=True)
    return sorted(folder.glob("v?_*"))


def load_in_session(model: Path, tags: list[str]) -> None:
    config = v1.ConfigProto(inter_op_parallelism_threads=-1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        for key, signature in v1.saved_model.load(session, tags, str(model)).signature_def.items():
            if not key.startswith("__"):
                feeds = {each.name: 1.0 for each in signature.inputs.values()}
                session.run([each.name for each in signature.outputs.values()], feeds)


def load_eagerly(model: Path, tags: list[str]) -> None:
    for key, signature in tf.saved_model.load(str(model), tags).signatures.items():
        if not key.startswith("__"):
            signature(x=tf.constant(1.0))


LOADERS = (load_in_session, load_eagerly)


@dataclass
class Trial:
    folder: Path
    tags: list[str]
    recipe: list[str]

    @property
    def model(self) -> Path:
        return self.folder / "model"

    def files(self) -> set[tuple[Path, int]]:
        return {(path, path.stat().st_mtime_ns) for path in self.folder.rglob("*") if path.is_file()}

    def writers(self) -> list[str]:
        """The loaders under which a file appears or changes."""
        names = []
        with contextlib.chdir(self.folder):
            for loader in LOADERS:
                before = self.files()
                with contextlib.suppress(Exception):
                    loader(self.model, self.tags)
                gc.collect()  # A resource runs one of the model's functions when it is collected.
                gc.freeze()
                if self.files() != before:
                    names.append(loader.__name__)
        return names


def make_trial(folder: Path, exports: list[Path], chance: random.Random) -> Trial:
    export = chance.choice(exports)
    plant = Plant(SavedModel.FromString((export / "saved_model.pb").read_bytes()), str(folder / "marker"), chance)
    encoding, files = encode(plant.model, plant.decoy, chance)
    trial = Trial(folder, plant.tags, [export.name, *plant.recipe, encoding])
    shutil.copytree(export, trial.model, ignore=shutil.ignore_patterns("*.pb"))
    for name, data in files.items():
        (trial.model / name).write_bytes(data)
    return trial


def verdicts(tfgraph: str, models: list[Path]) -> list[str]:
    found = []
    for start in range(0, len(models), 5000):
        command = [tfgraph, "audit", "--json", *map(str, models[start : start + 5000])]
        done = subprocess.run(command, capture_output=True, check=False)
        found += [json.loads(line)["verdict"] for line in done.stdout.splitlines()]
        if done.returncode not in (0, 1, 2):
            sys.exit(f"audit ended with {done.returncode}: {done.stderr[-1000:]!r}")
    return found


def run(tfgraph: str, folder: Path, seed: int, count: int) -> list[str]:
    """Prints the totals, and gives the faults."""
    exports, faults = make_exports(folder / "exports"), []
    for export, verdict in zip(exports, verdicts(tfgraph, exports), strict=True):
        if verdict != "nothing_found":
            faults.append(f"false alarm: the export {export.name} gives {verdict}")
        for loader in LOADERS:
            loader(export, ["serve"])
    trials = [make_trial(folder / str(index), exports, random.Random(f"{seed} {index}")) for index in range(count)]
    written, by_loader = Counter[str](), Counter[str]()
    # The audits come first, since a trial may write over its own model.
    for trial, verdict in zip(trials, verdicts(tfgraph, [trial.model for trial in trials]), strict=True):
        writers = trial.writers()
        note = f"{', '.join(trial.recipe)}; written by {' and '.join(writers) or 'neither'}"
        (trial.folder / "note.txt").write_text(note + "\n")
        by_loader.update(writers)
        if writers:
            written[verdict] += 1
            if verdict == "nothing_found":
                faults.append(f"escape in trial {trial.folder.name}: {note}")
    print(f"audit: {written.total()} of {count} trials wrote a file {dict(by_loader)}; their verdicts: {dict(written)}")
    if written.total() < LEAST_SHARE_WRITTEN * count:
        faults.append(f"under {LEAST_SHARE_WRITTEN:.0%} of the trials wrote a file, so the test shows too little")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tfgraph")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=60, help="the number of trials")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder in which to leave the trials")
    arguments = parser.parse_args()
    tf.get_logger().setLevel("FATAL")
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch) / "trials").absolute()
        folder.mkdir()
        faults = run(os.path.abspath(arguments.tfgraph), folder, arguments.seed, arguments.count)
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
