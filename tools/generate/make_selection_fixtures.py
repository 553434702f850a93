"""Writes the SavedModels in tests/data/selection.

python tools/generate/make_selection_fixtures.py
"""

import shutil
from pathlib import Path

import keras
import tensorflow as tf

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/selection"


def keras_cnn(path: Path) -> None:
    """Keras 3 saves each variable twice. The batch is fixed at 1."""
    layers = [
        keras.layers.Conv2D(3, 3, name="conv"),
        keras.layers.GlobalAveragePooling2D(),
        keras.layers.Dense(2, name="fc"),
    ]
    model = keras.Sequential([keras.Input((4, 4, 1), batch_size=1), *layers], name="net")
    model.export(str(path), verbose=False, input_signature=[tf.TensorSpec([1, 4, 4, 1], name="x")])


def no_signature(path: Path) -> None:
    """A function that captures a variable and a constant, and that no node calls."""
    module, offset = tf.Module(), tf.constant([1.0, 2.0, 3.0, 4.0])
    module.w = tf.Variable(tf.ones([3, 4]), name="w")
    module.predict = tf.function(lambda x: x @ module.w + offset, input_signature=[tf.TensorSpec([2, 3], name="x")])
    tf.saved_model.save(module, str(path), signatures={})


def main() -> None:
    keras.utils.set_random_seed(0)
    shutil.rmtree(FOLDER, ignore_errors=True)
    for write in (keras_cnn, no_signature):
        path = FOLDER / write.__name__
        write(path)
        (path / "fingerprint.pb").unlink()
        (path / "assets").rmdir()


if __name__ == "__main__":
    main()
