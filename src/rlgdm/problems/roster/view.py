"""A roster as a grid of people and days, with its cover, requests and totals."""

import datetime
from collections import Counter, defaultdict
from typing import NamedTuple

from rlgdm.files.views import (
    Dated,
    Day,
    Duty,
    Entry,
    Fact,
    Grid,
    Mark,
    ShiftKey,
    Staffing,
    Table,
    View,
    Worded,
)
from rlgdm.files.wording import WEEKDAYS, counted, money

from .check import lines_of
from .data import Cover, RosterPlan, Shift, Ward
from .names import OFF
from .shorthand import rules_of

COST_NAMES = {
    "cover": "Cover short or over",
    "requests": "Requests not met",
    "patterns": "Patterns of shifts",
    "counts": "Counts outside their limits",
    "fairness": "Uneven shares",
    "changes": "Changes to the published roster",
}
MOST_SHIFT_COLUMNS = 8  # in the table of staff; more are listed in one column


def levels(ward: Ward) -> list[str]:
    return ["The whole team's shifts", "Each person's run of days"]


class _Wish(NamedTuple):
    """One date of one request."""

    person: int
    day: int
    asked: str
    met: bool
    weight: float


def _key(shift: Shift) -> ShiftKey:
    hours = shift.worked / 60
    about = f"{shift.start}–{shift.end}" if shift.start else f"{money(hours)} h"
    return ShiftKey(shift.id, about, hours)


def _staffing(present: int, records: list[Cover]) -> Staffing:
    """The gap is to the preferred number, or failing that to the hard limits."""
    gaps, wants = [], []
    for cover in records:
        capped = present if cover.maximum is None else min(present, cover.maximum)
        allowed = max(capped, cover.minimum or 0)
        gaps.append(present - (allowed if cover.preferred is None else cover.preferred))
        limits = {
            "at least": cover.minimum or None,
            "ideally": cover.preferred,
            "at most": cover.maximum,
        }
        wants += [f"{word} {limit}" for word, limit in limits.items() if limit is not None]
    gap = min(gaps) if min(gaps) < 0 else max(gaps)
    return Staffing(present, gap, ", ".join([f"{present} on duty", *wants]))


