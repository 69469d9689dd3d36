"""A ward's rostering problem and its roster, in the user's own ids and units."""

import datetime
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from rlgdm.problems.family import Problem
from rlgdm.problems.fields import (
    DAY_MINUTES,
    ClockTime,
    Date,
    Day,
    Days,
    Minutes,
    Names,
    SomeNames,
    Whole,
    minute_of_day,
)
from rlgdm.records import Amount, Id, Record, require_unique

MOST_DAYS, MOST_STAFF, MOST_SHIFTS = 732, 2_000, 100
MOST_CHOICES = 10_000_000  # staff × days × shifts
LONGEST_PATTERN = 31

Line = list[Id | None]  # a shift for each day, or None for a day off
Steps = Annotated[list[SomeNames], Field(max_length=LONGEST_PATTERN)]


def _require_order(record: Record, *names: str) -> None:
    given = [(name, value) for name in names if (value := getattr(record, name)) is not None]
    for (lesser, low), (greater, high) in pairwise(given):
        if low > high:
            raise ValueError(f"{lesser} ({low}) is above {greater} ({high})")


class Shift(Record):
    id: Id
    start: ClockTime | None = None
    end: ClockTime | None = None  # on the next day, unless it is after the start
    minutes: Minutes | None = None  # that count as worked; by default, from start to end
    not_followed_by: Names = Field(default_factory=list)
    pay_factor: Amount = 1

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if (self.start is None) != (self.end is None):
            raise ValueError("give both start and end, or neither")
        if self.start is None and self.minutes is None:
            raise ValueError("give start and end, or minutes")
        if self.worked > 7 * DAY_MINUTES:
            raise ValueError("a shift counts for at most a week of minutes")
        if self.id.lower() == "off":
            raise ValueError('"off" means a day off, and cannot be a shift\'s id')
        return self

    @property
    def span(self) -> tuple[int, int] | None:
        """Its start and end, in minutes from the midnight before it starts."""
        if self.start is None or self.end is None:
            return None
        start, end = minute_of_day(self.start), minute_of_day(self.end)
        return start, end + DAY_MINUTES * (end <= start)

    @property
    def worked(self) -> int:
        start, end = self.span or (0, 0)
        return end - start if self.minutes is None else self.minutes


