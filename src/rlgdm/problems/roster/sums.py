"""Compiling tallies to sums, and choosing those that each person's shortest path tracks."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints
from rlgdm.errors import InputError

from .kernels.costs import list_entries
from .kernels.layout import UNLESS_AFTER_WORK, Sums, Tracked
from .names import SATURDAY, SUNDAY, Set
from .rules import Rules, Tally

MOST_ENTRIES = 50_000_000
MOST_TRACKS, MOST_SPARES = 6, 26  # always followed, and taken up when broken
REACH, WEEKEND_REACH = 2, 1  # how many shifts a path may stray from its guide
FINEST = 8  # lanes for the longest shift, where minutes are rounded
NARROW_RANGE = 0.2  # of the longest shift: minutes that must end within it are not rounded
MOST_REACH, MOST_DAY_LANES = 750, 40_000  # of such minutes: in lanes, and in lanes × days
SLACK = 1e-12


class Sum(NamedTuple):
    people: Set
    days: Set
    shifts: Set
    unit: str


class Track(NamedTuple):
    sum: Sum
    amount: Ints  # for each shift
    grain: float
    error: tuple[float, float]  # the least and most of a shift's amount over its rounded amount
    top: int
    reach: int
    aim: float

    @property
    def band(self) -> int:
        return min(2 * self.reach, self.top) + 1


def typical_minutes(rules: Rules) -> float:
    return max(sum(rules.minutes) / (len(rules.minutes) - 1), 1.0)


class Counts:
    """Tallies of the same cells share a sum. A person's tracks fit in about `lanes` lanes."""

    def __init__(self, rules: Rules, allowed: Flags, lanes: int) -> None:
        self._rules, self._allowed = rules, allowed
        self._amounts = np.array([np.ones(len(rules.minutes), np.int64), rules.minutes])
        self._mask, self._amount = cache(self._uncached_mask), cache(self._uncached_amount)
        self._works = np.asarray(allowed.any(1))  # [person, shift]
        self._terms: dict[Sum, list[Tally]] = defaultdict(list)
        for tally in rules.tallies:
            if tally.under or tally.over:
                self._terms[Sum(tally.people, tally.days, tally.shifts, tally.unit)].append(tally)
        own: list[list[Sum]] = [[] for _ in allowed]
        for each in self._terms:
            if len(each.people) == 1 and (len(each.days) > 1 or each.unit == "weekends"):
                own[min(each.people)].append(each)
        self._tracks = [self._choose(person, sums, lanes) for person, sums in enumerate(own)]
        self._spares = [self._spare(person, sums) for person, sums in enumerate(own)]
        tracked = {track.sum: None for tracks in self._tracks for track in tracks}
        self._priced = [each for each in self._terms if each not in tracked]
        self._sums = [*self._priced, *tracked]
        self.terms = [term for each in self._sums for term in self._terms[each]]
        self._entries = self._list_entries()

    def _uncached_mask(self, members: Set, size: int) -> Flags:
        mask = np.zeros(size, np.bool_)
        mask[list(members)] = True
        return mask

    def _uncached_amount(self, person: int, shifts: Set, unit: str) -> tuple[Ints, int, int]:
        """What each shift adds, with the greatest of those and their common divisor."""
        amount = self._amounts[int(unit == "minutes")] * self._works[person]
        amount *= self._mask(shifts, len(amount))
        return amount, int(amount.max()), int(np.gcd.reduce(amount)) or 1

    def _track(self, person: int, summed: Sum, lanes: int, needed: bool = False) -> Track | None:
        """None if no line can push the sum out of its range, or it needs rounding and may not."""
        terms, days = self._terms[summed], self._rules.days
        amount, longest, step = self._amount(person, summed.shifts, summed.unit)
        most = longest * len(summed.days)
        if summed.unit == "weekends":
            most = longest * (days // 7 + 2)
        elif all(term.low <= 0 and term.high >= most for term in terms):
            return None
        high = min([most, *(term.high for term in terms if term.hard)])
        low = min(max(term.low for term in terms), high)
        stray = longest * (WEEKEND_REACH if summed.unit == "weekends" else REACH)
        exact = longest <= FINEST * step or high // step < lanes
        if not (exact or needed):
            return None
        # Rounding would hide a hard range that is hardly wider than its own error.
        room = high - max([0, *(term.low for term in terms if term.hard)])
        affordable = min(MOST_REACH, MOST_DAY_LANES // days) * step
        if not exact and room < NARROW_RANGE * longest and longest <= affordable:
            exact, stray = True, min(stray, affordable)
        grain, error = (step, (1.0, 1.0)) if exact else _rounding(tuple(amount.tolist()))
        top = int(high / error[0] // grain) + (not exact)
        aim = (low + high) / 2 if low or high == most else 0.9 * high
        return Track(summed, amount, grain, error, top, max(round(stray / grain), 1), aim)

    def _choose(self, person: int, sums: list[Sum], lanes: int) -> list[Track]:
        """Weekends cannot be priced, and prices cannot hold minutes in a narrow range."""

        def urgency(each: Sum) -> tuple[bool, bool, bool, int]:
            hard = any(term.hard for term in self._terms[each])
            whole = each.unit == "minutes" and len(each.days) == self._rules.days
            return each.unit == "weekends", whole and hard, hard, len(each.days)

        tracks: list[Track] = []
        for each in sorted(sums, key=urgency, reverse=True):
            needed = any(urgency(each)[:2]) and len(tracks) < 2
            used = math.prod(track.band for track in tracks)
            if needed or (2 * used <= lanes and len(tracks) < MOST_TRACKS):
                track = self._track(person, each, lanes // used, needed)
                if track and (needed or used * (track.top + 1) <= lanes):
                    tracks.append(track if needed else track._replace(reach=track.top))
        return tracks

    def _spare(self, person: int, sums: list[Sum]) -> list[Track]:
        taken = {track.sum for track in self._tracks[person]}
        hard = (s for s in sums if s not in taken and any(term.hard for term in self._terms[s]))
        tracks = (self._track(person, each, 0) for each in hard)
        return [*islice(filter(None, tracks), MOST_SPARES)]

    def _list_entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if sum(len(s.people) * len(s.days) * len(s.shifts) for s in self._priced) > MOST_ENTRIES:
            raise InputError(f"the rules' sums have more than the limit of {MOST_ENTRIES:,} terms")
        known: dict[Set, int] = {}
        rows = [
            [
                *(known.setdefault(members, len(known)) for members in each[:3]),
                each.unit == "minutes",
            ]
            for each in self._priced
        ]
        sets = np.array(rows, np.int64).reshape(-1, 4)
        members = np.array([member for each in known for member in each], np.int64)
        arguments = self._allowed, members, np.cumsum([0, *map(len, known)]), sets, self._amounts
        first = np.zeros(self._allowed.size + 1, np.uint32)
        list_entries(*arguments, first[1:], np.empty(0, np.uint32), np.empty(0, np.float32))
        first = first.cumsum(dtype=np.uint32)
        entries = np.empty(first[-1], np.uint32), np.empty(first[-1], np.float32)
        list_entries(*arguments, first.copy(), *entries)
        return first, *entries

    def sums(self, scaled: Callable[[float], float], penalty: float) -> Sums:
        typical = typical_minutes(self._rules)
        units = [typical if each.unit == "minutes" else 1.0 for each in self._sums]
        rows = []
        for each, unit in zip(self._sums, units, strict=True):
            for term in self._terms[each]:
                shift = unit ** (1 + term.squared)  # weights are scaled by what one shift costs
                weights = (
                    penalty if term.hard else scaled(w * shift) for w in (term.under, term.over)
                )
                rows.append(
                    [term.low, term.high, *(w / shift for w in weights), term.squared, term.hard]
                )
        low, high, under, over, squared, hard = np.array(rows, float).reshape(-1, 6).T.copy()
        first = np.cumsum([0, *(len(self._terms[each]) for each in self._sums)], dtype=np.uint32)
        costs = under, over, squared > 0, hard > 0
        return Sums(first, np.array(units), low, high, *costs, len(self._priced), *self._entries)

    def loosened(self, sums: Sums) -> Sums:
        """Such that no rounded total costs more than the true one, as a proof needs."""
        errors = [(1.0, 1.0)] * len(self._priced)
        errors += [track.error for tracks in self._tracks for track in tracks]
        least, most = np.reshape(errors, (-1, 2)).repeat(np.diff(sums.first_term), 0).T
        over = sums.over * least ** (1 + sums.squared)
        # A rounded total that is just on its limit must not miss it by a float's last digit.
        slack = SLACK * (least < most)
        low, high = sums.low / most * (1 - slack), sums.high / least * (1 + slack)
        return sums._replace(low=low, high=high, over=over)

    def tracked(self) -> Tracked:
        (staff, days, shifts), names = self._allowed.shape, self._rules.names
        known = [always + spare for always, spare in zip(self._tracks, self._spares, strict=True)]
        shape, index = (staff, max(map(len, known))), {s: i for i, s in enumerate(self._sums)}
        weekday = np.array([names.weekday(day) for day in range(days)])
        weekends = np.where(weekday == SUNDAY, UNLESS_AFTER_WORK, weekday == SATURDAY)
        weekends[0] = min(weekends[0], 1)
        tracked = Tracked(
            np.array([len(tracks) for tracks in self._tracks]),
            np.array([len(tracks) for tracks in known]),
            np.zeros(shape, np.int64),
            np.zeros((*shape, days), np.uint8),
            np.zeros((*shape, shifts), np.int64),
            np.zeros((*shape, shifts), np.int64),
            np.zeros(shape),
            np.zeros(shape, np.int64),
            np.zeros(shape, np.int64),
            np.zeros(shape),
        )
        for person, tracks in enumerate(known):
            for position, (summed, amount, grain, _, *band) in enumerate(tracks):
                counted = weekends if summed.unit == "weekends" else self._mask(summed.days, days)
                values = index[summed], counted, amount, np.rint(amount / grain), grain, *band
                for array, value in zip(tracked[2:], values, strict=True):
                    np.asarray(array)[person, position] = value
        return tracked


@lru_cache(maxsize=1024)
def _rounding(minutes: tuple[int, ...]) -> tuple[float, tuple[float, float]]:
    """The grain that rounds these shifts' lengths best, and the error of a `Track` with it."""
    amount = np.array([each for each in minutes if each])
    grains: Floats = amount.max() / np.linspace(FINEST / 2, FINEST, 81)
    rounded = grains[:, None] * np.rint(amount / grains[:, None])
    best = np.abs(amount - rounded).max(1).argmin()
    ratios = amount / np.maximum(rounded[best], 1e-9)
    return float(grains[best]), (float(ratios.min(initial=1)), float(ratios.max(initial=1)))
