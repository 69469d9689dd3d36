"""Take a few jobs out of a schedule, and put them back into its gaps. Nothing else moves.

Where breaks and pools make any shift upset all that follows, this still finds small savings.
"""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Indices, Ints
from rlgdm.problems.compiled import Rng, below, inlined, kernel, tolerated_rise, uniform

from .anneal import Heat
from .bookings import Bookings, book, book_all, cancel, first_gap
from .layout import FREE, MILESTONE, NEVER, PINNED, Tables, signed
from .placing import Timeline, ready_time

RIVALS = 4  # the most jobs that are taken out beside the first
BACK_UP = 0.5  # the odds of taking out one more of a job's earlier steps
REACH = 1.5  # places of the order, for each machine, within which rivals are looked for
IN_PLACE, PUT_BACK = -1, -2


class Ruin(NamedTuple):
    blocked: Ints  # by task: its predecessors that are out, or one of the marks above
    removed: Ints
    old: Ints  # the mode, start and end of each
    stack: Ints
    starts: Ints  # by rank, when the call began


def new_ruin(count: int) -> Ruin:
    ints = (np.zeros(shape, np.int64) for shape in (count, (count, 3), count, count))
    return Ruin(np.full(count, IN_PLACE), *ints)


@inlined
def _dependants(tables: Tables, task: int) -> range:
    """The arcs to its successors, unless it is pinned and so cannot move them."""
    first = tables.successors.first
    return range(first[task], first[task + (tables.role[task] != PINNED)])


@inlined
def _take_out(tables: Tables, ruin: Ruin, task: int, count: int) -> int:
    """List the task and all that hangs on it. Returns the new length of the list."""
    if ruin.blocked[task] != IN_PLACE or tables.role[task] != FREE:
        return count
    done = count
    ruin.blocked[task], ruin.removed[count], count = 0, task, count + 1
    while done < count:
        for arc in _dependants(tables, ruin.removed[done]):
            later = tables.successors.task[arc]
            if ruin.blocked[later] == IN_PLACE:
                ruin.blocked[later], ruin.removed[count], count = 0, later, count + 1
            ruin.blocked[later] += 1
        done += 1
    return count


@inlined
def _competes(tables: Tables, line: Timeline, task: int, other: int) -> bool:
    modes, pools = tables.modes, tables.pools
    for mode in range(modes.first[task], modes.first[task + 1]):
        if modes.machine[mode] == modes.machine[line.mode[other]]:
            return True
    for need in range(pools.first_need[task], pools.first_need[task + 1]):
        for others in range(pools.first_need[other], pools.first_need[other + 1]):
            if pools.need_pool[need] == pools.need_pool[others]:
                return True
    return False


@inlined
def _back_up(tables: Tables, task: int, rng: Rng) -> int:
    arcs = tables.predecessors
    while arcs.first[task + 1] == arcs.first[task] + 1 and uniform(rng) < BACK_UP:
        task = signed(arcs.task[arcs.first[task]])
    return task


@inlined
def _choose(tables: Tables, line: Timeline, ruin: Ruin, task: int, rng: Rng) -> int:
    """List the task's job from here on, and some that stand where it could have run."""
    ready = ready_time(tables, line, task, tables.modes.machine[line.mode[task]])
    time = ready + uniform(rng) * (line.start[task] - ready)
    low, high = 0, len(ruin.starts) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if ruin.starts[middle] >= time else (middle + 1, high)
    count = _take_out(tables, ruin, _back_up(tables, task, rng), 0)
    wanted, reach = 1 + below(rng, RIVALS), REACH * len(tables.setups.table) + 2
    for _ in range(30):
        rank = low + int((2 * uniform(rng) - 1.2) * reach)
        other = signed(line.order[min(max(rank, 0), len(line.order) - 1)])
        if ruin.blocked[other] == IN_PLACE and _competes(tables, line, task, other):
            count = _take_out(tables, ruin, _back_up(tables, other, rng), count)
            wanted -= 1
            if wanted == 0:
                break
    return count


