"""A graph as arrays, with the first colouring and bound, which all threads share."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Self

import numpy as np

from rlgdm.arrays import Flags, Ints
from rlgdm.model.graph import NEIGHBOURS, Graph
from rlgdm.problems.compiled import Rng, seeded

from .data import Colouring
from .graphs import colouring_graph
from .kernels.greedy import Adjacency, dsatur, first_fit, largest_clique
from .kernels.tabu import PALETTE, Trial

SHOWN_JOINED = 5  # of a node's NEIGHBOURS; the rest are two steps away, and may share its colour
FIRST_CLIQUE_SWEEPS, FIRST_CLIQUE_WORK = 50, 1_000_000  # whichever is less


def by_size(colours: Ints) -> Ints:
    """The same classes, numbered from 0 without gaps, the largest first."""
    _, classes, sizes = np.unique(colours, return_inverse=True, return_counts=True)
    return np.asarray(np.argsort(-sizes, kind="stable").argsort()[classes])


class Instance:
    def __init__(self, nodes: Sequence[str], edges: Ints) -> None:
        self.nodes, count = nodes, len(nodes)
        arcs = np.sort(np.concatenate([edges @ (count, 1), edges @ (1, count)]))
        tails, heads = np.divmod(arcs[np.diff(arcs, prepend=-1) > 0], count)
        starts = np.searchsorted(tails, np.arange(count + 1))
        self.adjacency = Adjacency(starts, heads.astype(np.uint32))
        self.sweep_work = count + len(heads)
        # A greedy colouring has an edge between every two of its colours.
        self._most_colours = math.isqrt(len(heads)) + 2

        self.first = np.empty(count, np.int64)
        dsatur(self.adjacency, self.first, self._unbarred(), np.empty(count, np.int64))
        generator = np.random.default_rng(0)
        work = min(FIRST_CLIQUE_SWEEPS * self.sweep_work, FIRST_CLIQUE_WORK)
        # DSATUR is exact on graphs that two colours can colour.
        self.bound = max(self.clique(work, seeded(generator)), min(int(self.first.max()) + 1, 3))

        self.shown = self._step(np.arange(count).repeat(NEIGHBOURS).reshape(count, -1), generator)
        self.shown[:, SHOWN_JOINED:] = self._step(self.shown[:, SHOWN_JOINED:], generator)
        own = np.arange(count)[:, None]
        self._shown_joined = np.zeros(self.shown.shape, np.bool_)
        if len(arcs):
            wanted = own * count + self.shown
            self._shown_joined = arcs.take(arcs.searchsorted(wanted), mode="clip") == wanted

    @classmethod
    def of(cls, problem: Colouring) -> Self:
        index = {name: node for node, name in enumerate(problem.nodes)}
        ends = np.fromiter(map(index.__getitem__, chain.from_iterable(problem.edges)), np.int64)
        return cls(problem.nodes, ends.reshape(-1, 2))

    def _step(self, nodes: Ints, generator: np.random.Generator) -> Ints:
        """A random neighbour of each node, or the node itself if it has none."""
        starts, targets = self.adjacency
        degrees, reached = np.diff(starts)[nodes], nodes.copy()
        able = degrees > 0
        reached[able] = targets[starts[nodes[able]] + generator.integers(degrees[able])]
        return reached

    def _unbarred(self) -> Flags:
        return np.zeros((len(self.nodes), self._most_colours), np.bool_)

    def first_fit(self, order: Ints) -> Ints:
        colours = np.empty_like(order)
        first_fit(self.adjacency, order, colours, self._unbarred())
        return colours

    def clique(self, work: int, rng: Rng) -> int:
        return largest_clique(self.adjacency, np.empty(len(self.nodes), np.int64), work, rng)

    def graph(self, trial: Trial) -> Graph:
        colours = trial.colours
        clashes = self._shown_joined & (colours[self.shown] == colours[:, None])
        freedom = (trial.around[:, : trial.tally[PALETTE]] == 0).mean(1)
        return colouring_graph(self.shown, colours, clashes, freedom)
