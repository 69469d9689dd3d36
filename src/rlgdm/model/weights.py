"""The names and shapes of a model's weights, and their values before training."""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np
from pydantic import Field, PositiveInt

from rlgdm.arrays import Singles
from rlgdm.records import Record

from .graph import ACTION_FEATURES, EDGE_FEATURES, NODE_FEATURES

Shapes = dict[str, tuple[int, ...]]


class Backbone(StrEnum):
    SAGE = "sage"
    GCN = "gcn"
    GAT = "gat"
    NONE = "none"  # a control: the heads see only the actions' own features


class Sizes(Record):
    backbone: Backbone = Backbone.SAGE
    layers: int = Field(default=2, ge=1, le=16)
    node_width: int = Field(default=32, ge=1)
    edge_width: int = Field(default=16, ge=1)
    q_widths: tuple[PositiveInt, PositiveInt] = (64, 32)


def paper_sizes() -> Sizes:
    return Sizes(node_width=64, edge_width=32, q_widths=(512, 256))


def _linear(name: str, inputs: int, outputs: int) -> Shapes:
    return {f"{name}.weight": (inputs, outputs), f"{name}.bias": (outputs,)}


def shapes(sizes: Sizes, levels: Iterable[str]) -> Shapes:
    width, edge, (first, second) = sizes.node_width, sizes.edge_width, sizes.q_widths
    level, encoded = Shapes(), sizes.backbone != Backbone.NONE
    if encoded:
        level |= _linear("encoder.nodes", NODE_FEATURES, width)
        level |= _linear("encoder.edges", EDGE_FEATURES, edge)
    for layer in range(sizes.layers if encoded else 0):
        level |= _linear(f"encoder.{layer}.edge", edge, width)
        level |= _linear(f"encoder.{layer}.update", width, width)
        if sizes.backbone == Backbone.SAGE:
            level |= {f"encoder.{layer}.{name}": (width, width) for name in ("send", "keep")}
        elif sizes.backbone == Backbone.GAT:
            level |= {f"encoder.{layer}.{name}": (width, 1) for name in ("ask", "answer")}
    level |= _linear("recovery.node", width, 1)
    level |= {"recovery.tail": (width, edge), "recovery.head": (width, edge)}
    level |= _linear("recovery.along", EDGE_FEATURES, edge) | _linear("recovery.edge", edge, 1)
    level |= {"q.adapter": (width, width), "q.importance": (1,)}
    level |= {"q.part": (width, first), "q.touched": (width, first)}
    level |= _linear("q.action", ACTION_FEATURES, first)
    level |= _linear("q.hidden", first, second) | _linear("q.value", second, 1)
    return {f"{kind}.{name}": shape for kind in levels for name, shape in level.items()}


def initial_weights(
    sizes: Sizes, generator: np.random.Generator, levels: Iterable[str]
) -> dict[str, Singles]:
    """Biases and adapters start at zero, and ς uniform."""
    weights = {}
    for name, shape in shapes(sizes, levels).items():
        spread = 0.0 if len(shape) == 1 or name.endswith("adapter") else shape[0] ** -0.5
        if name.endswith(("q.part", "q.touched", "q.value.weight")):
            spread /= 10  # or the many embedding inputs drown the few estimates at first
        weights[name] = generator.normal(0, spread, shape).astype(np.float32)
    return weights
