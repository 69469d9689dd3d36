"""The machines' lines in solved schedules, for a tour encoder that is trained on shops directly."""

import copy

import numpy as np

from rlgdm.engine.curriculum import Lesson
from rlgdm.problems.lessons import solved

from .check import slots_of
from .generate import plain
from .graphs import Patch
from .instance import Instance
from .rules import Rules
from .timetable import Timetable

SOLVING_STEPS = 3


def shop_tour_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    """Noise gives operations random successors."""
    jobs, machines, choices = map(int, generator.integers([8, 5, 1], [16, 11, 4]))
    shop = plain(jobs, machines, generator, choices=choices)
    instance = Instance(Rules(shop))
    slots = slots_of(instance.rules, solved(shop, SOLVING_STEPS, generator))
    patch, graphs = Patch(instance, Timetable(instance).mended(slots)), []
    onset, random = generator.random(instance.count), generator.choice(patch.tasks, instance.count)
    for noise in np.linspace(0, 1, steps + 1):
        noisy = copy.copy(patch)
        noisy.after = np.where(onset < noise, random, patch.after)
        graphs.append(noisy.stack(patch.critical[None])[1].graph)
    legs = graphs[0].edges[..., 0] == 1
    return Lesson(graphs, legs[:, 0], legs)
