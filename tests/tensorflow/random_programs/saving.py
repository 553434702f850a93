"""Plans a program from a seed, and saves it as a SavedModel in the manner of TF2 or TF1."""

import contextlib
import random
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import tensorflow as tf

from . import flow_steps, math_steps, state_steps, unused_steps  # noqa: F401  (They register their kinds.)
from .program import WIDTH, Place, Program, Settings, Step, kind, uncompiled, v1
from .running import plain_session, set_grappler

SPECS = {
    "x": tf.TensorSpec([None, WIDTH], tf.float32, "x"),
    "k": tf.TensorSpec([], tf.int32, "k"),
    "flag": tf.TensorSpec([], tf.bool, "flag"),
}
LENGTHS = (1, 2, 3, 3, 4)


def save_tf2(place: Place, path: Path) -> None:
    program, body = place.program, place.chain(*LENGTHS)
    set_grappler(inlines=program.needs_pruning)

    def serve(x: tf.Tensor, k: tf.Tensor, flag: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"y": body(x, Settings(k, flag))} | program.extra_outputs

    module = tf.Module()
    module.state = program.state
    signature = tf.function(serve, autograph=False).get_concrete_function(**SPECS)
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(module, str(path), signature, options)


@contextlib.contextmanager
def tf1_graph(has_switches: bool) -> Iterator[None]:
    if has_switches:
        v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default():
            yield
    finally:
        v1.enable_control_flow_v2()


def main_op_of(program: Program) -> tf.Operation:
    """Runs the program's start-up statements one after the other."""
    last = v1.tables_initializer()
    for statement in program.at_startup:
        with tf.control_dependencies([last]):
            last = tf.group(statement())
    return last


def save_tf1(place: Place, path: Path, *lengths: int) -> None:
    program = place.program
    with tf1_graph(has_switches=program.style != "tf1"):
        inputs = {key: v1.placeholder(spec.dtype, spec.shape, key) for key, spec in SPECS.items()}
        y = place.chain(*lengths)(inputs["x"], Settings(inputs["k"], inputs["flag"]))
        signature = v1.saved_model.predict_signature_def(inputs, {"y": y} | program.extra_outputs)
        main_op = None if program.style == "tf1_reloaded" else main_op_of(program)
        with plain_session() as session:
            session.run([v1.global_variables_initializer(), program.before_saving])
            builder = v1.saved_model.Builder(str(path))
            builder.add_meta_graph_and_variables(
                session,
                ["serve"],
                {"serving_default": signature},
                assets_collection=v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
                main_op=main_op,
                strip_default_attrs=place.chance(0.5),
            )
            builder.save()


@kind(3, nests=True, where=lambda place: uncompiled(place) and place.program.style == "tf2")
def reloaded_tf1(place: Place) -> Step:
    """Saves a TF1 model and calls it from TF2, which puts its Switch and Merge nodes in a function."""
    outer, path = place.program, place.program.folder / "inner"
    inner = Program(outer.rng, outer.folder, outer.without, "tf1_reloaded", outer.outline)
    save_tf1(replace(place.inside(is_ordered=False), program=inner), path, 2, 3)
    outer.has_writes |= inner.has_writes
    outer.writes_when |= inner.writes_when
    loaded = tf.saved_model.load(str(path))
    shutil.rmtree(path)
    outer.state.append(loaded)
    return lambda x, settings: loaded.signatures["serving_default"](x=x, **settings._asdict())["y"]


def save_program(seed: int, path: Path, without: frozenset[str]) -> Program:
    set_grappler(inlines=False)
    rng = random.Random(seed)
    program = Program(rng, path.parent, without, rng.choice(("tf2", "tf2", "tf2", "tf1", "tf1_switch", "tf1_switch")))
    if program.style == "tf2":
        save_tf2(Place(program, is_ordered=True), path)
    else:
        save_tf1(Place(program), path, *LENGTHS)
    return program
