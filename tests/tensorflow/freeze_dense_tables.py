"""Two dense tables that were saved with equal contents must stay two tables under TensorFlow's default optimizations.

python tests/tensorflow/freeze_dense_tables.py TFGRAPH
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import tensorflow as tf

v1 = tf.compat.v1


def save(folder: Path) -> None:
    """The init op then adds a key to each."""
    with tf.Graph().as_default(), v1.Session() as session:
        tables = [tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, -1, -2, -3, 8, name) for name in "ab"]
        session.run([table.insert(tf.constant([1], tf.int64), tf.constant([5], tf.int64)) for table in tables])
        keys = v1.placeholder(tf.int64, [None], name="keys")
        added = [tf.constant([2 + place], tf.int64) for place in range(2)]
        start = tf.group([table.insert(key, key * 10) for table, key in zip(tables, added, strict=True)])
        found = tf.stack([table.lookup(keys) for table in tables])
        v1.saved_model.simple_save(session, str(folder), {"keys": keys}, {"found": found}, start)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        model, out = Path(scratch, "model"), Path(scratch, "frozen.pb")
        save(model)
        for command in ("freeze", "optimize"):
            names = json.loads(subprocess.check_output([sys.argv[1], command, model, "--json", "-o", out]))
            with tf.Graph().as_default(), v1.Session() as session:
                tf.import_graph_def(v1.GraphDef.FromString(out.read_bytes()), name="")
                session.run(names["initializers"])
                found = session.run(names["outputs"]["found"], {names["inputs"]["keys"]: [1, 2, 3]})
            assert found.tolist() == [[5, 20, -1], [5, -1, 30]], (command, found)
    print("dense tables stay apart")


if __name__ == "__main__":
    main()
