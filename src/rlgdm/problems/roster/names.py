"""What the names in a ward's records stand for: sets of people, of shifts, and of days."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from rlgdm.errors import InputError
from rlgdm.problems.fields import WEEK_PARTS

from .data import Line, Ward

Set = frozenset[int]

OFF = 0  # shifts count from 1, and after the last comes a day of leave
SATURDAY, SUNDAY = 5, 6
FEW_DAYS = 3  # that a message lists one by one


def _shown(name: str) -> str:
    """Quoted if a stray space would not be seen."""
    return name if name == name.strip() else repr(name)


class _Selector:
    """Turns a list of names into the union of what they mean."""

    def __init__(self, meaning: Callable[[Any], Iterable[int]], default: Set) -> None:
        self._meaning, self.default = meaning, default
        self._groups: dict[Any, Set] = {}
        self._union = cache(self._uncached)

    def _uncached(self, names: tuple[Any, ...]) -> Set:
        found = (self._groups[n] if n in self._groups else self._meaning(n) for n in names)
        return frozenset[int]().union(*found)

    def define(self, field: str, groups: Mapping[str, Sequence[Any]], ids: Iterable[str]) -> None:
        if taken := [name for name in ids if name in groups]:
            raise InputError(f"{field} {taken[0]}: that name already has a meaning")
        for name, members in groups.items():
            try:
                self._groups[name] = self._uncached(tuple(members))
            except InputError as error:
                raise InputError(f"{field} {name}: {error}") from None

    def __call__(self, names: Sequence[Any] | None) -> Set:
        return self.default if names is None else self._union(tuple(names))


class Names:
    def __init__(self, ward: Ward) -> None:
        self._ward = ward
        self._people = {person.id: index for index, person in enumerate(ward.staff)}
        self._shifts = {shift.id: index for index, shift in enumerate(ward.shifts, 1)}
        self.staff, self.words = list(self._people), [None, *self._shifts]  # by number
        self._skills: dict[str, list[int]] = {}
        for index, person in enumerate(ward.staff):
            for skill in person.skills:
                self._skills.setdefault(skill, []).append(index)
        self.leave = len(ward.shifts) + 1
        self.work, self.off = frozenset(self._shifts.values()), frozenset({OFF, self.leave})
        self.any = self.work | self.off
        self.history = max(len(person.previous) for person in ward.staff)

        self.people = _Selector(self._people_named, frozenset(self._people.values()))
        self.steps = _Selector(self._shifts_named, self.work)
        self.days = _Selector(self._days_named, frozenset(range(-self.history, ward.days)))
        self.people.define("people_groups", ward.people_groups, [*self._people, *self._skills])
        self.steps.define("shift_groups", ward.shift_groups, [*self._shifts, "off"])
        self.days.define("date_groups", ward.date_groups, [])
        self.period = frozenset(range(ward.days))
        self.skilled = cache(self._skilled)

    def person(self, name: str) -> int:
        if name not in self._people:
            raise InputError(f"nobody has the id {_shown(name)}")
        return self._people[name]

    def _skilled(self, skill: str | None) -> Set:
        if skill is not None and skill not in self._skills:
            raise InputError(f"nobody has the skill {_shown(skill)}")
        return self.people.default if skill is None else frozenset(self._skills[skill])

    def _people_named(self, name: str) -> list[int]:
        if name in self._skills and name in self._people:
            raise InputError(f"{name} is both a person and a skill")
        if name not in self._skills and name not in self._people:
            raise InputError(f"no person, skill or group is called {_shown(name)}")
        return self._skills.get(name) or [self._people[name]]

    def _shifts_named(self, name: str) -> Iterable[int]:
        words = {"off": self.off, "work": self.work, "any": self.any, "leave": [self.leave]}
        if name in self._shifts:
            return [self._shifts[name]]
        if name.lower().startswith("not "):
            return self.any - self.steps([name[4:].strip()])
        if name.lower() not in words:
            raise InputError(f"no shift or group is called {_shown(name)}")
        return words[name.lower()]

    def shifts(self, names: Sequence[str] | None) -> Set:
        """Outside patterns, a day of leave is a day off like any other."""
        found = self.steps(names)
        if (OFF in found) != (self.leave in found):
            raise InputError('only a pattern can tell "leave" from "off"')
        return found - {self.leave} if self.leave in found else found

    def line(self, shifts: Line, days: int | None = None) -> list[int]:
        if days not in (None, len(shifts)):
            raise InputError(f"needs {days} entries, one a day (found {len(shifts)})")
        known = self._shifts | {None: OFF, "off": OFF, "Off": OFF, "OFF": OFF}
        try:
            return [known[shift] for shift in shifts]
        except KeyError as error:
            raise InputError(f"no shift has the id {_shown(error.args[0])}") from None

    def weekday(self, day: int) -> int:
        return (day + (self._ward.start.weekday() if self._ward.start else 0)) % 7

    def weekends_worked(self, line: Sequence[int]) -> int:
        worked = ((day, self.weekday(day)) for day, shift in enumerate(line) if shift)
        return len({day - weekday for day, weekday in worked if weekday >= SATURDAY})

    def date(self, day: int) -> str:
        start = self._ward.start
        return f"day {day}" if start is None else str(start + datetime.timedelta(day))

    def dates(self, days: Set) -> str:
        first, last = self.date(min(days)), self.date(max(days))
        if len(days) <= FEW_DAYS:
            return f"on {', '.join(map(self.date, sorted(days)))}"
        some = f"on {len(days)} days " * (len(days) <= max(days) - min(days))
        return f"{some}from {first} to {last}"

    def day(self, name: str | int) -> int:
        start, text = self._ward.start, str(name).strip()
        if start is None:
            if not re.fullmatch(r"-?\d{1,9}", text):
                raise InputError(f"{name} is no day's number or group; dates need the ward's start")
            day = int(text)
        else:
            try:
                day = (datetime.date.fromisoformat(text) - start).days
            except ValueError:
                raise InputError(f"{name} is no group, or date written as {start}") from None
        if not 0 <= day < self._ward.days:
            period = f"{self.date(0)} to {self.date(self._ward.days - 1)}"
            raise InputError(f"{self.date(day)} is outside the period, {period}")
        return day

    def _days_named(self, name: str | int) -> Iterable[int]:
        if part := WEEK_PARTS.get(str(name).lower()):
            return (day for day in self.days.default if self.weekday(day) in part)
        first, ranged, last = str(name).partition("..")
        days = range(self.day(first), self.day(last if ranged else first) + 1)
        if not days:
            raise InputError(f"{name} ends before it begins")
        return days

    def within(self, names: Sequence[str | int] | None) -> Set:
        """The named days, without those of the previous period."""
        return self.days(names) & self.period if self.history else self.days(names)
