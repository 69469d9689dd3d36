"""What differs between two rosters."""

from rlgdm.files.wording import counted
from rlgdm.problems.family import Changes

from .check import lines_of
from .data import RosterPlan, Ward
from .shorthand import rules_of


def changes(ward: Ward, before: RosterPlan, after: RosterPlan, reports: object) -> Changes:
    rules = rules_of(ward)
    names, words = rules.names, ["off", *(shift.id for shift in ward.shifts)]
    old, new = (lines_of(ward, rules, plan) for plan in (before, after))
    moves = [
        (person, f"{person} on {names.date(day)}: {words[was]} → {words[now]}")
        for person, one, other in zip(names.staff, old, new, strict=True)
        for day, (was, now) in enumerate(zip(one, other, strict=True))
        if was != now
    ]
    worked = [sum(map(bool, (shift for line in lines for shift in line))) for lines in (old, new)]
    people = counted(len({person for person, _ in moves}), "person", "people")
    summary = [
        "shifts worked: {:,} → {:,}".format(*worked),
        f"{counted(len(moves), 'change')} of a day, for {people}",
    ]
    return Changes(summary, [move for _, move in moves])
