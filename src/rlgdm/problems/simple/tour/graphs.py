"""What the tour encoder sees. Arrays only, so that any family can use it."""

import numpy as np

from rlgdm.arrays import Floats, Ints
from rlgdm.model.graph import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES, OVER_EDGES, Graph


def tour_graph(cost: Floats, successor: Ints) -> Graph:
    """`successor` is each node's next, or the node itself where a path ends.

    Costs are finite and may be asymmetric; the diagonal is ignored. Neighbours depend on the costs
    alone. Shifting or scaling all costs changes no feature.
    """
    count = len(cost)
    own = np.arange(count)
    rows = own[:, None]
    arcs = cost.astype(np.float64)
    if count > 1:
        arcs.flat[:: count + 1] = np.inf
    neighbours = arcs.argsort()[:, np.arange(NEIGHBOURS) % max(count - 1, 1)]
    near, back = arcs[rows, neighbours], arcs[neighbours, rows]
    least_out, least_in = near[:, 0], arcs.min(0)
    regret = near - least_out[:, None]
    # Where the near arcs all tie, the far ones set the scale.
    scale = regret.mean() or np.ptp(arcs[np.isfinite(arcs)]) or 1.0

    leaves = successor != own
    predecessor = own.copy()
    predecessor[successor[leaves]] = own[leaves]
    entered = predecessor != own
    follows, precedes = neighbours == successor[:, None], neighbours == predecessor[:, None]
    edges = np.empty((count, NEIGHBOURS, EDGE_FEATURES), np.float32)
    edges[..., 0] = np.maximum(follows, 0.5 * precedes) * (count > 1)
    edges[..., 1] = regret / scale
    edges[..., 2] = (near - least_in[neighbours]) / scale
    edges[..., 3] = (back - near) / scale
    np.tanh(edges[..., 1:], out=edges[..., 1:])

    nodes = np.empty((count, NODE_FEATURES), np.float32)
    nodes[:, :EDGE_FEATURES] = OVER_EDGES @ edges
    nodes[:, 0] *= NEIGHBOURS / 2
    nodes[:, 4] = leaves * 0.5 + entered * 0.5
    nodes[:, 5] = np.where(leaves, arcs[own, successor] - least_out, 0) / scale
    nodes[:, 6] = np.where(entered, arcs[predecessor, own] - least_in, 0) / scale
    nodes[:, 7] = (least_out - least_out.mean()) / scale
    nodes[:, 8] = regret[:, 1] / scale  # the first choice's lead
    nodes[:, 9] = np.bincount(neighbours[:, 0], minlength=count)[neighbours[:, 0]] - 1
    np.tanh(nodes[:, 5:], out=nodes[:, 5:])
    return Graph(nodes, neighbours, edges)
