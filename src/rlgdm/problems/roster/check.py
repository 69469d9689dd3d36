"""A roster's cost and broken rules, in plain Python. Shares nothing with the kernels."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from rlgdm.engine.result import Verdict
from rlgdm.errors import InputError

from .data import RosterPlan, Ward
from .names import OFF, Set
from .rules import HARD, Rules, Tally
from .shorthand import rules_of

FIRST_LETTER = 0x100  # a line is spelt in letters that mean nothing to `re`


def lines_of(ward: Ward, rules: Rules, plan: RosterPlan) -> list[list[int]]:
    """Each person's shifts by number. Whoever has no line is off."""
    lines = [[OFF] * ward.days for _ in ward.staff]
    for name, line in plan.roster.items():
        try:
            lines[rules.names.person(name)] = rules.names.line(line, ward.days)
        except InputError as error:
            raise InputError(f"roster {name}: {error}") from None
    return lines


@cache
def _finder(steps: tuple[Set, ...]) -> re.Pattern[str]:
    classes = ("".join(chr(FIRST_LETTER + shift) for shift in step) for step in steps)
    return re.compile(f"(?={''.join(f'[{letters}#]' for letters in classes)})")


class Audit:
    def __init__(self, ward: Ward, rules: Rules, lines: list[list[int]]) -> None:
        self._ward, self._rules, self._names, self._lines = ward, rules, rules.names, lines
        self._shifts_on = cache(self._count_shifts)
        self._words = ["off", *(shift.id for shift in ward.shifts), "leave"]
        self._costs: dict[str, list[float]] = defaultdict(list)
        self.violations = [*self._charges(), *self._motifs(), *self._tallies()]

    def costs(self) -> dict[str, float]:
        return {account: math.fsum(costs) for account, costs in self._costs.items()}

    def _charges(self) -> Iterator[str]:
        for charge in self._rules.charges:
            line, name = self._lines[charge.person], self._ward.staff[charge.person].id
            days = [day for day in charge.days if line[day] in charge.shifts]
            if charge.weight < HARD:
                self._costs[charge.account].append(charge.weight * len(days))
                continue
            for day in sorted(days):
                what = f"{self._words[line[day]]} on {self._names.date(day)}"
                yield f"{name} has {what}, against {charge.label}"

    def _spelt(self, person: int) -> str:
        line, leave = self._lines[person].copy(), self._rules.leave[person]
        for day in leave:
            line[day] = line[day] or self._names.leave
        return "".join(chr(FIRST_LETTER + shift) for shift in self._rules.previous[person] + line)

    def _motifs(self) -> Iterator[str]:
        texts = [self._spelt(person) for person in range(len(self._lines))]
        for motif in self._rules.motifs:
            finder, length, times = _finder(motif.steps), len(motif.steps), 0
            for person in sorted(motif.people):
                text, before = texts[person], len(self._rules.previous[person])
                for match in finder.finditer(text, max(before + 1 - length, 0)):
                    day = match.start() - before
                    if motif.starts is not None and day not in motif.starts:
                        continue
                    times += 1
                    if motif.weight == HARD and length < self._rules.excused_length(
                        person, day + length - 1
                    ):
                        letters = text[match.start() :][:length]
                        words = " ".join(self._words[ord(each) - FIRST_LETTER] for each in letters)
                        what = f"{self._ward.staff[person].id} has {words}"
                        yield f"{what} from {self._names.date(day)}, against {motif.label}"
            if motif.weight < HARD:
                self._costs["patterns"].append(motif.weight * times)

    def _count_shifts(self, people: Set, days: Set) -> Counter[int]:
        return Counter([self._lines[person][day] for person in people for day in days])

    def _sum(self, tally: Tally) -> int:
        if tally.unit == "weekends":
            [line] = (self._lines[person] for person in tally.people)
            return self._names.weekends_worked(line)
        counts, minutes = self._shifts_on(tally.people, tally.days), self._rules.minutes
        return sum(counts[s] * (minutes[s] if tally.unit == "minutes" else 1) for s in tally.shifts)

    def _tallies(self) -> Iterator[str]:
        for tally in self._rules.tallies:
            total = self._sum(tally)
            short, excess = max(tally.low - total, 0), max(total - tally.high, 0)
            if not tally.hard:
                power = 1 + tally.squared
                cost = tally.under * short**power + tally.over * excess**power
                self._costs[tally.account].append(cost)
            elif short or excess:
                limit = f"at least {tally.low}" if short else f"at most {tally.high}"
                dates, person = self._names.dates(tally.days), min(tally.people, default=0)
                if tally.account == "cover" or len(tally.people) != 1:
                    yield f"{tally.label} {dates} is {total}, and must be {limit}"
                else:
                    what = f"{self._ward.staff[person].id} has {total} {tally.unit}"
                    if tally.unit == "minutes":
                        what += f" ({total / 60:.4g} h)"
                        limit += f", or {(tally.low if short else tally.high) / 60:.4g} h"
                    what += f" {dates}"
                    yield f"{what}, against {tally.label} ({limit})"


def check(ward: Ward, plan: RosterPlan) -> Verdict:
    rules = rules_of(ward)
    audit = Audit(ward, rules, lines_of(ward, rules, plan))
    missing = [
        f"{person.id} is missing from the roster"
        for person in ward.staff
        if person.id not in plan.roster
    ]
    return Verdict(audit.costs(), missing + audit.violations)
