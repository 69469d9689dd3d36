"""Edits of a timeline's order and modes, which can be undone."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Indices, Ints
from rlgdm.problems.compiled import Rng, below, inlined, uniform

from .layout import FREE, Arcs, Tables, signed
from .placing import Timeline

LOW, HIGH = range(2)
LOOK = 400  # places of the order in which an edit looks for a partner
# The odds of each kind of edit, among those that are left.
TRADE, REASSIGN, EXCHANGE, STAY, ANYWHERE, BATCH = 0.2, 0.5, 0.3, 0.3, 0.15, 0.3


class Draft(NamedTuple):
    """The edit under way: the ranks that it spans, and what they held before."""

    rank: Ints
    span: Ints
    old_order: Indices
    old_mode: Indices  # by task
    marked: Indices
    spare: Indices


def new_draft(count: int) -> Draft:
    indices = (np.zeros(count, np.uint32) for _ in range(4))
    return Draft(np.zeros(count, np.int64), np.zeros(2, np.int64), *indices)


@inlined
def _widen(draft: Draft, rank: int) -> None:
    draft.span[LOW], draft.span[HIGH] = min(draft.span[LOW], rank), max(draft.span[HIGH], rank)


@inlined
def _carry(arcs: Arcs, line: Timeline, draft: Draft, task: int, last: int) -> None:
    """Move the task past the rank `last`, with all between that has an arc to what moves."""
    first = draft.rank[task]
    step = 1 if last > first else -1
    kept, carried = first, 0
    for rank in range(first, last + step, step):
        other = line.order[rank]
        hangs = other == task
        for arc in range(arcs.first[other], arcs.first[other + 1]):
            hangs |= draft.marked[arcs.task[arc]] > 0
        if hangs:
            draft.marked[other], draft.spare[carried], carried = 1, other, carried + 1
        else:
            line.order[kept], draft.rank[other], kept = other, kept, kept + step
    for other in draft.spare[:carried]:
        line.order[kept], draft.rank[other], draft.marked[other] = other, kept, 0
        kept += step
    _widen(draft, last)


@inlined
def _mode_on(tables: Tables, task: int, machine: int) -> int:
    for mode in range(tables.modes.first[task], tables.modes.first[task + 1]):
        if tables.modes.machine[mode] == machine:
            return signed(mode)
    return -1


@inlined
def _partner(
    tables: Tables, line: Timeline, rank: int, step: int, skip: int, machine: int, family: int
) -> int:
    """The rank of a task on the machine and of the family, either of which may be -1 for any."""
    for other in range(rank + step, min(max(rank + step * LOOK, -1), len(line.order)), step):
        task = line.order[other]
        if (machine < 0 or tables.modes.machine[line.mode[task]] == machine) and (
            family < 0 or tables.setups.family[task] == family
        ):
            if skip == 0:
                return other
            skip -= 1
    return rank


@inlined
def _twin(tables: Tables, line: Timeline, rank: int, step: int, skip: int) -> int:
    """The rank of the same step of another order for the same product."""
    found = rank
    for other in range(rank + step, -1 if step < 0 else len(line.order), step):
        if tables.twin[line.order[other]] == tables.twin[line.order[rank]]:
            found, skip = other, skip - 1
            if skip < 0:
                break
    return found


@inlined
def _trade(tables: Tables, line: Timeline, draft: Draft, one: int, other: int) -> None:
    """Two tasks change places, and machines if both can."""
    first, second = draft.rank[one], draft.rank[other]
    line.order[first], line.order[second] = other, one
    draft.rank[one], draft.rank[other] = second, first
    given = _mode_on(tables, one, tables.modes.machine[line.mode[other]])
    taken = _mode_on(tables, other, tables.modes.machine[line.mode[one]])
    if given >= 0 and taken >= 0:
        line.mode[one], line.mode[other] = given, taken
    _widen(draft, first)
    _widen(draft, second)


@inlined
def _only(arcs: Arcs, task: int) -> int:
    """The task's one neighbour, or -1."""
    first = arcs.first[task]
    return signed(arcs.task[first]) if arcs.first[task + 1] == first + 1 else -1


