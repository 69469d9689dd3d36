"""Tabu search on one critical path, with moves estimated from heads and tails.

Within a machine the moves are N7 (Zhang, Li, Guan and Rao 2007). Between machines they are those
of Mastrolilli and Gambardella (2000).
"""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints
from rlgdm.problems.compiled import Rng, below, inlined, kernel

from .graph import Graph, job_head, job_tail, move, retime, setup_between
from .layout import Chains, signed
from .placing import copy
from .runs import alone, joined, longest

# From trials on public shops. A tenure is drawn from a range that starts at its least.
TENURE = 7  # steps; up to twice as long
MODE_TENURE, PATH_SHARE = 2, 0.15  # and up to that share of the critical path's tasks longer
REGRET = 0.3  # how much a move to a dearer mode is held against it
REACH = 100  # places that a task may move along its machine
ARC_SLOTS = 2**14  # a few dozen arcs are tabu at a time, so they rarely share one
STEP, BEST_STEP, MAKESPAN, BEST, WORK, LENGTH = range(6)
TASK, MODE, PLACE, TIES = range(4)
ALLOWED, FORBIDDEN = range(2)


class Memory(NamedTuple):
    counts: Ints
    arc_until: Ints  # the step until which one task may not be put ahead of another
    mode_until: Ints  # by task: the step until which it keeps its machine
    path: Indices
    choice: Ints  # the best allowed move so far, and a random forbidden one
    estimate: Floats  # of that allowed move
    best_order: Indices
    best_mode: Indices


def new_memory(chains: Chains) -> Memory:
    count = len(chains.modes.first) - 1
    return Memory(
        np.zeros(6, np.int64),
        np.zeros(ARC_SLOTS, np.int64),
        np.zeros(count, np.int64),
        np.zeros(count, np.uint32),
        np.zeros((2, 4), np.int64),
        np.zeros(1),
        np.zeros(count, np.uint32),
        np.zeros(count, np.uint32),
    )


@inlined
def _arc(first: int, second: int) -> int:
    return int((signed(first) * 6_007 + signed(second)) & (ARC_SLOTS - 1))


@inlined
def _critical_path(chains: Chains, graph: Graph, memory: Memory, rng: Rng) -> int:
    """Draw one, from its end back. Returns its length."""
    task, ties, length = chains.lasts[0], 0, 0
    for last in chains.lasts:
        if graph.finish[last] == memory.counts[MAKESPAN]:
            ties += 1
            if ties == 1 or below(rng, ties) == 0:
                task = last
    while task < len(graph.order):
        memory.path[length], length = task, length + 1
        freed = graph.finish[graph.before[task]] + graph.setup[task]
        arrived = job_head(chains, graph, task)
        by_machine = freed > arrived or (freed == arrived and below(rng, 2) == 0)
        task = graph.before[task] if by_machine else chains.before[task]
    return length


@inlined
def _consider(
    memory: Memory, task: int, mode: int, place: int, estimate: float, forbidden: bool, rng: Rng
) -> None:
    choice = memory.choice[FORBIDDEN if forbidden else ALLOWED]
    if not forbidden:
        if estimate > memory.estimate[0]:
            return
        if estimate < memory.estimate[0]:
            memory.estimate[0], choice[TIES] = estimate, 0
    choice[TIES] += 1
    if choice[TIES] == 1 or below(rng, choice[TIES]) == 0:
        choice[TASK], choice[MODE], choice[PLACE] = task, mode, place


@inlined
def may_slide(chains: Chains, graph: Graph, task: int, other: int, forward: bool) -> bool:
    """Whether the task surely makes no cycle when it passes `other` on its machine."""
    first, second = (chains.after[task], other) if forward else (other, chains.before[task])
    if first >= len(graph.order) or second >= len(graph.order):
        return True
    return bool(
        first != second
        and (
            graph.rank[first] > graph.rank[second]
            or graph.tail[first] - graph.time[first] < graph.tail[second]
            or graph.finish[first] > graph.finish[second] - graph.time[second]
        )
    )


