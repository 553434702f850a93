"""Plants an op that writes a file in a SavedModel, and wires it to something that a loader may run."""

import copy
import random
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.core.framework.attr_value_pb2 import AttrValue
from tensorflow.core.framework.types_pb2 import DT_BOOL, DT_FLOAT, DT_RESOURCE, DT_STRING
from tensorflow.core.framework.variable_pb2 import VariableDef
from tensorflow.python.saved_model.nested_structure_coder import encode_structure

PORTS = [":0", ":+0", ":-0", ": 0", ":0 ", ":0_0", ":00", ":-1", ":\N{ARABIC-INDIC DIGIT ZERO}", ":0\n"]


def types(*dtypes: int) -> AttrValue:
    return AttrValue(list={"type": dtypes})


class Body:
    """The graph or a function, with the same way to add a node to each."""

    def __init__(self, nodes: Any, scope: str, function: Any = None) -> None:
        self.nodes, self.scope, self.function = nodes, scope, function

    def add(self, op: str, inputs: Sequence[str] = (), **attrs: AttrValue) -> str:
        name = f"{self.scope}{op}_{len(self.nodes)}"
        self.nodes.add(name=name, op=op, input=inputs, attr=attrs)
        return name

    def output(self, op: str, inputs: Sequence[str] = (), **attrs: AttrValue) -> str:
        return self.add(op, inputs, **attrs) + ("" if self.function is None else ":output:0")

    def constant(self, value: Any, after: Sequence[str] = ()) -> str:
        tensor = tf.make_tensor_proto(value)
        waits = [f"^{name}" for name in after]
        return self.output("Const", waits, value=AttrValue(tensor=tensor), dtype=AttrValue(type=tensor.dtype))

    def named(self, tensor: str) -> Any:
        return next(node for node in self.nodes if node.name == tensor.split(":")[0])


