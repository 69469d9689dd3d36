"""Build a schedule forwards, always starting the most pressing task that can start soon."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints
from rlgdm.problems.compiled import inlined, kernel

from .layout import FREE, Tables, setup_time, signed
from .placing import Timeline, copy, find_slot, place_next, ready_time


class Taste(NamedTuple):
    """A mode's score is its start plus these, as in the rule of apparent tardiness cost."""

    bias: Floats  # by task
    latest: Floats  # by task: the start after which it has no slack
    slack: float  # for each tick; under 1, so that a score never falls as the floor fills
    setup: float
    regret: float


class Queues(NamedTuple):
    waiting: Indices  # modes, by machine
    ready: Ints  # by mode
    length: Ints  # by machine
    score: Floats  # by machine: at most that of its best mode
    blocked: Ints  # by task: predecessors still to place, or -1 once it is placed itself


def new_queues(tables: Tables) -> Queues:
    modes, machines = tables.modes, len(tables.modes.room) - 1
    return Queues(
        np.zeros(modes.room[-1], np.uint32),
        np.zeros(len(modes.task), np.int64),
        np.zeros(machines, np.int64),
        np.zeros(machines),
        np.zeros(len(tables.role), np.int64),
    )


@inlined
def _score(taste: Taste, task: int, start: int) -> float:
    return float(start + taste.bias[task] + taste.slack * max(taste.latest[task] - start, 0))


@inlined
def _best_mode(tables: Tables, line: Timeline, queues: Queues, taste: Taste, machine: int) -> int:
    """Also brings the machine's score up to date, and drops the tasks that ran elsewhere."""
    modes, floor, first = tables.modes, line.floor, tables.modes.room[machine]
    chosen, least, family = -1, np.inf, floor[len(queues.length) + machine]
    for index in range(first + queues.length[machine] - 1, first - 1, -1):
        mode = queues.waiting[index]
        task = modes.task[mode]
        if queues.blocked[task] < 0:
            queues.length[machine] -= 1
            queues.waiting[index] = queues.waiting[first + queues.length[machine]]
            continue
        setup = 0
        if tables.setups.used:
            setup = setup_time(tables.setups, machine, family, tables.setups.family[task])
        extra = taste.setup * setup + taste.regret * modes.regret[mode]
        if _score(taste, task, max(queues.ready[mode], floor[machine] + setup)) + extra < least:
            start, _, excess, _ = find_slot(tables, line, task, mode, queues.ready[mode])
            score = _score(taste, task, start) + extra + excess
            if score < least:
                chosen, least = signed(mode), score
    queues.score[machine] = least
    return chosen


@inlined
def _enqueue(tables: Tables, line: Timeline, queues: Queues, taste: Taste, task: int) -> None:
    modes = tables.modes
    for mode in range(modes.first[task], modes.first[task + 1]):
        machine = modes.machine[mode]
        queues.ready[mode] = ready = ready_time(tables, line, task, machine)
        queues.waiting[modes.room[machine] + queues.length[machine]] = mode
        queues.length[machine] += 1
        score = _score(taste, task, max(ready, line.floor[machine]))
        score += taste.regret * modes.regret[mode]
        queues.score[machine] = min(queues.score[machine], score)


@inlined
def _lowest(scores: Floats) -> int:
    lowest = 0
    for machine in range(len(scores)):
        if scores[machine] < scores[lowest]:
            lowest = machine
    return lowest


@kernel
def dispatch(tables: Tables, line: Timeline, queues: Queues, taste: Taste) -> int:
    """Returns the work done."""
    count, arcs, work = len(tables.role), tables.successors, 0
    copy(tables.empty_floor, line.floor)
    for machine in range(len(queues.length)):
        queues.length[machine], queues.score[machine] = 0, np.inf
    listed = 0  # tasks that need no choice join the order at once, ahead of being placed
    for task in range(count):
        queues.blocked[task] = tables.predecessors.first[task + 1] - tables.predecessors.first[task]
        if queues.blocked[task] == 0 and tables.role[task] != FREE:
            line.order[listed], listed = task, listed + 1
        elif queues.blocked[task] == 0:
            _enqueue(tables, line, queues, taste, task)
    for position in range(count):
        machine, mode = -1, -1
        while position == listed:
            lowest = _lowest(queues.score)
            if lowest == machine and mode >= 0:
                line.order[listed], listed = tables.modes.task[mode], listed + 1
                line.mode[tables.modes.task[mode]] = mode
            else:
                machine, mode = lowest, _best_mode(tables, line, queues, taste, lowest)
                work += 20 + len(queues.score) + 3 * queues.length[machine]
        placed = line.order[position]
        place_next(tables, line, placed)
        queues.blocked[placed] = -1
        for arc in range(arcs.first[placed], arcs.first[placed + 1]):
            later = arcs.task[arc]
            queues.blocked[later] -= 1
            if queues.blocked[later] == 0 and tables.role[later] != FREE:
                line.order[listed], listed = later, listed + 1
            elif queues.blocked[later] == 0:
                _enqueue(tables, line, queues, taste, later)
    return work + 30 * count
