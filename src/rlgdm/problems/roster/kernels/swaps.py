"""A whole roster under edit: changes, swaps between people, and each person's best reply."""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise, uniform

from .costs import (
    clear,
    entries,
    line_cost,
    penalised,
    post,
    post_change,
    step_index,
    sum_cost,
    tracked_total,
)
from .layout import Bytes, Ledger, Tables
from .paths import Paths, Scope, cheapest_line

MOVE_WORK = 40
LONGEST_BLOCK = 14  # days


class Roster(NamedTuple):
    lines: Bytes  # [person, day]
    draft: Bytes  # the same, with the edit that is being weighed
    state: Indices  # [person, day]: of the automaton, before the day
    total: Floats  # [sum]
    violation: Floats  # [person]: of their patterns and tracked sums, at the last count


def new_roster(tables: Tables) -> Roster:
    shape = tables.cell_cost.shape[:2]
    lines, total = np.zeros(shape, np.uint8), np.zeros(len(tables.sums.unit))
    return Roster(lines, lines.copy(), np.zeros(shape, np.uint32), total, np.zeros(len(lines)))


@inlined
def _commit_line(tables: Tables, roster: Roster, person: int, first: int, end: int) -> None:
    line, state = roster.lines[person], roster.state[person]
    for day in range(first, end):
        line[day] = roster.draft[person, day]
    for day in range(first, len(line) - 1):
        after = tables.automata.after[step_index(tables, person, day, line[day], state[day])]
        if day >= end and after == state[day + 1]:
            break
        state[day + 1] = after


@kernel
def trace(tables: Tables, roster: Roster, person: int) -> None:
    """Take the person's draft as their line, without counting it."""
    roster.state[person, 0] = tables.automata.first[person]
    _commit_line(tables, roster, person, 0, roster.lines.shape[1])


@kernel
def recount(tables: Tables, roster: Roster) -> tuple[float, float]:
    """Take the draft as the roster. Returns its violation and cost."""
    sums, tracked, (staff, days) = tables.sums, tables.tracked, roster.lines.shape
    roster.total[:] = 0
    cost = violation = 0.0
    for person in range(staff):
        line = roster.lines[person]
        trace(tables, roster, person)
        more, roster.violation[person] = line_cost(tables, person, line)
        cost, violation = cost + more, violation + roster.violation[person]
        for day in range(days):
            for entry in entries(tables, person, day, line[day]):
                roster.total[sums.entry_sum[entry]] += sums.entry_amount[entry]
        for track in range(tracked.always[person]):
            total = tracked_total(tracked, person, track, line, 0, days)
            roster.total[tracked.sum[person, track]] = total
    for index in range(sums.priced):
        more, worse = sum_cost(sums, index, roster.total[index])
        cost, violation = cost + more, violation + worse
    return violation, cost


@inlined
def _path_rise(tables: Tables, roster: Roster, person: int, first: int, end: int) -> float:
    """What the draft's cells and patterns add, for an edit to these days."""
    automata, line, draft = tables.automata, roster.lines[person], roster.draft[person]
    rise, broken, state = 0.0, 0.0, roster.state[person, first]
    for day in range(first, len(line)):
        if day >= end and state == roster.state[person, day]:
            break
        new = step_index(tables, person, day, draft[day], state)
        old = step_index(tables, person, day, line[day], roster.state[person, day])
        rise += tables.cell_cost[person, day, draft[day]] - tables.cell_cost[person, day, line[day]]
        rise += automata.cost[new] - automata.cost[old]
        broken += float(automata.broken[new]) - float(automata.broken[old])
        state = automata.after[new]
    return float(rise + tables.penalty * broken)


@inlined
def _post_draft(
    tables: Tables, roster: Roster, ledger: Ledger, person: int, first: int, end: int
) -> None:
    tracked, line, draft = tables.tracked, roster.lines[person], roster.draft[person]
    for day in range(first, end):
        if draft[day] != line[day]:
            post_change(tables, ledger, person, day, line[day], draft[day])
    end = min(end + 1, len(line))  # a Saturday changes what its Sunday adds
    for track in range(tracked.always[person]):
        change = tracked_total(tracked, person, track, draft, first, end)
        change -= tracked_total(tracked, person, track, line, first, end)
        post(ledger, tracked.sum[person, track], change)