class _Viewer:
    def __init__(self, ward: Ward, plan: RosterPlan) -> None:
        self._ward, self._rules = ward, rules_of(ward)
        self._names, self._lines = self._rules.names, lines_of(ward, self._rules, plan)
        self._wishes, self._cover, self._changes = self._asked(), self._covered(), self._changed()

    def _word(self, shift: int) -> str:
        return self._names.words[shift] or "off"

    def _when(self, day: int) -> Dated:
        weekday = WEEKDAYS[self._names.weekday(day)][:3].capitalize()
        return Dated(day, f"{weekday} {self._names.date(day)}")

    def _asked(self) -> list[_Wish]:
        names, wishes = self._names, []
        for request in self._ward.requests:
            person, shifts = names.person(request.person), names.shifts(request.shift)
            asked = "anything but " * (not request.wanted) + " or ".join(request.shift)
            for day in sorted(names.within(request.dates)):
                met = (self._lines[person][day] in shifts) == request.wanted
                wishes.append(_Wish(person, day, asked, met, request.weight))
        return wishes

    def _covered(self) -> dict[str, list[Staffing | None]]:
        names, needs = (
            self._names,
            defaultdict[tuple[tuple[str, ...], str | None], list[Cover]](list),
        )
        for cover in self._ward.cover:
            needs[tuple(cover.shift), cover.skill].append(cover)
        rows = {}
        for (named, skill), records in needs.items():
            shifts, by_day = names.shifts(named), defaultdict(list)
            lines = [self._lines[person] for person in names.skilled(skill)]
            for cover in records:
                for day in names.within(cover.dates):
                    by_day[day].append(cover)
            rows[" + ".join(named) + f" ({skill})" * bool(skill)] = [
                _staffing(sum(line[day] in shifts for line in lines), by_day[day])
                if day in by_day
                else None
                for day in range(self._ward.days)
            ]
        return rows

    def _changed(self) -> dict[tuple[int, int], int]:
        """The published shift, by person and day, where the roster departs from it."""
        changes = {}
        for name, line in self._ward.published.items():
            person = self._names.person(name)
            for day, shift in enumerate(self._names.line(line)):
                if shift != self._lines[person][day]:
                    changes[person, day] = shift
        return changes

    def _remarks(self) -> dict[tuple[int, int], list[tuple[Mark, str]]]:
        names, remarks = self._names, defaultdict[tuple[int, int], list[tuple[Mark, str]]](list)
        for wish in self._wishes:
            text = f"Asked for {wish.asked}: {'met' if wish.met else 'not met'}"
            remarks[wish.person, wish.day].append(("met" if wish.met else "unmet", text))
        for pin in self._ward.pins:
            for day in names.within(pin.dates):
                text = f"Pinned to {' or '.join(pin.shift)}"
                remarks[names.person(pin.person), day].append(("pinned", text))
        for cell, shift in self._changes.items():
            remarks[cell].append(("changed", f"Was {self._word(shift)} as published"))
        return remarks

    def grid(self) -> Grid:
        ward, start = self._ward, self._ward.start
        plain = [Duty(None), *map(Duty, range(len(ward.shifts)))]
        duties = [[plain[shift] for shift in line] for line in self._lines]
        for line, leave in zip(duties, self._rules.leave, strict=True):
            for day in leave:
                line[day] = line[day]._replace(leave=True)
        for (person, day), remarks in self._remarks().items():
            marks = {mark for mark, _ in remarks}
            marks -= {"met"} if "unmet" in marks else set()  # they share one corner
            duties[person][day] = duties[person][day]._replace(
                marks=tuple(sorted(marks)), about="\n".join(text for _, text in remarks)
            )
        days = [
            Day(day, self._names.weekday(day), start + datetime.timedelta(day) if start else None)
            for day in range(ward.days)
        ]
        lines = dict(zip(self._names.staff, duties, strict=True))
        return Grid(days, [*map(_key, ward.shifts)], lines, self._cover, self._rules.frozen)

    def facts(self) -> list[Fact]:
        ward, worked = self._ward, sum(len(line) - line.count(OFF) for line in self._lines)
        extent = f"{counted(len(ward.staff), 'person', 'people')}, {counted(ward.days, 'day')}"
        facts = [Fact("Shifts worked", f"{worked:,}", extent)]
        if gaps := [day.gap for row in self._cover.values() for day in row if day]:
            short, over = -sum(min(gap, 0) for gap in gaps), sum(max(gap, 0) for gap in gaps)
            excess = f"and over by {over:,}" * bool(over)
            facts.append(Fact("Cover short by", counted(short, "shift"), excess, short > 0))
        if self._wishes:
            met = sum(wish.met for wish in self._wishes)
            facts.append(Fact("Requests met", f"{met:,}", f"of {len(self._wishes):,}"))
        if ward.published:
            facts.append(Fact("Changes", f"{len(self._changes):,}", "to the published roster"))
        return facts

    def _totals(self, person: int) -> dict[str, Entry]:
        names, line, record = self._names, self._lines[person], self._ward.staff[person]
        counts = Counter(line)
        by_shift: dict[str, Entry] = {
            f"{shift.id} shifts": counts[number]
            for number, shift in enumerate(self._ward.shifts, 1)
        }
        if len(by_shift) > MOST_SHIFT_COLUMNS:
            worked = sorted(counts.keys() - {OFF})
            by_shift = {"Of which": ", ".join(f"{counts[s]} {self._word(s)}" for s in worked)}
        contract = record.contract_minutes
        return {
            "Person": record.id,
            "Skills": ", ".join(record.skills),
            "Shifts": len(line) - counts[OFF],
            **by_shift,
            "Hours worked": sum(self._rules.minutes[s] * n for s, n in counts.items()) / 60,
            "Contract hours": None if contract is None else contract / 60,
            "Weekends worked": names.weekends_worked(line),
            "Days of leave": len(self._rules.leave[person]) or None,
        }

    def staff(self) -> Table:
        rows = [self._totals(person) for person in range(len(self._lines))]
        met = Counter(wish.person for wish in self._wishes if wish.met)
        for person, asked in Counter(wish.person for wish in self._wishes).items():
            rows[person]["Requests met"] = Worded(met[person] / asked, f"{met[person]} of {asked}")
        return Table("Staff", rows, self._names.staff)

    def gaps(self) -> Table:
        rows: list[dict[str, Entry]] = [
            {
                "Date": self._when(day),
                "Cover of": need,
                "Short by": Worded(-each.gap, str(-each.gap), True) if each.gap < 0 else None,
                "Over by": each.gap if each.gap > 0 else None,
                "Staffing": each.about,
            }
            for day in range(self._ward.days)
            for need, row in self._cover.items()
            if (each := row[day]) and each.gap
        ]
        return Table("Gaps in cover", rows)

    def _cell(self, person: int, day: int) -> dict[str, Entry]:
        return {"Person": self._names.staff[person], "Date": self._when(day)}

    def unmet(self) -> Table:
        wishes = sorted(wish for wish in self._wishes if not wish.met)
        rows: list[dict[str, Entry]] = [
            {
                **self._cell(person, day),
                "Asked for": asked,
                "Has": self._word(self._lines[person][day]),
                "Cost": weight,
            }
            for person, day, asked, _, weight in wishes
        ]
        return Table("Requests not met", rows, [self._names.staff[wish.person] for wish in wishes])

    def changes(self) -> Table:
        rows = [
            self._cell(person, day)
            | {"Published": self._word(shift), "Now": self._word(self._lines[person][day])}
            for (person, day), shift in self._changes.items()
        ]
        return Table("Changes", rows, [self._names.staff[person] for person, _ in self._changes])


def view(ward: Ward, plan: RosterPlan, report: None) -> View:
    viewer = _Viewer(ward, plan)
    tables = [viewer.changes(), viewer.gaps(), viewer.unmet(), viewer.staff()]
    return View("Roster", viewer.grid(), viewer.facts(), tables, COST_NAMES)
