"""Exports some models twice, with other serial numbers and orders of sets. `diff` must find them equal.

diff_exports.py TFGRAPH
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import keras
import tensorflow as tf

v1 = tf.compat.v1


def words_in(path: Path) -> tf.lookup.StaticHashTable:
    return tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(str(path), tf.string, -2, tf.int64, -1), -1)


def keras_export(out: Path, _: Path) -> None:
    keras.backend.clear_session()
    keras.utils.set_random_seed(1)
    layers = [
        keras.layers.Dense(4),
        keras.layers.BatchNormalization(),
        keras.layers.Dense(4),
        keras.layers.Dropout(0.2),
    ]
    keras.Sequential([keras.Input((4,)), *layers]).export(str(out), verbose=False)


def module(out: Path, words: Path) -> None:
    root, factor = tf.Module(), tf.constant([3.0, 4])
    root.words, root.w = words_in(words), tf.Variable([1.0, 2])
    root.counts = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, 0.0)
    doubled = tf.custom_gradient(lambda x: (x * 2, lambda gradient: gradient * 3))
    root.f = tf.function(lambda text, scale=1.0: (root.words.lookup(text), doubled(root.w * factor) * scale))
    root.f(tf.constant("a"), 2.0)
    root.ragged = tf.function(lambda rows: rows * 2, input_signature=[tf.RaggedTensorSpec([None, None])])
    signature = root.f.get_concrete_function(tf.TensorSpec([None], tf.string))
    tf.saved_model.save(root, str(out), signature, tf.saved_model.SaveOptions(function_aliases={"f": root.f}))


def two_meta_graphs(out: Path, words: Path) -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [2], "x")
        y = x * v1.get_variable("w", initializer=[1.0, 2])
        words_in(words)
        v1.train.AdamOptimizer().minimize(tf.reduce_sum(y))
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(str(out))
        builder.add_meta_graph_and_variables(session, ["train"])
        signatures = {"s": v1.saved_model.predict_signature_def({"x": x}, {"y": y})}
        builder.add_meta_graph(
            ["serve"], signatures, v1.get_collection("asset_filepaths"), main_op=v1.tables_initializer()
        )
        builder.save()


def main() -> int:
    tf.get_logger().setLevel("ERROR")
    failed = 0
    with tempfile.TemporaryDirectory() as name:
        words = Path(name) / "words.txt"
        words.write_text("a\nb\n")
        for export in (keras_export, module, two_meta_graphs):
            folders = [Path(name) / f"{export.__name__}_{turn}" for turn in range(2)]
            for folder in folders:
                export(folder, words)
            done = subprocess.run([sys.argv[1], "diff", *folders], capture_output=True, text=True, check=False)
            if done.returncode != 0:
                failed += 1
                print(f"{export.__name__}: {done.stdout}{done.stderr}")
    print(f"exports: {failed} of 3 pairs differ")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
