"""Reading an ONNX file, which is a protocol buffer. The field numbers are those of onnx.proto."""

from __future__ import annotations

import struct
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from browser.inside.opencv.mats import Array

# ONNX gives each type of number one of these codes.
NUMBER_TYPES = {1: np.float32, 7: np.int64, 10: np.float16}
# The lowest three bits of a field's key say how its value is stored.
VARINT = 0
WITH_LENGTH = 2
FOUR_BYTES = 5


@dataclass(frozen=True)
class Node:
    operator: str
    inputs: list[str]
    output: str
    attributes: dict[str, Any]


@dataclass(frozen=True)
class Graph:
    """A network with one input and one output. Each node comes after the nodes that make its inputs."""

    nodes: list[Node]
    constants: dict[str, Array]
    input: str
    output: str


def read_graph(model: bytes) -> Graph:
    graph = _fields(_fields(model)[7][0])
    nodes, initializers, inputs, outputs = graph[1], graph[5], graph[11], graph[12]
    return Graph(
        nodes=[_node(node) for node in nodes],
        constants=dict(_named_tensor(tensor) for tensor in initializers),
        input=_fields(inputs[0])[1][0].decode(),
        output=_fields(outputs[0])[1][0].decode(),
    )


def _node(message: bytes) -> Node:
    fields = _fields(message)
    return Node(
        operator=fields[4][0].decode(),
        inputs=[name.decode() for name in fields[1]],
        output=fields[2][0].decode(),
        attributes=dict(_attribute(attribute) for attribute in fields[5]),
    )


def _attribute(message: bytes) -> tuple[str, Any]:
    """Return the name and the value, which is a float, an integer, a tensor or a list of integers."""
    fields = _fields(message)
    name, floats, integers, tensors, integer_list = fields[1][0].decode(), fields[2], fields[3], fields[5], fields[8]
    if tensors:
        return name, _named_tensor(tensors[0])[1]
    single_values = floats + integers
    return name, single_values[0] if single_values else integer_list


def _named_tensor(message: bytes) -> tuple[str, Array]:
    fields = _fields(message)
    shape, (number_type,), names, (data,) = fields[1], fields[2], fields[8], fields[9]
    return b"".join(names).decode(), np.frombuffer(data, NUMBER_TYPES[number_type]).reshape(shape)


def _fields(message: bytes) -> defaultdict[int, list[Any]]:
    """Return the values of each field of a message, by the field's number."""
    fields: defaultdict[int, list[Any]] = defaultdict(list)
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        values, storage = fields[key >> 3], key & 7
        if storage == VARINT:
            number, at = _varint(message, at)
            # A negative number is stored as its two's complement in 64 bits.
            values.append(number - 2**64 if number >= 2**63 else number)
        elif storage == WITH_LENGTH:
            length, at = _varint(message, at)
            values.append(message[at : at + length])
            at += length
        elif storage == FOUR_BYTES:
            values.append(struct.unpack_from("<f", message, at)[0])
            at += 4
        else:
            raise ValueError(f"A field of this ONNX file is stored in an unknown way, {storage}.")
    return fields


def _varint(message: bytes, at: int) -> tuple[int, int]:
    """Return a number and the place after it. Each byte holds seven bits, and its top bit says that more follow."""
    number = shift = 0
    while True:
        byte = message[at]
        number |= (byte & 127) << shift
        at += 1
        shift += 7
        if byte < 128:
            return number, at