@inlined
def _charge(tables: Tables, line: Timeline, heat: Heat, task: int) -> float:
    end = line.end[task]
    if tables.role[task] == PINNED:
        ready = ready_time(tables, line, task, tables.modes.machine[line.mode[task]])
        return float(heat.penalty * max(ready - line.start[task], 0))
    return float(tables.weight[task] * max(end - tables.due[task], 0) + heat.guide * end)


@inlined
def _put_back(tables: Tables, line: Timeline, books: Bookings, task: int) -> tuple[bool, int]:
    """Into the gap where it ends soonest. Returns whether there is one, and the work."""
    modes, least, work = tables.modes, np.inf, 0
    if tables.role[task] == MILESTONE:
        line.start[task] = line.end[task] = ready_time(tables, line, task, 0)
    if tables.role[task] != FREE:
        return True, work
    for mode in range(modes.first[task], modes.first[task + 1]):
        ready = ready_time(tables, line, task, modes.machine[mode])
        extra = modes.regret[mode]
        limit = int(min(least - extra, NEVER))
        start, end, setup, spent = first_gap(tables, line, books, task, mode, ready, limit)
        work += spent
        if end < NEVER and end + extra + setup < least:
            least = end + extra + setup
            line.mode[task], line.start[task], line.end[task] = mode, start, end
    if least < np.inf:
        book(tables, line, books, task)
    return least < np.inf, work


@inlined
def _makespan(tables: Tables, line: Timeline, books: Bookings) -> int:
    latest = 0
    for machine in range(len(books.close) if tables.makespan_weight else 0):
        if books.close[machine] > tables.modes.room[machine]:
            latest = max(latest, line.end[books.line[books.close[machine] - 1]])
    return latest


@kernel
def rebuild(
    tables: Tables,
    line: Timeline,
    books: Bookings,
    ruin: Ruin,
    heat: Heat,
    tasks: Indices,
    work: int,
    rng: Rng,
) -> int:
    """For a line in the order of its starts. Only its starts, ends and modes change.

    Closing a gap may leave too little room for a setup, so the line must be placed again.
    """
    book_all(tables, line, books)
    for rank in range(len(line.order)):
        ruin.starts[rank] = line.start[line.order[rank]]
    spent, makespan = 20 * len(line.order), _makespan(tables, line, books)
    while spent < work:
        count = _choose(tables, line, ruin, signed(tasks[below(rng, len(tasks))]), rng)
        budget, top = tolerated_rise(rng, heat.temperature), 0
        for index in range(count):
            task = ruin.removed[index]
            ruin.old[index, 0], ruin.old[index, 1] = line.mode[task], line.start[task]
            ruin.old[index, 2] = line.end[task]
            budget += _charge(tables, line, heat, task)
            if tables.role[task] == FREE:
                cancel(tables, line, books, task)
            if ruin.blocked[task] == 0:  # in a random order
                other = below(rng, top + 1)
                ruin.stack[top], ruin.stack[other], top = ruin.stack[other], task, top + 1
        fits = True
        while top and fits:
            task, top = ruin.stack[top - 1], top - 1
            fits, more = _put_back(tables, line, books, task)
            spent += more
            if fits:
                ruin.blocked[task] = PUT_BACK
                budget -= _charge(tables, line, heat, task)
                fits = budget + tables.makespan_weight * makespan >= 0
                for arc in _dependants(tables, task):
                    later = tables.successors.task[arc]
                    ruin.blocked[later] -= 1
                    if ruin.blocked[later] == 0:
                        ruin.stack[top], top = later, top + 1
        latest = _makespan(tables, line, books)
        kept = fits and budget >= tables.makespan_weight * (latest - makespan)
        makespan = latest if kept else makespan
        for task in ruin.removed[:count]:
            if not kept and ruin.blocked[task] == PUT_BACK and tables.role[task] == FREE:
                cancel(tables, line, books, task)
            ruin.blocked[task] = IN_PLACE
        for index in range(0 if kept else count):
            task = ruin.removed[index]
            line.mode[task], line.start[task] = ruin.old[index, 0], ruin.old[index, 1]
            line.end[task] = ruin.old[index, 2]
            if tables.role[task] == FREE:
                book(tables, line, books, task)
        spent += 100 + 80 * count
    return spent
