"""Solved colourings, for Algorithm 1."""

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.curriculum import Lesson
from rlgdm.engine.state import Action
from rlgdm.model.graph import Kind, Traits

from .generate import random_edges
from .instance import Instance
from .kernels import tabu
from .state import ColouringState

SOLVING_WORK = 400_000
# Colours mean nothing alone, so full noise would leave no trace. This spares half of all pairs.
MOST_NOISE = 0.3


def colouring_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    """Noise recolours nodes. To recover: which nearby nodes share a colour."""
    size = int(generator.integers(40, 121))
    instance = Instance([""] * size, random_edges(size, generator))
    state = ColouringState(instance, None, False, generator)
    state.apply(Action(Traits(Kind.DENOISE)), Burst.untimed(SOLVING_WORK))
    solved = state.offer().plan
    palette = int(solved.max()) + 1
    trial, graphs = tabu.blank_trial(size, palette), []
    onset, random = generator.random(size), generator.integers(palette, size=size)
    for noise in np.linspace(0, MOST_NOISE, steps + 1):
        tabu.load(instance.adjacency, trial, np.where(onset < noise, random, solved), palette)
        graphs.append(instance.graph(trial))
    alike = graphs[0].edges[..., 0] > 0
    return Lesson(graphs, np.count_nonzero(alike, axis=1) > 0, alike)
