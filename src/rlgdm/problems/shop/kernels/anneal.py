"""Annealing over a timeline, for the rules that longest paths cannot weigh.

An edit is weighed by placing tasks again from the last floor saved before it, until the floor is
as it was or the cost has risen too far.
"""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise

from .edits import HIGH, LOW, Draft, commit, edit, new_draft, undo
from .layout import Tables, signed
from .placing import Timeline, copy, place

PLACE_WORK = 10
EXCESS, COST = range(2)


class Heat(NamedTuple):
    """In the units of the cost."""

    temperature: float
    guide: float  # for each tick of each task's end, which gives level ground a slope
    penalty: float  # for each tick of excess
    hope: float  # what the rest of the schedule may yet win back


class Trail(NamedTuple):
    draft: Draft
    stride: int  # tasks between saved floors
    floors: Ints
    new_floors: Ints
    old_end: Ints  # by rank
    old_late: Floats
    old_excess: Ints
    best: Floats  # the excess and the cost, over those at the start of the call
    best_order: Indices
    best_mode: Indices


def new_trail(tables: Tables) -> Trail:
    count, width = len(tables.role), len(tables.empty_floor)
    stride = max(width // 8, 4)
    floors = np.zeros((-(-count // stride) + 1, width), np.int64)
    ints, indices = np.zeros(count, np.int64), np.zeros(count, np.uint32)
    return Trail(
        *(new_draft(count), stride, floors, floors.copy(), ints, np.zeros(count), ints.copy()),
        *(np.zeros(2), indices, indices.copy()),
    )


@inlined
def _makespan(tables: Tables, floor: Ints) -> int:
    makespan = tables.pinned_until
    for machine in range(len(tables.windows.of_machine)):
        makespan = max(makespan, floor[machine])
    return makespan


@inlined
def _differ(one: Ints, other: Ints) -> bool:
    bits = 0
    for index in range(len(one)):
        bits |= one[index] ^ other[index]
    return bits != 0


@kernel
def _weigh(
    tables: Tables, line: Timeline, trail: Trail, heat: Heat, tolerated: float
) -> tuple[bool, float, int, int]:
    """Whether the draft is kept, its rise in cost and in excess, and the tasks that were placed."""
    draft, stride, count, arcs = trail.draft, trail.stride, len(line.order), tables.successors
    first = block = draft.span[LOW] // stride
    high = reach = draft.span[HIGH]  # the last rank that is known to be affected
    cost, excess, ends, rise = 0.0, 0, 0.0, 0.0
    copy(trail.floors[first], line.floor)
    while True:
        stop = min((block + 1) * stride, count)
        for rank in range(block * stride, stop):
            task = line.order[rank]
            end, late, over = line.end[task], line.late[task], line.excess[task]
            trail.old_end[rank], trail.old_late[rank], trail.old_excess[rank] = end, late, over
            place(tables, line, task)
            ends += line.end[task] - end
            cost += line.late[task] - late
            excess += line.excess[task] - over
            if line.end[task] != end or line.mode[task] != draft.old_mode[task]:
                for arc in range(arcs.first[task], arcs.first[task + 1]):
                    reach = max(reach, draft.rank[arcs.task[arc]])
        block += 1
        copy(line.floor, trail.new_floors[block])
        if stop == count:
            longer = _makespan(tables, line.floor) - _makespan(tables, trail.floors[block])
            cost += tables.makespan_weight * longer
        rise = cost + heat.guide * ends + heat.penalty * excess
        if stop == count or (stop > high and rise > tolerated + heat.hope):
            break
        if stop > reach and not _differ(line.floor, trail.floors[block]):
            break
    kept = rise <= tolerated
    if kept:
        commit(line, draft)
        for saved in range(first + 1, block + 1):
            copy(trail.new_floors[saved], trail.floors[saved])
    else:
        for rank in range(first * stride, stop):
            task = line.order[rank]
            line.end[task], line.late[task] = trail.old_end[rank], trail.old_late[rank]
            line.excess[task] = trail.old_excess[rank]
        undo(line, draft)
    return kept, cost, excess, stop - first * stride


@kernel
def begin(tables: Tables, line: Timeline, trail: Trail, heat: Heat) -> None:
    """Place every task, and save the floors."""
    draft = trail.draft
    for rank in range(len(line.order)):
        draft.rank[line.order[rank]] = rank
    draft.span[LOW], draft.span[HIGH] = 0, len(line.order) - 1
    copy(tables.empty_floor, trail.floors[0])
    _weigh(tables, line, trail, heat, np.inf)


@kernel
def anneal(
    tables: Tables, line: Timeline, trail: Trail, heat: Heat, tasks: Indices, work: int, rng: Rng
) -> int:
    """Edit at these tasks, and note the best schedule met. Returns the work done."""
    spent, cost, excess, best, draft = 0, 0.0, 0, trail.best, trail.draft
    best[EXCESS], best[COST] = np.inf, np.inf
    while True:
        if excess < best[EXCESS] or (excess == best[EXCESS] and cost < best[COST]):
            best[EXCESS], best[COST] = excess, cost
            copy(line.order, trail.best_order)
            copy(line.mode, trail.best_mode)
        if spent >= work:
            return spent
        valid = edit(tables, line, draft, signed(tasks[below(rng, len(tasks))]), rng)
        spent += 50 + 3 * (draft.span[HIGH] - draft.span[LOW])
        if valid:
            tolerated = tolerated_rise(rng, heat.temperature)
            kept, dearer, further, placed = _weigh(tables, line, trail, heat, tolerated)
            spent += PLACE_WORK * placed
            if kept:
                cost, excess = cost + dearer, excess + further
        else:
            undo(line, draft)
