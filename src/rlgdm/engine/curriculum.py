"""What the families hand to training, which knows none of them."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags
from rlgdm.model.graph import Graph

from .state import Starter


class Regime(StrEnum):
    """Which problems a model learns from."""

    SIMPLE = "simple"  # only simple ones
    COMPOSED = "composed"  # simple ones for the encoders, and mostly multilevel ones for the heads
    DIRECT = "direct"  # only multilevel ones: the paper's RLG-DM-H


class Lesson(NamedTuple):
    """A solved simple problem, for Algorithm 1."""

    graphs: list[Graph]  # the solved plan, then a noisier one for each diffusion step
    chosen_nodes: Flags  # the recovery head's answers, for the first so many nodes
    chosen_edges: Flags


class Episode(NamedTuple):
    """A problem to search, for Algorithm 2, and the limit in seconds or in steps."""

    prepare: Callable[[], Starter]  # is sent to the worker that searches
    seconds: float | None = None
    steps: int | None = None


Teacher = Callable[[np.random.Generator, int], Lesson]  # given the number of diffusion steps


class Course(NamedTuple):
    """Level types that are learned together: each one's encoder, then their controller."""

    stage: str  # names the controller's stage, and seeds its random numbers
    teachers: Mapping[str, Teacher]
    episode: Callable[[np.random.Generator], Episode]
    tunes: bool = False  # whether it changes the Q-heads of a base's levels
    digest: str = ""  # of a user's own problems, which a resumed run must have too


Curriculum = Sequence[Course]
