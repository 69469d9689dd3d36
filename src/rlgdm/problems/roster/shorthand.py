"""Spelling out a ward's records, named rules included, as charges, motifs and tallies."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from rlgdm.errors import InputError, abridged
from rlgdm.problems.fields import DAY_MINUTES

from .data import Count, Cover, FairShare, Leave, Pattern, Person, Pin, Request, Shift, Ward
from .names import OFF, Names, Set
from .rules import HARD, Charge, Motif, Rules, Tally

MOST_TALLIES = 500_000


@cache
def _only(member: int) -> Set:
    return frozenset({member})


def _limit(value: int | None) -> float:
    return math.inf if value is None else value


class _Speller:
    """Each method adds one kind of record to `rules`, given the record and its label."""

    def __init__(self, ward: Ward) -> None:
        self.ward, self.names = ward, Names(ward)
        minutes = [0, *(shift.worked for shift in ward.shifts)]
        previous, leave = [[] for _ in ward.staff], [set[int]() for _ in ward.staff]  # type: ignore[var-annotated]
        self.rules = Rules(self.names, ward.days, minutes, previous, leave)
        self._choices = self.names.work | {OFF}
        self._credit: dict[int, dict[int, int]] = defaultdict(dict)  # minutes, by person and day
        self._allowed = [self._choices] * len(ward.staff)
        self._fixed: dict[tuple[int, int], tuple[Set, str]] = {}  # by pins, with the last one
        self._needs: dict[int, dict[Set, int]] = defaultdict(dict)  # cover, by day and shifts
        self._bans: dict[tuple[str, int, Set], set[int]] = defaultdict(set)

    def _tally(self, tally: Tally) -> None:
        if len(self.rules.tallies) >= MOST_TALLIES:
            raise InputError(f"the rules come to more than the limit of {MOST_TALLIES:,} sums")
        binds = tally.low > 0 or tally.high < math.inf
        if binds and tally.days and not (tally.hard and max(tally.days) < self.rules.frozen):
            self.rules.tallies.append(tally)

    def _require(self, label: str, person: int, days: Set, shifts: Set) -> None:
        self.rules.charges.append(Charge(label, "", person, days, self._choices - shifts, HARD))

    def frozen_before(self, day: str | int, _: str) -> None:
        self.rules.frozen = self.names.day(day)

    def shifts(self, shift: Shift, _: str) -> None:
        [index], rest = self.names.shifts([shift.id]), round(self.ward.min_rest_hours * 60, 6)
        if banned := self.names.steps(shift.not_followed_by):
            self._bans["not_followed_by", 0, banned].add(index)
        if shift.span is None:
            if rest:
                raise InputError("min_rest_hours needs every shift's start and end")
            return
        label = f"min_rest_hours {self.ward.min_rest_hours:g}" if rest else "no overlapping shifts"
        for between in range(math.ceil((shift.span[1] + rest) / DAY_MINUTES) - 1):
            earliest = shift.span[1] + rest - (between + 1) * DAY_MINUTES
            spans = enumerate((each.span for each in self.ward.shifts), 1)
            if banned := frozenset(other for other, span in spans if span and span[0] < earliest):
                self._bans[label, between, banned].add(index)

    def successions(self) -> None:
        for (label, between, banned), first in self._bans.items():
            steps = (frozenset(first), *[self.names.off] * between, banned)
            self.rules.motifs.append(Motif(label, self.names.people.default, steps))

    def leave(self, leave: Leave, _: str) -> None:
        person, days = self.names.person(leave.person), self.names.within(leave.dates)
        self.rules.leave[person] |= days
        credit = self._credit[person]
        credit |= {day: max(credit.get(day, 0), leave.minutes) for day in days}
        if days:
            self._require(f"their leave {self.names.dates(days)}", person, days, _only(OFF))

    def staff(self, person: Person, _: str) -> None:
        index, names, rules = self.names.person(person.id), self.names, self.rules
        rules.previous[index] = names.line(person.previous)
        if person.shifts is not None:
            self._allowed[index] = names.shifts(person.shifts) | {OFF}
            future = frozenset(range(rules.frozen, rules.days))
            self._require("the shifts that they may work", index, future, self._allowed[index])
        for shift, record in enumerate(self.ward.shifts if person.hourly_pay else [], 1):
            pay = person.hourly_pay * record.pay_factor * record.worked / 60
            rules.charges.append(Charge("pay", "pay", index, names.period, _only(shift), pay))
        self._totals(person, index)
        self._runs(person, _only(index))

    def _totals(self, person: Person, index: int) -> None:
        def add(label: str, low: float, high: float, unit: str, **more: Any) -> None:
            sums = _only(index), self.names.period, self.names.work
            self._tally(Tally(label, "overtime", *sums, low, high, unit=unit)._replace(**more))

        credit = sum(self._credit[index].values())
        for shift, most in person.max_shifts.items():
            shifts = self.names.shifts([shift])
            if most < self.ward.days:
                add(f"max_shifts of {shift}", 0, most, "shifts", shifts=shifts)
        less = " less the credit for leave" * bool(credit)
        add(f"min_minutes{less}", (person.min_minutes or 0) - credit, math.inf, "minutes")
        add(f"max_minutes{less}", 0, max(_limit(person.max_minutes) - credit, 0), "minutes")
        add("max_weekends", 0, _limit(person.max_weekends), "weekends")
        if person.overtime_pay:
            contract = max(_limit(person.contract_minutes) - credit, 0)
            add("overtime", 0, contract, "minutes", under=0, over=person.overtime_pay / 60)

    def _runs(self, person: Person, who: Set) -> None:
        work, off, motifs = self.names.work, self.names.off, self.rules.motifs
        known = self.ward.days + len(person.previous)
        if person.max_run is not None and person.max_run < known:
            motifs.append(Motif(f"max_run {person.max_run}", who, (work,) * (person.max_run + 1)))
        for name, inside, outside in (("min_run", work, off), ("min_days_off", off, work)):
            least = getattr(person, name) or 0
            for length in range(1, min(least, known - 1)):
                motifs.append(Motif(f"{name} {least}", who, (outside, *[inside] * length, outside)))

    def pins(self, pin: Pin, label: str) -> None:
        person, days = self.names.person(pin.person), self.names.within(pin.dates)
        shifts = self.names.shifts(pin.shift)
        for day in sorted(days):
            own = self._allowed[person] if day >= self.rules.frozen else self._choices
            left, rival = self._fixed.get((person, day), (own, "the shifts that they may work"))
            if day in self.rules.leave[person] and OFF not in shifts:
                left, rival = _only(OFF), "their leave"
            if not left & shifts:
                where = f"{pin.person} on {self.names.date(day)}"
                raise InputError(f"{' or '.join(pin.shift)} for {where} contradicts {rival}")
            left &= _only(OFF) if day in self.rules.leave[person] else shifts
            self._fixed[person, day] = left, label
        if days:
            wording = f"their pin to {' or '.join(pin.shift)} {self.names.dates(days)}"
            self._require(wording, person, days, shifts)

    def requests(self, request: Request, label: str) -> None:
        person, days = self.names.person(request.person), self.names.within(request.dates)
        shifts = self.names.shifts(request.shift)
        unmet = self._choices - shifts if request.wanted else shifts
        self.rules.charges.append(Charge(label, "requests", person, days, unmet, request.weight))

    def cover(self, cover: Cover, _: str) -> None:
        people, shifts = self.names.skilled(cover.skill), self.names.shifts(cover.shift)
        label = f"cover of {' and '.join(cover.shift)}" + f" by {cover.skill}" * bool(cover.skill)
        wanted, weights = cover.preferred, (cover.under_weight, cover.over_weight)
        for day in sorted(self.names.within(cover.dates)):
            cells = label, "cover", people, _only(day), shifts
            if cover.minimum or cover.maximum is not None:
                self._tally(Tally(*cells, cover.minimum or 0, _limit(cover.maximum)))
            if wanted is not None:
                self._tally(Tally(*cells, wanted, wanted, *weights))
            needs = self._needs[day]
            needs[shifts] = max(needs.get(shifts, 0), wanted or cover.minimum or 0)

    def patterns(self, pattern: Pattern, label: str) -> None:
        names, weight = self.names, HARD if pattern.weight is None else pattern.weight
        first, then = (tuple(map(names.steps, each)) for each in (pattern.sequence, pattern.then))
        starts = None if pattern.dates is None else names.days(pattern.dates)
        lapses = [(*first, *then[:kept], names.any - step) for kept, step in enumerate(then)]
        self.rules.motifs += [
            Motif(
                label, names.people(pattern.people), steps, weight * (-1) ** pattern.prefer, starts
            )
            for steps in lapses or [first]
        ]

    def _spans(self, count: Count) -> Iterator[range]:
        days = self.ward.days
        if count.window:
            # Of the windows that reach outside the period, these hold all the days of the rest.
            first = -min(self.names.history, count.window - 1)
            starts = range(first, max(days - count.window, first) + 1)
            return (range(start, start + count.window) for start in starts)
        length = {"period": days, "week": 7, "day": 1}[count.per]
        first = -self.names.weekday(0) * (count.per == "week")
        return (range(start, start + length) for start in range(first, days, length))

    def counts(self, count: Count, label: str) -> None:
        names, rules, target = self.names, self.rules, count.target
        everyone, shifts = names.people(count.people), names.shifts(count.shifts)
        if count.unit == "minutes" and shifts == _only(OFF):
            raise InputError("a day off has no minutes")
        least = (count.minimum or 0) if target is None else target
        most = _limit(count.maximum if target is None else target)
        weight = HARD if count.weight is None else count.weight
        amounts = rules.minutes if count.unit == "minutes" else [1] * len(rules.minutes)
        for span in self._spans(count):
            dates = names.days(count.dates).intersection(span)
            days, earlier = dates & names.period, dates - names.period
            whole = span.start >= 0 and span.stop <= rules.days
            for people in [everyone] if count.together else map(_only, sorted(everyone)):
                lines = (rules.previous[person] for person in people)
                done = (line[day] for line in lines for day in earlier if -day <= len(line))
                room = most - sum(amounts[shift] for shift in done if shift in shifts)
                cells = label, "counts", people, days, shifts
                costs = weight, weight, count.unit, count.squared
                self._tally(Tally(*cells, least * whole, max(room, 0), *costs))

    def _needed(self, day: int, shifts: Set) -> int:
        needs = [(each, need) for each, need in self._needs[day].items() if each <= shifts]
        singly = sum(need for each, need in needs if len(each) == 1)
        return max([singly, *(need for _, need in needs)])

    def _may_work(self, person: int, shifts: Set) -> bool:
        caps = self.ward.staff[person].max_shifts.items()
        never = self.names.shifts([shift for shift, most in caps if most == 0])
        return bool((shifts & self._allowed[person]) - never)

    def fair_shares(self, share: FairShare, label: str) -> None:
        days, shifts = self.names.within(share.dates), self.names.shifts(share.shifts)
        named, total = self.names.people(share.people), share.total
        among = self.names.people.default if total is None else named
        if total is None and not (total := sum(self._needed(day, shifts) for day in days)):
            raise InputError("no cover is for these shifts alone, so give the total to share")
        sharers = [person for person in sorted(among) if self._may_work(person, shifts)]
        parts = [self.ward.staff[person].contract_minutes or 0 for person in sharers]
        parts = parts if all(parts) else [1] * len(parts)
        whole = sum(parts)
        for person, part in zip(sharers, parts, strict=True):
            if person in named:
                fair = total * part // whole, -(-total * part // whole)
                cells = label, "fairness", _only(person), days, shifts
                self._tally(Tally(*cells, *fair, share.weight, share.weight, squared=True))

    def published(self, name: str, _: str) -> None:
        person, rules = self.names.person(name), self.rules
        line = self.names.line(self.ward.published[name], rules.days)
        for shift in set(line):
            days = frozenset(day for day, each in enumerate(line) if each == shift)
            if cost := self.ward.change_cost:
                other = self._choices - {shift}
                rules.charges.append(Charge("change", "changes", person, days, other, cost))
            self._freeze(person, days, shift)

    def _freeze(self, person: int, days: Set, shift: int) -> None:
        """Leave and pins say what really happened, so they come before the published roster."""
        past = (day for day in days - self.rules.leave[person] if day < self.rules.frozen)
        if frozen := frozenset(day for day in past if (person, day) not in self._fixed):
            self._require("the frozen past", person, frozen, _only(shift))

    def newcomers(self) -> None:
        for index, person in enumerate(self.ward.staff if self.rules.frozen else []):
            if person.id not in self.ward.published:
                self._freeze(index, self.names.period, OFF)


def rules_of(ward: Ward) -> Rules:
    """Raises an `InputError` that names each faulty record."""
    speller, faults = _Speller(ward), []

    def spell(field: str, records: Sequence[Any], name: Callable[[Any], str | None]) -> None:
        add = getattr(speller, field)
        for number, record in enumerate(records, 1):
            label = f"{field} {name(record) or f'#{number}'}"
            try:
                add(record, label)
            except InputError as error:
                faults.append(f"{label}: {error}")

    spell("frozen_before", [] if ward.frozen_before is None else [ward.frozen_before], str)
    # In this order, since each needs those before it.
    fields = "shifts leave staff pins requests cover patterns counts fair_shares"
    for field in fields.split():
        spell(field, getattr(ward, field), lambda record: vars(record).get("id"))
    spell("published", list(ward.published), str)
    if faults:
        raise InputError("; ".join(abridged(faults)), faults)
    speller.successions()
    speller.newcomers()
    return speller.rules