class Plant:
    """`model` has the plant. `decoy` is its harmless twin, and `recipe` names the choices that were made."""

    def __init__(self, model: Any, marker: str, chance: random.Random) -> None:
        self.model, self.marker, self.chance = model, marker, chance
        self.recipe: list[str] = []
        self.tags = ["serve"]
        self.meta = model.meta_graphs[0]
        self.saver, self.objects = self.meta.saver_def, self.meta.object_graph_def
        self.functions = self.meta.graph_def.library.function
        self.graph = Body(self.meta.graph_def.node, chance.choice(["", "save/", "save_1/"]))
        self.first_nodes = [node.name for node in self.graph.nodes]
        export = copy.deepcopy(model)
        places = [self.in_graph] * 6 + [self.as_function_named_like_an_op, self.with_saver_as_output]
        if self.functions:
            places += [self.in_exported_function, self.in_object, self.in_object, self.with_calls_swapped]
            places += [self.with_second_call_of_saver]
        self.pick(*places)()
        if chance.random() < 0.08:
            self.recipe.append("in_second_meta_graph")
            self.tags = self.meta.meta_info_def.tags[:] = chance.choice([["train"], ["serve", "gpu"], []])
            for each in (self.model, self.decoy):
                each.meta_graphs.insert(0, export.meta_graphs[0])

    def pick(self, *choices: Any) -> Any:
        choice = self.chance.choice(choices)
        self.recipe.append(getattr(choice, "__name__", None) or ascii(choice))
        return choice

    def take_decoy(self) -> None:
        """Call this once the op is there, and before anything runs it."""
        self.decoy = copy.deepcopy(self.model)
        graph = self.decoy.meta_graphs[0].graph_def
        for node in [*graph.node, *(node for function in graph.library.function for node in function.node_def)]:
            if node.op == "PrintV2":
                node.attr["output_stream"].s = b"stderr"
            elif node.op == "WriteFile":
                node.op = "NoOp"

    # What writes.

    def path(self, body: Body) -> str:
        """The marker's path, or one that a loader feeds and so lies in the model's folder."""
        if body.function is None:
            fed = [self.saver.filename_tensor_name, *(asset.tensor_info.name for asset in self.meta.asset_file_def)]
        else:
            fed = [argument.name for argument in body.function.signature.input_arg if argument.type == DT_STRING]
        kind = self.pick("constant_path", "default_path", *(["fed_path", "beside_fed_path"] if fed else []))
        if kind == "constant_path":
            return body.constant(self.marker)
        if kind == "default_path":
            attrs = {"dtype": AttrValue(type=DT_STRING), "shape": AttrValue(shape={})}
            return body.output("PlaceholderWithDefault", [body.constant(self.marker)], **attrs)
        if kind == "fed_path":
            return self.chance.choice(fed)
        suffix = body.constant(self.chance.choice(["_temp/part", ".marker"]))
        return body.output("StringJoin", [self.chance.choice(fed), suffix], N=AttrValue(i=2))

    def writer(self, body: Body) -> str:
        op = self.pick("Save", "SaveSlices", "SaveV2", "SaveV2", "SaveV2", "PrintV2", "PrintV2", "WriteFile")
        if op == "PrintV2":
            return body.add(op, [body.constant("text")], output_stream=AttrValue(s=f"file://{self.marker}".encode()))
        if op == "WriteFile":
            return body.add(op, [self.path(body), body.constant("text")])
        slices = [] if op == "Save" else [body.constant([""])]
        inputs = [self.path(body), body.constant(["w"]), *slices, body.constant(1.0)]
        return body.add(op, inputs, **{"dtypes" if op == "SaveV2" else "T": types(DT_FLOAT)})

    def writing_function(self, name: str = "", *, gives_value: bool = True) -> str:
        function = self.functions.add()
        name = name or self.chance.choice(["__inference__traced_save_9999", "__inference__traced_restore_9999", "g"])
        function.signature.name, function.signature.is_stateful = name, True
        body = Body(function.node_def, "", function)
        writer = self.writer(body)
        function.signature.control_output.append("done")
        function.control_ret["done"] = writer
        if gives_value:
            function.signature.output_arg.add(name="result", type=DT_FLOAT)
            function.ret["result"] = body.constant(1.0, [writer])
        return name

    def call(self, body: Body) -> str:
        function = AttrValue(func={"name": self.writing_function()})
        op = self.pick("StatefulPartitionedCall", "PartitionedCall", "If", "Case", "call_by_name")
        if op == "call_by_name":
            return body.add(function.func.name)
        attrs = {"Tin": types(), "Tout": types(DT_FLOAT)}
        if op == "If":
            attrs |= {"Tcond": AttrValue(type=DT_BOOL), "then_branch": function, "else_branch": function}
            return body.add(op, [body.constant(True)], **attrs)
        if op == "Case":
            return body.add(op, [body.constant(0)], branches=AttrValue(list={"func": [function.func]}), **attrs)
        return body.add(op, f=function, **attrs)

    def exported_saver(self, _: Body) -> str:
        return self.saver.save_tensor_name.split(":")[0]

    # Where it lies.

    def in_graph(self) -> None:
        action = self.pick(self.writer, self.writer, self.writer, self.call, self.exported_saver, self.exported_saver)(
            self.graph
        )
        if self.chance.random() < 0.5 and action not in self.first_nodes:
            self.recipe.append("part_of_saver")
            self.graph.named(self.saver.save_tensor_name).input.append(f"^{action}")
        done = self.graph.constant(1.0, [action])
        self.take_decoy()
        wires: list[Callable[[str], None]] = [self.before_any_node, self.before_restore, self.as_restore]
        wires += [self.as_init_op, self.as_init_op, self.as_table_initializer, self.as_local_initializer]
        wires += [self.as_variable_part, self.before_variable, self.as_output, self.unwired]
        self.pick(*wires)(done)

    def in_exported_function(self) -> None:
        function = self.chance.choice(self.functions)
        self.recipe.append(function.signature.name.rstrip("0123456789").strip("_"))
        body = Body(function.node_def, "", function)
        others = list(body.nodes)
        action = self.pick(self.writer, self.writer, self.call)(body)
        self.take_decoy()
        wire = self.pick("control_output", "control_edge", "unwired")
        if wire == "control_output":
            function.signature.control_output.append("done")
            function.control_ret["done"] = action
        elif wire == "control_edge":
            self.chance.choice(others).input.append(f"^{action}")

    def as_function_named_like_an_op(self) -> None:
        """`tf.saved_model.load` looks an op up among the functions first. Of two with one name it takes the last."""
        self.take_decoy()
        if self.pick("one_function", "two_functions") == "two_functions":
            self.functions.add().signature.name = "NoOp"
        self.writing_function("NoOp", gives_value=False)

    def with_calls_swapped(self) -> None:
        self.take_decoy()
        save, restore = (self.graph.named(name) for name in (self.saver.save_tensor_name, self.saver.restore_op_name))
        save.input.append(f"^{restore.name}")  # Only a variable that has a value can be saved.
        if self.pick("saver_as_restore", "swapped_in_graph") == "swapped_in_graph":
            save.input[-1] = f"^{save.name}"
            save.name, restore.name = restore.name, save.name
        else:
            self.saver.restore_op_name = save.name

    def with_saver_as_output(self) -> None:
        self.take_decoy()
        output = self.meta.signature_def["serving_default"].outputs["more"]
        if self.pick("plain_output", "composite_output") == "composite_output":
            spec = tf.OptionalSpec(tf.TensorSpec([]))
            output.composite_tensor.type_spec.CopyFrom(encode_structure(spec).type_spec_value)
            output = output.composite_tensor.components.add()
        output.name = self.saver.save_tensor_name

    def with_second_call_of_saver(self) -> None:
        """An exported function that has the variable also hands it to the exporter's own save function."""
        self.take_decoy()
        save = next(each for each in self.functions if "_traced_save_" in each.signature.name)
        arguments = {
            each.signature.name: {one.type: one.name for one in each.signature.input_arg} for each in self.functions
        }
        callers = [each for each in self.functions if each != save and DT_RESOURCE in arguments[each.signature.name]]
        caller = self.chance.choice(callers)
        self.recipe.append(caller.signature.name.rstrip("0123456789").strip("_"))
        body, dtypes = Body(caller.node_def, "", caller), [each.type for each in save.signature.input_arg]
        given = arguments[caller.signature.name] | {DT_STRING: self.path(body)}
        attrs = {"Tin": types(*dtypes), "Tout": types(DT_STRING), "f": AttrValue(func={"name": save.signature.name})}
        caller.signature.control_output.append("done")
        caller.control_ret["done"] = body.add("StatefulPartitionedCall", [given[each] for each in dtypes], **attrs)

    def in_object(self) -> None:
        name, bound = self.pick(self.new_function, self.exported_save_function)()
        self.take_decoy()
        concrete = self.objects.concrete_functions[name]
        concrete.bound_inputs[:] = bound
        arguments = concrete.canonicalized_input_signature.tuple_value.values
        arguments.add().tuple_value.SetInParent()
        arguments.add().dict_value.SetInParent()
        concrete.output_signature.tensor_spec_value.dtype = DT_STRING if bound else DT_FLOAT
        function = self.add_object(bare_concrete_function={"concrete_function_name": name})
        self.pick(self.as_resource_method, self.as_resource_method, self.as_private_method)(function)

    def as_private_method(self, function: int) -> None:
        """The loader sets each child as an attribute, so one can take the place of a method that it calls."""
        variable = next(node for node in self.objects.nodes if node.HasField("variable"))
        owner = variable if self.pick("of_root", "of_variable") == "of_variable" else self.objects.nodes[0]
        method = self.pick("_maybe_initialize_trackable", "_gather_saveables_for_checkpoint", "_serialize_to_tensors")
        owner.children.add(local_name=method, node_id=function)

    def as_resource_method(self, function: int) -> None:
        method = self.pick("_initialize", "_initialize", "_destroy_resource", "_create_resource")
        resource = next((index for index, node in enumerate(self.objects.nodes) if node.HasField("resource")), None)
        if resource is None or self.chance.random() < 0.5:
            resource = self.add_object(resource={})
            if self.pick("new_resource", "resource_with_no_parent") == "new_resource":
                self.objects.nodes[0].children.add(local_name="resource", node_id=resource)
        self.objects.nodes[resource].children.add(local_name=method, node_id=function)
        if method == "_create_resource":  # A resource is made when a function captures it.
            capturer = self.chance.choice(sorted(self.objects.concrete_functions))
            self.objects.concrete_functions[capturer].bound_inputs.append(resource)

    def add_object(self, **kind: Any) -> int:
        self.objects.nodes.add(**kind)
        return len(self.objects.nodes) - 1

    def new_function(self) -> tuple[str, list[int]]:
        return self.writing_function(), []

    def exported_save_function(self) -> tuple[str, list[int]]:
        """The exporter's own function, unchanged, with the marker's path bound to its prefix."""
        signature = next(each.signature for each in self.functions if "_traced_save_" in each.signature.name)
        path = self.add_object(constant={"operation": self.graph.constant(self.marker)})
        variable = next(index for index, node in enumerate(self.objects.nodes) if node.HasField("variable"))
        return signature.name, [variable if each.type == DT_RESOURCE else path for each in signature.input_arg]

    # What runs a node of the graph.

    def spelled(self, name: str) -> str:
        return name + self.pick(*PORTS) if self.chance.random() < 0.6 else name

    def unwired(self, _: str) -> None:
        pass

    def before_any_node(self, done: str) -> None:
        self.graph.named(self.chance.choice(self.first_nodes)).input.append(f"^{done}")

    def before_restore(self, done: str) -> None:
        name = self.pick("restore_op_name", "filename_tensor_name")
        self.graph.named(getattr(self.saver, name)).input.append(f"^{done}")

    def as_restore(self, done: str) -> None:
        self.saver.restore_op_name = self.spelled(done)

    def drop_init_op(self) -> None:
        self.meta.signature_def.pop("__saved_model_init_op", None)
        self.meta.collection_def.pop("saved_model_main_op", None)

    def as_init_op(self, done: str) -> None:
        self.drop_init_op()
        key = self.pick("legacy_init_op", "saved_model_main_op", "__saved_model_init_op")
        if key.startswith("__"):
            self.meta.signature_def[key].outputs[key].name = self.spelled(done)
        elif self.pick("node_list", "node_list", "bytes_list") == "node_list":
            self.meta.collection_def[key].node_list.value.append(self.spelled(done))
        else:
            self.meta.collection_def[key].bytes_list.value.append(done.encode())

    def as_table_initializer(self, done: str) -> None:
        self.drop_init_op()
        self.meta.collection_def["table_initializer"].node_list.value.append(self.spelled(done))

    def variable(self) -> Any:
        if "variables" in self.meta.collection_def:
            return VariableDef.FromString(self.meta.collection_def["variables"].bytes_list.value[0])
        name = next(node.name for node in self.graph.nodes if node.op == "VarHandleOp")
        read = f"{name}/Read/ReadVariableOp:0"
        return VariableDef(variable_name=f"{name}:0", initializer_name=name, snapshot_name=read, is_resource=True)

    def set_variable(self, key: str, variable: Any) -> None:
        self.meta.collection_def[key].bytes_list.value[:] = [variable.SerializeToString()]

    def as_local_initializer(self, done: str) -> None:
        self.drop_init_op()
        variable = self.variable()
        variable.initializer_name = self.spelled(done)
        self.set_variable("local_variables", variable)

    def as_variable_part(self, done: str) -> None:
        variable = self.variable()
        setattr(variable, self.pick("initializer_name", "snapshot_name", "initial_value_name"), self.spelled(done))
        self.set_variable(self.pick("variables", "trainable_variables", "local_variables"), variable)
        if self.pick("saver_def", "no_saver_def") == "no_saver_def":
            self.meta.ClearField("saver_def")

    def before_variable(self, done: str) -> None:
        """With no `saver_def`, Python makes a saver of its own, which runs what a variable waits for."""
        variable = self.variable()
        self.graph.named(variable.variable_name).input.append(f"^{done}")
        self.set_variable(self.pick("variables", "variables", "saveable_objects"), variable)
        self.meta.ClearField("saver_def")

    def as_output(self, done: str) -> None:
        self.meta.signature_def["serving_default"].outputs["more"].name = done + self.pick(*PORTS)
