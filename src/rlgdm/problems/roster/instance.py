"""A ward's set-up, which all threads share."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, cached_property
from itertools import pairwise
from statistics import median_low

import numpy as np

from rlgdm.arrays import Flags, Floats

from .automata import Patterns
from .data import RosterPlan
from .kernels.layout import Bytes, Tables
from .names import Set
from .rules import HARD, Rules
from .sums import Counts, typical_minutes

WIDEST_GAP = 40  # between one weight and the next, as the relaxation sees them
PENALTY = 20  # for a broken rule, over the greatest weight
SCALE_RANGE = 10, 50  # over the middle weight
TINY_WARD, TINY_LANES = 200, 2_000  # up to so many cells, a path can afford to track every sum
LANES = 32


def _weights(rules: Rules) -> list[float]:
    """What one shift can cost under each rule, from least to most."""
    found = {charge.weight for charge in rules.charges} | {abs(m.weight) for m in rules.motifs}
    typical = typical_minutes(rules)
    for tally in rules.tallies:
        shift = typical ** (1 + tally.squared) if tally.unit == "minutes" else 1
        found |= {tally.under * shift, tally.over * shift}
    return sorted(found - {0, HARD}) or [1.0]


def _narrowing(weights: list[float]) -> Callable[[float], float]:
    """Close the gaps between tiers of weights, and keep the ratios within each.

    Prices that must climb to 10⁹ would drown a weight of 1.
    """
    factors = [1.0]
    for lower, higher in pairwise(weights):
        factors.append(factors[-1] * min(WIDEST_GAP * lower / higher, 1))
    return cache(lambda weight: weight * factors[max(bisect_right(weights, abs(weight)) - 1, 0)])


class Instance:
    def __init__(self, rules: Rules, lanes: int | None = None) -> None:
        self.rules, self.staff, self.days = rules, len(rules.previous), rules.days
        self.shifts = len(rules.minutes)  # with the day off
        self._listed = cache(lambda members: np.array(list(members), np.int64))
        self.allowed = self._allowed()
        tiny = self.staff * self.days * self.shifts <= TINY_WARD
        self._patterns = Patterns(rules)
        self._counts = Counts(rules, self.allowed, lanes or (TINY_LANES if tiny else LANES))
        self._tracked = self._counts.tracked()
        self._letters = self._shared_letters()
        self.weights = _weights(rules)
        narrowed = _narrowing(self.weights)
        self.true = self._tables(lambda weight: weight)
        unchanged = narrowed(self.weights[-1]) == self.weights[-1]
        self.working = self.true if unchanged else self._tables(narrowed)
        self.terms = self._counts.terms  # the tally of each term of the sums
        self.scale = self._scale(narrowed(median_low(self.weights)))

    @cached_property
    def bounding(self) -> Tables:
        """No path costs more by these than its line does."""
        return self.true._replace(sums=self._counts.loosened(self.true.sums))

    @cached_property
    def hard_only(self) -> Tables:
        """Like `bounding`, with every weight at zero."""
        free = self._tables(lambda weight: 0.0)
        return free._replace(sums=self._counts.loosened(free.sums))

    def mended(self, lines: list[list[int]]) -> Bytes:
        """With each forbidden shift replaced, by a day off where that is allowed."""
        shifts = np.array(lines)
        kept = np.take_along_axis(self.allowed, shifts[..., None], 2)[..., 0]
        return np.where(kept, shifts, self.allowed.argmax(2)).astype(np.uint8)

    def plan_of(self, lines: Bytes) -> RosterPlan:
        names = self.rules.names
        shifts = np.array(names.words, object)[lines].tolist()
        return RosterPlan.model_construct(roster=dict(zip(names.staff, shifts, strict=True)))

    def _cells(self, days: Set, shifts: Set) -> tuple[np.ndarray | int, np.ndarray]:
        return min(days) if len(days) == 1 else self._listed(days)[:, None], self._listed(shifts)

    def _allowed(self) -> Flags:
        """A cell with a hard charge is forbidden."""
        allowed = np.ones((self.staff, self.days, self.shifts), np.bool_)
        for charge in self.rules.charges:
            if charge.weight == HARD:
                allowed[charge.person][self._cells(charge.days, charge.shifts)] = False
        # So is a shift that alone is over a cap, except where a pin leaves no other.
        capped = allowed.copy()
        sizes = {"shifts": [1] * self.shifts, "minutes": self.rules.minutes, "weekends": [0]}
        for tally in self.rules.tallies:
            if tally.hard and tally.high < max(amounts := sizes[tally.unit]):
                over = frozenset(shift for shift in tally.shifts if amounts[shift] > tally.high)
                for person in tally.people:
                    capped[person][self._cells(tally.days, over)] = False
        return np.where(capped.any(2, keepdims=True), capped, allowed)

    def _shared_letters(self) -> Bytes:
        letters = []
        for machine, lanes in zip(self._patterns.machines, self._tracked.lanes, strict=True):
            firsts: dict[object, int] = {}
            keys = zip(machine.letters.tolist(), *lanes.tolist(), strict=True)
            letters.append([firsts.setdefault(key, shift) for shift, key in enumerate(keys)])
        return np.array(letters, np.uint8)

    def _tables(self, scaled: Callable[[float], float]) -> Tables:
        cost: Floats = np.where(self.allowed, 0.0, math.inf)
        for charge in self.rules.charges:
            if charge.weight < HARD:
                cost[charge.person][self._cells(charge.days, charge.shifts)] += scaled(
                    charge.weight
                )
        penalty = PENALTY * scaled(self.weights[-1])
        automata, sums = self._patterns.automata(scaled), self._counts.sums(scaled, penalty)
        return Tables(cost, self._letters, automata, sums, self._tracked, float(penalty))

    def _scale(self, middle: float) -> float:
        """What a missing shift usually costs. Stiffness and hardness are shares of it.

        It stays near the middle weight, so that cover at 10⁹ does not drown the preferences.
        """
        sums = self.working.sums
        terms = slice(sums.first_term[sums.priced])
        units = np.repeat(sums.unit, np.diff(sums.first_term))[terms] ** (1 + sums.squared[terms])
        weights = np.maximum(sums.under, sums.over)[terms] * units
        shared = np.array([len(term.people) > 1 for term in self.terms[terms]], np.bool_)
        weights = weights[shared & ~sums.hard[terms]]
        least, most = (times * middle for times in SCALE_RANGE)
        return float(np.median(weights).clip(least, most) if len(weights) else least)
