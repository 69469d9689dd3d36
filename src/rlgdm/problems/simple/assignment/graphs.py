"""What the assignment encoder sees. Arrays only, so that any family can use it."""

import numpy as np

from rlgdm.arrays import Floats, Ints, Singles
from rlgdm.model.graph import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES, OVER_EDGES, Graph


def _cheapest(reduced: Singles) -> Ints:
    """Each row's cheapest columns in order, repeated if it has too few."""
    # Floats from 0 sort as their bits do. With the column in the last bits, a plain sort
    # replaces a slower argsort, and settles ties alike on every machine.
    width = reduced.shape[1]
    mask = (1 << width.bit_length()) - 1
    keys = np.bitwise_and(reduced.view(np.int32), ~mask, order="C")
    keys |= np.arange(width, dtype=np.int32)
    keys.sort()
    return np.asarray(keys[:, np.arange(NEIGHBOURS) % width] & mask, np.int64)


def assignment_graph(cost: Floats, taken: Floats) -> Graph:
    """Nodes are the agents (rows), then the tasks. `taken` is from 0 to 1, and costs are finite.

    Neighbours depend on the costs alone. Shifting or scaling all costs changes no feature.
    """
    agents, tasks = cost.shape
    count, lowest = agents + tasks, cost.min()
    unit = ((cost - lowest) / (cost.max() - lowest or 1)).astype(np.float32)
    least = np.concatenate([unit.min(1), unit.min(0)])
    reduced = unit - least[:agents, None]
    reduced -= reduced.min(0)
    to_tasks, to_agents = _cheapest(reduced), _cheapest(reduced.T)
    neighbours = np.concatenate([to_tasks + agents, to_agents])
    cells = np.concatenate(
        [
            to_tasks + tasks * np.arange(agents)[:, None],
            to_agents * tasks + np.arange(tasks)[:, None],
        ]
    )

    near = unit.take(cells)
    regret = near - least[:, None]
    scale = regret.mean() + np.float32(1e-6)
    edges = np.empty((count, NEIGHBOURS, EDGE_FEATURES), np.float32)
    edges[..., 0] = taken.take(cells)
    edges[..., 1] = np.tanh(regret / scale)
    edges[..., 2] = np.tanh((near - least[neighbours]) / scale)
    edges[..., 3] = np.tanh(reduced.take(cells) / scale)

    paid, across, down = taken * unit, np.ones(tasks), np.ones(agents)
    load = np.concatenate([taken @ across, down @ taken])
    excess = np.concatenate([paid @ across, down @ paid]) - load * least
    nodes = np.empty((count, NODE_FEATURES), np.float32)
    nodes[:, :EDGE_FEATURES] = OVER_EDGES @ edges
    nodes[:, 0] *= NEIGHBOURS / 2
    nodes[:, 4] = np.arange(count) < agents
    nodes[:, 5] = np.tanh(load)
    nodes[:, 6] = np.tanh(excess / (scale * np.maximum(load, 1)))
    nodes[:, 7] = np.tanh((least - least.mean()) / scale)
    nodes[:, 8] = edges[:, 1, 3] - edges[:, 0, 3]  # the first choice's lead
    nodes[:, 9] = np.tanh(np.bincount(neighbours[:, 0], minlength=count)[neighbours[:, 0]] - 1)
    return Graph(nodes, neighbours, edges)
