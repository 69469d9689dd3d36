"""A draft as the model sees it, and graphs from plain lists for a user's own level."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rlgdm.errors import InputError
from rlgdm.model.graph import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES, Graph, Level

from .drafts import Draft, Drafter, Part
from .given import Id, call

SHOWN_PARTS = 3  # of a level: a few subproblems estimate the mean of Eq. 10


def graph_of(
    nodes: Sequence[Sequence[float]], edges: Sequence[Mapping[int, Sequence[float]]] = ()
) -> Graph:
    """Up to 10 features for each node; and for each, up to 8 neighbours with up to 4 features.

    Features should be free of scale, and about 1 at most.
    """
    count = len(nodes)
    if any(len(row) > NODE_FEATURES for row in nodes) or len(edges) not in (0, count):
        raise InputError(f"each node has up to {NODE_FEATURES} features, and one dict of edges")
    table = np.zeros((count, NODE_FEATURES), np.float32)
    neighbours = np.repeat(np.arange(count), NEIGHBOURS).reshape(count, NEIGHBOURS)
    along = np.zeros((count, NEIGHBOURS, EDGE_FEATURES), np.float32)
    for node, row in enumerate(nodes):
        table[node, : len(row)] = row
    for node, near in enumerate(edges):
        for slot, (other, features) in enumerate(near.items()):
            if slot >= NEIGHBOURS or len(features) > EDGE_FEATURES or other not in range(count):
                raise InputError(
                    f"node {node} may have {NEIGHBOURS} edges, each with up to {EDGE_FEATURES} "
                    f"features, to nodes 0 to {count - 1}"
                )
            neighbours[node, slot], along[node, slot, : len(features)] = other, features
    return Graph(table, neighbours, along)


class Reach(NamedTuple):
    """What an action touches: some levels, and in them perhaps only some subproblems."""

    depths: range
    keys: tuple[Id, ...] = ()


def graph_for(part: Part) -> Graph:
    graph = part.level.graph(part.decision)
    if not isinstance(graph, Graph) or not len(graph.nodes):
        raise InputError("`graph` must return what `graph_of` does, with at least one node")
    if not (np.isfinite(graph.nodes).all() and np.isfinite(graph.edges).all()):
        raise InputError("its graph has a feature that is not a finite number")
    return graph


def levels_of(drafter: Drafter, draft: Draft, reaches: Sequence[Reach]) -> list[Level]:
    """Each level's graph joins a few of its subproblems, and first those that actions name."""
    levels: list[Level] = []
    above: dict[Id, int] = {}
    for depth, layer in enumerate(draft.layers):
        named = [key for reach in reaches if depth in reach.depths for key in reach.keys]
        keys = [key for key in dict.fromkeys([*named, *layer]) if layer[key].level.items]
        if not keys:
            continue
        kind = layer[keys[0]].level.type
        keys = [key for key in keys if layer[key].level.type == kind][:SHOWN_PARTS]
        graphs = [call(drafter.place(depth, key), graph_for, layer[key]) for key in keys]
        sizes = [len(graph.nodes) for graph in graphs]
        starts = np.cumsum([0, *sizes[:-1]]).tolist()
        joined = Graph(
            np.concatenate([graph.nodes for graph in graphs]),
            np.concatenate([g.neighbours + start for g, start in zip(graphs, starts, strict=True)]),
            np.concatenate([graph.edges for graph in graphs]),
        )
        parts = np.repeat(np.eye(len(keys), dtype=np.float32), sizes, axis=1)
        marks = [
            [depth in depths and (not only or key in only) for key in keys]
            for depths, only in reaches
        ]
        # A node's parent is its group's node above, or else its own.
        parents, nodes = np.zeros(sum(sizes), np.int64), {}
        for key, start, size in zip(keys, starts, sizes, strict=True):
            for node, name in enumerate(layer[key].level.nodes(layer[key].decision)[:size], start):
                parents[node], nodes[name] = above.get(key, above.get(name, 0)), node
        touched = np.array(marks, np.float32) @ parts
        levels.append(Level(kind, joined, parts, touched, parents if levels else None))
        above = nodes
    return levels
