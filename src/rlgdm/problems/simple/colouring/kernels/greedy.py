"""Colourings and cliques that are built one node at a time."""

from typing import NamedTuple

from rlgdm.arrays import Flags, Indices, Ints
from rlgdm.problems.compiled import Rng, below, inlined, kernel, uniform


class Adjacency(NamedTuple):
    starts: Ints  # a node's neighbours are targets[starts[node] : starts[node + 1]]
    targets: Indices


@inlined
def arcs(graph: Adjacency, node: int) -> slice:
    return slice(graph.starts[node], graph.starts[node + 1])


@inlined
def degree(graph: Adjacency, node: int) -> int:
    return int(graph.starts[node + 1] - graph.starts[node])


@inlined
def _lowest_free(barred: Flags, node: int) -> int:
    colour = 0
    while barred[node, colour]:
        colour += 1
    return colour


@kernel
def dsatur(graph: Adjacency, colours: Ints, barred: Flags, urgency: Ints) -> None:
    """Colour next the node that sees the most colours, then that with most bare neighbours.

    `barred`, by node and colour, starts false.
    """
    count = len(colours)
    for node in range(count):
        urgency[node] = degree(graph, node)
    for _ in range(count):
        chosen, most = 0, -1
        for node in range(count):
            if urgency[node] > most:
                chosen, most = node, urgency[node]
        colour = colours[chosen] = _lowest_free(barred, chosen)
        urgency[chosen] = -1
        for other in graph.targets[arcs(graph, chosen)]:
            if urgency[other] >= 0:
                urgency[other] += -1 if barred[other, colour] else count - 1
                barred[other, colour] = True


@kernel
def first_fit(graph: Adjacency, order: Ints, colours: Ints, barred: Flags) -> None:
    """Give each node in `order` its lowest free colour. `barred` starts false."""
    for node in order:
        colour = colours[node] = _lowest_free(barred, node)
        for other in graph.targets[arcs(graph, node)]:
            barred[other, colour] = True


@inlined
def _next_member(graph: Adjacency, depth: Ints, last: int, size: int, rng: Rng) -> tuple[int, int]:
    """The candidate that is joined to most others, or -1, and the work of finding it."""
    chosen, most, work = -1, -1.0, 2 * degree(graph, last)
    for node in graph.targets[arcs(graph, last)]:
        if depth[node] == size:
            links = 0
            for other in graph.targets[arcs(graph, node)]:
                links += depth[other] == size
            work += degree(graph, node)
            merit = links + uniform(rng)
            if merit > most:
                chosen, most = node, merit
    return chosen, work


@kernel
def largest_clique(graph: Adjacency, depth: Ints, work: int, rng: Rng) -> int:
    """The size of the largest clique grown from random nodes. No colouring has fewer colours.

    `depth` counts the members that a node is joined to, for as long as it is joined to all.
    """
    largest = 1
    while work > 0:
        depth[:] = 0
        work -= len(depth)
        member, size = below(rng, len(depth)), 0
        while member >= 0:
            for node in graph.targets[arcs(graph, member)]:
                depth[node] += depth[node] == size
            size += 1
            member, spent = _next_member(graph, depth, member, size, rng)
            work -= spent
        largest = max(largest, size)
    return largest
