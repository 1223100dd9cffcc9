"""Writes a traced graph with the app's own dense layers, which bring the chosen precision."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx_ir
from onnx_ir import serde
from torch import Tensor

from captioner_app.models.bundle import Precision
from captioner_app.models.graph import Array, Graph, integers, write_graph

_LOUD_CHANNELS = 16


def rewrite(traced: onnx_ir.Graph, weights: Mapping[str, Tensor], path: Path, precision: Precision) -> None:
    """`weights` replace those that the graph was traced with."""

    def stored(value: onnx_ir.Value | None) -> Array | None:
        if value is None or not value.is_initializer() or value.const_value is None:
            return None
        name = value.name or ""
        return weights[name].detach().cpu().numpy() if name in weights else value.const_value.numpy()

    def dense(node: onnx_ir.Node) -> tuple[Array, Array | None] | None:
        """The weight [outputs, inputs] and bias, if this node is the product of a torch `Linear`."""
        if node.op_type == "Gemm" and node.attributes.get_int("transB") == 1:
            weight, bias = stored(node.inputs[1]), stored(node.inputs[2]) if len(node.inputs) > 2 else None
            return None if weight is None else (weight, bias)
        turn = node.inputs[1].producer() if node.op_type == "MatMul" and node.inputs[1] else None
        weight = stored(turn.inputs[0]) if turn and turn.op_type == "Transpose" else None
        return (weight, None) if weight is not None and weight.ndim == 2 else None

    layers = {node: layer for node in traced if (layer := dense(node))}
    needed = set(traced.outputs)
    nodes = []
    for node in reversed(traced):
        if needed.intersection(node.outputs):
            nodes.append(node)
            needed.update(value for value in (node.inputs[:1] if node in layers else node.inputs) if value)
    with write_graph(path, precision) as graph:
        graph.proto.input.extend(serde.serialize_value(value) for value in traced.inputs)
        graph.proto.output.extend(serde.serialize_value(value) for value in traced.outputs)
        for name, value in traced.initializers.items():
            if value in needed and (array := stored(value)) is not None:
                graph.constant(array, name)
        for node in reversed(nodes):
            if node in layers:
                norm = node.inputs[0].producer() if node.inputs[0] else None
                is_head = norm and norm.op_type == "LayerNormalization" and node.outputs[0].name == "logits"
                _add_dense(graph, node, *layers[node], stored(norm.inputs[1]) if norm and is_head else None)
            else:
                node.metadata_props.clear()  # stack traces, with the paths of whoever exported
                graph.proto.node.append(serde.serialize_node(node))


def _add_dense(
    graph: Graph, node: onnx_ir.Node, weight: Array, bias: Array | None, gain: Array | None
) -> None:
    """`gain` is that of the norm before an output layer.

    GPT-2's last norm makes a few channels hundreds of times larger than the rest. In 8 bits they would
    drown the others and change the words, so they are multiplied apart, in float.
    """
    source, target = (value.name or "" if value else "" for value in (node.inputs[0], node.outputs[0]))
    rows = graph.node("Reshape", source, integers(-1, weight.shape[1]))
    if gain is None:
        product = graph.linear(rows, weight, bias)
    else:
        loud = np.argsort(np.abs(gain))[-_LOUD_CHANNELS:]
        quiet = np.isin(np.arange(len(gain)), loud, invert=True).astype(np.float32)
        exact = graph.node("MatMul", graph.node("Gather", rows, loud, axis=1), weight[:, loud].T)
        product = graph.node("Add", graph.linear(graph.node("Mul", rows, quiet), weight * quiet, bias), exact)
    shape = graph.node("Concat", graph.node("Shape", source, end=-1), integers(len(weight)), axis=0)
    graph.node("Reshape", product, shape, outputs=[target])
