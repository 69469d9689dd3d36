"""What the colouring encoder sees. Arrays only, so that any family can use it."""

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints
from rlgdm.model.graph import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES, OVER_EDGES, Graph


def colouring_graph(neighbours: Ints, colours: Ints, clashes: Flags, freedom: Floats) -> Graph:
    """`freedom` is the share of colours that each node could take without a clash.

    Colours are only compared, so any integers do. A node pads its `neighbours` with itself.
    """
    count = len(colours)
    real = neighbours != np.arange(count)[:, None]
    edges = np.empty((count, NEIGHBOURS, EDGE_FEATURES), np.float32)
    edges[..., 0] = (colours[neighbours] == colours[:, None]) & real
    edges[..., 1] = clashes & real
    edges[..., 2] = freedom[neighbours]
    edges[..., 3] = real
    means = OVER_EDGES @ edges

    _, classes, sizes = np.unique(colours, return_inverse=True, return_counts=True)
    relative = freedom / (freedom.mean() + 1e-9)
    nodes = np.empty((count, NODE_FEATURES), np.float32)
    nodes[:, :EDGE_FEATURES] = means
    nodes[:, 4] = means[:, 1] > 0
    nodes[:, 5] = freedom
    nodes[:, 6] = freedom == 0
    nodes[:, 7] = np.tanh(relative - 1)
    nodes[:, 8] = np.tanh(sizes[classes] * len(sizes) / count - 1)
    nodes[:, 9] = np.tanh(np.bincount(neighbours.ravel(), minlength=count) / NEIGHBOURS - 1)
    return Graph(nodes, neighbours, edges)
