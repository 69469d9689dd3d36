"""What the engine asks of a family's search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from rlgdm.model.graph import Level, Traits
from rlgdm.model.model import Model
from rlgdm.records import Record

from .clock import Burst


class Score(NamedTuple):
    """Orders plans: any feasible one comes before any other."""

    violation: float  # free of scale; 0 when feasible
    cost: float

    def meets(self, bound: float) -> bool:
        return not self.violation and self.cost <= bound + EQUAL * abs(self.cost)


class Scored(Protocol):
    @property
    def score(self) -> Score: ...


EQUAL = 1e-12  # relative: a cost and a bound that differ by rounding alone


def better[Candidate: Scored](one: Candidate, other: Candidate) -> Candidate:
    """The first, in a tie."""
    return other if other.score < one.score else one


class Action(NamedTuple):
    traits: Traits
    move: Any = None  # the family's own account of what to do


class Observation(NamedTuple):
    actions: list[Action]
    levels: Callable[[], list[Level]]  # built only for a controller that looks at them
    advice: int  # the action that the family's hand-written rule would take
    settled: bool = True  # whether the search has a candidate to stay with
    hurried: bool = False  # set by the engine, while deciding has had more than its share of time


class Offer(NamedTuple):
    """What one thread shows the others. Nothing in it may change afterwards."""

    score: Score
    plan: Any  # the best so far, in the family's own form
    news: Any = None  # whatever else is worth sharing, such as a pool or prices
    proven: bool = False  # whether the plan is known to be optimal
    bound: float | None = None  # a cost that no feasible plan is below
    reasons: tuple[str, ...] = ()  # proofs that no plan exists
    others: Callable[[], list[Record]] = list  # the runners-up, asked for once the search is over


class State(Protocol):
    """One thread's search. It may hold a pool or a relaxation, but always has a plan to offer."""

    @property
    def natural_work(self) -> int:
        """The least work that makes a useful burst, and a burst's work under a step limit."""

    def observe(self, burst: Burst) -> Observation: ...

    def apply(self, action: Action, burst: Burst) -> None:
        """Make the edit, then denoise."""

    def offer(self) -> Offer: ...

    def adopt(self, offers: Sequence[Offer]) -> None:
        """Take what is useful from the other threads."""

    def repair(self) -> Any:
        """The best plan, with any violation mended if that is possible, in the user's ids."""


@dataclass(frozen=True)
class Seat:
    """What a state is given for its thread."""

    index: int
    threads: int
    generator: np.random.Generator
    model: Model  # for priors


Starter = Callable[[Seat], State]