@inlined
def _weigh_slide(
    chains: Chains, graph: Graph, memory: Memory, left: int, place: int, estimate: int, rng: Rng
) -> None:
    task, forward = graph.line[left], place > left
    if estimate > memory.estimate[0] or not may_slide(
        chains, graph, task, graph.line[place], forward
    ):
        return
    latest = 0
    for other in (graph.line[place], graph.line[left + (1 if forward else -1)]):
        latest = max(latest, memory.arc_until[_arc(other, task) if forward else _arc(task, other)])
    forbidden = latest > memory.counts[STEP] and estimate >= memory.counts[BEST]
    _consider(memory, task, graph.mode[task], place, estimate, forbidden, rng)


@inlined
def _weigh_end(
    chains: Chains, graph: Graph, memory: Memory, anchor: int, limit: int, step: int, rng: Rng
) -> None:
    """Slide the task at `anchor` to each place up to `limit`, and each of those tasks to it."""
    line, machine = graph.line, chains.modes.machine[graph.mode[graph.line[anchor]]]
    own = alone(chains, graph, line[anchor])
    passed = with_own = own  # the tasks between, without and with the anchor's
    for place in range(anchor + step, limit + step, step):
        other, adjacent = alone(chains, graph, line[place]), place == anchor + step
        if step > 0:
            passed = other if adjacent else joined(chains, machine, passed, other)
            away, here = (
                joined(chains, machine, passed, own),
                joined(chains, machine, other, with_own),
            )
            with_own = joined(chains, machine, with_own, other)
            before, after = line[anchor - 1], line[place + 1]
        else:
            passed = other if adjacent else joined(chains, machine, other, passed)
            away, here = (
                joined(chains, machine, own, passed),
                joined(chains, machine, with_own, other),
            )
            with_own = joined(chains, machine, other, with_own)
            before, after = line[place - 1], line[anchor + 1]
        estimate = longest(chains, graph, machine, before, away, after)
        _weigh_slide(chains, graph, memory, anchor, place, estimate, rng)
        if not adjacent:
            estimate = longest(chains, graph, machine, before, here, after)
            _weigh_slide(chains, graph, memory, place, anchor, estimate, rng)
    memory.counts[WORK] += 10 * abs(limit - anchor)


@inlined
def _weigh_block(
    chains: Chains,
    graph: Graph,
    memory: Memory,
    low: int,
    high: int,
    opening: bool,
    closing: bool,
    rng: Rng,
) -> None:
    """Without setups, only a move that changes a block's first or last task can shorten it."""
    anywhere = chains.setups.used
    for anchor in range(low, high if anywhere else low + (not opening)):
        _weigh_end(chains, graph, memory, anchor, min(anchor + REACH, high), 1, rng)
    if not anywhere and not closing:
        _weigh_end(chains, graph, memory, high, max(high - REACH, low + (not opening)), -1, rng)


@inlined
def _first_place(graph: Graph, low: int, high: int, head: int, tail: int) -> int:
    """The first place whose task surely does not lead to a task with this head and tail."""
    while low < high:
        middle = (low + high) >> 1
        other = graph.line[middle]
        clear = (graph.finish[other] > head) | (graph.tail[other] <= tail)
        low, high = (low, middle) if clear else (middle + 1, high)
    return low


