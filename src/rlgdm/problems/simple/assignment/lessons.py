"""Solved assignments, for Algorithm 1."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from rlgdm.engine.curriculum import Lesson

from .generate import random_costs
from .graphs import assignment_graph


def assignment_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    """Noise moves agents to random tasks, wholly or in part, and ends with all of them moved.

    To recover: the nodes that get their first choice, and the pairs.
    """
    cost = random_costs(int(generator.integers(15, 61)), generator)
    solved, random = np.zeros((2, *cost.shape))
    solved[linear_sum_assignment(cost)] = 1
    random[linear_sum_assignment(generator.random(cost.shape))] = 1
    onset, fractional = generator.random((len(cost), 1)), generator.random() < 0.5
    graphs = []
    for noise in np.linspace(0, 1, steps + 1):
        moved = np.clip(2 * noise - onset, 0, 1) if fractional else onset < noise
        graphs.append(assignment_graph(cost, solved + moved * (random - solved)))
    pairs = graphs[0].edges[..., 0] > 0
    return Lesson(graphs, pairs[:, 0], pairs)
