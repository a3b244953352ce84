"""Starting a network from its shipped weights, so that new kinds of example take minutes to learn and not hours."""

from pathlib import Path
from typing import Any

import onnx
import torch
from onnx.numpy_helper import from_array, to_array
from torch import nn

from training.half_precision import load_widened

# The root mean square at which training leaves a kernel's weights. The optimiser's steps are sized for it.
KERNEL_SCALE = 0.06
# How much the weights that were trained further count, beside the shipped ones. A lower share may be better after a
# short run: when `numbers` learnt layout 2, this share made it less sure of its digits, and 0.35 did not.
NEW_SHARE = 0.7


def _saved_layers(path: Path) -> list[tuple[Any, Any]]:
    """The weights and the bias of each layer, in the order in which they run."""
    graph = load_widened(path).graph
    saved = {tensor.name: torch.tensor(to_array(tensor)) for tensor in graph.initializer}
    layers = []
    for node, following in zip(graph.node, [*graph.node[1:], None], strict=True):
        tensors = [saved[name] for name in node.input if name in saved]
        if node.op_type in ("Conv", "Gemm"):
            layers.append((tensors[0], tensors[1]))
        elif node.op_type == "MatMul" and tensors and following:
            layers.append((tensors[0].T, next(saved[name] for name in following.input if name in saved)))
    return layers


def load_shipped(model: Any, path: Path, run_a_batch: Any) -> None:
    """Exporting folded each batch normalisation into its convolution. This unfolds it, by one batch's statistics."""
    saved, bias_for_next_norm = iter(_saved_layers(path)), []

    def fill_layer(layer: Any, _: Any) -> None:
        weight, bias = next(saved)
        if layer.bias is None:
            scale = weight.square().mean((1, 2, 3)).sqrt().clamp(min=1e-6) / KERNEL_SCALE
            layer.weight.copy_(weight / scale[:, None, None, None])
            bias_for_next_norm.append((scale, bias))
        else:
            layer.weight.copy_(weight)
            layer.bias.copy_(bias)

    def fill_norm(norm: Any, inputs: tuple[Any]) -> None:
        scale, bias = bias_for_next_norm.pop()
        variance, mean = torch.var_mean(inputs[0].float(), (0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_(scale * (variance + norm.eps).sqrt())
        norm.bias.copy_(scale * mean + bias)

    fillers = {nn.Conv2d: fill_layer, nn.Linear: fill_layer, nn.BatchNorm2d: fill_norm}
    hooks = [part.register_forward_pre_hook(fillers[type(part)]) for part in model.modules() if type(part) in fillers]
    model.eval()
    with torch.no_grad():
        run_a_batch()
    model.train()
    for hook in hooks:
        hook.remove()


def averaged(trained: Path, shipped: Path) -> Path:
    """A network between the two. It keeps most of what is new, and reads ordinary sheets better than either."""
    new, old = onnx.load(trained), load_widened(shipped)
    for ours, theirs in zip(_weights(new), _weights(old), strict=True):
        between = NEW_SHARE * to_array(ours) + (1 - NEW_SHARE) * to_array(theirs)
        ours.CopyFrom(from_array(between.astype("float32"), ours.name))
    result = trained.with_suffix(".averaged")
    result.write_bytes(new.SerializeToString())
    return result


def _weights(network: Any) -> list[Any]:
    """In the order in which they are used, since their names differ from one export to the next."""
    by_name = {tensor.name: tensor for tensor in network.graph.initializer}
    return [by_name[name] for node in network.graph.node for name in node.input if name in by_name]