class Person(Record):
    id: Id
    skills: Names = Field(default_factory=list)
    shifts: Names | None = None  # those that they may work; by default, all
    max_shifts: dict[Id, Whole] = Field(default_factory=dict)
    min_minutes: Minutes | None = None
    max_minutes: Minutes | None = None
    contract_minutes: Minutes | None = None
    hourly_pay: Amount = 0
    overtime_pay: Amount = 0  # extra, for each hour beyond the contract
    min_run: Whole | None = None
    max_run: Whole | None = None
    min_days_off: Whole | None = None
    max_weekends: Whole | None = None
    previous: Annotated[Line, Field(max_length=MOST_DAYS)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _overtime_has_a_start(self) -> Self:
        if self.overtime_pay and self.contract_minutes is None:
            raise ValueError("overtime_pay needs contract_minutes")
        return self


class Cover(Record):
    """How many people are needed on each of the dates."""

    shift: SomeNames
    dates: Days | None = None
    skill: Id | None = None
    minimum: Whole | None = None
    preferred: Whole | None = None
    maximum: Whole | None = None
    under_weight: Amount = 100
    over_weight: Amount = 1

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if self.minimum is self.preferred is self.maximum is None:
            raise ValueError("give a minimum, a preferred number or a maximum")
        _require_order(self, "minimum", "preferred", "maximum")
        return self


class Leave(Record):
    person: Id
    dates: Days
    minutes: Minutes = 0  # credited to the person's contract for each day


class Request(Record):
    person: Id
    dates: Days
    shift: SomeNames = Field(default_factory=lambda: ["off"])
    wanted: bool = True
    weight: Amount = 1  # for each date on which it is not met


class Pin(Record):
    person: Id
    dates: Days
    shift: SomeNames


class Pattern(Record):
    """A sequence that is forbidden or, with a weight, discouraged or preferred.

    With `then`, the sequence is forbidden or discouraged only where that does not follow.
    """

    id: Id | None = None
    sequence: Annotated[Steps, Field(min_length=1)]
    then: Steps = Field(default_factory=list)
    people: Names | None = None
    dates: Days | None = None  # on which the sequence begins
    weight: Amount | None = None
    prefer: bool = False

    @model_validator(mode="after")
    def _preference_has_a_weight(self) -> Self:
        if self.prefer and (self.weight is None or self.then):
            raise ValueError('"prefer" needs a weight, and takes no "then"')
        return self


class Count(Record):
    """Limits on a sum over people × dates × shifts. Without a weight, they are hard."""

    id: Id | None = None
    people: Names | None = None
    dates: Days | None = None
    shifts: Names | None = None
    unit: Literal["shifts", "minutes", "weekends"] = "shifts"
    together: bool = False  # one sum for all the people, in place of one for each
    per: Literal["period", "week", "day"] = "period"
    window: Annotated[Whole, Field(ge=1, le=MOST_DAYS)] | None = None  # any so many days in a row
    minimum: Minutes | None = None
    maximum: Minutes | None = None
    target: Minutes | None = None
    weight: Amount | None = None
    squared: bool = False

    @model_validator(mode="before")
    @classmethod
    def _hours_need_their_unit(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("unit") != "minutes":
            for limit in map(data.get, ("minimum", "maximum", "target")):
                if (
                    isinstance(limit, str | datetime.timedelta)
                    and not str(limit).strip().isdecimal()
                ):
                    raise ValueError(f'a limit of {limit} needs "unit": "minutes"')
        return data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.target is None) == (self.minimum is self.maximum is None):
            raise ValueError("give a minimum, a maximum or both, or else a target")
        _require_order(self, "minimum", "maximum")
        if self.window and self.per != "period":
            raise ValueError('give "per" or "window", not both')
        if self.squared and self.weight is None:
            raise ValueError('"squared" needs a weight')
        narrowed = self.together or self.window or self.per != "period"
        if self.unit == "weekends" and (narrowed or (self.dates, self.shifts) != (None, None)):
            raise ValueError("weekends are counted for each person, over all dates and shifts")
        return self


class FairShare(Record):
    """Some shifts or dates, to be shared out in proportion to contracts."""

    id: Id | None = None
    people: Names | None = None
    dates: Days | None = None
    shifts: Names | None = None
    total: Whole | None = None  # by default, what the cover asks for
    weight: Amount = 1


class RosterPlan(Record):
    roster: dict[Id, Line] = Field(default_factory=dict)

    def describe(self) -> list[str]:
        """A summary, then a line for each person."""
        worked = [shift for line in self.roster.values() for shift in line if shift]
        cell, margin = (max(map(len, names), default=1) for names in (worked, self.roster))
        lines = [
            f"{name:{margin}}  {' '.join((shift or '.').ljust(cell) for shift in line)}".rstrip()
            for name, line in self.roster.items()
        ]
        return [f"{len(worked)} shifts for {len(self.roster)} people", *lines]


class Ward(Problem):
    kind: ClassVar[str] = "roster"

    start: Date | None = None  # without it, days are numbered from 0, a Monday
    days: Annotated[Whole, Field(ge=1, le=MOST_DAYS)]
    shifts: Annotated[list[Shift], Field(min_length=1, max_length=MOST_SHIFTS)]
    staff: Annotated[list[Person], Field(min_length=1, max_length=MOST_STAFF)]
    min_rest_hours: Annotated[Amount, Field(le=168)] = 0
    people_groups: dict[Id, Names] = Field(default_factory=dict)
    shift_groups: dict[Id, Names] = Field(default_factory=dict)
    date_groups: dict[Id, Days] = Field(default_factory=dict)
    cover: list[Cover] = Field(default_factory=list)
    leave: list[Leave] = Field(default_factory=list)
    requests: list[Request] = Field(default_factory=list)
    pins: list[Pin] = Field(default_factory=list)
    patterns: list[Pattern] = Field(default_factory=list)
    counts: list[Count] = Field(default_factory=list)
    fair_shares: list[FairShare] = Field(default_factory=list)
    published: dict[Id, Line] = Field(default_factory=dict)
    frozen_before: Day | None = None
    change_cost: Amount = 1

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        from .shorthand import rules_of  # which reads these records

        require_unique("shifts", (shift.id for shift in self.shifts))
        require_unique("people", (person.id for person in self.staff))
        if len(self.staff) * self.days * len(self.shifts) > MOST_CHOICES:
            raise ValueError(f"staff × days × shifts is above the limit of {MOST_CHOICES:,}")
        if self.start and not 1900 <= self.start.year <= 9000:
            raise ValueError(f"start must be in the years 1900 to 9000 (found {self.start})")
        if self.frozen_before is not None and not self.published:
            raise ValueError("frozen_before needs the published roster")
        rules_of(self)
        return self

    def replanned(
        self,
        published: RosterPlan,
        *,
        frozen_before: datetime.date | str | int | None = None,
        leave: list[Any] | None = None,
        change_cost: float = 1,
    ) -> Self:
        """The same ward with further `leave`, in which each change to `published` has a cost.

        That leave overrides pins.
        """
        from .names import Names  # which reads these records

        changes = {"published": published.roster, "frozen_before": frozen_before}
        more = {"leave": [*self.leave, *(leave or [])], "change_cost": change_cost}
        ward = self.from_dict(dict(self) | changes | more | {"pins": []})
        names, pins = Names(ward), []
        for pin in self.pins:
            away = (
                each.dates for each in ward.leave[len(self.leave) :] if each.person == pin.person
            )
            days = names.within(pin.dates)
            kept = days.difference(*map(names.within, away))
            dates = (
                pin.dates
                if kept == days
                else [names.date(day) if self.start else day for day in sorted(kept)]
            )
            pins.append(pin.model_copy(update={"dates": dates}))
        return self.from_dict(dict(ward) | {"pins": pins})