@inlined
def _sums_rise(tables: Tables, roster: Roster, ledger: Ledger) -> float:
    rise = 0.0
    for index in ledger.touched[: ledger.size[0]]:
        total, change = roster.total[index], ledger.change[index]
        if change != 0:
            rise += penalised(tables, index, total + change) - penalised(tables, index, total)
    return rise


@kernel
def weigh(
    tables: Tables,
    roster: Roster,
    ledger: Ledger,
    one: int,
    other: int,
    first: int,
    end: int,
    tolerated: float,
) -> float:
    """Keep two people's drafts (or one's, named twice) if they add no more than is tolerated.

    Returns what they add.
    """
    rise, pair = _path_rise(tables, roster, one, first, end), (one, other)
    if other != one:
        rise += _path_rise(tables, roster, other, first, end)
    # Sums seldom make up for a broken pattern, so most edits end here.
    if rise < abs(tolerated) + tables.penalty / 2:
        for which in range(1 + (other != one)):
            _post_draft(tables, roster, ledger, pair[which], first, end)
        rise += _sums_rise(tables, roster, ledger)
    else:
        tolerated = -math.inf
    if rise <= tolerated:
        for index in ledger.touched[: ledger.size[0]]:
            roster.total[index] += ledger.change[index]
    for which in range(1 + (other != one)):
        if rise <= tolerated:
            _commit_line(tables, roster, pair[which], first, end)
        for day in range(first, end):
            roster.draft[pair[which], day] = roster.lines[pair[which], day]
    clear(ledger)
    return rise


@inlined
def _draft_move(roster: Roster, shifts: int, rng: Rng) -> tuple[int, int, int, int]:
    """A random edit to the draft. Returns its people, its first day and its end."""
    (staff, days), draft, kind = roster.lines.shape, roster.draft, uniform(rng)
    one = other = below(rng, staff)
    first = below(rng, days)
    end = min(first + 1 + below(rng, LONGEST_BLOCK * uniform(rng)), days)
    if kind < 0.6:  # two people swap some days
        other = below(rng, staff)
        for day in range(first, end):
            draft[one, day], draft[other, day] = draft[other, day], draft[one, day]
    elif kind < 0.85:  # one takes a shift for some days
        end = min(first + 1 + below(rng, 5 * uniform(rng)), days)
        draft[one, first:end] = below(rng, shifts)
    else:  # one swaps two days
        draft[one, first], draft[one, end - 1] = draft[one, end - 1], draft[one, first]
    return one, other, first, end


@kernel
def anneal(
    tables: Tables, roster: Roster, ledger: Ledger, hot: float, cold: float, work: int, rng: Rng
) -> None:
    moves = work // MOVE_WORK + 1
    temperature, cooling = hot, (cold / hot) ** (1 / moves)
    for _ in range(moves):
        one, other, first, end = _draft_move(roster, tables.cell_cost.shape[2], rng)
        weigh(tables, roster, ledger, one, other, first, end, tolerated_rise(rng, temperature))
        temperature *= cooling


@kernel
def price_changes(
    tables: Tables, roster: Roster, ledger: Ledger, cost: Floats, person: int
) -> None:
    """What each cell would add, without patterns and tracks, if it alone were taken."""
    for day in range(cost.shape[0]):
        for shift in range(cost.shape[1]):
            cost[day, shift] = tables.cell_cost[person, day, shift]
            if cost[day, shift] < math.inf:
                post_change(tables, ledger, person, day, roster.lines[person, day], shift)
                cost[day, shift] += _sums_rise(tables, roster, ledger)
                clear(ledger)


@kernel
def reply(
    tables: Tables, roster: Roster, paths: Paths, ledger: Ledger, person: int, scope: Scope
) -> float:
    """Give the person their best line, with everyone else's fixed. Returns what that saves."""
    days, shifts = paths.cost.shape
    price_changes(tables, roster, ledger, paths.cost, person)
    paths.work[0] += 6 * days * shifts
    if not math.isfinite(cheapest_line(tables, paths, person, roster.lines[person], scope)):
        return 0.0
    for day in range(days):
        roster.draft[person, day] = paths.line[day]
    first = days - days  # a literal 0 would compile `weigh` again
    return max(-weigh(tables, roster, ledger, person, person, first, days, 0.0), 0.0)
