"""Damages valid graphs in seeded, structured ways, and compares `tfgraph check` with TensorFlow.

What `import_graph_def` refuses must have a problem. What TensorFlow imports and then runs must have none.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
Graph = Any  # A GraphDef.
Node = Any  # A NodeDef.
Fields = dict[str, Any]
Damage = Callable[[Graph, Node, random.Random], object]
DAMAGES: list[Damage] = []


def ones(*shape: int) -> tf.Tensor:
    return tf.constant(np.arange(np.prod(shape), dtype=np.float32).reshape(shape))


def convolutions(x: tf.Tensor) -> tf.Tensor:
    h = tf.nn.bias_add(tf.nn.conv2d(tf.reshape(x, [1, 4, 4, 1]), ones(3, 3, 1, 2), 1, "SAME"), ones(2))
    h = v1.nn.fused_batch_norm(h, ones(2), ones(2), ones(2), ones(2), is_training=False)[0]
    h = tf.nn.max_pool2d(tf.nn.depthwise_conv2d(h, ones(1, 1, 2, 1), [1] * 4, "VALID"), 2, 2, "VALID")
    return tf.nn.softmax(tf.matmul(tf.reshape(tf.nn.avg_pool2d(h, 2, 1, "SAME"), [1, 8]), ones(8, 3)))


def arrays(x: tf.Tensor) -> tf.Tensor:
    left, right = tf.split(x, 2, axis=1)
    values, places = tf.math.top_k(tf.concat([right, left], 0), 2)
    picked = tf.gather(tf.squeeze(tf.stack([values]), [0]), places[:, 0]) + tf.cast(places, tf.float32)
    words = tf.strings.length(tf.constant(["a", "bc"]))
    return tf.add_n([tf.reduce_sum(tf.transpose(picked), 1), tf.cast(words, tf.float32)])


def control_flow(x: tf.Tensor) -> tf.Tensor:
    last = tf.while_loop(lambda i, _: i < 2, lambda i, h: [i + 1, tf.tanh(h) + x], [0, x], maximum_iterations=2)[1]
    with tf.control_dependencies([tf.raw_ops.CheckNumerics(tensor=x, message="x")]), v1.colocate_with(x):
        return tf.negative(last)


def calls(x: tf.Tensor) -> tf.Tensor:
    double = tf.function(lambda a: a + a, autograph=False)
    pair = tf.function(lambda a, b: (a * b, tf.size(a)), autograph=False)
    product, size = pair(double(x), x)
    return tf.cond(size > 0, lambda: -product, lambda: product * product)


def valid_graphs() -> list[Graph]:
    """Each takes `x`, of shape [4, 4], and gives `y`."""
    graphs = []
    for build, is_tf1 in [(convolutions, 0), (arrays, 0), (control_flow, 1), (control_flow, 0), (calls, 0)]:
        (v1.disable_control_flow_v2 if is_tf1 else v1.enable_control_flow_v2)()
        with tf.Graph().as_default() as graph:
            tf.identity(build(v1.placeholder(tf.float32, [4, 4], "x")), "y")
        graphs += [graph.as_graph_def(), graph.as_graph_def(add_shapes=True)]
    return graphs


# Each damage is given a node of the graph. It raises IndexError if it finds nothing to damage.


def damage(function: Damage) -> Damage:
    DAMAGES.append(function)
    return function


def attr_of(node: Node, rng: random.Random, *kinds: str) -> Any:
    keys = [key for key in sorted(node.attr) if not key.startswith("_")]
    return node.attr[rng.choice([key for key in keys if not kinds or node.attr[key].WhichOneof("value") in kinds])]


def bend(shape: Any, rng: random.Random) -> None:
    way = rng.randrange(5)
    if way == 0:
        shape.unknown_rank = True
    elif way == 1:
        shape.dim.add(size=rng.choice([1, 2, -1]))
    elif way == 2:
        shape.dim.pop()
    else:
        rng.choice(shape.dim).size = rng.choice([-2, -1, 1, 3, 2**62])


@damage
def rename(graph: Graph, node: Node, rng: random.Random) -> None:
    name = rng.choice(["", "_a", "a b", "a>b", "a/-b", "-a", "a:0", "é", ".", rng.choice(graph.node).name])
    graph.node.add(name=name, op="NoOp")


@damage
def remove_node(graph: Graph, node: Node, rng: random.Random) -> None:
    if node.name != "y":
        graph.node.remove(node)


@damage
def change_op(graph: Graph, node: Node, rng: random.Random) -> None:
    node.op = rng.choice(["", "Missing", "Neg", "AddV2", "NoOp", "Identity", "Exit", "BatchIFFT"])


@damage
def respell_input(graph: Graph, node: Node, rng: random.Random) -> None:
    slot = rng.choice(range(len(node.input)))
    form = rng.choice(["{}:0", "{}:1", "{}:7", "{}:00", "{}:-1", "{}:", "^{}", "{}_", ""])
    node.input[slot] = form.format(node.input[slot].split(":")[0])


@damage
def rewire(graph: Graph, node: Node, rng: random.Random) -> None:
    node.input[rng.choice(range(len(node.input)))] = rng.choice(graph.node).name


@damage
def add_input(graph: Graph, node: Node, rng: random.Random) -> None:
    text = rng.choice(["{}", "^{}", "^{}", "^{}:0", "^^{}"]).format(rng.choice(graph.node).name)
    node.input.insert(rng.choice([0, len(node.input)]), text)


@damage
def remove_input(graph: Graph, node: Node, rng: random.Random) -> None:
    del node.input[rng.choice(range(len(node.input)))]


@damage
def remove_attr(graph: Graph, node: Node, rng: random.Random) -> None:
    del node.attr[rng.choice(sorted(node.attr))]


@damage
def change_attr_kind(graph: Graph, node: Node, rng: random.Random) -> None:
    others: list[Fields] = [{}, {"i": 1}, {"s": b"a"}, {"b": True}, {"placeholder": "T"}]
    others += [{"list": {}}, {"list": {"f": [1]}}]
    attr_of(node, rng).CopyFrom(v1.AttrValue(**rng.choice(others)))


@damage
def change_number(graph: Graph, node: Node, rng: random.Random) -> None:
    attr = attr_of(node, rng, "type", "i")
    setattr(attr, attr.WhichOneof("value"), rng.choice([0, 1, 2, 3, 7, 9, 10, 99, 101]))


@damage
def change_list(graph: Graph, node: Node, rng: random.Random) -> None:
    values = attr_of(node, rng, "list").list
    numbers = values.type or values.i
    way = rng.randrange(4)
    if way == 0:
        values.f.append(1)
    elif way == 1:
        numbers.append(1)
    elif way == 2:
        numbers.pop()
    else:
        numbers[rng.choice(range(len(numbers)))] = rng.choice([0, 3, 9])


@damage
def change_shape(graph: Graph, node: Node, rng: random.Random) -> None:
    attr = attr_of(node, rng, "shape", "tensor")
    bend(attr.shape if attr.HasField("shape") else attr.tensor.tensor_shape, rng)


@damage
def change_tensor(graph: Graph, node: Node, rng: random.Random) -> None:
    tensor = attr_of(node, rng, "tensor").tensor
    if rng.randrange(2):
        tensor.dtype = rng.choice([0, 1, 3, 7, 101])
    else:
        tensor.tensor_content += b"abcd"


@damage
def change_recorded_shapes(graph: Graph, node: Node, rng: random.Random) -> None:
    shapes = node.attr["_output_shapes"].list.shape
    way = rng.randrange(5)
    if way == 0:
        shapes.pop()
    elif way == 1:
        shapes.add().dim.add(size=rng.choice([-2, 2]))
    else:
        bend(rng.choice(shapes), rng)


@damage
def change_device(graph: Graph, node: Node, rng: random.Random) -> None:
    parts = ["", "job:a", "task:0", "task:x", "replica:0", "cpu:0", "CPU", "device:CPU:*", "device:CPU:a", "banana"]
    node.device = "/".join(rng.choices(parts, k=rng.randrange(1, 4)))


@damage
def colocate(graph: Graph, node: Node, rng: random.Random) -> None:
    group = rng.choice([b"loc:@x", b"loc:@gone", b"other"])
    forms: list[Fields] = [{"s": group}, {"list": {"s": [group]}}]
    node.attr["_class"].CopyFrom(v1.AttrValue(**rng.choice(forms)))


@damage
def change_versions(graph: Graph, node: Node, rng: random.Random) -> None:
    versions: list[Fields] = [{"producer": -1}, {"producer": 3000}, {"min_consumer": 2129}, {"min_consumer": 2130}]
    versions.append({"bad_consumers": [5, 2129]})
    graph.versions.MergeFrom(type(graph.versions)(**rng.choice(versions)))


@damage
def copy_function(graph: Graph, node: Node, rng: random.Random) -> None:
    functions = graph.library.function
    original = rng.choice(functions)
    functions.add().CopyFrom(original)
    functions[-1].signature.name = rng.choice(["Relu", "other", rng.choice(functions).signature.name])


@damage
def add_gradients(graph: Graph, node: Node, rng: random.Random) -> None:
    names = [function.signature.name for function in graph.library.function]
    for _ in range(rng.randrange(1, 4)):
        graph.library.gradient.add(function_name=rng.choice(names), gradient_func=rng.choice([*names, "gone"]))


@damage
def change_callee(graph: Graph, node: Node, rng: random.Random) -> None:
    names = [function.signature.name for function in graph.library.function]
    attr_of(node, rng, "func").func.name = rng.choice([*names, "gone"])


def damaged(graphs: list[Graph], how: Damage, rng: random.Random) -> tuple[Graph, str]:
    while True:
        graph = v1.GraphDef()
        graph.CopyFrom(rng.choice(graphs))
        node = rng.choice(graph.node)
        place = f"{node.name} ({node.op})"
        try:
            how(graph, node, rng)
        except IndexError:
            continue
        return graph, place


def import_fault(graph_def: Graph, graph: tf.Graph) -> str | None:
    try:
        with graph.as_default():
            tf.import_graph_def(graph_def, name="")
    except Exception as fault:
        return str(fault)[:300]
    return None


def runs(graph: tf.Graph) -> bool:
    """Whether every node runs, as it is written."""
    config = v1.ConfigProto(allow_soft_placement=True, operation_timeout_in_ms=2000)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = v1.OptimizerOptions.L0
    try:
        x = graph.get_tensor_by_name("x:0")
        shape = [size or 4 for size in x.shape] if x.shape.rank is not None else [4, 4]
        ends = [op for op in graph.get_operations() if not any(tensor.consumers() for tensor in op.outputs)]
        with v1.Session(graph=graph, config=config) as session:
            session.run(["y:0", ends], {x: np.ones(shape, x.dtype.as_numpy_dtype)})
    except Exception:
        return False
    return True


def ask_tensorflow(graph_def: Graph, should_run: bool) -> str:
    """A verdict, and after a colon any reason."""
    graph = tf.Graph()
    if fault := import_fault(graph_def, graph):
        return f"refused by import: {fault}"
    return "imported" if not should_run else "run" if runs(graph) else "refused by run"


def ask_in_fork(graph_def: Graph, should_run: bool) -> str:
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        os.write(writer, ask_tensorflow(graph_def, should_run).encode())
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        answer = pipe.read()
    os.wait()
    return answer or "aborted"


def compare(command: str, graph_def: Graph, path: Path, ask: Callable[[Graph, bool], str]) -> tuple[str, str | None]:
    """TensorFlow's verdict, and how `check` disagrees with it."""
    path.write_bytes(graph_def.SerializeToString())
    done = subprocess.run([command, "check", "--json", path], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return "not checked", done.stderr
    problems = json.loads(done.stdout)["problems"]
    verdict, _, reason = ask(graph_def, bool(problems)).partition(":")
    if verdict == "refused by import" and not problems:
        return verdict, f"no problem, but TensorFlow says:{reason}"
    return verdict, f"TensorFlow runs it, but: {problems[0]}" if verdict == "run" else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the path of tfgraph")
    parser.add_argument("--count", type=int, default=400, help="the number of damaged graphs")
    parser.add_argument("--seed", type=int, default=0, help="the first graph's seed")
    parser.add_argument("--keep", type=Path, help="a folder for the graphs on which the two disagree")
    parser.add_argument("--isolate", action="store_true", help="fork for each graph: a few abort TensorFlow")
    arguments = parser.parse_args()
    ask = ask_in_fork if arguments.isolate else ask_tensorflow
    tf.get_logger().setLevel("ERROR")
    graphs = valid_graphs()
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "graph.pb"
        for graph in graphs:
            assert compare(arguments.command, graph, path, ask) == ("imported", None), "a valid graph has a problem"
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            how = DAMAGES[seed % len(DAMAGES)]
            graph, place = damaged(graphs, how, random.Random(seed))
            verdict, disagreement = compare(arguments.command, graph, path, ask)
            verdicts["FAILED" if disagreement else verdict] += 1
            if disagreement:
                print(f"FAILED seed {seed}, {how.__name__} at {place}: {disagreement}", flush=True)
            if disagreement and arguments.keep:
                (arguments.keep / f"{seed}.pbtxt").write_text(str(graph))
    print("check against TensorFlow:", ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items())))
    return 1 if verdicts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