@inlined
def _weigh_modes(chains: Chains, graph: Graph, memory: Memory, task: int, rng: Rng) -> None:
    modes, line, own = chains.modes, graph.line, graph.mode[task]
    head, tail = job_head(chains, graph, task), job_tail(chains, graph, task)
    earlier, later = graph.finish[chains.before[task]], graph.tail[chains.after[task]]
    for mode in range(modes.first[task], modes.first[task + 1]):
        machine, time = modes.machine[mode], modes.time[mode]
        dearer = REGRET * (modes.regret[mode] - modes.regret[own])
        memory.counts[WORK] += 2
        if mode == own or head + time + tail + dearer > memory.estimate[0]:
            continue
        close = graph.close[machine]
        place = _first_place(graph, modes.room[machine] + 1, close, earlier, later)
        best, shortest = place, signed(2**62)
        while True:
            one, other = line[place - 1], line[place]
            start = max(head, graph.finish[one] + setup_between(chains, machine, one, task))
            rest = max(tail, graph.tail[other] + setup_between(chains, machine, task, other))
            if start + time + rest < shortest:
                best, shortest = place, start + time + rest
            memory.counts[WORK] += 4
            if place == close or (graph.finish[other] > earlier and graph.tail[other] <= later):
                break
            place += 1
        memory.counts[WORK] += 12
        _consider(memory, task, mode, best, shortest + dearer, False, rng)


@inlined
def _weigh_moves(chains: Chains, graph: Graph, memory: Memory, rng: Rng) -> None:
    length, path = _critical_path(chains, graph, memory, rng), memory.path
    memory.estimate[0], memory.choice[ALLOWED, TIES], memory.choice[FORBIDDEN, TIES] = np.inf, 0, 0
    memory.counts[WORK] += 4 * length
    memory.counts[LENGTH] = length
    last = 0
    for index in range(length):
        task = path[index]
        if index + 1 == length or graph.before[task] != path[index + 1]:
            opening = index + 1 == length and not chains.gaps
            low, high = graph.place[task], graph.place[path[last]]
            if high > low:
                _weigh_block(chains, graph, memory, low, high, opening, last == 0, rng)
            last = index + 1
    if len(chains.modes.task) > len(graph.order):
        for task in path[:length]:
            if memory.mode_until[task] <= memory.counts[STEP]:
                _weigh_modes(chains, graph, memory, task, rng)


@inlined
def _forbid_return(
    graph: Graph, memory: Memory, task: int, mode: int, place: int, rng: Rng
) -> None:
    now, left = memory.counts[STEP], graph.place[task]
    if mode != graph.mode[task]:
        # Every machine, or a short task would go round them and change nothing.
        extra = below(rng, PATH_SHARE * memory.counts[LENGTH] + 1)
        memory.mode_until[task] = now + MODE_TENURE + extra
        return
    until = now + TENURE + below(rng, TENURE + 1)
    step = 1 if place > left else -1
    for index in range(left + step, place + step, step):
        other = graph.line[index]
        memory.arc_until[_arc(task, other) if place > left else _arc(other, task)] = until


@kernel
def tabu_search(
    chains: Chains, graph: Graph, memory: Memory, patience: int, target: int, work: int, rng: Rng
) -> bool:
    """Go on until `counts[WORK]` reaches `work`. Returns whether the search has ended first.

    It ends at the `target` makespan, or after `patience` steps without a better one.
    """
    counts = memory.counts
    while True:
        if counts[MAKESPAN] < counts[BEST]:
            counts[BEST], counts[BEST_STEP] = counts[MAKESPAN], counts[STEP]
            copy(graph.order, memory.best_order)
            copy(graph.mode, memory.best_mode)
        if counts[BEST] <= target or counts[STEP] - counts[BEST_STEP] > patience:
            return True
        if counts[WORK] >= work:
            return False
        _weigh_moves(chains, graph, memory, rng)
        choice = memory.choice[ALLOWED if memory.choice[ALLOWED, TIES] else FORBIDDEN]
        counts[STEP] += 1
        if not choice[TIES]:  # but a change of machine may be allowed again
            continue
        task, mode, place = choice[TASK], choice[MODE], choice[PLACE]
        _forbid_return(graph, memory, task, mode, place, rng)
        low, high = move(chains, graph, task, mode, place)
        counts[MAKESPAN] = retime(chains, graph, low, high)
        counts[WORK] += 30 + len(graph.order) * 2 // 3 + 2 * (high - low)
