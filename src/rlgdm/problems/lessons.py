"""What the families' lessons share."""

from typing import Any

import numpy as np

from rlgdm.engine.clock import Clock
from rlgdm.engine.controllers import Rule
from rlgdm.engine.search import search
from rlgdm.model.graph import LevelType
from rlgdm.model.model import Model
from rlgdm.model.weights import Sizes

from .family import Problem


def unlearned(generator: np.random.Generator) -> Model:
    """Only the levels that give priors, so that a new type does not change what is drawn next."""
    return Model.untrained(Sizes(), generator, [LevelType.LOCATION, LevelType.ROUTING])


def solved(problem: Problem, steps: int, generator: np.random.Generator) -> Any:
    """The plan of a short search by the rule."""
    start, seed = problem.family.prepare(problem, None, False), int(generator.integers(2**31))
    return search(start, Rule, unlearned(generator), Clock(None, steps), 1, seed).plan
