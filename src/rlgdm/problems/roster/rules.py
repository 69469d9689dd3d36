"""The three forms that every rule of a ward comes down to. A weight of HARD makes a rule hard."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from .names import Names, Set

HARD = math.inf


class Charge(NamedTuple):
    """A cost for each of some days on which a person has one of some shifts."""

    label: str
    account: str
    person: int
    days: Set
    shifts: Set
    weight: float


class Motif(NamedTuple):
    """A cost for each time that a sequence ends within the period."""

    label: str
    people: Set
    steps: tuple[Set, ...]
    weight: float = HARD
    starts: Set | None = None  # the days on which it may begin; by default, any


class Tally(NamedTuple):
    """A cost for each unit by which one sum falls outside its range."""

    label: str
    account: str
    people: Set
    days: Set
    shifts: Set
    low: float
    high: float
    under: float = HARD
    over: float = HARD
    unit: str = "shifts"
    squared: bool = False

    @property
    def hard(self) -> bool:
        return self.under == HARD


@dataclass
class Rules:
    names: Names
    days: int
    minutes: list[int]  # of each shift, after 0 for a day off
    previous: list[list[int]]  # each person's last days before the period
    leave: list[set[int]]  # each person's days
    frozen: int = 0  # the first day that may change
    charges: list[Charge] = field(default_factory=list)
    motifs: list[Motif] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)

    def excused_length(self, person: int, day: int) -> float:
        """From what length a hard sequence that ends on this day is not held against a roster.

        It cannot be mended if it ends in the frozen past, or begins there and runs into leave.
        """
        if day < self.frozen:
            return 0
        return day - self.frozen + 2 if self.frozen and day in self.leave[person] else math.inf
