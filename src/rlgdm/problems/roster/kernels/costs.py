"""What sums and lines cost. A pair is a cost and a violation."""

import math

import numpy as np

from rlgdm.arrays import Flags, Indices, Ints, Singles
from rlgdm.problems.compiled import inlined, kernel

from .layout import UNLESS_AFTER_WORK, Bytes, Ledger, Sums, Tables, Tracked


@inlined
def sum_cost(sums: Sums, index: int, total: float) -> tuple[float, float]:
    cost = violation = 0.0
    for term in range(sums.first_term[index], sums.first_term[index + 1]):
        short, excess = sums.low[term] - total, total - sums.high[term]
        outside = max(short, excess, 0.0)
        if sums.hard[term]:
            # Rounded halfway up, so that a minute outside is not next to nothing.
            violation += (outside / sums.unit[index] + math.ceil(outside / sums.unit[index])) / 2
        else:
            weight = sums.under[term] if short > 0 else sums.over[term]
            cost += weight * outside * (outside if sums.squared[term] else 1.0)
    return cost, violation


@inlined
def penalised(tables: Tables, index: int, total: float) -> float:
    cost, violation = sum_cost(tables.sums, index, total)
    return cost + tables.penalty * violation


@inlined
def entries(tables: Tables, person: int, day: int, shift: int) -> range:
    _, days, shifts = tables.cell_cost.shape
    cell = np.uint32((person * days + day) * shifts + shift)
    return range(tables.sums.first_entry[cell], tables.sums.first_entry[cell + np.uint32(1)])


@inlined
def counts(tracked: Tracked, person: int, track: int, day: int, after_work: bool) -> bool:
    counted = tracked.counted[person, track, day]
    return bool(counted > 0 and not (after_work and counted == UNLESS_AFTER_WORK))


@inlined
def tracked_total(
    tracked: Tracked, person: int, track: int, line: Bytes, first: int, end: int
) -> float:
    total = 0
    for day in range(first, end):
        if counts(tracked, person, track, day, day > 0 and line[day - 1] > 0):
            total += tracked.amount[person, track, line[day]]
    return float(total)


@inlined
def track_violation(tables: Tables, person: int, track: int, line: Bytes) -> float:
    total = tracked_total(tables.tracked, person, track, line, 0, len(line))
    return sum_cost(tables.sums, tables.tracked.sum[person, track], total)[1]


@inlined
def step_index(tables: Tables, person: int, day: int, shift: int, state: int) -> np.uint32:
    automata = tables.automata
    return np.uint32(automata.table[person, day] + shift * automata.states[person] + state)


@inlined
def line_cost(tables: Tables, person: int, line: Bytes) -> tuple[float, float]:
    """Everything but the priced sums."""
    automata, tracked = tables.automata, tables.tracked
    cost, violation, state = 0.0, 0.0, automata.first[person]
    for day in range(len(line)):
        step = step_index(tables, person, day, line[day], state)
        cost += tables.cell_cost[person, day, line[day]] + automata.cost[step]
        violation += automata.broken[step]
        state = automata.after[step]
    for track in range(tracked.always[person]):
        total = tracked_total(tracked, person, track, line, 0, len(line))
        more, worse = sum_cost(tables.sums, tracked.sum[person, track], total)
        cost, violation = cost + more, violation + worse
    return cost, violation


@inlined
def post(ledger: Ledger, index: int, change: float) -> None:
    if not ledger.listed[index]:
        ledger.listed[index], ledger.change[index] = True, 0.0
        ledger.touched[ledger.size[0]] = index
        ledger.size[0] += 1
    ledger.change[index] += change


@inlined
def post_change(tables: Tables, ledger: Ledger, person: int, day: int, old: int, new: int) -> None:
    sums = tables.sums
    for entry in entries(tables, person, day, old):
        post(ledger, sums.entry_sum[entry], -sums.entry_amount[entry])
    for entry in entries(tables, person, day, new):
        post(ledger, sums.entry_sum[entry], sums.entry_amount[entry])


@inlined
def clear(ledger: Ledger) -> None:
    for position in range(ledger.size[0]):
        ledger.listed[ledger.touched[position]] = False
    ledger.size[0] = 0


@kernel
def list_entries(
    allowed: Flags,
    members: Ints,
    first_member: Ints,
    sets: Ints,
    amounts: Ints,
    cursor: Indices,
    entry_sum: Indices,
    entry_amount: Singles,
) -> None:
    """Add each sum to its cells' lists; with no room for entries, just count them in `cursor`.

    A row of `sets` has a sum's sets of people, days and shifts, and its row of `amounts`.
    """
    _, days, shifts = allowed.shape
    for index in range(len(sets)):
        people, dates, worked, unit = sets[index]
        for person in members[first_member[people] : first_member[people + 1]]:
            for day in members[first_member[dates] : first_member[dates + 1]]:
                for shift in members[first_member[worked] : first_member[worked + 1]]:
                    if allowed[person, day, shift]:
                        cell = (person * days + day) * shifts + shift
                        if len(entry_sum):
                            entry_sum[cursor[cell]] = index
                            entry_amount[cursor[cell]] = amounts[unit, shift]
                        cursor[cell] += 1
