"""Pretraining a level type of the user's own."""

from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from rlgdm.engine.clock import Burst, Clock
from rlgdm.engine.curriculum import Course, Episode, Lesson
from rlgdm.engine.state import Seat, Starter
from rlgdm.errors import InputError
from rlgdm.model.model import Model, ModelSource, model_from

from .drafts import WHOLE, Part
from .given import call
from .graphs import graph_for
from .level import AnyLevel, Level
from .stack import FAMILY, Stack

SOLVING_STEPS, EPISODE_STEPS = 12, 20
ELEMENTARY_SHARE = 0.15
# Far fewer than the shipped model's, since this search is plain Python.
DEFAULTS = {"lessons": 200, "pretrain_steps": 600, "episodes": 60}


def _example(kind: type[AnyLevel], generator: np.random.Generator, elementary: bool) -> Starter:
    level = call(f"{kind.__name__}.example", kind.example, Random(int(generator.integers(2**62))))
    return FAMILY.prepare(Stack({kind.type: level}), None, elementary)


def _solved(kind: type[AnyLevel], model: Model, generator: np.random.Generator) -> Part:
    state = _example(kind, generator, False)(Seat(0, 1, generator, model))
    clock, work = Clock(None, SOLVING_STEPS), state.natural_work
    for step in range(SOLVING_STEPS):
        burst = Burst(clock, step, work, work * SOLVING_STEPS, clock.progress(step))
        observation = state.observe(burst)
        state.apply(observation.actions[observation.advice], burst)
    part: Part = state.offer().plan.layers[0][WHOLE]
    return part


def lesson(
    kind: type[AnyLevel], model: Model, generator: np.random.Generator, steps: int
) -> Lesson:
    """Noise is the level's own moves, and ends at one for each item.

    To recover: the first feature of each node and edge, in the solved example.
    """
    part, random = _solved(kind, model, generator), Random(int(generator.integers(2**62)))
    graphs = [call(kind.type, graph_for, part)]
    for _ in range(steps):
        for _ in range(-(-len(part.level.items) // steps)):
            part = part._replace(decision=call(kind.type, part.level.move, part.decision, random))
        graphs.append(call(kind.type, graph_for, part))
        if not np.array_equal(graphs[-1].neighbours, graphs[0].neighbours):
            raise InputError(
                f"{kind.type}: a decision may change a graph's features, not its edges"
            )
    return Lesson(graphs, graphs[0].nodes[:, 0] > 0, graphs[0].edges[..., 0] > 0)


def _episode(kind: type[AnyLevel], generator: np.random.Generator) -> Episode:
    elementary = generator.random() < ELEMENTARY_SHARE
    return Episode(partial(_example, kind, generator, elementary), steps=EPISODE_STEPS)


def pretrain(
    kind: type[AnyLevel],
    folder: str | Path,
    *,
    base: ModelSource = None,
    **settings: Any,
) -> Model:
    """Train a new level type's encoder and Q-head, and save them with the base's levels.

    The base, by default the shipped model, stays as it is. `settings` are those of `rlgdm train`.
    """
    base = model_from(base)
    name = getattr(kind, "type", None)
    if not (isinstance(kind, type) and issubclass(kind, Level) and isinstance(name, str)):
        raise InputError(f"expected a subclass of Level with a `type` (found {kind!r:.60})")
    if not name.isidentifier() or name in base.levels:
        raise InputError(f"the type must be one word that the base model lacks (found {name!r})")
    try:
        from rlgdm.training.settings import Settings
        from rlgdm.training.train import train
    except ModuleNotFoundError as error:
        raise InputError(f"training needs PyTorch: pip install 'rlgdm[train]' ({error})") from None
    course = Course(
        f"{name} controller", {name: partial(lesson, kind, base)}, partial(_episode, kind)
    )
    return train([course], Path(folder), Settings.from_dict(DEFAULTS | settings), base=base)
