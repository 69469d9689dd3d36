"""Searching problems to gather the transitions that Algorithm 2 learns from."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Singles
from rlgdm.engine.clock import Clock
from rlgdm.engine.curriculum import Episode
from rlgdm.engine.search import search
from rlgdm.engine.state import Observation, Score, Seat
from rlgdm.model.forward import Summary
from rlgdm.model.graph import Situation, action_features
from rlgdm.model.model import Model

from .settings import Settings

KEPT_PARTS = 3  # a random few subproblems estimate the mean of Eq. 10 without bias
REWARD_SCALE = 0.005  # gaps below this share of the cost count in proportion, larger ones less


class Sight(NamedTuple):
    """An encoded state. The encoders are frozen, so it never goes stale."""

    stack: tuple[str, ...]
    summaries: list[Summary]
    features: Singles
    advice: int


class Step(NamedTuple):
    sight: Sight
    action: int
    before: Score
    after: Score
    share: float  # of the run


class Transition(NamedTuple):
    sight: Sight
    action: int
    reward: float  # summed over several steps
    discount: float  # on the value of `later`; 0 at the end of the run
    later: Sight


Experience = tuple[list[Transition], dict[str, float]]  # with figures for the curves


class Explorer:
    """An ε-greedy controller that keeps its steps. With no ε, it follows the rule."""

    def __init__(self, seat: Seat, epsilon: float | None, steps: list[Step]) -> None:
        self._model, self._generator = seat.model, seat.generator
        self._epsilon, self._steps = epsilon, steps

    def _thinned(self, summary: Summary) -> Summary:
        kept = np.resize(self._generator.permutation(len(summary.parts)), KEPT_PARTS)
        shares = np.full(KEPT_PARTS, 1 / KEPT_PARTS, np.float32)
        return Summary(summary.parts[kept], summary.touched, shares)

    def choose(self, observation: Observation, situation: Situation) -> int:
        levels = observation.levels()
        stack, summaries = tuple(level.type for level in levels), self._model.summarise(levels)
        features = action_features([action.traits for action in observation.actions], situation)
        self._sight = Sight(stack, [*map(self._thinned, summaries)], features, observation.advice)
        if self._epsilon is None:
            self._action = observation.advice
        elif self._generator.random() < self._epsilon:
            self._action = int(self._generator.integers(len(features)))
        else:
            self._action = int(self._model.values(stack, summaries, features).argmax())
        return self._action

    def update(self, before: Score, after: Score, share: float) -> None:
        self._steps.append(Step(self._sight, self._action, before, after, share))


def gap(score: Score, reference: Score, penalty: float) -> float:
    """Eq. 9's cost + λ·violation, as a share above the reference's."""
    excess = (score.cost - reference.cost) / (abs(reference.cost) or 1)
    return excess + penalty * (score.violation - reference.violation)


def transitions(steps: list[Step], reference: Score, settings: Settings) -> list[Transition]:
    """A step's reward is the fall in the best plan's gap, so a run's rewards sum to its result."""

    def badness(score: Score) -> float:
        return math.asinh(gap(score, reference, settings.penalty) / REWARD_SCALE) / 2

    rewards = [badness(step.before) - badness(step.after) for step in steps]
    found = []
    for first, step in enumerate(steps):
        end = min(first + settings.return_steps, len(steps))
        reward, discount = 0.0, 1.0
        for index in range(first, end):
            reward += discount * rewards[index]
            discount *= settings.discount ** (100 * steps[index].share)
        later = steps[min(end, len(steps) - 1)].sight
        found.append(
            Transition(step.sight, step.action, reward, discount * (end < len(steps)), later)
        )
    return found


def _search(episode: Episode, model: Model, epsilon: float | None, seed: int) -> list[Step]:
    steps: list[Step] = []
    start = episode.prepare()
    clock = Clock(episode.seconds, episode.steps)
    search(start, lambda seat: Explorer(seat, epsilon, steps), model, clock, 1, seed)
    return steps


def play(
    executor: Executor,
    episode: Episode,
    model: Model,
    epsilon: float,
    settings: Settings,
    seed: int,
) -> Callable[[], Experience]:
    """Start a search by the rule, which solves the problem, and an ε-greedy one.

    Returns a function that waits for both.
    """
    episode = episode._replace(seconds=episode.seconds and episode.seconds * settings.time_factor)
    runs = [executor.submit(_search, episode, model, each, seed) for each in (None, epsilon)]

    def experience() -> Experience:
        taught, explored = (run.result() for run in runs)
        if not taught or not explored:
            return [], {}
        reference = taught[-1].after
        found = [
            each for steps in (taught, explored) for each in transitions(steps, reference, settings)
        ]
        return found, {"gap_to_rule": gap(explored[-1].after, reference, settings.penalty)}

    return experience
