"""The four ways to choose among a step's actions."""

import math
from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum
from typing import Protocol

import numpy as np

from rlgdm.model.forward import Summary
from rlgdm.model.graph import Kind, Situation, action_features

from .state import Observation, Score, Seat


class Controller(Protocol):
    def choose(self, observation: Observation, situation: Situation) -> int: ...

    def update(self, before: Score, after: Score, share: float) -> None:
        """Hear how the best plan changed, and what share of the run that took."""


class Rule:
    """The family's own hand-written policy."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat

    def choose(self, observation: Observation, situation: Situation) -> int:
        return observation.advice

    def update(self, before: Score, after: Score, share: float) -> None:
        pass


class Learned(Rule):
    """The action with the greatest Q_joint.

    In a hurry, the heads read the last encoding, in which each kind of action stands for its like.
    An elementary edit is known only by the nodes that it touches, so it is always encoded.
    """

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._stack: list[str] = []
        self._summaries: list[Summary] = []
        self._rows: dict[Kind, int] = {}

    def _encoded(self, observation: Observation) -> list[Summary]:
        kinds = [action.traits.kind for action in observation.actions]
        if observation.hurried and Kind.EDIT not in kinds and self._rows.keys() >= set(kinds):
            rows = [self._rows[kind] for kind in kinds]
            return [each._replace(touched=each.touched[rows]) for each in self._summaries]
        levels = observation.levels()
        self._stack = [level.type for level in levels]
        self._summaries = self.seat.model.summarise(levels)
        self._rows = {kind: kinds.index(kind) for kind in kinds}
        return self._summaries

    def choose(self, observation: Observation, situation: Situation) -> int:
        features = action_features([action.traits for action in observation.actions], situation)
        summaries = self._encoded(observation)
        return int(self.seat.model.values(self._stack, summaries, features).argmax())


class Random(Rule):
    def choose(self, observation: Observation, situation: Situation) -> int:
        return int(self.seat.generator.integers(len(observation.actions)))


class Bandit(Rule):
    """Discounted UCB over kinds of action at each level; within one, the best estimate."""

    MEMORY = 0.97  # what works changes as the noise falls
    CURIOSITY = 0.3

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._pulls: dict[tuple[int, float], float] = defaultdict(float)
        self._wins: dict[tuple[int, float], float] = defaultdict(float)
        self._arm = (0, 0.0)

    def _bound(self, arm: tuple[int, float]) -> float:
        pulls, total = self._pulls[arm] + 1e-9, sum(self._pulls.values())
        return self._wins[arm] / pulls + self.CURIOSITY * math.sqrt(math.log(2 + total) / pulls)

    def choose(self, observation: Observation, situation: Situation) -> int:
        traits = [action.traits for action in observation.actions]
        arms = [(int(each.kind), each.depth) for each in traits]
        self._arm = max(dict.fromkeys(arms), key=self._bound)
        worth = [each.promise or each.gain for each in traits]
        return int(np.where([arm == self._arm for arm in arms], worth, -np.inf).argmax())

    def update(self, before: Score, after: Score, share: float) -> None:
        for arm in self._pulls:
            self._pulls[arm] *= self.MEMORY
            self._wins[arm] *= self.MEMORY
        self._pulls[self._arm] += 1
        self._wins[self._arm] += after < before


class ControllerName(StrEnum):
    LEARNED = "learned"
    RULE = "rule"
    BANDIT = "bandit"
    RANDOM = "random"


CONTROLLERS: dict[str, Callable[[Seat], Controller]] = {
    ControllerName.LEARNED: Learned,
    ControllerName.RULE: Rule,
    ControllerName.BANDIT: Bandit,
    ControllerName.RANDOM: Random,
}
