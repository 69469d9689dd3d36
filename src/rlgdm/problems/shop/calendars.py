"""When machines and pools are open."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from rlgdm.errors import InputError
from rlgdm.problems.fields import DAY_MINUTES, WEEK_PARTS, minute_of_day

from .data import Calendar, Resource, Shop
from .times import SLACK, Times

Span = tuple[float, float]
WEEK_SECONDS = 7 * 86_400
MOST_WEEKS = 1_044  # 20 years either side of the start, outside which no shift is worked


def _gaps(spans: Iterable[Span]) -> list[Span]:
    """All the time that no span covers."""
    gaps, covered = [], -math.inf
    for start, end in [*sorted(spans), (math.inf, math.inf)]:
        if start > covered + SLACK:
            gaps.append((covered, start))
        covered = max(covered, end)
    return gaps


class Hours:
    """The windows in which something is open, in order."""

    def __init__(self, windows: list[Span]) -> None:
        self.opens, self.closes = [start for start, _ in windows], [end for _, end in windows]
        self._before = [0.0, *accumulate(end - start for start, end in windows)]

    def worked(self, start: float, end: float) -> float:
        first, last = bisect_right(self.closes, start), bisect_left(self.opens, end) - 1
        if first >= last:
            inside = first == last and min(end, self.closes[last]) - max(start, self.opens[last])
            return max(inside, 0.0)
        opening = self.closes[first] - max(start, self.opens[first])
        between = self._before[last] - self._before[first + 1]
        return opening + between + min(end, self.closes[last]) - self.opens[last]

    def earliest_end(self, ready: float, duration: float, pausable: bool) -> float:
        """Infinite where the work does not fit."""
        if not duration:
            return ready
        for window in range(bisect_right(self.closes, ready), len(self.opens)):
            start = max(ready, self.opens[window])
            if start + duration <= self.closes[window] + SLACK:
                return start + duration
            duration -= (self.closes[window] - start) * pausable
        return math.inf


class Diary(NamedTuple):
    """What one machine or pool follows."""

    weekly: tuple[Span, ...]  # in seconds from Monday's midnight
    open: tuple[Span, ...]
    closed: tuple[Span, ...]


Diaries = frozenset[Diary]  # all of which must be open


def _weekly(calendar: Calendar) -> Iterator[Span]:
    for shift in calendar.shifts:
        start = minute_of_day(shift.start)
        length = (minute_of_day(shift.end) - start) % DAY_MINUTES or DAY_MINUTES
        for day in {day for name in shift.days for day in WEEK_PARTS[name]}:
            yield 60 * (day * DAY_MINUTES + start), 60 * (day * DAY_MINUTES + start + length)


class Calendars:
    def __init__(self, shop: Shop, times: Times) -> None:
        self._times, self.week = times, WEEK_SECONDS / times.unit_seconds
        self.last_shift = MOST_WEEKS * self.week
        self._diaries = {
            each.id: Diary(
                tuple(_weekly(each)),
                tuple(times.span(span, f"calendars {each.id}, open") for span in each.open),
                tuple(times.span(span, f"calendars {each.id}, closed") for span in each.closed),
            )
            for each in shop.calendars
        }
        self.machines = [self._diaries_of("machines", each) for each in shop.machines]
        self.pools = [self._diaries_of("pools", each) for each in shop.pools]
        self.used = Diaries().union(*self.machines, *self.pools)
        self.repeat = any(diary.weekly for diary in self.used)
        self._hours: dict[tuple[Diaries, int, int], Hours] = {}

    def _diaries_of(self, kind: str, resource: Resource) -> Diaries:
        place, diary = f"{kind} {resource.id}", Diary((), (), ())
        if resource.calendar is not None:
            if resource.calendar not in self._diaries:
                raise InputError(f"{place}: there is no calendar {resource.calendar}")
            diary = self._diaries[resource.calendar]
        own = tuple(self._times.span(span, f"{place}, closed") for span in resource.closed)
        diary = diary._replace(closed=diary.closed + own)
        return frozenset([diary] if any(diary) else [])

    def edges(self) -> Iterator[float]:
        """Times from which every opening and closing is a whole number of weeks."""
        offset, unit = self._times.into_week, self._times.unit_seconds
        for diary in self.used:
            yield from (time for span in (*diary.open, *diary.closed) for time in span)
            yield from ((time - offset) / unit for span in diary.weekly for time in span)
        if self.repeat:
            yield self.week

    def of(self, machine: int, pools: Iterable[int]) -> Diaries:
        return self.machines[machine].union(*(self.pools[pool] for pool in pools))

    def _breaks(self, diary: Diary, weeks: range) -> list[Span]:
        offset, unit = self._times.into_week, self._times.unit_seconds
        mondays = [week * WEEK_SECONDS - offset for week in weeks]
        shifts = [
            ((monday + start) / unit, (monday + end) / unit)
            for start, end in diary.weekly
            for monday in mondays
        ]
        return [
            *(_gaps([*shifts, *diary.open]) if diary.weekly or diary.open else []),
            *diary.closed,
        ]

    def hours(self, diaries: Diaries, since: float, until: float) -> Hours:
        """True from `since` to `until` at least. Shifts stop some time afterwards."""
        # Powers of two, so that few different spans are ever spelt out.
        before, after = (
            min(2 ** int(max(time / self.week, 0) + 1).bit_length(), MOST_WEEKS + 1)
            for time in (-since, until)
        )
        if (key := (diaries, before, after)) not in self._hours:
            weeks, dawn = range(-before, after + 1), (-math.inf, -2 * self._times.latest)
            breaks = [span for diary in diaries for span in self._breaks(diary, weeks)]
            self._hours[key] = Hours(_gaps([dawn, *breaks]))
        return self._hours[key]

    def earliest_end(
        self, diaries: Diaries, ready: float, duration: float, pausable: bool
    ) -> float:
        """Infinite where the work never fits."""
        for until in (ready + self.week, ready + 30 * self.week, self.last_shift):
            end = self.hours(diaries, ready, until).earliest_end(ready, duration, pausable)
            if end <= until:
                break
        return end