@inlined
def _trade_jobs(
    tables: Tables, line: Timeline, draft: Draft, one: int, other: int, whole: bool
) -> None:
    """Trade two chains of tasks, step for step, from these two on or from their starts."""
    while whole and min(_only(tables.predecessors, one), _only(tables.predecessors, other)) >= 0:
        one, other = _only(tables.predecessors, one), _only(tables.predecessors, other)
    while min(one, other) >= 0 and one != other:
        _trade(tables, line, draft, one, other)
        one, other = _only(tables.successors, one), _only(tables.successors, other)


@inlined
def _is_in_order(tables: Tables, line: Timeline, draft: Draft) -> bool:
    arcs = tables.predecessors
    for rank in range(draft.span[LOW], draft.span[HIGH] + 1):
        task = line.order[rank]
        for arc in range(arcs.first[task], arcs.first[task + 1]):
            if draft.rank[arcs.task[arc]] > rank:
                return False
    return True


@inlined
def edit(tables: Tables, line: Timeline, draft: Draft, task: int, rng: Rng) -> bool:
    """A random edit at the task. Returns whether the order is still valid."""
    modes, rank = tables.modes, draft.rank[task]
    draft.span[LOW], draft.span[HIGH] = rank, rank
    if tables.role[task] != FREE:
        return False
    step, skip = 2 * below(rng, 2) - 1, below(rng, 1 / (uniform(rng) + 0.1))
    own, family = signed(modes.machine[line.mode[task]]), signed(tables.setups.family[task])
    machine, others = own, signed(modes.first[task + 1] - modes.first[task]) - 1
    if uniform(rng) < TRADE:
        alike = below(rng, 2) == 0
        other = (
            _twin(tables, line, rank, step, skip)
            if alike
            else _partner(tables, line, rank, step, skip, own, -1)
        )
        other = signed(line.order[other])
        _trade_jobs(tables, line, draft, task, other, below(rng, 2) == 0)
        return other != task and _is_in_order(tables, line, draft)
    if others and uniform(rng) < REASSIGN:
        mode = signed(modes.first[task]) + below(rng, others)
        mode += mode >= line.mode[task]
        machine = signed(modes.machine[mode])
        if uniform(rng) < EXCHANGE:
            other = signed(line.order[_partner(tables, line, rank, step, skip, machine, -1)])
            _trade(tables, line, draft, task, other)
            return other != task and _is_in_order(tables, line, draft)
        line.mode[task] = mode
        if uniform(rng) < STAY:
            return True
    if uniform(rng) < ANYWHERE:  # for the order in a pool, which no machine shows
        target = rank + step * (1 + below(rng, (1 + skip) * len(modes.room)))
        target = min(max(target, 0), len(line.order) - 1)
    else:
        batch = tables.setups.used and uniform(rng) < BATCH
        target = _partner(
            tables, line, rank, step, 0 if batch else skip, machine, family if batch else -1
        )
        if batch and abs(target - rank) > 1:
            target -= step * below(rng, 2)
    _carry(tables.predecessors if target > rank else tables.successors, line, draft, task, target)
    return bool(target != rank or machine != own)


@inlined
def undo(line: Timeline, draft: Draft) -> None:
    for rank in range(draft.span[LOW], draft.span[HIGH] + 1):
        line.order[rank] = task = draft.old_order[rank]
        draft.rank[task], line.mode[task] = rank, draft.old_mode[task]


@inlined
def commit(line: Timeline, draft: Draft) -> None:
    for rank in range(draft.span[LOW], draft.span[HIGH] + 1):
        draft.old_order[rank] = task = line.order[rank]
        draft.old_mode[task] = line.mode[task]
