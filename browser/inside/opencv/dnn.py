"""`cv2.dnn`, in NumPy and with a convolution of our own, because the networks are slow in OpenCV.js.

Only the operators that our networks use are here. If a retrained network needs another one,
`tests/browser/test_opencv.py` fails until it is added.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import prod

import numpy as np

from browser.inside.opencv.convolution import Convolution
from browser.inside.opencv.mats import Array
from browser.inside.opencv.onnx_file import NUMBER_TYPES, Node, read_graph


def _gemm(rows: Array, weights: Array, biases: Array, alpha: float = 1, beta: float = 1, transB: int = 0) -> Array:
    return np.asarray(alpha * (rows @ (weights.T if transB else weights)) + beta * biases)


def _softmax(logits: Array, axis: int) -> Array:
    weights = np.exp(logits - logits.max(axis, keepdims=True))
    return np.asarray(weights / weights.sum(axis, keepdims=True))


# Each function takes a node's inputs, and then its attributes under their names in ONNX. "Conv" is not among them,
# because it prepares its weights once.
OPERATORS: dict[str, Callable[..., Array]] = {
    "Add": np.add,
    "Cast": lambda values, to: values.astype(NUMBER_TYPES[to]),
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "Constant": lambda value: value,
    "Flatten": lambda values, axis: values.reshape(prod(values.shape[:axis]), -1),
    "Gemm": _gemm,
    "GlobalAveragePool": lambda pictures: pictures.mean((2, 3), keepdims=True),
    "MatMul": np.matmul,
    "Relu": lambda values: np.maximum(values, 0),
    "Reshape": lambda values, shape, allowzero: values.reshape(shape.tolist()),
    "Softmax": _softmax,
    "Transpose": lambda values, perm: values.transpose(perm),
}


class Net:
    def __init__(self, model: bytes) -> None:
        graph = read_graph(model)
        self._input_name = graph.input
        self._output_name = graph.output
        constants = dict(graph.constants)
        # Each step is a function, the names of its arguments, and the name of its result.
        self._steps: list[tuple[Callable[..., Array], list[str], str]] = []
        for node in graph.nodes:
            if node.operator == "Conv":
                self._steps.append((_convolution(node, constants), node.inputs[:1], node.output))
                continue
            function = partial(OPERATORS[node.operator], **node.attributes)
            # A node that does not depend on the input, such as one that widens 16-bit weights, is run only once.
            if all(name in constants for name in node.inputs):
                constants[node.output] = function(*(constants[name] for name in node.inputs))
            else:
                self._steps.append((function, node.inputs, node.output))
        self._last_step_to_use = {name: index for index, (_, names, _) in enumerate(self._steps) for name in names}
        self._constants = {name: value for name, value in constants.items() if name in self._last_step_to_use}
        self._values: dict[str, Array] = {}

    def setInput(self, blob: Array) -> None:
        self._values = self._constants | {self._input_name: blob}

    def forward(self) -> Array:
        values = self._values
        for index, (function, names, result_name) in enumerate(self._steps):
            values[result_name] = function(*(values[name] for name in names))
            # A layer's output for a whole page takes many megabytes, so we keep it no longer than it is needed.
            for name in set(names):
                if self._last_step_to_use[name] == index:
                    del values[name]
        return np.ascontiguousarray(values.pop(self._output_name))


def _convolution(node: Node, constants: dict[str, Array]) -> Convolution:
    _, weights, biases = node.inputs
    settings = node.attributes
    if settings["group"] != 1:
        raise NotImplementedError("The site cannot run a grouped convolution.")
    return Convolution(
        constants[weights], constants[biases], settings["pads"], settings["strides"], settings["dilations"]
    )


def readNetFromONNX(model: Array) -> Net:
    return Net(model.tobytes())
