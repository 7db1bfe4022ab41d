"""Write a network in the fixed-point form that package nn reads."""

import struct
from pathlib import Path

import numpy as np
import torch
from layout import TABLE_SCALE, TILE_WIDTH, VALUE_SCALE, WEIGHT_SCALE
from model import Layer, Net
from torch.nn.functional import pad


def fixed(values: torch.Tensor, scale: float, kind: str) -> bytes:
    scaled, limits = (values * scale).round().numpy(), np.iinfo(kind)
    if scaled.min() < limits.min or scaled.max() > limits.max:
        raise OverflowError(f"a value from {scaled.min()} to {scaled.max()} does not fit {kind}")
    return bytes(scaled.astype(kind).tobytes())


def layer_bytes(layer: Layer, input_scale: int) -> bytes:
    taps, missing = 3 if layer.dilation else 1, -layer.linear.out_features % TILE_WIDTH
    weights, biases = pad(layer.linear.weight, (0, 0, 0, missing)), pad(layer.linear.bias, (0, missing))
    outputs, inputs = weights.shape
    tiled = weights.view(outputs // TILE_WIDTH, TILE_WIDTH, inputs // 2, 2).transpose(1, 2)
    return (
        struct.pack("<4i2?", inputs // taps, outputs, taps, layer.dilation, layer.rectified, layer.residual)
        + fixed(biases, VALUE_SCALE * WEIGHT_SCALE, "<i4")
        + fixed(tiled, VALUE_SCALE * WEIGHT_SCALE / input_scale, "<i2")
    )


@torch.no_grad()
def write(net: Net, path: Path) -> None:
    table = net.table(torch.arange(len(net.table.pieces)))
    layers = [m for m in net.modules() if isinstance(m, Layer)]
    path.write_bytes(
        struct.pack("<4i", *table.shape, len(net.layers), len(net.head))
        + b"".join(layer_bytes(layer, VALUE_SCALE if i else TABLE_SCALE) for i, layer in enumerate(layers))
        + fixed(table, TABLE_SCALE, "<i1")
    )
