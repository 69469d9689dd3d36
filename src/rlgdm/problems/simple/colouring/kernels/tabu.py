"""TabuCol: with a fixed number of colours, recolour clashing nodes until no edge clashes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlgdm.arrays import Ints
from rlgdm.problems.compiled import Rng, below, inlined, kernel

from .greedy import Adjacency, arcs, degree

# The usual tenure: a random number of moves below 10, and 0.6 for each clashing node.
TENURE_SPREAD, TENURE_PER_NODE = 10, 0.6
PALETTE, CLASHES, FEWEST, CLASHING, MOVES = range(5)  # places in `Trial.tally`


class Trial(NamedTuple):
    """A colouring under edit, in which edges may clash."""

    colours: Ints
    closest: Ints  # the colouring with the fewest clashes since loading
    around: NDArray[np.int32]  # [node, colour]: the neighbours that have the colour
    tabu: Ints  # [node, colour]: the move until which the node may not take it
    clashing: Ints  # the nodes with a clash come first
    place: Ints  # of each node in `clashing`, or -1
    tally: Ints


def blank_trial(nodes: int, colours: int) -> Trial:
    current, closest, clashing, place = np.zeros((4, nodes), np.int64)
    around, tabu = np.zeros((nodes, colours), np.int32), np.zeros((nodes, colours), np.int64)
    return Trial(current, closest, around, tabu, clashing, place, np.zeros(16, np.int64))


@inlined
def _relist(trial: Trial, node: int) -> None:
    clashes, place = trial.around[node, trial.colours[node]] > 0, trial.place[node]
    if clashes and place < 0:
        trial.place[node] = trial.tally[CLASHING]
        trial.clashing[trial.tally[CLASHING]] = node
        trial.tally[CLASHING] += 1
    elif not clashes and place >= 0:
        trial.tally[CLASHING] -= 1
        last = trial.clashing[place] = trial.clashing[trial.tally[CLASHING]]
        trial.place[last] = place
        trial.place[node] = -1


@inlined
def _keep_as_closest(trial: Trial) -> None:
    trial.tally[FEWEST] = trial.tally[CLASHES]
    for node in range(len(trial.colours)):
        trial.closest[node] = trial.colours[node]


@kernel
def load(graph: Adjacency, trial: Trial, colours: Ints, palette: int) -> None:
    """A node whose colour is outside the palette takes the one that clashes least."""
    trial.around[:] = 0
    trial.tabu[:] = 0
    trial.place[:] = -1
    trial.tally[:] = 0
    trial.tally[PALETTE] = palette
    for kept in (True, False):
        for node in range(len(colours)):
            colour = colours[node]
            if (0 <= colour < palette) != kept:
                continue
            if not kept:
                colour = 0
                for each in range(palette):
                    if trial.around[node, each] < trial.around[node, colour]:
                        colour = each
            trial.colours[node] = colour
            trial.tally[CLASHES] += trial.around[node, colour]
            for other in graph.targets[arcs(graph, node)]:
                trial.around[other, colour] += 1
    for node in range(len(colours)):
        _relist(trial, node)
    _keep_as_closest(trial)


@kernel
def recolour(graph: Adjacency, trial: Trial, node: int, colour: int, rng: Rng) -> None:
    """Make the move, and forbid its undoing for a while."""
    old, tally = trial.colours[node], trial.tally
    tally[CLASHES] += trial.around[node, colour] - trial.around[node, old]
    trial.colours[node] = colour
    for other in graph.targets[arcs(graph, node)]:
        trial.around[other, old] -= 1
        trial.around[other, colour] += 1
        if trial.colours[other] == old or trial.colours[other] == colour:
            _relist(trial, other)
    _relist(trial, node)
    tally[MOVES] += 1
    tenure = below(rng, TENURE_SPREAD) + int(TENURE_PER_NODE * tally[CLASHING])
    trial.tabu[node, old] = tally[MOVES] + tenure + 1
    if tally[CLASHES] < tally[FEWEST]:
        _keep_as_closest(trial)


@inlined
def _best_move(trial: Trial, rng: Rng) -> tuple[int, int]:
    """A tabu move counts only if it sets a record. With no move, the node is -1."""
    tally = trial.tally
    moves, record = tally[MOVES], tally[FEWEST] - tally[CLASHES]
    chosen, chosen_colour, least, ties = -1, 0, len(trial.colours), 0
    for node in trial.clashing[: tally[CLASHING]]:
        own, around = trial.colours[node], trial.around[node]
        now = around[own]
        for colour in range(tally[PALETTE]):
            rise = around[colour] - now
            if rise > least or colour == own:
                continue
            if trial.tabu[node, colour] <= moves or rise < record:
                ties = ties + 1 if rise == least else 1
                least = rise
                if below(rng, ties) == 0:
                    chosen, chosen_colour = node, colour
    return chosen, chosen_colour


@kernel
def tabu_search(graph: Adjacency, trial: Trial, work: int, rng: Rng) -> int:
    """Stops when no edge clashes. Returns the work that is left."""
    while work > 0 and trial.tally[CLASHES] > 0:
        work -= trial.tally[CLASHING] * trial.tally[PALETTE]
        node, colour = _best_move(trial, rng)
        if node < 0:
            trial.tally[MOVES] += 1
        else:
            recolour(graph, trial, node, colour, rng)
            work -= degree(graph, node)
    return work
