"""Reading a torch module whose `forward` is a chain of layers, as it runs in eval mode.

Several outputs are the logits of the classes 0, 1, ... One output after a Sigmoid is the
probability of class 1. Any other single output is a regressor's prediction.
"""

import copy
import operator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, fx, nn

from ..data.arrays import Floats, ModelLike, TableLike
from ..logic.engine import Engine
from ..logic.networks.network import Layer, softmax
from .inputs import Cutoff, Inputs
from .network_inputs import network_engine

_SUPPORTED = "Linear, ReLU, Tanh, Sigmoid, Flatten, Dropout, BatchNorm1d and ExplainableLayer"
_MODULE_ACTIVATIONS: dict[type, str] = {nn.ReLU: "relu", nn.Tanh: "tanh", nn.Sigmoid: "sigmoid"}
_ACTIVATIONS = {"relu": "relu", "relu_": "relu", "tanh": "tanh", "sigmoid": "sigmoid"}
_RESHAPES = {"flatten", "view", "reshape", "squeeze", "contiguous"}
_BLOCK_ROWS = 4096

Step = Layer | str | None
"""An affine layer, an activation's name, or None for a step that leaves the numbers alone."""


def reads(model: ModelLike) -> bool:
    return isinstance(model, nn.Module)


def _is_explainable_layer(module: nn.Module) -> bool:
    kind = type(module)
    return kind.__name__ == "ExplainableLayer" and kind.__module__.startswith("expwidgets.")


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        return _is_explainable_layer(module) or super().is_leaf_module(module, name)


def _refusal(model: nn.Module, cause: str) -> TypeError:
    return TypeError(
        f"cannot read this {type(model).__name__}: {cause}. A network must be a chain of "
        f"{_SUPPORTED}."
    )


def _numbers(tensor: Tensor) -> Floats:
    if tensor.dtype not in (torch.float32, torch.float64):
        raise TypeError(f"the network computes in {tensor.dtype}. Wrap model.float().")
    return tensor.detach().to("cpu", torch.float64).numpy()


def _batch_norm(module: nn.BatchNorm1d) -> Layer:
    if module.running_mean is None or module.running_var is None:
        raise TypeError("a BatchNorm1d with track_running_stats=False depends on its batch.")
    factors = 1 / np.sqrt(_numbers(module.running_var) + module.eps)
    shifts: Floats = np.zeros(len(factors))
    if module.affine:
        factors = factors * _numbers(module.weight)
        shifts = _numbers(module.bias)
    return Layer(factors, shifts - factors * _numbers(module.running_mean))


def _module_step(model: nn.Module, name: str) -> Step:
    module = model.get_submodule(name)
    if type(module) is nn.Linear:
        bias = np.zeros(module.out_features) if module.bias is None else _numbers(module.bias)
        return Layer(_numbers(module.weight).T, bias)
    if type(module) is nn.BatchNorm1d:
        return _batch_norm(module)
    if _is_explainable_layer(module):
        weights = _numbers(module.get_parameter("weight"))
        return Layer(weights, np.zeros(len(weights)))
    if type(module) in _MODULE_ACTIVATIONS:
        return _MODULE_ACTIVATIONS[type(module)]
    if type(module) in (nn.Flatten, nn.Dropout):
        return None
    cause = f"it has a {type(module).__name__} layer"
    if isinstance(module, nn.Softmax | nn.LogSoftmax):
        cause += ", which can be left off the end without changing a class"
    raise _refusal(model, cause)


def _call_step(model: nn.Module, node: fx.Node) -> Step:
    name = getattr(node.target, "__name__", str(node.target))
    if name in _ACTIVATIONS:
        return _ACTIVATIONS[name]
    if name in _RESHAPES or (name == "dropout" and node.kwargs.get("training") is False):
        return None
    raise _refusal(model, f"its forward uses {name}")


def _is_shape(node: fx.Node) -> bool:
    """Whether a node gives a tensor's shape, or a part of it."""
    if node.target is operator.getitem:
        return _is_shape(node.all_input_nodes[0])
    return node.target == "size" or (node.target is getattr and node.args[1] == "shape")


def _in_eval_mode(model: nn.Module) -> nn.Module:
    """A copy, inside a Sequential so that a bare layer is traced as a layer."""
    for module in model.modules():
        if module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module):
            raise _refusal(model, f"its {type(module).__name__} has a hook or a replaced forward")
    return nn.Sequential(copy.deepcopy(model)).eval()


def _steps(model: nn.Module) -> list[Step]:
    frozen = _in_eval_mode(model)
    try:
        graph = _Tracer().trace(frozen)
    except (fx.proxy.TraceError, TypeError, RuntimeError, ValueError) as error:
        raise _refusal(model, f"its forward cannot be traced ({error})") from error
    previous, *nodes = (node for node in graph.nodes if not _is_shape(node))
    steps = []
    for node in nodes:
        if node.op == "call_module":
            steps.append(_module_step(model, str(node.target).partition(".")[2]))
        elif node.op != "output":
            steps.append(_call_step(model, node))
        if [source for source in node.all_input_nodes if not _is_shape(source)] != [previous]:
            raise _refusal(model, "a step of its forward does not take the step before it")
        previous = node
    return steps


def _layers(model: nn.Module, width: int) -> list[Layer]:
    layers: list[Layer] = []
    for step in _steps(model):
        if isinstance(step, Layer):
            layers.append(step)
            width = len(step.bias)
        elif step and layers and layers[-1].activation == "linear":
            layers[-1] = replace(layers[-1], activation=step)
        elif step:
            layers.append(Layer(np.ones(width), np.zeros(width), step))
    if not layers:
        raise _refusal(model, "it has no layers")
    return layers


def _is_probability(last: Layer) -> bool:
    return len(last.bias) == 1 and last.activation == "sigmoid"


def _first_tensor(model: nn.Module) -> Tensor:
    return next(model.parameters(), torch.zeros(1))


def read(model: ModelLike, inputs: Inputs, cutoff: Cutoff | None) -> Engine:
    width = len(inputs.columns if inputs.mixing is None else inputs.mixing.bias)
    layers = _layers(model, width)
    outputs = len(layers[-1].bias)
    classes = np.arange(outputs) if outputs > 1 else None
    if _is_probability(layers[-1]):
        layers[-1] = replace(layers[-1], activation="linear")
        classes = np.arange(2)
    is_float32 = _first_tensor(model).dtype == torch.float32
    return network_engine(layers, is_float32, inputs, classes, cutoff)


def responses(model: ModelLike, rows: TableLike) -> Floats:
    """The module's own prediction (rows,), or its probabilities (rows, classes)."""
    frozen = _in_eval_mode(model)
    like = _first_tensor(model)
    cells = torch.from_numpy(np.array(rows, np.float64))
    # This comes first, so that a layer is refused by name before it can fail on the rows.
    last = _layers(model, cells[0].numel())[-1]
    with torch.no_grad():
        blocks = [_numbers(frozen(block.to(like))) for block in cells.split(_BLOCK_ROWS)]
    outputs = np.concatenate(blocks, axis=None).reshape(len(cells), -1)
    if outputs.shape[1] > 1:
        return softmax(outputs)
    if _is_probability(last):
        return np.hstack([1 - outputs, outputs])
    return outputs[:, 0]
