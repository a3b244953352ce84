"""Storing a network's weights in 16 bits, which halves what a player downloads.

The network still computes in 32 bits: in the stored file, a `Cast` node widens each tensor of weights. Rounding to 16
bits moves a logit by less than 0.01. With 8 bits it would move by up to 0.2, which is enough to change a close reading.
"""

from pathlib import Path
from typing import Any

import onnx
from onnx.helper import make_node
from onnx.numpy_helper import from_array, to_array

# The name of a tensor in 16 bits is the name of the widened tensor, followed by this.
HALF_SUFFIX = ".half"


def save_halved(network: Any, path: Path) -> None:
    """Write an ONNX model with its weights in 16 bits. The biases are few, so they stay as they are."""
    halved = onnx.ModelProto.FromString(network.SerializeToString())
    casts = []
    for tensor in halved.graph.initializer:
        is_bias = len(tensor.dims) < 2
        if not is_bias:
            name = tensor.name
            tensor.CopyFrom(from_array(to_array(tensor).astype("float16"), name + HALF_SUFFIX))
            casts.append(make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    _set_nodes(halved, [*casts, *halved.graph.node])
    path.write_bytes(halved.SerializeToString())


def load_widened(path: Path) -> Any:
    """Return the ONNX model that `save_halved` wrote, with weights in 32 bits and without the `Cast` nodes."""
    network = onnx.load(path)
    half_names = set()
    for tensor in network.graph.initializer:
        if tensor.name.endswith(HALF_SUFFIX):
            half_names.add(tensor.name)
            tensor.CopyFrom(from_array(to_array(tensor).astype("float32"), tensor.name.removesuffix(HALF_SUFFIX)))
    _set_nodes(network, [node for node in network.graph.node if half_names.isdisjoint(node.input)])
    return network


def _set_nodes(network: Any, nodes: list[Any]) -> None:
    network.graph.ClearField("node")
    network.graph.node.extend(nodes)
